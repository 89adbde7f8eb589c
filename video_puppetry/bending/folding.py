"""How far a drawing's joints can bend before its mesh folds over."""

from dataclasses import dataclass
from functools import cached_property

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

    def folded(self, pose: FlatPose) -> Array:
        """Return the share of the mesh's area that is turned over, in each frame."""
        rest = self._areas(self.points[None])[0]
        batches = (
            self._areas(self.posed(pose[first : first + _BATCH])) for first in range(0, len(pose), _BATCH)
        )
        # A folded triangle counts as it was or as it has become, whichever is larger.
        folds = [
            np.where(areas * rest < 0, np.maximum(np.abs(areas), np.abs(rest)), 0).sum(1) for areas in batches
        ]
        return np.concatenate(folds) / np.abs(rest).sum()

    def ranges(self, budget: float) -> Array:
        """Return each bone's least and greatest turn, as (bones, 2), at which it folds under a share of the area."""
        is_over = np.concatenate(
            [self._trial_folds > budget, np.ones((*self._trial_folds.shape[:2], 1), bool)], 2
        )
        return np.r_[_TRIAL_TURNS[0] / 2, _TRIAL_TURNS][is_over.argmax(2)] * [-1, 1]

    @cached_property
    def _trial_folds(self) -> Array:
        """The folded share as each bone alone turns each way, as (bones, 2, trials)."""
        count = len(self.figure.names)
        trials = np.r_[-_TRIAL_TURNS, _TRIAL_TURNS]
        rest = FlatPose.at_rest(len(trials), count)
        return np.array([self.folded(rest.turned(bone, trials)).reshape(2, -1) for bone in range(count)])

    def _areas(self, points: Array) -> Array:
        first, second, third = (points[:, corner] for corner in self.triangles.T)
        return ((second - first).conj() * (third - first)).imag
