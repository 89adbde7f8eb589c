"""What the objects that effects add can look like."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from ...common.arrays import Array


@dataclass(frozen=True)
class Drawing:
    """A puppet's art."""

    puppet: str


@dataclass(frozen=True)
class Silhouette:
    """A puppet's shape in one dark color."""

    puppet: str
    blur: float  # metres at scale 1
    opacity: float


@dataclass(frozen=True)
class Bones:
    """A copy of a puppet's armature, which bends the shadow that it hangs from."""

    puppet: str


@dataclass(frozen=True)
class Backdrop:
    """A picture that fills the stage."""

    image: str
    # A stored mesh is known by its sprite's repr, so that must stay as it was released.
    see_through: bool = field(default=False, repr=False)
    reach: complex = field(default=0j, repr=False)  # metres to each side, and up and down, that it must fill


@dataclass(frozen=True)
class Lettering:
    """Text in one color, centred, and broken into lines that fit."""

    text: str
    font: str
    size: float  # metres from one line to the next
    room: complex  # the width + 1j * the height that it must fit in, in metres
    color: tuple[float, float, float]  # linear
    weight: float = 0.0  # how far its strokes are thickened, as a share of its size
    outline: float = 0.0  # the width of a contrasting line round it, as a share of its size


@dataclass(frozen=True)
class Sheet:
    """A square of one color."""

    side: float  # metres
    color: tuple[float, float, float]


@dataclass(frozen=True)
class Painted:
    """A picture that a function makes, as (rows, columns, RGBA) from 0 to 1 with the top row first."""

    paint: Callable[[], Array]
    width: float  # metres
    height: float


@dataclass(frozen=True)
class Mouth:
    """One shape of a puppet's mouth set. At rest it reaches from -1 to 1."""

    puppet: str
    shape: str  # Rhubarb's letter
    mood: str


@dataclass(frozen=True)
class Eye:
    """One of a puppet's eyes, which reaches from -1 to 1: as it was drawn, or shut."""

    puppet: str
    index: int  # among the features of its face
    is_shut: bool


@dataclass(frozen=True)
class Nothing:
    """An object with nothing to show, which only carries other parts."""


Sprite: TypeAlias = (
    Drawing | Silhouette | Bones | Backdrop | Lettering | Sheet | Painted | Mouth | Eye | Nothing
)
