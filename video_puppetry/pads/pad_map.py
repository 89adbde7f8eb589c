"""The pad map: a column for each character, a pad for each of its bins, and the space above them.

A point on it runs from 0 to 1: left to right, near to far, and from the desk upward.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ...common.errors import PuppetryError
from .weights import Spot

Point3: TypeAlias = tuple[float, float, float]

REACH = 0.16  # of the map, for one step to a side, forward or back
# the height of a bin's centre, and of one step up or down
MIDDLE = 0.56
RISE = 0.2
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
    name: str
    spots: Sequence[Spot]  # named by their weights


class Face(NamedTuple):
    name: str  # of its weight
    key: str
    is_mouth: bool = False
    label: str = ""


@dataclass(frozen=True)
class Column:
    id: str
    name: str
    bins: Sequence[Bin]
    faces: Sequence[Face] = ()
    wrists: Sequence[Spot] = ()  # where this performer's two wrists are in each pose


class Pad(NamedTuple):
    column: int
    row: int  # from the far edge


@dataclass(frozen=True)
class PadMap:
    columns: Sequence[Column] = field(default_factory=tuple)

    @property
    def rows(self) -> int:
        return max((len(column.bins) for column in self.columns), default=1) or 1

    @property
    def pads(self) -> Mapping[Pad, Bin]:
        return {
            Pad(at, row): one for at, column in enumerate(self.columns) for row, one in enumerate(column.bins)
        }

    def pad_at(self, x: float, y: float) -> Pad | None:
        if not (0 <= x < 1 and 0 < y <= 1 and self.columns):
            return None
        pad = Pad(int(x * len(self.columns)), int((1 - y) * self.rows))
        return pad if pad.row < len(self.columns[pad.column].bins) else None

    def centre(self, pad: Pad) -> tuple[float, float]:
        return (pad.column + 0.5) / len(self.columns), 1 - (pad.row + 0.5) / self.rows

    def vector(self, pad: Pad, point: Sequence[float]) -> Point3:
        """A point, in steps from the centre of a pad's bin."""
        x, y = self.centre(pad)
        return (point[0] - x) / REACH, (point[1] - y) / REACH, (point[2] - MIDDLE) / RISE

    def point(self, pad: Pad, vector: Sequence[float]) -> Point3:
        x, y = self.centre(pad)
        return x + REACH * vector[0], y + REACH * vector[1], MIDDLE + RISE * vector[2]


def place_of(words: str) -> Point3:
    """From words such as "up-up" or "forward left"."""
    steps = re.findall(r"[^\s,-]+", words.lower().replace("centre", "center"))
    if unknown := [word for word in steps if word not in WORDS]:
        raise PuppetryError(
            f'"{unknown[0]}" is not a place. Use {", ".join(WORDS)}, or several such as up-up'
        )
    x, y, z = (float(sum(WORDS[word][axis] for word in steps)) for axis in range(3))
    return x, y, z


def words_of(place: Sequence[float]) -> str:
    """The nearest that words can say."""
    counts = {word: round(sum(a * b for a, b in zip(way, place, strict=True))) for word, way in WORDS.items()}
    return "-".join(word for word, count in counts.items() for _ in range(count)) or "center"
