"""Gathering several views of one pose, as the doll is turned."""

import itertools
import math

import numpy as np

from ...common.arrays import Array
from .anatomy import DollMeasurements, Mark, Marks, fitting, gap
from .paints import BALLS, PAINTS

_SAME_JOINT = 0.06  # of the doll's height
_MOST_TRIES = 150
_UNTURNED = math.radians(12)


class MergedViews:
    """Its space is that of the first view."""

    def __init__(self, build: DollMeasurements) -> None:
        self._build = build
        self._near = _SAME_JOINT * build.height
        self.clear()

    def clear(self) -> None:
        self.views = 0
        self._last_turn = np.eye(3)
        self._known: list[list[Mark]] = [[] for _ in PAINTS]
        self.marks: Marks = self._known

    def add(self, view: Marks) -> bool:
        """False if it shares too little with the views so far. A doll that was posed anew starts again."""
        placed = self._placed(view) if self.views else (np.eye(3), np.zeros(3))
        if placed is None:
            if sum(map(len, view)) < 10:
                return False
            self.clear()
            return self.add(view)
        turn, shift = placed
        moved = [
            [Mark(turn @ one.place + shift, turn @ one.sureness @ turn.T, one.worth) for one in own]
            for own in view
        ]
        if (
            self.views
            and np.trace(turn.T @ self._last_turn) > 1 + 2 * math.cos(_UNTURNED)
            and self._differs(moved)
        ):
            self.clear()
            return self.add(view)
        for known, own in zip(self._known, moved, strict=True):
            _absorb(known, own, self._near)
        self.views = self.views + 1
        self._last_turn = turn
        options = [
            [one for count in range(1 + BALLS[paint]) for one in itertools.combinations(known, count)]
            for paint, known in enumerate(self._known)
        ]
        self.marks = fitting(options, self._build)
        return True

    def _differs(self, view: Marks) -> bool:
        """Whether a joint is seen well where neither of its paint's was."""
        return any(
            mark.worth > 0.5
            and len(known) == BALLS[paint]
            and all(gap(mark, one) > self._near / 2 for one in known)
            for paint, (known, own) in enumerate(zip(self.marks, view, strict=True))
            for mark in own
        )

    def _placed(self, view: Marks) -> tuple[Array, Array] | None:
        """The turn and shift that bring a view onto what is known. Any three joints propose one."""
        pairs = [
            (one, other)
            for own, known in zip(view, self.marks, strict=True)
            for one in own
            for other in known
        ]
        if len(pairs) < 4:
            return None
        new, old = (np.array([pair[side].place for pair in pairs]) for side in (0, 1))
        spans, others = (np.linalg.norm(points[:, None] - points, axis=2) for points in (new, old))
        agree = (np.abs(spans - others) < 0.7 * self._near) & (np.minimum(spans, others) > self._near)
        triples = np.argwhere(np.triu(agree)[:, :, None] & np.triu(agree)[None] & agree[:, None])
        if not len(triples):
            return None
        weights = np.zeros((len(triples), len(pairs)))
        np.put_along_axis(weights, triples, 1, 1)
        weights = weights[:: 1 + len(triples) // _MOST_TRIES]
        worth = [0.05 + min(a.worth, b.worth, 1) for a, b in pairs]
        for _ in range(3):
            turns, shifts = _rigid(new, old, weights + 1e-9)
            misses = np.linalg.norm(new @ turns.swapaxes(1, 2) + shifts[:, None] - old, axis=2) / self._near
            weights = np.maximum(1 - misses**2, 0) ** 2 * worth
        # In a close case, it has been turned the shorter way, and kept upright.
        up = np.array(self._build.up)
        scores = (
            weights.sum(1) + 0.08 * np.einsum("nij,ij->n", turns, self._last_turn) + 0.5 * (turns @ up @ up)
        )
        best = scores.argmax()
        return (
            (turns[best], shifts[best])
            if (misses[best] < 0.8).sum() >= max(4, 0.4 * sum(map(len, view)))
            else None
        )


def _rigid(new: Array, old: Array, weights: Array) -> tuple[Array, Array]:
    """For each row of weights, by Kabsch's method."""
    weights = weights / weights.sum(1, keepdims=True)
    ours = weights @ new
    theirs = weights @ old
    u, _, vt = np.linalg.svd(
        np.einsum("nk,ki,kj->nij", weights, old, new) - theirs[:, :, None] * ours[:, None]
    )
    u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]
    return u @ vt, theirs - (u @ vt @ ours[:, :, None])[..., 0]


def _absorb(known: list[Mark], new: list[Mark], near: float) -> None:
    free = set(range(len(known)))
    for mark in sorted(new, key=lambda one: min((gap(one, other) for other in known), default=0)):
        at = min(free, key=lambda index: gap(mark, known[index]), default=-1)
        if at < 0 or gap(mark, known[at]) > near:
            known.append(mark)
            continue
        old = known[at]
        sureness = known[at].sureness + mark.sureness
        place = np.linalg.solve(sureness, old.sureness @ old.place + mark.sureness @ mark.place)
        known[at] = Mark(place, sureness, old.worth + mark.worth)
        free.remove(at)
    known[:] = sorted(known, key=lambda one: -one.worth)[:4]
