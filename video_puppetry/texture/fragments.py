"""Cutting motion into fragments, and choosing a fragment of mocap for each of the animation's."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array

RATE = 60  # samples a second of the signals that are matched
_SAMPLES = 12  # that every fragment is rescaled to
# seconds. A longer stretch without a turn, such as a hold, is cut up
_SHORTEST = 0.1
_LONGEST = 0.9
_LEAST_SWING = np.radians(1.5)
_POSTURE = 0.3  # how much a difference that lasts through a fragment counts, against one of shape
_STRETCH_COST = 0.5
_JUMP_COST = 0.15
_DULL_COST = 3.0


class Signal(NamedTuple):
    """The matching joints' angles in the matching band."""

    angles: Array  # (samples, channels)
    poses: Array  # (samples, channels) of the joints that are synthesised, which must not leap at a join

    @property
    def seconds(self) -> float:
        return (len(self.angles) - 1) / RATE


class Piece(NamedTuple):
    """From one second to another of the animation, and where in which source it comes from."""

    start: float
    end: float
    source: int
    source_start: float
    source_end: float


class _Choices(NamedTuple):
    sources: Array
    spans: Array  # (choices, 2) seconds
    costs: Array


def at(samples: Array, seconds: Array) -> Array:
    place = np.clip(seconds * RATE, 0, len(samples) - 1)
    before = np.minimum(place.astype(int), max(len(samples) - 2, 0))
    after = np.minimum(before + 1, len(samples) - 1)
    return samples[before] + (place - before)[..., None] * (samples[after] - samples[before])


def cuts_of(lead: Array) -> Array:
    """The seconds at which an angle changes direction, and both ends."""
    from scipy.signal import find_peaks

    end = (len(lead) - 1) / RATE
    cuts = [0.0]
    turns = np.sort(
        np.concatenate(
            [find_peaks(sign * lead, prominence=_LEAST_SWING, wlen=4 * RATE)[0] for sign in (1, -1)]
        )
    )
    before, peak, after = (lead[turns + step] for step in (-1, 0, 1))
    exact = (turns + np.clip((before - after) / (2 * (before + after - 2 * peak) + 1e-18), -0.5, 0.5)) / RATE
    for turn in [*exact[exact < end - _SHORTEST].tolist(), end]:
        if (length := turn - cuts[-1]) >= _SHORTEST or turn == end:
            parts = int(length / _LONGEST) + 1
            cuts += [turn - length * part / parts for part in reversed(range(parts))]
    return np.array(cuts)


def choose_path(keyed: Signal, sources: Sequence[Signal], neighbours: int, seed: int) -> list[Piece]:
    """Seed 0 gives the best path. Others give good ones that differ from it."""
    centred = keyed.angles - keyed.angles.mean(0)
    lead = _lead_axis(centred, sources)
    own = cuts_of(keyed.angles @ lead)
    cuts = [cuts_of(source.angles @ lead) for source in sources]
    scale = (centred**2).sum(1).mean() + np.radians(4) ** 2
    whole = [np.c_[one[:-1], one[1:]] for one in cuts]
    shapes = [_shapes(source, spans) for source, spans in zip(sources, whole, strict=True)]
    efforts = [_effort(source) for source in sources]
    usual = sum(effort[-1, 0] for effort in efforts) / sum(source.seconds for source in sources)

    def dullness(spans: list[Array]) -> Array:
        """A dancer also stands and strolls, and that is not what a dance is chosen for."""
        rates = [
            np.diff(at(effort, one)[..., 0])[:, 0] / (np.diff(one)[:, 0] + 1e-3)
            for effort, one in zip(efforts, spans, strict=True)
        ]
        return _DULL_COST * np.clip(0.9 - (np.concatenate(rates) + 1e-9) / (usual + 1e-9), 0, 1)

    choices = []
    dull = dullness(whole)
    for index, span in enumerate(np.c_[own[:-1], own[1:]]):
        spans = whole
        known = shapes
        extra = dull
        if index in (0, len(own) - 2):  # it is cut short by the animation's end, so a source's is too
            spans = [_ending(one, span[1] - span[0], index == 0) for one in cuts]
            known = [_shapes(source, one) for source, one in zip(sources, spans, strict=True)]
            extra = dullness(spans)
        shape = _shapes(keyed, span[None])[0]
        misses = np.concatenate([((one - shape) ** 2).sum(1) for one in known]) / (_SAMPLES * scale)
        choices.append(_nearest(misses + extra, span, spans, neighbours))
    path = _cheapest(choices, sources)
    if seed:
        random = np.random.default_rng(seed)
        for choice, taken in zip(choices, path, strict=True):
            spread = _JUMP_COST + choice.costs.min()
            choice.costs[:] += spread * random.random(len(choice.costs))
            choice.costs[taken] += spread
        path = _cheapest(choices, sources)
    return [
        Piece(own[index], own[index + 1], int(choice.sources[taken]), *choice.spans[taken].tolist())
        for index, (choice, taken) in enumerate(zip(choices, path, strict=True))
    ]


def _lead_axis(centred: Array, sources: Sequence[Signal]) -> Array:
    """The first matching joint's main swing. If it is still, any joint's; or else the source's."""
    for angles in (
        centred * (np.arange(centred.shape[1]) < 3),
        centred,
        sources[0].angles - sources[0].angles.mean(0),
    ):
        sizes, axes = np.linalg.eigh(angles.T @ angles / len(angles))
        if sizes[-1] > _LEAST_SWING**2:
            break
    return axes[:, -1]


def _ending(cuts: Array, seconds: float, at_cut: bool) -> Array:
    """Spans of some seconds that end at a cut, or start at one. The source's own ends may shorten them."""
    spans = np.c_[cuts[1:] - seconds, cuts[1:]] if at_cut else np.c_[cuts[:-1], cuts[:-1] + seconds]
    return np.clip(spans, 0, cuts[-1])


def _shapes(signal: Signal, spans: Array) -> Array:
    samples = at(signal.angles, np.linspace(spans[:, 0], spans[:, 1], _SAMPLES, axis=1))
    samples -= (1 - _POSTURE) * samples.mean(1, keepdims=True)
    return samples.reshape(len(spans), -1)


def _effort(signal: Signal) -> Array:
    """(samples, 1): how far the synthesised joints have turned so far."""
    return np.cumsum(np.r_[0, np.linalg.norm(np.diff(signal.poses, axis=0), axis=1)])[:, None]


def _nearest(costs: Array, span: Array, spans: list[Array], count: int) -> _Choices:
    every = np.concatenate(spans)
    costs += _STRETCH_COST * np.log((every[:, 1] - every[:, 0] + 1e-3) / (span[1] - span[0] + 1e-3)) ** 2
    best = np.argpartition(costs, min(count, len(costs)) - 1)[:count]
    return _Choices(
        np.repeat(np.arange(len(spans)), [len(one) for one in spans])[best], every[best], costs[best]
    )


def _cheapest(choices: list[_Choices], sources: Sequence[Signal]) -> list[int]:
    """By dynamic programming. Going on to the next fragment of the same clip is free."""

    def poses(choice: _Choices, end: int) -> Array:
        return np.array(
            [
                at(sources[one].poses, second)
                for one, second in zip(choice.sources, choice.spans[:, end], strict=True)
            ]
        )

    total = choices[0].costs
    links = []
    for before, choice in itertools.pairwise(choices):
        goes_on = (before.sources[:, None] == choice.sources) & (before.spans[:, 1:] == choice.spans[:, 0])
        leaps = ((poses(before, 1)[:, None] - poses(choice, 0)) ** 2).sum(2)
        steps = total[:, None] + np.where(goes_on, 0, _JUMP_COST + 0.3 * leaps)
        links.append(steps.argmin(0))
        total = steps.min(0) + choice.costs
    path = [int(total.argmin())]
    for link in reversed(links):
        path.append(int(link[path[-1]]))
    return path[::-1]
