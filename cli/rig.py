"""The rig command."""

import argparse
from pathlib import Path

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..common.files import check_writable, write_whole
from ..vision.bending.finding import find_skeleton
from ..vision.bending.joint_file import joints_text
from ..vision.builder.build import BuiltPuppet, build
from ..vision.images import read_image
from ..vision.skeleton_records import Preset
from .progress import warn


def rig(options: argparse.Namespace) -> None:
    """Write the joints that are found in a drawing of a person."""
    if options.out.resolve() == options.drawing.resolve():
        raise PuppetryError("The input and the output need a file of their own")
    check_writable(options.out)
    skeleton, warning = find_skeleton(silhouette_of(read_drawing(options.drawing)), Preset.PERSON)
    warn(options.drawing, warning)
    write_whole(options.out, joints_text(skeleton).encode())
    print(options.out)


def read_drawing(path: Path) -> BuiltPuppet:
    """Cut the drawing out of a picture file, and print any doubt about it."""
    built = build(read_image(path), name=path.name)
    warn(path, built.doubt)
    return built


def silhouette_of(built: BuiltPuppet) -> Array:
    """Return a drawing's matte in its picture's own pixels, or raise if it is empty."""
    matte = built.matte_in_picture()
    if not matte.any():
        raise PuppetryError("The drawing is too faint to find a body in")
    return matte
