"""One flat thing in the film, over a stretch of frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .mesh import PuppetMesh
from .sprites import Sprite


class RestTransform(NamedTuple):
    """Where a part is when nothing moves it. For a limb, this is its joint and its rest angle."""

    place: complex = 0j
    depth: float = 0.0
    turn: float = 0.0
    scale_x: float = 1.0
    scale_z: float = 1.0
    visible: bool = True


@dataclass(frozen=True)
class Transform:
    """p goes to a * p + b * conj(p) + place, which can mirror and shear. Each is an array over the frames."""

    a: Array
    b: Array
    place: Array

    def __call__(self, points: Array | complex) -> Array:
        """One point, one point a frame, or a (K, 1) column of points, which gives (K, frames)."""
        return self.a * points + self.b * np.conj(points) + self.place

    def __matmul__(self, inner: "Transform") -> "Transform":
        a = self.a * inner.a + self.b * np.conj(inner.b)
        return Transform(a, self.a * inner.b + self.b * np.conj(inner.a), self(inner.place))

    def undo(self, points: Array | complex) -> Array:
        offset = points - self.place
        area = np.abs(self.a) ** 2 - np.abs(self.b) ** 2
        return (np.conj(self.a) * offset - self.b * np.conj(offset)) / np.where(area == 0, 1, area)

    @property
    def handedness(self) -> Array:
        """-1 where it mirrors, and 1 elsewhere."""
        return np.where(np.abs(self.b) > np.abs(self.a), -1.0, 1.0)

    @property
    def size(self) -> Array:
        return np.abs(self.a) + np.abs(self.b)


@dataclass
class Part:
    """Every array has one value a frame, in the space of the part's parent."""

    place: Array
    depth: Array  # Y in metres; less is nearer
    turn: Array
    scale_x: Array  # negative when it is mirrored
    scale_z: Array
    visible: Array  # hiding it hides what is pinned to it
    bare: Array  # False while it wears another drawing
    layer: Array  # higher is in front. Unless it is NaN, it decides the depth
    rest: RestTransform
    parent: str = ""
    outline: Array = field(default_factory=lambda: np.zeros(1, complex))  # its convex hull, in its own space
    sprite: Sprite | None = None  # what it looks like, if an effect made it
    mesh: PuppetMesh | None = None  # what its art is drawn on, if it is a puppet

    @staticmethod
    def at(rest: RestTransform, frames: int, parent: str = "") -> "Part":
        place = np.array([rest.place], complex).repeat(frames)
        # In blocks, since a performance makes every part anew at each tick.
        depth, turn, scale_x, scale_z, layer = np.array([*rest[1:5], np.nan])[:, None].repeat(frames, 1)
        visible, bare = np.array([[rest.visible], [True]]).repeat(frames, 1)
        return Part(place, depth, turn, scale_x, scale_z, visible, bare, layer, rest, parent)

    def grow(self, factor: Array | float) -> None:
        self.scale_x = self.scale_x * factor
        self.scale_z = self.scale_z * factor

    @property
    def transform(self) -> Transform:
        half = np.exp(1j * self.turn) / 2
        return Transform(
            half * (self.scale_x + self.scale_z), half * (self.scale_x - self.scale_z), self.place
        )


MOTION = ("place", "turn", "scale_x", "scale_z")
ARRAYS = (*MOTION, "depth", "visible", "bare", "layer")


def smoothstep(share: Array) -> Array:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
