"""The pad map: a column for each character, a pad for each of its bins, and the space above them.

A *point* on it runs from 0 to 1: left to right, near to far, and from the table upward.
A *vector* or a *place* is in steps from the centre of one bin, along the same axes.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ...common.errors import PuppetryError
from .weights import Spot

Point3: TypeAlias = tuple[float, float, float]

REACH = 0.16  # of the map, for one step to a side, forward or back
MIDDLE = 0.56  # the height of a bin's centre
RISE = 0.2  # the height of one step up or down
WORDS = {
    "up": (0, 0, 1),
    "down": (0, 0, -1),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "forward": (0, 1, 0),
    "back": (0, -1, 0),
    "center": (0, 0, 0),
}


class Bin(NamedTuple):
    """A group of body poses, laid out in the space above one pad."""

    name: str
    spots: Sequence[Spot]  # named by their weights


class Face(NamedTuple):
    """A face pose that shows while a key is held."""

    name: str  # of its weight
    key: str  # on the keyboard
    is_mouth: bool = False
    label: str = ""


@dataclass(frozen=True)
class Column:
    """One character on the pad map, with all that can be performed on it."""

    id: str
    name: str
    bins: Sequence[Bin]
    faces: Sequence[Face] = ()
    wrists: Sequence[Spot] = ()  # where this performer's two wrists are in each pose


class Pad(NamedTuple):
    """The position of one bin in the pad map's grid."""

    column: int
    row: int  # from the far edge


@dataclass(frozen=True)
class PadMap:
    """The grid of pads, with its columns from left to right."""

    columns: Sequence[Column] = field(default_factory=tuple)

    @property
    def rows(self) -> int:
        """The number of bins in the longest column, and at least 1."""
        return max((len(column.bins) for column in self.columns), default=1) or 1

    @property
    def pads(self) -> Mapping[Pad, Bin]:
        """Every pad, with its bin."""
        return {
            Pad(column_index, row): pose_bin
            for column_index, column in enumerate(self.columns)
            for row, pose_bin in enumerate(column.bins)
        }

    def pad_at(self, x: float, y: float) -> Pad | None:
        """Return the pad under a point, or None if there is none."""
        if not (0 <= x < 1 and 0 < y <= 1 and self.columns):
            return None
        pad = Pad(int(x * len(self.columns)), int((1 - y) * self.rows))
        return pad if pad.row < len(self.columns[pad.column].bins) else None

    def centre(self, pad: Pad) -> tuple[float, float]:
        """Return the x and y of the middle of a pad."""
        return (pad.column + 0.5) / len(self.columns), 1 - (pad.row + 0.5) / self.rows

    def vector(self, pad: Pad, point: Sequence[float]) -> Point3:
        """Convert a point on the map to steps from the centre of a pad's bin."""
        x, y = self.centre(pad)
        return (point[0] - x) / REACH, (point[1] - y) / REACH, (point[2] - MIDDLE) / RISE

    def point(self, pad: Pad, vector: Sequence[float]) -> Point3:
        """Convert steps from the centre of a pad's bin to a point on the map."""
        x, y = self.centre(pad)
        return x + REACH * vector[0], y + REACH * vector[1], MIDDLE + RISE * vector[2]


def place_of(words: str) -> Point3:
    """Return the place, in steps, that words such as "up-up" or "forward left" name."""
    steps = re.findall(r"[^\s,-]+", words.lower().replace("centre", "center"))
    if unknown := [word for word in steps if word not in WORDS]:
        raise PuppetryError(
            f'"{unknown[0]}" is not a place. Use {", ".join(WORDS)}, or several such as up-up'
        )
    x, y, z = (float(sum(WORDS[word][axis] for word in steps)) for axis in range(3))
    return x, y, z


def words_of(place: Sequence[float]) -> str:
    """Return the words for the nearest whole steps to a place, such as "up-up-left"."""
    words = []
    for word, direction in WORDS.items():
        steps = round(sum(a * b for a, b in zip(direction, place, strict=True)))
        if steps > 0:
            words += [word] * steps
    return "-".join(words) or "center"
