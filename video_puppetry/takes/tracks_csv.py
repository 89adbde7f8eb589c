"""Tracks as a table: one row for each puppet on the table in each frame."""

import codecs
import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...common.files import whole_file
from ...vision.records import TrackedFrame

COLUMNS = ("frame", "time", "puppet", "state", "layer", "m00", "m01", "m02", "m10", "m11", "m12")


def write_tracks(
    path: Path,
    frames: Iterable[tuple[int, TrackedFrame]],
    from_picture: Mapping[str, tuple[float, complex]],
    reduction: float = 1.0,
) -> None:
    """The matrices run from a pixel of each puppet's picture, as the user gave it, to one of the footage.

    `from_picture` leads from that picture to the cutout's photo; the footage was tracked at
    1 / `reduction` of its size.
    """
    with whole_file(path) as file:
        table = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
        table.writerow(COLUMNS)
        for frame, sample in frames:
            for name, pose in sorted(sample.poses.items()):
                ratio, offset = from_picture[name]
                gain = pose.gain * ratio * reduction
                shift = (pose.gain * offset + pose.shift + 0.5 + 0.5j) * reduction - (0.5 + 0.5j)
                matrix = gain.real, -gain.imag, shift.real, gain.imag, gain.real, shift.imag
                cells = (f"{value:.7f}" for value in matrix)
                table.writerow(
                    [frame, f"{sample.time:.4f}", _as_text(name), pose.state.name.lower(), pose.layer, *cells]
                )


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
