"""A contact sheet of photos beside their cutouts, to judge by eye.

    python3 dev.py run benchmarks/contact_sheet.py PHOTO... --out SHEET.png

Each drawing is boxed if a photo has several, and a photo that gave a warning has "!" after its name.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from puppetry.common.arrays import Array
from puppetry.common.errors import PuppetryError
from puppetry.vision.builder.art import display_art
from puppetry.vision.builder.build import find_puppets
from puppetry.vision.images import read_colour, shrink, write_image

SIDE = 200
COLUMNS = 4
BACKDROP = (110, 60, 30)


def cut_out(photo: Array, name: str) -> tuple[Array, bool]:
    """Return a photo's drawings on a plain colour, and whether it gave a warning or an error."""
    picture = np.full_like(photo, BACKDROP)
    try:
        puppets = find_puppets(photo, name=name, keeps_size=True)
    except PuppetryError as error:
        print(error)
        return picture, True
    for puppet in puppets:
        art, corners = display_art(puppet.cutout, puppet.page, puppet.white_balance)
        left = round(corners[3].real + 0.5)
        top = round(corners[3].imag + 0.5)
        under = picture[top : top + art.shape[0], left : left + art.shape[1]]
        alpha = art[..., 3:] / 255
        under[:] = art[..., :3] * alpha + under * (1 - alpha)
        if len(puppets) > 1:
            cv2.rectangle(picture, (left, top, art.shape[1], art.shape[0]), (0, 255, 0), len(photo) // SIDE)
        if puppet.doubt:
            print(f"{name}: {puppet.doubt}")
    return picture, any(puppet.doubt for puppet in puppets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    sheet = np.zeros((SIDE * -(-len(options.photos) // COLUMNS), 2 * SIDE * COLUMNS, 3), np.uint8)
    for index, path in enumerate(options.photos):
        photo = read_colour(path)
        picture, has_warning = cut_out(photo, path.name)
        pair = np.hstack([shrink(photo, SIDE), shrink(picture, SIDE)])
        label = f"{path.stem}!" if has_warning else path.stem
        cv2.putText(pair, label, (3, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 0, 255))
        row, column = divmod(index, COLUMNS)
        sheet[SIDE * row :, 2 * SIDE * column :][: pair.shape[0], : pair.shape[1]] = pair
    write_image(options.out, sheet)


if __name__ == "__main__":
    main()
