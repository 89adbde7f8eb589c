"""Works out which of two overlapping puppets lies on top."""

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
    """What one frame shows of the order of its puppets."""

    puppet_ids: list[str]
    # For pairs that overlap: from -4 to 4, and positive if the first is on top.
    above: dict[tuple[str, str], float]


class DepthOrder:
    """Keeps the puppets in order from back to front, as evidence comes in.

    Where two puppets overlap, the patches of the upper one still match and the lower one's do not.
    """

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._above: dict[tuple[str, str], float] = {}  # positive if the first is on the second
        self._order: list[str] = []  # back to front
        self._time = 0.0

    def update(self, evidence: Evidence, time: float, ahead: Sequence[Evidence] = ()) -> dict[str, int]:
        """Add a frame's evidence, and return the layer of every puppet seen so far. Higher is in front.

        The evidence of frames `ahead` settles an overlap that is beginning.
        """
        renewal = 1 - 0.5 ** (abs(time - self._time) / HALF_LIFE)
        self._time = time
        self._order += [name for name in evidence.puppet_ids if name not in self._order]
        for pair in itertools.combinations(evidence.puppet_ids, 2):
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
        """Return a frame's evidence, from its fits by id. Without `frame` it is quicker, but less sure."""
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
        """Count, at [i][j], puppet i's patches on puppet j's paper: those that match, and all of them."""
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
        """Reorder the puppets where the evidence contradicts their order, and keep the rest as it was."""
        under: dict[str, dict[str, float]] = {name: {} for name in self._order}
        for (first, second), above in self._above.items():
            upper, lower = (first, second) if above > 0 else (second, first)
            under[upper][lower] = abs(above)
        waiting = self._order
        self._order = []
        while waiting:
            # Whatever has nothing left under it comes next; in a cycle, the weakest evidence is ignored.
            lowest = min(waiting, key=lambda name: sum(under[name].values()))
            waiting.remove(lowest)
            self._order.append(lowest)
            for name in waiting:
                under[name].pop(lowest, None)


def _tone_lead(frame: Frame, first: tuple[Model, Fit], second: tuple[Model, Fit]) -> float:
    """Count the points on both papers that have the first's tone, less those that have the second's.

    A small or blurred puppet's patches are mostly its outline, which looks different over other paper.
    """
    first_model, first_fit = first
    second_model, second_fit = second
    points = np.concatenate([transform(fit.placement, model.probes) for model, fit in (first, second)])
    seen = np.log(pixels_at(frame.level(0), points) + 8.0)
    first_units = transform(first_fit.to_units, points)
    second_units = transform(second_fit.to_units, points)
    on_first = first_model.on_paper(first_units)
    on_second = second_model.on_paper(second_units)
    misses = []
    for model, units, alone in (
        (first_model, first_units, on_first & ~on_second),
        (second_model, second_units, on_second & ~on_first),
    ):
        if not alone.any():
            return 0.0
        look = model.look(64)
        light = seen - np.log(pixels_at(look.grey, transform(look.to_pixels, units)) + 8.0)
        misses.append(light[on_first & on_second] - np.median(light[alone]))
    # A hand is like neither, and counts for neither.
    likeness = np.exp(-((np.array(misses) / 0.12) ** 2)).sum(1)
    return float(likeness[0] - likeness[1])
