"""Which of two overlapping puppets lies on top."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .align import Fit
from .geometry import transform
from .model import Model

HALF_LIFE = 0.05  # seconds over which fresh evidence replaces old


class Evidence(NamedTuple):
    puppets: list[str]
    above: dict[
        tuple[str, str], float
    ]  # for pairs that overlap: from -4 to 4, and positive if the first is on top


class DepthOrder:
    """Where two puppets overlap, the patches of the upper one still match and the lower one's do not."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._above: dict[tuple[str, str], float] = {}  # positive if the first is on the second
        self._order: list[str] = []  # back to front
        self._time = 0.0

    def update(self, evidence: Evidence, time: float, ahead: Sequence[Evidence] = ()) -> dict[str, int]:
        """The layer of every puppet seen so far. Frames `ahead` settle an overlap that is beginning."""
        renewal = 1 - 0.5 ** (abs(time - self._time) / HALF_LIFE)
        self._time = time
        self._order += [name for name in evidence.puppets if name not in self._order]
        for pair in itertools.combinations(evidence.puppets, 2):
            lead = evidence.above.get(pair)
            if pair not in self._above and any(pair in later.above for later in ahead):
                lead = (lead or 0) + sum(later.above.get(pair, 0) for later in ahead) / 2
            if lead is None:
                self._above.pop(pair, None)
            elif abs(lead) > (0.3 if pair in self._above else 0.05):
                before = self._above.get(pair, lead)
                self._above[pair] = before + renewal * min(1, abs(lead) / 3) * (lead - before)
        self._sort()
        return {name: layer for layer, name in enumerate(self._order)}

    def weigh(self, fits: Mapping[str, Fit]) -> Evidence:
        names = sorted(fits)
        shown, covered = self._overlaps([fits[name] for name in names], names)
        above = {}
        for (i, first), (j, second) in itertools.combinations(enumerate(names), 2):
            if covered[i][j] + covered[j][i]:
                # A patch that shows proves it is on top. One that is hidden may be under a hand.
                lead = shown[i][j] - shown[j][i]
                above[first, second] = 4 * math.tanh(
                    (lead + 0.15 * (covered[j][i] - covered[i][j] + lead)) / 4
                )
        return Evidence(names, above)

    def _overlaps(self, fits: list[Fit], names: list[str]) -> tuple[list[list[float]], list[list[float]]]:
        """At [i][j], of puppet i's patches on puppet j's paper: how many match, and how many there are."""
        shown, covered = np.zeros((2, len(fits), len(fits)))
        for j, cover in enumerate(fits):
            near = [
                i
                for i, fit in enumerate(fits)
                if i != j and abs(fit.centre - cover.centre) < 1.5 * (fit.radius + cover.radius)
            ]
            if near:
                owners = np.repeat(near, [len(fits[i].places) for i in near])
                places = transform(cover.to_units, np.concatenate([fits[i].places for i in near]))
                under = self._models[names[j]].on_paper(places)
                matches = np.concatenate([fits[i].matches for i in near])
                shown[:, j] = np.bincount(owners, under * matches, len(fits))
                covered[:, j] = np.bincount(owners, under, len(fits))
        return shown.tolist(), covered.tolist()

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
