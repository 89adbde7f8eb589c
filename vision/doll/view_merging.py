"""Gathering several views of one pose, as the doll is turned."""

import itertools
import math

import numpy as np

from ...common.arrays import Array
from .anatomy import DollMeasurements, Mark, Marks, best_fitting, gap
from .paints import BALLS, PAINTS

_SAME_JOINT = 0.06  # of the doll's height
_MOST_TRIES = 150  # triples of joints that propose a placement
_UNTURNED = math.radians(12)  # a doll that turned less than this counts as not turned


class MergedViews:
    """Merges views of one pose into one set of `marks`, in the space of the first view."""

    def __init__(self, measurements: DollMeasurements) -> None:
        self._measurements = measurements
        self._tolerance = _SAME_JOINT * measurements.height
        self.clear()

    def clear(self) -> None:
        """Forget every view."""
        self.views = 0
        self._last_turn = np.eye(3)
        self._known: list[list[Mark]] = [[] for _ in PAINTS]
        self.marks: Marks = self._known

    def add(self, view: Marks) -> bool:
        """Merge a view in, or return False if it shows too little to be placed. A new pose starts again."""
        placement = self._find_placement(view) if self.views else (np.eye(3), np.zeros(3))
        if placement is None:
            if sum(map(len, view)) < 10:
                return False
            self.clear()
            return self.add(view)
        turn, shift = placement
        moved = [[_moved(mark, turn, shift) for mark in paint_marks] for paint_marks in view]
        # The trace of a rotation is 1 + 2 cos(angle).
        is_unturned = np.trace(turn.T @ self._last_turn) > 1 + 2 * math.cos(_UNTURNED)
        if self.views and is_unturned and self._differs(moved):
            self.clear()
            return self.add(view)
        for known, new in zip(self._known, moved, strict=True):
            _merge_marks(known, new, self._tolerance)
        self.views += 1
        self._last_turn = turn
        options = [
            [option for count in range(1 + BALLS[paint]) for option in itertools.combinations(known, count)]
            for paint, known in enumerate(self._known)
        ]
        self.marks = best_fitting(options, self._measurements)
        return True

    def _differs(self, view: Marks) -> bool:
        """Return whether a joint is seen well where neither ball of its paint was."""
        return any(
            mark.worth > 0.5
            and len(known) == BALLS[paint]
            and all(gap(mark, other) > self._tolerance / 2 for other in known)
            for paint, (known, new) in enumerate(zip(self.marks, view, strict=True))
            for mark in new
        )

    def _find_placement(self, view: Marks) -> tuple[Array, Array] | None:
        """Return the rotation (3, 3) and shift (3,) that bring a view onto the known marks, or None.

        Any three joints propose one, which is then fitted to all the joints that agree with it.
        """
        pairs = [
            (mark, other)
            for paint_marks, known in zip(view, self.marks, strict=True)
            for mark in paint_marks
            for other in known
        ]
        if len(pairs) < 4:
            return None
        new = np.array([mark.place for mark, _ in pairs])
        old = np.array([other.place for _, other in pairs])
        triples = _congruent_triples(new, old, self._tolerance)
        if not len(triples):
            return None
        weights = np.zeros((len(triples), len(pairs)))
        np.put_along_axis(weights, triples, 1, 1)
        weights = weights[:: 1 + len(triples) // _MOST_TRIES]
        worth = [0.05 + min(mark.worth, other.worth, 1) for mark, other in pairs]
        for _ in range(3):
            turns, shifts = _fit_rigid(new, old, weights + 1e-9)
            placed = new @ turns.swapaxes(1, 2) + shifts[:, None]
            misses = np.linalg.norm(placed - old, axis=2) / self._tolerance
            weights = np.maximum(1 - misses**2, 0) ** 2 * worth
        # In a close case, it has been turned the shorter way, and kept upright.
        up = np.array(self._measurements.up)
        likeness_to_last = np.einsum("nij,ij->n", turns, self._last_turn)
        uprightness = turns @ up @ up
        scores = weights.sum(1) + 0.08 * likeness_to_last + 0.5 * uprightness
        best = scores.argmax()
        agreeing = (misses[best] < 0.8).sum()
        if agreeing < max(4, 0.4 * sum(map(len, view))):
            return None
        return turns[best], shifts[best]


def _moved(mark: Mark, turn: Array, shift: Array) -> Mark:
    """Return a mark after a rotation and a shift."""
    return Mark(turn @ mark.place + shift, turn @ mark.sureness @ turn.T, mark.worth)


def _congruent_triples(new: Array, old: Array, tolerance: float) -> Array:
    """Return the triples of rows, (N, 3), that make the same triangle in both (K, 3) sets of points."""
    new_spans = np.linalg.norm(new[:, None] - new, axis=2)
    old_spans = np.linalg.norm(old[:, None] - old, axis=2)
    agree = (np.abs(new_spans - old_spans) < 0.7 * tolerance) & (np.minimum(new_spans, old_spans) > tolerance)
    return np.argwhere(np.triu(agree)[:, :, None] & np.triu(agree)[None] & agree[:, None])


def _fit_rigid(new: Array, old: Array, weights: Array) -> tuple[Array, Array]:
    """Fit (K, 3) points `new` onto `old` by Kabsch's method, once for each row of (N, K) weights.

    Return the rotations (N, 3, 3) and the shifts (N, 3).
    """
    weights = weights / weights.sum(1, keepdims=True)
    new_centres = weights @ new
    old_centres = weights @ old
    products = np.einsum("nk,ki,kj->nij", weights, old, new)
    u, _, vt = np.linalg.svd(products - old_centres[:, :, None] * new_centres[:, None])
    u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]  # never a reflection
    turns = u @ vt
    return turns, old_centres - (turns @ new_centres[:, :, None])[..., 0]


def _merge_marks(known: list[Mark], new: list[Mark], tolerance: float) -> None:
    """Fuse each new mark of a paint with a `known` one nearby, or add it. Keep the four of most worth."""

    def gap_to_known(mark: Mark) -> float:
        return min((gap(mark, other) for other in known), default=0)

    unmatched = set(range(len(known)))
    for mark in sorted(new, key=gap_to_known):
        nearest = min(unmatched, key=lambda index: gap(mark, known[index]), default=None)
        if nearest is None or gap(mark, known[nearest]) > tolerance:
            known.append(mark)
            continue
        old = known[nearest]
        sureness = old.sureness + mark.sureness
        place = np.linalg.solve(sureness, old.sureness @ old.place + mark.sureness @ mark.place)
        known[nearest] = Mark(place, sureness, old.worth + mark.worth)
        unmatched.remove(nearest)
    known[:] = sorted(known, key=lambda mark: -mark.worth)[:4]
