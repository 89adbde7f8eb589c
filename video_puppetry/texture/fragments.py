"""Cutting motion into fragments, and choosing a fragment of mocap for each of the animation's."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array

RATE = 60  # samples a second of the signals that are matched
_SAMPLES = 12  # that every fragment is rescaled to
_SHORTEST = 0.1  # seconds of a fragment
_LONGEST = 0.9  # seconds. A longer stretch without a reversal, such as a hold, is cut up
_LEAST_SWING = np.radians(1.5)
_LEAST_SPREAD = np.radians(4)  # so that small misses stay cheap for an animation that hardly moves
_POSTURE = 0.3  # how much a difference that lasts through a fragment counts, against one of shape
_STRETCH_COST = 0.5  # of playing a fragment faster or slower
_JUMP_COST = 0.15  # of going on to any fragment but the source's next
_LEAP_COST = 0.3  # of each squared radian by which the synthesised joints differ across a jump
_DULL_COST = 3.0  # of moving less than the sources usually do
_LIVELY = 0.9  # the share of the usual speed above which a fragment is not dull


class Signal(NamedTuple):
    """A clip's motion as it is matched: rotation vectors in radians, at RATE samples a second."""

    angles: Array  # (samples, channels) of the matching joints, in the matching band
    poses: Array  # (samples, channels) of the joints that are synthesised, which must not leap at a join

    @property
    def seconds(self) -> float:
        """The time from the first sample to the last."""
        return (len(self.angles) - 1) / RATE


class FragmentMatch(NamedTuple):
    """A fragment of the animation, and the fragment of a source that is chosen for it. Times are seconds."""

    start: float
    end: float
    source: int  # its index among the sources
    source_start: float
    source_end: float


class _Fragments(NamedTuple):
    """The fragments of all sources, a source after a source."""

    sources: Array  # (fragments,) indices
    spans: Array  # (fragments, 2) seconds
    shapes: list[Array]  # for each source, (its fragments, values)
    dull_costs: Array  # (fragments,)


class _Choices(NamedTuple):
    """The sources' fragments that are nearest to one of the animation's."""

    sources: Array  # (choices,) indices
    spans: Array  # (choices, 2) seconds
    costs: Array  # (choices,)


def values_at(samples: Array, seconds: Array) -> Array:
    """Interpolate a (samples, channels) signal at times of any shape. Past its ends it holds still."""
    position = np.clip(seconds * RATE, 0, len(samples) - 1)
    before = np.minimum(position.astype(int), max(len(samples) - 2, 0))
    after = np.minimum(before + 1, len(samples) - 1)
    return samples[before] + (position - before)[..., None] * (samples[after] - samples[before])


def cuts_of(lead: Array) -> Array:
    """Return the seconds at which to cut a (samples,) angle: at both ends, and where it changes direction.

    Long stretches between those are cut into equal parts.
    """
    end = (len(lead) - 1) / RATE
    reversals = _reversals(lead)
    cuts = [0.0]
    for cut in [*reversals[reversals < end - _SHORTEST].tolist(), end]:
        length = cut - cuts[-1]
        if length >= _SHORTEST or cut == end:
            parts = int(length / _LONGEST) + 1
            cuts += [cut - length * part / parts for part in reversed(range(parts))]
    return np.array(cuts)


def _reversals(angle: Array) -> Array:
    """Return the seconds of an angle's peaks and troughs, in order."""
    from scipy.signal import find_peaks

    peaks, _ = find_peaks(angle, prominence=_LEAST_SWING, wlen=4 * RATE)
    troughs, _ = find_peaks(-angle, prominence=_LEAST_SWING, wlen=4 * RATE)
    samples = np.sort(np.concatenate([peaks, troughs]))
    # A parabola through three samples places each one between samples.
    before = angle[samples - 1]
    after = angle[samples + 1]
    curvature = before + after - 2 * angle[samples]
    offsets = np.clip((before - after) / (2 * curvature + 1e-18), -0.5, 0.5)
    return (samples + offsets) / RATE


def choose_path(keyed: Signal, sources: Sequence[Signal], neighbours: int, seed: int) -> list[FragmentMatch]:
    """Cut the animation into fragments, and choose for each among the `neighbours` nearest of the sources'.

    Seed 0 gives the best path. Others give good ones that differ from it.
    """
    centred = keyed.angles - keyed.angles.mean(0)
    lead = _lead_axis(centred, sources)
    keyed_spans = _spans_between(cuts_of(keyed.angles @ lead))
    source_cuts = [cuts_of(source.angles @ lead) for source in sources]
    variance = (centred**2).sum(1).mean() + _LEAST_SPREAD**2
    fragments_in = partial(_fragments, sources, [_effort(source) for source in sources])
    whole_fragments = fragments_in([_spans_between(cuts) for cuts in source_cuts])
    choices = []
    for index, span in enumerate(keyed_spans):
        seconds = span[1] - span[0]
        # The animation's ends cut its first and last fragments short, so the sources' are cut short too.
        if index == 0:
            fragments = fragments_in([_spans_before(cuts, seconds) for cuts in source_cuts])
        elif index == len(keyed_spans) - 1:
            fragments = fragments_in([_spans_after(cuts, seconds) for cuts in source_cuts])
        else:
            fragments = whole_fragments
        shape = _shapes(keyed, span[None])[0]
        choices.append(_nearest(fragments, shape, seconds, variance, neighbours))
    path = _cheapest(choices, sources)
    if seed:
        _perturb_costs(choices, path, seed)
        path = _cheapest(choices, sources)
    return [
        FragmentMatch(start, end, int(choice.sources[chosen]), *choice.spans[chosen].tolist())
        for (start, end), choice, chosen in zip(keyed_spans, choices, path, strict=True)
    ]


def _lead_axis(centred: Array, sources: Sequence[Signal]) -> Array:
    """Return the (channels,) direction along which reversals are looked for.

    It is the first matching joint's main swing. If that is still, all joints'; or else the first source's.
    """
    first_joint = centred * (np.arange(centred.shape[1]) < 3)
    first_source = sources[0].angles - sources[0].angles.mean(0)
    for angles in (first_joint, centred, first_source):
        variances, axes = np.linalg.eigh(angles.T @ angles / len(angles))
        if variances[-1] > _LEAST_SWING**2:
            break
    return axes[:, -1]


def _spans_between(cuts: Array) -> Array:
    """Return the (spans, 2) seconds from each cut to the next."""
    return np.c_[cuts[:-1], cuts[1:]]


def _spans_before(cuts: Array, seconds: float) -> Array:
    """Return spans of a length that end at a cut. The source's start may shorten them."""
    return np.clip(np.c_[cuts[1:] - seconds, cuts[1:]], 0, cuts[-1])


def _spans_after(cuts: Array, seconds: float) -> Array:
    """Return spans of a length that start at a cut. The source's end may shorten them."""
    return np.clip(np.c_[cuts[:-1], cuts[:-1] + seconds], 0, cuts[-1])


def _fragments(sources: Sequence[Signal], efforts: list[Array], source_spans: list[Array]) -> _Fragments:
    """Measure the shape and the dullness of each source's spans.

    Dullness costs because a dancer also stands and strolls, and that is not what a dance is chosen for.
    """
    shapes = []
    speeds = []
    for source, effort, spans in zip(sources, efforts, source_spans, strict=True):
        shapes.append(_shapes(source, spans))
        turned = np.diff(values_at(effort, spans)[..., 0])[:, 0]
        speeds.append(turned / (spans[:, 1] - spans[:, 0] + 1e-3))
    usual_speed = sum(effort[-1, 0] for effort in efforts) / sum(source.seconds for source in sources)
    liveliness = (np.concatenate(speeds) + 1e-9) / (usual_speed + 1e-9)
    return _Fragments(
        sources=np.repeat(np.arange(len(sources)), [len(spans) for spans in source_spans]),
        spans=np.concatenate(source_spans),
        shapes=shapes,
        dull_costs=_DULL_COST * np.clip(_LIVELY - liveliness, 0, 1),
    )


def _shapes(signal: Signal, spans: Array) -> Array:
    """Return each span's angles as one row, rescaled to _SAMPLES samples and less most of their mean."""
    samples = values_at(signal.angles, np.linspace(spans[:, 0], spans[:, 1], _SAMPLES, axis=1))
    samples -= (1 - _POSTURE) * samples.mean(1, keepdims=True)
    return samples.reshape(len(spans), -1)


def _effort(signal: Signal) -> Array:
    """Return how far the synthesised joints have turned so far, as (samples, 1) radians."""
    steps = np.linalg.norm(np.diff(signal.poses, axis=0), axis=1)
    return np.cumsum(np.r_[0, steps])[:, None]


def _nearest(fragments: _Fragments, shape: Array, seconds: float, variance: float, count: int) -> _Choices:
    """Return the `count` fragments that cost least in place of one with this shape and length."""
    misses = np.concatenate([((shapes - shape) ** 2).sum(1) for shapes in fragments.shapes])
    stretches = (fragments.spans[:, 1] - fragments.spans[:, 0] + 1e-3) / (seconds + 1e-3)
    costs = misses / (_SAMPLES * variance) + fragments.dull_costs
    costs += _STRETCH_COST * np.log(stretches) ** 2
    best = np.argpartition(costs, min(count, len(costs)) - 1)[:count]
    return _Choices(fragments.sources[best], fragments.spans[best], costs[best])


def _perturb_costs(choices: list[_Choices], path: list[int], seed: int) -> None:
    """Add noise to the costs, in place, and a penalty to those on the path, so that another path wins."""
    random = np.random.default_rng(seed)
    for choice, chosen in zip(choices, path, strict=True):
        spread = _JUMP_COST + choice.costs.min()
        choice.costs[:] += spread * random.random(len(choice.costs))
        choice.costs[chosen] += spread


def _cheapest(choices: list[_Choices], sources: Sequence[Signal]) -> list[int]:
    """Return an index into each of the choices, for the least cost in all, by dynamic programming.

    Going on to the next fragment of the same source is free.
    """

    def poses_at(source_indices: Array, times: Array) -> Array:
        pairs = zip(source_indices, times, strict=True)
        return np.array([values_at(sources[source].poses, second) for source, second in pairs])

    totals = choices[0].costs
    predecessors = []
    for before, choice in itertools.pairwise(choices):
        ends = before.spans[:, 1]
        starts = choice.spans[:, 0]
        # These are (choices before, choices here).
        goes_on = (before.sources[:, None] == choice.sources) & (ends[:, None] == starts)
        leaps = ((poses_at(before.sources, ends)[:, None] - poses_at(choice.sources, starts)) ** 2).sum(2)
        steps = totals[:, None] + np.where(goes_on, 0, _JUMP_COST + _LEAP_COST * leaps)
        predecessors.append(steps.argmin(0))
        totals = steps.min(0) + choice.costs
    path = [int(totals.argmin())]
    for best_before in reversed(predecessors):
        path.append(int(best_before[path[-1]]))
    return path[::-1]
