"""How far a drawing's joints can bend before its mesh folds over."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array
from .figure import Figure, FlatPose

_TRIAL_TURNS = np.radians(np.arange(5, 181, 5))
_BATCH = 256  # frames


@dataclass(frozen=True)
class BentMesh:
    """A figure's mesh."""

    figure: Figure
    points: Array  # at rest, as x + iz
    depths: Array  # each point's Y
    triangles: Array  # (triangles, 3) indices of points
    weights: Array  # (points, bones)

    def nearest(self, point: complex) -> int:
        """Return the index of the point that is nearest to a place."""
        return int(np.abs(self.points - point).argmin())

    def bone_at(self, point: complex) -> str:
        """Return the name of the bone that moves the drawing most at a place."""
        return self.figure.names[int(self.weights[self.nearest(point)].argmax())]

    def posed(self, pose: FlatPose) -> Array:
        """Return the (frames, points) places that an Armature modifier gives the points, before any flip."""
        heads, turns = self.figure.posed(pose)
        rotations = np.exp(1j * turns)
        return (rotations @ self.weights.T) * self.points + (
            heads - rotations * self.figure.heads
        ) @ self.weights.T

    def folded(self, pose: FlatPose) -> tuple[Array, Array]:
        """Return the (frames,) share of the area that is folded, and (frames, bones) of blame for it."""
        rest = self._areas(self.points[None])[0]
        weights = self.weights[self.triangles].mean(1)
        columns = np.c_[np.ones(len(rest)), weights * (1 - weights)] / np.abs(rest).sum()
        sums = []
        for first in range(0, len(pose), _BATCH):
            areas = self._areas(self.posed(pose[first : first + _BATCH]))
            # A folded triangle counts as it was or as it has become, whichever is larger.
            sums.append(np.where(areas * rest < 0, np.maximum(np.abs(areas), np.abs(rest)), 0) @ columns)
        shares = np.concatenate(sums)
        return shares[:, 0], shares[:, 1:] * np.minimum(
            np.abs(pose.turns), 0.5
        )  # a bone at rest folds nothing

    def ranges(self, budget: float) -> Array:
        """Return each bone's least and greatest turn, as (bones, 2), that fold under a share of the area."""
        count = len(self.figure.names)
        trials = np.r_[-_TRIAL_TURNS, _TRIAL_TURNS]
        rest = FlatPose.at_rest(len(trials), count)
        folds = np.array([self.folded(rest.turned(bone, trials))[0].reshape(2, -1) for bone in range(count)])
        passed = np.logical_and.accumulate(folds <= budget, 2).sum(2)
        return np.r_[_TRIAL_TURNS[0] / 2, _TRIAL_TURNS][passed] * [-1, 1]

    def _areas(self, points: Array) -> Array:
        first, second, third = (points[:, corner] for corner in self.triangles.T)
        return ((second - first).conj() * (third - first)).imag
