"""Which of two overlapping puppets lies on top."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from .align import Fit
from .geometry import centre_of, gain_of, transform
from .model import Model

HALF_LIFE = 0.05  # seconds over which fresh evidence replaces old


class DepthOrder:
    """Where two puppets overlap, the patches of the upper one still match and the lower one's do not."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._above: dict[tuple[str, str], float] = {}  # positive if the first is on the second
        self._order: list[str] = []  # back to front
        self._time = 0.0

    def update(self, fits: Mapping[str, Fit], time: float) -> dict[str, int]:
        """Return the layer of every puppet seen so far."""
        renewal = 1 - 0.5 ** (abs(time - self._time) / HALF_LIFE)
        self._time = time
        self._order += [name for name in fits if name not in self._order]
        for pair in itertools.combinations(sorted(fits), 2):
            evidence = self._evidence(pair, fits)
            if evidence is None:
                self._above.pop(pair, None)
            elif abs(evidence) > 0.3:
                before = self._above.get(pair, evidence)
                self._above[pair] = before + renewal * min(1, abs(evidence) / 3) * (evidence - before)
        self._sort()
        return {name: layer for layer, name in enumerate(self._order)}

    def _evidence(self, pair: tuple[str, str], fits: Mapping[str, Fit]) -> float | None:
        """From -4 to 4, and positive if the first is on top. None if they lie apart."""
        one, other = (fits[name] for name in pair)
        reach = 1.5 * (abs(gain_of(one.placement)) + abs(gain_of(other.placement)))
        if abs(centre_of(one.placement) - centre_of(other.placement)) > reach:
            return None
        first, second = self._matches_under(one, pair[1], other), self._matches_under(other, pair[0], one)
        if len(first) + len(second) == 0:
            return None
        # A patch that shows proves it is on top. One that is hidden may be under a hand.
        shown = float(first.sum() - second.sum())
        hidden = float((1 - second).sum() - (1 - first).sum())
        return 4 * math.tanh((shown + 0.15 * hidden) / 4)

    def _matches_under(self, fit: Fit, cover: str, cover_fit: Fit) -> np.ndarray:
        places = transform(np.linalg.inv(cover_fit.placement) @ fit.placement, fit.centres)
        return fit.matches[self._models[cover].on_paper(places)]

    def _sort(self) -> None:
        """Keep the order as it was, except where the evidence contradicts it."""
        under: dict[str, dict[str, float]] = {name: {} for name in self._order}
        for (first, second), above in self._above.items():
            upper, lower = (first, second) if above > 0 else (second, first)
            under[upper][lower] = abs(above)
        waiting, self._order = self._order, []
        while waiting:
            # Whatever has nothing left under it comes next; in a cycle, the weakest link gives way.
            lowest = min(waiting, key=lambda name: sum(under[name].values()))
            waiting.remove(lowest)
            self._order.append(lowest)
            for name in waiting:
                under[name].pop(lowest, None)
