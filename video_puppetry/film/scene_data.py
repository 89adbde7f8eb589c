"""A scene as the user has set it up, in plain records. Times are seconds of film from the scene's start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ...common.arrays import Array
from ..sound.voice import Voice
from ..takes.take import Take
from .mesh import PuppetMesh
from .part import RestTransform
from .stage_space import Mount


class Role(StrEnum):
    ACTOR = "ACTOR"  # on stage when it is performed
    SCENERY = "SCENERY"  # always on stage
    HIDDEN = "HIDDEN"  # it only steers effects


@dataclass(frozen=True)
class Adjustments:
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


class PhotoBounds(NamedTuple):
    """The picture that a puppet was cut from, in the puppet's own space."""

    middle: complex = 0j  # of the character
    centre: complex = 0j  # of the picture
    size: float = 1.0  # its longer side
    canvas: tuple[int, int] = (0, 0)  # its pixels, if it came with transparency


@dataclass(frozen=True)
class Puppet:
    name: str
    mount: Mount
    outline: Array
    rest: RestTransform = field(default_factory=RestTransform)
    parent: str = ""
    role: Role = Role.ACTOR
    adjustments: Adjustments = field(default_factory=Adjustments)
    photo_bounds: PhotoBounds = field(default_factory=PhotoBounds)
    was_called: bool = False  # it was armed for some take, so it waits off stage where it has no part
    mesh: PuppetMesh | None = None  # None if the user has deleted its faces or its UV map


@dataclass(frozen=True)
class PlacedTake:
    """A take in its place in a scene."""

    take: Take
    channels: Mapping[str, frozenset[str]]  # of LOCATION, ROTATION, SCALE and DEPTH, by puppet
    first: float
    last: float
    origin: float = 0.0  # when the take's own clock reads 0
    speed: float = 1.0  # seconds of film for each second of the take
    blend: float = 0.0


@dataclass(frozen=True)
class SceneData:
    cast: Mapping[str, Puppet]  # by id; a parent comes before what is pinned to it
    rate: float
    view: complex  # the width and the height that the camera sees
    takes: Sequence[PlacedTake] = ()  # later ones override earlier ones
    voices: Sequence[Voice] = ()
    backdrop: str = ""  # the name of a picture
