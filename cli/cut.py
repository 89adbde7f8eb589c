"""The cut command."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..common.files import check_writable, write_whole
from ..vision.builder.art import display_art
from ..vision.builder.build import Box, box_matte, find_puppets
from ..vision.images import encode_png, list_images, read_image
from .progress import bar


def cut(options: argparse.Namespace) -> None:
    """Write each drawing of each photo as a PNG. A bad photo is an error at the end, so the rest are kept."""
    paths = [one for path in options.photos for one in (list_images(path) if path.is_dir() else [path])]
    check_writable(options.out / "drawing.png")
    inputs = {path.resolve() for path in paths}
    stems: set[str] = set()
    faults = []
    with bar("Cutting out", len(paths), "photo") as progress:
        for path in paths:
            try:
                if path.stem.casefold() in stems:
                    raise PuppetryError(f"Two photos are called {path.stem}. Rename one")
                stems.add(path.stem.casefold())
                for number, (drawing, doubt) in enumerate(_drawings_in(path, options.box), 1):
                    target = options.out / f"{path.stem}.{number}.png"
                    if target.resolve() in inputs:
                        raise PuppetryError(f"{target} is an input, and would be overwritten")
                    write_whole(target, encode_png(drawing))
                    progress.write(str(target), file=sys.stdout)
                    if doubt:
                        progress.write(f"warning: {target.name}: {doubt}", file=sys.stderr)
                if (stale := options.out / f"{path.stem}.{number + 1}.png").exists():
                    progress.write(f"warning: {stale.name} is from an earlier run", file=sys.stderr)
            except PuppetryError as error:
                faults.append(str(error))
            progress.update()
    if faults:
        raise PuppetryError("\nerror: ".join(faults))


def _drawings_in(path: Path, box: Box | None) -> Iterator[tuple[Array, str]]:
    """Yield each drawing in a picture file as BGRA at the picture's size, with any doubt about it."""
    picture = read_image(path)
    puppets = find_puppets(picture, name=path.name, box=box, keeps_size=True)
    if picture.shape[2] == 4:
        if box:
            picture[box_matte(box, picture, path.name) == 0, 3] = 0
        yield picture, ""
        return
    for puppet in puppets:
        art, corners = display_art(puppet.cutout, puppet.page, puppet.white_balance)
        left = round(corners[3].real + 0.5)
        top = round(corners[3].imag + 0.5)
        drawing = np.zeros((*picture.shape[:2], 4), np.uint8)
        drawing[top : top + art.shape[0], left : left + art.shape[1]] = art
        yield drawing, puppet.doubt
