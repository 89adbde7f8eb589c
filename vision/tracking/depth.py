"""Which of two overlapping puppets lies on top."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .align import Fit
from .frame import Frame
from .geometry import pixels_at, transform
from .model import Model

HALF_LIFE = 0.05  # seconds over which fresh evidence replaces old
_CLEAR_LEAD = 6  # patches
_TONE_WEIGHT = 0.5  # of a probe, against a patch


class Evidence(NamedTuple):
    puppets: list[str]
    # For pairs that overlap: from -4 to 4, and positive if the first is on top.
    above: dict[tuple[str, str], float]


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

    def weigh(self, fits: Mapping[str, Fit], frame: Frame | None) -> Evidence:
        """Without the frame it is quicker, and less sure of a close case."""
        names = sorted(fits)
        shown, covered = self._overlaps([fits[name] for name in names], names)
        above = {}
        for (i, first), (j, second) in itertools.combinations(enumerate(names), 2):
            if covered[i][j] + covered[j][i]:
                # A patch that shows proves it is on top. One that is hidden may be under a hand.
                lead = shown[i][j] - shown[j][i]
                lead += 0.15 * (covered[j][i] - covered[i][j] + lead)
                if frame is not None and abs(lead) < _CLEAR_LEAD:
                    pair = [(self._models[name], fits[name]) for name in (first, second)]
                    lead += _TONE_WEIGHT * _tone_lead(frame, *pair)
                above[first, second] = 4 * math.tanh(lead / 4)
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
        waiting = self._order
        self._order = []
        while waiting:
            # Whatever has nothing left under it comes next; in a cycle, the weakest link gives way.
            lowest = min(waiting, key=lambda name: sum(under[name].values()))
            waiting.remove(lowest)
            self._order.append(lowest)
            for name in waiting:
                under[name].pop(lowest, None)


def _tone_lead(frame: Frame, first: tuple[Model, Fit], second: tuple[Model, Fit]) -> float:
    """Of the points on both papers: how many have the first's tone, less how many have the second's.

    A small or blurred puppet's patches are mostly its outline, which looks different over other paper.
    """
    points = np.concatenate([transform(fit.placement, model.probes) for model, fit in (first, second)])
    seen = np.log(pixels_at(frame.level(0), points) + 8.0)
    units = [transform(fit.to_units, points) for _, fit in (first, second)]
    on = [model.on_paper(own) for (model, _), own in zip((first, second), units, strict=True)]
    misses = []
    for (model, _), own, alone in zip((first, second), units, (on[0] & ~on[1], on[1] & ~on[0]), strict=True):
        if not alone.any():
            return 0.0
        look = model.look(64)
        light = seen - np.log(pixels_at(look.grey, transform(look.to_pixels, own)) + 8.0)
        misses.append(light[on[0] & on[1]] - np.median(light[alone]))
    # A hand is like neither, and counts for neither.
    likeness = np.exp(-((np.array(misses) / 0.12) ** 2)).sum(1)
    return float(likeness[0] - likeness[1])
