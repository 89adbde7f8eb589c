"""The lines of a mocap file, however it was saved."""

import math
import re
from collections.abc import Collection, Container, Sequence
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...common.files import read_text

LARGEST_FILE = 500_000_000  # bytes; an hour of a full body at 120 frames a second is about 330 MB
MOST_JOINTS = 5000
DEEPEST = 500  # joints in one chain
MOST_SAMPLES = 50_000_000  # frames times joints; that hour has about 20 million
_LARGEST_NUMBER = 1e12
_NAN = re.compile(r"[+-]?(nan(\(\w*\))?|1\.#(ind|[qs]nan)0*)", re.IGNORECASE)  # as C libraries print it


def read_lines(path: Path) -> list[str]:
    """Return the lines of a mocap file, whatever its encoding and line ends."""
    text = read_text(path, LARGEST_FILE, "a mocap file")
    # In Latin-1 that byte may be part of a name, where splitlines would take it for a line's end.
    return re.split(r"\r\n?|\n", text) if "\x85" in text else text.splitlines()


def check_size(name: str, frames: float, joints: int) -> None:
    """Raise PuppetryError if a clip has more frames times joints than MOST_SAMPLES."""
    if frames * joints > MOST_SAMPLES:
        raise PuppetryError(
            f"{name} has {frames:,.0f} frames of {joints} joints, and a clip may have {MOST_SAMPLES:,} "
            "in all. Split it into shorter clips"
        )


def line_error(path: Path, line: int, cause: str) -> PuppetryError:
    """Return the error to raise for a fault on a line of a file."""
    return PuppetryError(f"{path.name}, line {line}: {cause}")


def numbers(
    path: Path, line: int, words: Sequence[str], count: int, what: str, optional: Container[int] = ()
) -> tuple[float, ...]:
    """Parse a line's words as exactly `count` numbers. `what` names them in an error.

    Those whose indices are in `optional` may be NaN.
    """
    if len(words) != count:
        noun = "number" if count == 1 else "numbers"
        raise line_error(path, line, f"{what} needs {count} {noun}, and has {len(words)}")
    return tuple(
        math.nan if index in optional and _NAN.fullmatch(word) else _number(path, line, word)
        for index, word in enumerate(words)
    )


def is_usable(table: Array, optional: Collection[int]) -> bool:
    """Return whether `numbers` would take every row of a (rows, columns) table."""
    largest = np.abs(table).max(0)
    with_nan = np.flatnonzero(np.isnan(largest))
    if not all(column in optional for column in with_nan.tolist()):
        return False
    return not ((largest >= _LARGEST_NUMBER).any() or (np.abs(table[:, with_nan]) >= _LARGEST_NUMBER).any())


def _number(path: Path, line: int, word: str) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not abs(value) < _LARGEST_NUMBER:  # which refuses NaN too
        raise line_error(path, line, f'"{word[:20]}" is not a usable number')
    return value
