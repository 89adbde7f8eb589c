"""What the objects that effects add can look like."""

from collections.abc import Callable
from dataclasses import dataclass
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
class Backdrop:
    """A picture that fills the stage."""

    image: str


@dataclass(frozen=True)
class Painted:
    """A picture that a function makes, as (rows, columns, RGBA) from 0 to 1 with the top row first."""

    paint: Callable[[], Array]
    width: float  # metres
    height: float


@dataclass(frozen=True)
class Nothing:
    """An object with nothing to show, which only carries other parts."""


Sprite: TypeAlias = Drawing | Silhouette | Backdrop | Painted | Nothing
