"""Seconds to add a picture's puppets in Blender, and for the cut command as a process of its own.

    python3 dev.py run benchmarks/builder.py PICTURE... [--table IMAGE]

The peer is OpenCV's GrabCut, from a rectangle, on the same picture at no more than 1280 pixels.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import cv2

import puppetry
from puppetry.vision.images import read_colour, shrink


def grab_cut(path: Path) -> None:
    picture = shrink(read_colour(path), 1280)
    cv2.grabCut(
        picture,
        None,
        (2, 2, picture.shape[1] - 4, picture.shape[0] - 4),
        None,
        None,
        2,
        cv2.GC_INIT_WITH_RECT,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+")
    parser.add_argument("--table", type=Path)
    options = parser.parse_args()
    if options.table:
        bpy.context.scene.video_puppetry.table = bpy.data.images.load(str(options.table.absolute()))
    print("picture\tblender\tgrabcut\tcommand")
    for path in options.pictures:
        began = time.perf_counter()
        with contextlib.redirect_stdout(None):
            bpy.ops.video_puppetry.add_from_files(
                directory=str(path.parent.absolute()), files=[{"name": path.name}]
            )
        added = time.perf_counter()
        grab_cut(path)
        grabbed = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-P", "-m", "puppetry", "cut", path, "--out", folder]
            subprocess.run(command, check=True, capture_output=True)
        seconds = added - began, grabbed - added, time.perf_counter() - grabbed
        print(path.name, *(f"{one:.2f}" for one in seconds), sep="\t", flush=True)


if __name__ == "__main__":
    puppetry.register()
    try:
        main()
    finally:
        puppetry.unregister()
