"""The surface of a character, as points that its joints move."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions

_DIRECTIONS = np.random.default_rng(0).normal(size=(200, 3))


@dataclass(frozen=True)
class BodySkin:
    """Points of a character at rest, in the world, each with the joints that move it most."""

    points: Array  # (points, 3)
    joints: Array  # (points, 4)
    weights: Array  # (points, 4), which add up to 1

    @cached_property
    def owners(self) -> Array:
        """The joint that moves each point most."""
        return np.take_along_axis(self.joints, self.weights.argmax(1)[:, None], 1)[:, 0]

    def part(self, joints: Collection[int]) -> "BodySkin":
        """Return the points that some joints move most."""
        return self._chosen(np.isin(self.owners, list(joints)))

    def below(self, height: float) -> "BodySkin":
        """Return the points that are under a Z at rest."""
        return self._chosen(self.points[:, 2] < height)

    def outermost(self) -> "BodySkin":
        """Return only points that can be the first to touch a plane, however the joints turn."""
        chosen = set()
        for joint in np.unique(self.owners):
            owned = np.flatnonzero(self.owners == joint)
            chosen.update(owned[(self.points[owned] @ _DIRECTIONS.T).argmax(0)].tolist())
        return self._chosen(np.array(sorted(chosen), int))

    def heights(self, rest: Array, places: Array, turns: Array) -> Array:
        """Return the (frames, points) Z of the points, from the joints' places at rest and in motion."""
        ups = quaternions.rotate(quaternions.inverse(turns), np.array([0, 0, 1.0]))  # in each joint's space
        offsets = self.points[:, None] - rest[self.joints]
        by_joint = np.einsum("fpjk,pjk->fpj", ups[:, self.joints], offsets) + places[..., 2][:, self.joints]
        return (by_joint * self.weights).sum(2)

    def _chosen(self, index: Array) -> "BodySkin":
        return BodySkin(self.points[index], self.joints[index], self.weights[index])
