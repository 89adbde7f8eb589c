"""A scene as the user has set it up, in plain records. Times are seconds of film from the scene's start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ...common.arrays import Array
from ..sound.voice import Voice
from ..takes.take import Take
from .part import Home
from .stage_space import Mount


class Role(StrEnum):
    ACTOR = "ACTOR"  # on stage when it is performed
    SCENERY = "SCENERY"  # always on stage
    HIDDEN = "HIDDEN"  # it only steers effects


@dataclass(frozen=True)
class Direction:
    """How a puppet's performance is adjusted."""

    smoothing: float = 0.0  # seconds
    gain: float = 1.0
    turn_gain: float = 1.0
    size: float = 1.0
    offset: complex = 0j
    locked_size: float | None = None
    ground: float | None = None
    layer: int | None = None
    step: int = 1  # frames for which each pose is held
    slowing: float = 0.0  # into and out of its key moments
    cartoon: float = 0.0


class Sheet(NamedTuple):
    """The picture that a puppet was cut from, in the puppet's own space."""

    middle: complex = 0j  # of the character
    centre: complex = 0j  # of the picture
    size: float = 1.0  # its longer side
    canvas: tuple[int, int] = (0, 0)  # its pixels, if it came with transparency


@dataclass(frozen=True)
class Character:
    name: str
    mount: Mount
    outline: Array
    home: Home = field(default_factory=Home)
    parent: str = ""
    role: Role = Role.ACTOR
    direction: Direction = field(default_factory=Direction)
    sheet: Sheet = field(default_factory=Sheet)
    was_called: bool = False  # it was armed for some take, so it waits off stage where it has no part


@dataclass(frozen=True)
class Layer:
    """A take in its place in a scene."""

    take: Take
    channels: Mapping[str, frozenset[str]]  # of LOCATION, ROTATION, SCALE and DEPTH, by puppet
    first: float
    last: float
    origin: float = 0.0  # when the take's own clock reads 0
    speed: float = 1.0  # seconds of film for each second of the take
    blend: float = 0.0


@dataclass(frozen=True)
class Script:
    cast: Mapping[str, Character]  # by id; a parent comes before what is pinned to it
    rate: float
    view: complex  # the width and the height that the camera sees
    layers: Sequence[Layer] = ()  # later ones override earlier ones
    voices: Sequence[Voice] = ()
    backdrop: str = ""  # the name of a picture
