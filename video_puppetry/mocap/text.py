"""The lines of a mocap file, however it was saved."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from ...common.errors import PuppetryError
from ...common.files import read_text

LARGEST_FILE = 500_000_000  # bytes; an hour of a full body at 120 frames a second is about 330 MB
MOST_JOINTS = 5000
DEEPEST = 500  # joints in one chain
MOST_SAMPLES = 50_000_000  # frames times joints; that hour has about 20 million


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


def numbers(path: Path, line: int, words: Sequence[str], count: int, what: str) -> tuple[float, ...]:
    """Parse a line's words as exactly `count` numbers. `what` names them in an error."""
    if len(words) != count:
        noun = "number" if count == 1 else "numbers"
        raise line_error(path, line, f"{what} needs {count} {noun}, and has {len(words)}")
    return tuple(_number(path, line, word) for word in words)


def _number(path: Path, line: int, word: str) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:  # which refuses NaN too
        raise line_error(path, line, f'"{word[:20]}" is not a usable number')
    return value
