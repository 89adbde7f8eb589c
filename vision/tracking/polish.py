"""Finishing a tracked recording: steady the holds and bridge short gaps."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from ...common.arrays import Array
from ..records import PaperPose, TrackedFrame, TrackState
from .model import Model

LONGEST_FILL = 0.5  # seconds
TREMOR = 0.2  # pixels; a move well over this is left as it is
STEADYING = 0.25  # seconds to each side


def polish(
    samples: Sequence[TrackedFrame], doubts: Sequence[Mapping[str, float]], models: Mapping[str, Model]
) -> list[TrackedFrame]:
    """For each sample, `doubts` has the expected error in pixels of each puppet that is tracked."""
    result = [TrackedFrame(sample.time, dict(sample.poses)) for sample in samples]
    for name in {name for sample in samples for name in sample.poses}:
        _polish_puppet(result, doubts, name, models[name])
    return result


def _polish_puppet(
    samples: Sequence[TrackedFrame], doubts: Sequence[Mapping[str, float]], name: str, model: Model
) -> None:
    centre = model.centre
    arm = 0.6 * model.resolution

    def pose(state: TrackState, layer: int, place: complex, offset: complex) -> PaperPose:
        return PaperPose(state, offset / arm, place - offset / arm * centre, layer)

    tracked = [
        i for i, s in enumerate(samples) if name in s.poses and s.poses[name].state == TrackState.TRACKED
    ]
    poses = [samples[i].poses[name] for i in tracked]
    times = np.array([samples[i].time for i in tracked])
    # Both columns are in frame pixels: where the centre is, and a typical point's offset from it.
    measured = np.array([(p.gain * centre + p.shift, p.gain * arm) for p in poses])
    path = _steadied(times, measured, np.array([doubts[i][name] for i in tracked])).tolist()
    for index, old, point in zip(tracked, poses, path, strict=True):
        samples[index].poses[name] = pose(TrackState.TRACKED, old.layer, *point)
    for at, (before, after) in enumerate(itertools.pairwise(tracked)):
        if (gap := times[at + 1] - times[at]) > LONGEST_FILL:
            continue
        (place, offset), (next_place, next_offset) = path[at : at + 2]
        for sample in samples[before + 1 : after]:
            share = float((sample.time - times[at]) / gap)
            between = place + share * (next_place - place), offset * (next_offset / offset) ** share
            sample.poses[name] = pose(TrackState.FILLED, sample.poses.get(name, poses[at]).layer, *between)


def _steadied(times: Array, path: Array, doubts: Array) -> Array:
    """Average each pose with its neighbours in time, but only those that differ by a tremor.

    A puppet that is partly covered trembles more, and leans on the frames where it is not.
    """
    trust = 1 / np.maximum(doubts, 0.05)[:, None] ** 2
    tremors = np.maximum(0.8 * doubts, TREMOR)
    total = trust * path
    weight = trust.copy()
    for lag in range(1, len(path)):
        apart = times[lag:] - times[:-lag]
        if apart.min() > STEADYING:
            break
        distance = np.abs(path[lag:] - path[:-lag]).sum(1) / np.maximum(tremors[lag:], tremors[:-lag])
        share = (np.exp(-0.5 * distance**2) * (apart <= STEADYING))[:, None]
        for ours, theirs in itertools.permutations((slice(lag, None), slice(-lag))):
            total[ours] += share * trust[theirs] * path[theirs]
            weight[ours] += share * trust[theirs]
    return total / weight
