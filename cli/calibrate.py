"""The calibrate command."""

import argparse
import sys

from ..common.errors import PuppetryError
from ..common.files import check_writable, write_whole
from ..vision.doll.calibration import Board, calibrate_files


def calibrate_cameras(options: argparse.Namespace) -> None:
    """Calibrate two cameras from pairs of pictures of a chessboard, and write the result as JSON."""
    if options.out.suffix.lower() != ".json":
        raise PuppetryError(f"{options.out} must end in .json")
    check_writable(options.out)
    notes: list[str] = []
    try:
        board = Board(options.board[0], options.board[1], options.square)
        calibration = calibrate_files(options.left, options.right, board, notes)
    finally:
        for note in notes:
            print(f"warning: {note}", file=sys.stderr)
    write_whole(options.out, calibration.text().encode())
    pairs = len(options.left) - len(notes)  # each note is about a pair that was left out
    print(f"{pairs} pairs, baseline {calibration.baseline_mm:.2f} mm, RMS {calibration.rms_px:.2f} px")
