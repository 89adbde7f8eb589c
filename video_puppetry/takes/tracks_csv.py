"""Tracks as a table: one row for each puppet on the table in each frame."""

import codecs
import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...common.files import whole_file
from ...vision.records import TrackedFrame

COLUMNS = ("frame", "time", "puppet", "state", "layer", "m00", "m01", "m02", "m10", "m11", "m12")
_HALF_PIXEL = 0.5 + 0.5j  # coordinates count from a pixel's centre, but a picture scales about its corner


def write_tracks(
    path: Path,
    frames: Iterable[tuple[int, TrackedFrame]],
    from_picture: Mapping[str, tuple[float, complex]],
    reduction: float = 1.0,
) -> None:
    """Write numbered tracked frames as a CSV file.

    Each row's 2x3 matrix takes a pixel of the puppet's picture, as the user gave it, to one of the footage.
    `from_picture` has each puppet's gain and shift from that picture to the cutout's photo. The footage was
    tracked at 1 / `reduction` of its size.
    """
    with whole_file(path) as file:
        table = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
        table.writerow(COLUMNS)
        for frame, tracked_frame in frames:
            for name, pose in sorted(tracked_frame.poses.items()):
                ratio, offset = from_picture[name]
                gain = pose.gain * ratio * reduction
                tracked_shift = pose.gain * offset + pose.shift
                shift = (tracked_shift + _HALF_PIXEL) * reduction - _HALF_PIXEL
                matrix = gain.real, -gain.imag, shift.real, gain.imag, gain.real, shift.imag
                cells = (f"{value:.7f}" for value in matrix)
                time = f"{tracked_frame.time:.4f}"
                table.writerow([frame, time, _as_text(name), pose.state.name.lower(), pose.layer, *cells])


def _as_text(name: str) -> str:
    """Put an apostrophe before a name that starts like a formula, which a spreadsheet would run."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
