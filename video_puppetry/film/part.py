"""One flat thing in the film, over a stretch of frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..bending.folding import BentMesh
from .mesh import PuppetMesh
from .sprites import Sprite


class RestTransform(NamedTuple):
    """Where a part is when nothing moves it. For a limb, this is its joint and its rest angle."""

    place: complex = 0j  # metres, as x + iz
    depth: float = 0.0  # Y in metres
    turn: float = 0.0  # radians, anticlockwise
    scale_x: float = 1.0
    scale_z: float = 1.0
    visible: bool = True


@dataclass(frozen=True)
class Transform:
    """An affine map of the plane for each frame, which can mirror and shear.

    A point p goes to a * p + b * conj(p) + place. Each of the three is a complex (frames,) array.
    """

    a: Array
    b: Array
    place: Array

    def __call__(self, points: Array | complex) -> Array:
        """Transform one point, one point a frame, or a (K, 1) column of points, which gives (K, frames)."""
        return self.a * points + self.b * np.conj(points) + self.place

    def __matmul__(self, inner: "Transform") -> "Transform":
        a = self.a * inner.a + self.b * np.conj(inner.b)
        b = self.a * inner.b + self.b * np.conj(inner.a)
        return Transform(a, b, self(inner.place))

    def undo(self, points: Array | complex) -> Array:
        """Apply the inverse transform to points."""
        offset = points - self.place
        determinant = np.abs(self.a) ** 2 - np.abs(self.b) ** 2
        return (np.conj(self.a) * offset - self.b * np.conj(offset)) / np.where(
            determinant == 0, 1, determinant
        )

    @property
    def handedness(self) -> Array:
        """-1 where it mirrors, and 1 elsewhere."""
        return np.where(np.abs(self.b) > np.abs(self.a), -1.0, 1.0)

    @property
    def size(self) -> Array:
        """The most that it stretches any direction."""
        return np.abs(self.a) + np.abs(self.b)


@dataclass
class Part:
    """A puppet, an effect object or the camera. Its motion is (frames,) arrays, in its parent's space."""

    place: Array  # metres, as x + iz
    depth: Array  # Y in metres; less is nearer
    turn: Array  # radians, anticlockwise
    scale_x: Array  # negative when it is mirrored
    scale_z: Array
    visible: Array  # hiding it hides what is pinned to it
    bare: Array  # False while it wears another drawing
    layer: Array  # higher is in front. Unless it is NaN, it decides the depth
    opacity: Array  # of a Lettering or a Sheet
    rest: RestTransform
    parent: str = ""  # the key of what it is pinned to
    outline: Array = field(default_factory=lambda: np.zeros(1, complex))  # its convex hull, in its own space
    sprite: Sprite | None = None  # what it looks like, if an effect made it
    mesh: PuppetMesh | None = None  # what its art is drawn on, if it is a puppet
    bent: BentMesh | None = None  # and the same with its bones, if it has a skeleton
    shadow_of: str = ""  # the key of the part whose shadow it is
    parallax: float = 0.0  # how far it goes with the camera: 0 stays on the stage, and 1 stays in the picture

    @staticmethod
    def at(rest: RestTransform, frames: int, parent: str = "") -> "Part":
        """Return a part that stays at a rest transform for a number of frames."""
        place = np.array([rest.place], complex).repeat(frames)
        # In blocks, since a performance makes every part anew at each tick.
        numbers = np.array([rest.depth, rest.turn, rest.scale_x, rest.scale_z, np.nan, 1])
        depth, turn, scale_x, scale_z, layer, opacity = numbers[:, None].repeat(frames, 1)
        visible, bare = np.array([[rest.visible], [True]]).repeat(frames, 1)
        return Part(place, depth, turn, scale_x, scale_z, visible, bare, layer, opacity, rest, parent)

    def grow(self, factor: Array | float) -> None:
        """Multiply both scales by a factor, or by one factor a frame."""
        self.scale_x = self.scale_x * factor
        self.scale_z = self.scale_z * factor

    @property
    def transform(self) -> Transform:
        """The transform from the part's own space to its parent's."""
        rotation = np.exp(1j * self.turn) / 2  # halved here once, for both a and b
        a = rotation * (self.scale_x + self.scale_z)
        b = rotation * (self.scale_x - self.scale_z)
        return Transform(a, b, self.place)


# The names of a Part's arrays: those that move it in the stage's plane, and all of them.
MOTION = ("place", "turn", "scale_x", "scale_z")
ARRAYS = (*MOTION, "depth", "visible", "bare", "layer", "opacity")


def smoothstep(share: Array) -> Array:
    """Ease from 0 to 1 as `share` goes from 0 to 1, and stay level outside that range."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
