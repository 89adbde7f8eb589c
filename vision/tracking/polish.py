"""Finishing a tracked recording: steady the holds and bridge short gaps."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from ..records import Array, Pose, Sample, State
from .model import Model

LONGEST_FILL = 0.5  # seconds
TREMOR = 0.2  # pixels; a move well over this is left as it is
STEADYING = 0.25  # seconds to each side


def polish(samples: Sequence[Sample], models: Mapping[str, Model]) -> list[Sample]:
    result = [Sample(sample.time, dict(sample.poses)) for sample in samples]
    for name in {name for sample in samples for name in sample.poses}:
        _polish_puppet(result, name, models[name])
    return result


def _polish_puppet(samples: Sequence[Sample], name: str, model: Model) -> None:
    centre, arm = model.centre, 0.6 * model.resolution

    def pose(state: State, layer: int, place: complex, offset: complex) -> Pose:
        return Pose(state, offset / arm, place - offset / arm * centre, layer)

    tracked = [i for i, s in enumerate(samples) if name in s.poses and s.poses[name].state == State.TRACKED]
    poses = [samples[i].poses[name] for i in tracked]
    times = np.array([samples[i].time for i in tracked])
    # Both columns are in frame pixels: where the centre is, and a typical point's offset from it.
    path = _steadied(times, np.array([(p.gain * centre + p.shift, p.gain * arm) for p in poses])).tolist()
    for index, old, point in zip(tracked, poses, path, strict=True):
        samples[index].poses[name] = pose(State.TRACKED, old.layer, *point)
    for at, (before, after) in enumerate(itertools.pairwise(tracked)):
        if (gap := times[at + 1] - times[at]) > LONGEST_FILL:
            continue
        (place, offset), (next_place, next_offset) = path[at : at + 2]
        for sample in samples[before + 1 : after]:
            share = float((sample.time - times[at]) / gap)
            between = place + share * (next_place - place), offset * (next_offset / offset) ** share
            sample.poses[name] = pose(State.FILLED, sample.poses.get(name, poses[at]).layer, *between)


def _steadied(times: Array, path: Array) -> Array:
    """Average each pose with its neighbours in time, but only those that differ by a tremor."""
    total, weight = path.copy(), np.ones(len(path))
    for lag in range(1, len(path)):
        apart = times[lag:] - times[:-lag]
        if apart.min() > STEADYING:
            break
        distance = np.abs(path[lag:] - path[:-lag]).sum(1)
        share = np.exp(-0.5 * (distance / TREMOR) ** 2) * (apart <= STEADYING)
        total[lag:] += share[:, None] * path[:-lag]
        total[:-lag] += share[:, None] * path[lag:]
        weight[lag:] += share
        weight[:-lag] += share
    return total / weight[:, None]
