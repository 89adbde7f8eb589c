"""A scene as the user has set it up, in plain records. Times are seconds of film from the scene's start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ...common.arrays import Array
from ...vision.face_records import Feature, Mood
from ..bending.folding import BentMesh
from ..sound.voice import Voice
from ..takes.take import Take
from .mesh import PuppetMesh
from .part import RestTransform
from .stage_space import Mount

EDGE = 1e-4  # seconds of rounding


class Role(StrEnum):
    """When a puppet appears in the film."""

    ACTOR = "ACTOR"  # on stage when it is performed
    SCENERY = "SCENERY"  # always on stage
    HIDDEN = "HIDDEN"  # it only steers effects


@dataclass(frozen=True)
class Adjustments:
    """How a puppet's performance is adjusted."""

    smoothing: float = 0.0  # seconds
    gain: float = 1.0  # multiplies its place
    turn_gain: float = 1.0  # multiplies its turn, or a limb's bend
    size: float = 1.0  # multiplies its scale
    offset: complex = 0j  # metres, as x + iz
    locked_size: float | None = None  # a scale to use in place of the tracked one
    ground: float | None = None  # the Z in metres that its lowest point stays on
    layer: int | None = None  # a layer to use in place of the tracked one
    step: int = 1  # frames for which each pose is held
    slowing: float = 0.0  # into and out of its key moments
    cartoon: float = 0.0  # the strength of anticipation and follow-through


class PhotoBounds(NamedTuple):
    """The picture that a puppet was cut from, in the puppet's own space."""

    middle: complex = 0j  # of the puppet's art
    centre: complex = 0j  # of the picture
    size: float = 1.0  # its longer side
    canvas: tuple[int, int] = (0, 0)  # its pixels, if it came with transparency


@dataclass(frozen=True)
class TalkingFace:
    """The mouth and eyes on one piece. The settings of the piece with the mouth count for its figure."""

    features: Sequence[Feature]  # in the piece's own space
    mood: Mood = Mood.HAPPY
    blinks: float = 0.0  # in a minute
    nod: float = 0.0  # 1 is a little


@dataclass(frozen=True)
class Puppet:
    """A puppet of the cast, with its shape, its joint and its settings."""

    name: str
    mount: Mount
    outline: Array  # its convex hull, as complex points in its own space
    rest: RestTransform = field(default_factory=RestTransform)
    parent: str = ""  # the id of what it is pinned to
    role: Role = Role.ACTOR
    adjustments: Adjustments = field(default_factory=Adjustments)
    photo_bounds: PhotoBounds = field(default_factory=PhotoBounds)
    was_called: bool = False  # it was armed for some take, so it waits off stage where it has no part
    mesh: PuppetMesh | None = None  # None if the user has deleted its faces or its UV map
    bent: BentMesh | None = None  # if it has a skeleton
    face: TalkingFace | None = None  # if a mouth or an eye is marked on it


@dataclass(frozen=True)
class PlacedTake:
    """A take in its place in a scene."""

    take: Take
    channels: Mapping[str, frozenset[str]]  # of LOCATION, ROTATION, SCALE and DEPTH, by puppet id
    first: float  # when it starts to play
    last: float  # when it stops
    origin: float = 0.0  # when the take's own clock reads 0
    speed: float = 1.0  # seconds of film for each second of the take
    blend: float = 0.0  # seconds over which it blends in and out
    # The keys, hands and feet that play: the id of each one's owner now, by the id that the take has for it.
    controls: Mapping[str, str] = field(default_factory=dict)

    def covers(self, times: Array) -> Array:
        """Return whether the take plays at each of some times."""
        return (times >= self.first - EDGE) & (times <= self.last + EDGE)


@dataclass(frozen=True)
class SceneData:
    """All that is needed to play one scene, apart from its effects and the fixes."""

    cast: Mapping[str, Puppet]  # by id; a parent comes before what is pinned to it
    rate: float  # frames a second
    view: complex  # the width + 1j * the height that the camera sees, in metres
    takes: Sequence[PlacedTake] = ()  # later ones override earlier ones
    voices: Sequence[Voice] = ()
    backdrop: str = ""  # the name of a picture
    length: float = 0.0  # seconds, or 0 while a performance may make it longer
    is_first: bool = True  # of the film's scenes
    is_last: bool = True
    view_middle: complex = 0j  # where the camera looks before any pan, in metres as x + iz
