"""The calibrate command."""

import argparse
import sys

from ..common.errors import PuppetryError
from ..common.files import check_writable, write_whole
from ..vision.doll.calibration import Board, calibrate_files


def calibrate_cameras(options: argparse.Namespace) -> None:
    if options.out.suffix.lower() != ".json":
        raise PuppetryError(f"{options.out} must end in .json")
    check_writable(options.out)
    notes: list[str] = []
    try:
        rig = calibrate_files(
            options.left, options.right, Board(options.board[0], options.board[1], options.square), notes
        )
    finally:
        for note in notes:
            print(f"warning: {note}", file=sys.stderr)
    write_whole(options.out, rig.text().encode())
    print(
        f"{len(options.left) - len(notes)} pairs, baseline {rig.baseline_mm:.2f} mm, RMS {rig.rms_px:.2f} px"
    )
