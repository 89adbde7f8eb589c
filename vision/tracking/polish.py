"""Finishing a tracked recording: steady the holds and bridge short gaps."""

import itertools
from collections.abc import Mapping, Sequence, Set

import numpy as np

from ...common.arrays import Array
from ..records import PaperPose, TrackedFrame, TrackState
from .model import Model

LONGEST_FILL = 0.5  # seconds
TREMOR = 0.2  # pixels; a move well over this is left as it is
STEADYING = 0.25  # seconds to each side


def polish(
    frames: Sequence[TrackedFrame],
    doubts: Sequence[Mapping[str, float]],
    replaced: Sequence[Set[str]],
    models: Mapping[str, Model],
) -> list[TrackedFrame]:
    """Return copies of the frames with tremor smoothed away and short gaps filled.

    For each frame, `doubts` has the expected error in pixels of each puppet that is tracked, and `replaced`
    the puppets that gave way to a look-alike. Their gaps stay open.
    """
    polished = [TrackedFrame(frame.time, dict(frame.poses)) for frame in frames]
    for puppet_id in {puppet_id for frame in frames for puppet_id in frame.poses}:
        _polish_puppet(polished, doubts, replaced, puppet_id, models[puppet_id])
    return polished


def _polish_puppet(
    frames: Sequence[TrackedFrame],
    doubts: Sequence[Mapping[str, float]],
    replaced: Sequence[Set[str]],
    puppet_id: str,
    model: Model,
) -> None:
    """Steady one puppet's poses and fill its short gaps, in place."""
    centre = model.centre
    arm = 0.6 * model.resolution  # photo pixels from the centre to a typical point

    def make_pose(state: TrackState, layer: int, place: complex, offset: complex) -> PaperPose:
        return PaperPose(state, offset / arm, place - offset / arm * centre, layer)

    tracked = [
        index
        for index, frame in enumerate(frames)
        if puppet_id in frame.poses and frame.poses[puppet_id].state == TrackState.TRACKED
    ]
    poses = [frames[index].poses[puppet_id] for index in tracked]
    times = np.array([frames[index].time for index in tracked])
    errors = np.array([doubts[index][puppet_id] for index in tracked])
    # Both columns are in frame pixels: where the centre is, and a typical point's offset from it.
    measured = np.array([(pose.gain * centre + pose.shift, pose.gain * arm) for pose in poses])
    path = _steadied(times, measured, errors).tolist()
    for index, old, point in zip(tracked, poses, path, strict=True):
        frames[index].poses[puppet_id] = make_pose(TrackState.TRACKED, old.layer, *point)
    for row, (before, after) in enumerate(itertools.pairwise(tracked)):
        gap = times[row + 1] - times[row]
        if gap > LONGEST_FILL or any(puppet_id in gone for gone in replaced[before + 1 : after]):
            continue
        place, offset = path[row]
        next_place, next_offset = path[row + 1]
        for frame in frames[before + 1 : after]:
            share = float((frame.time - times[row]) / gap)
            filled_place = place + share * (next_place - place)
            filled_offset = offset * (next_offset / offset) ** share
            layer = frame.poses.get(puppet_id, poses[row]).layer
            frame.poses[puppet_id] = make_pose(TrackState.FILLED, layer, filled_place, filled_offset)


def _steadied(times: Array, path: Array, doubts: Array) -> Array:
    """Average each pose with its neighbours in time, but only those that differ by a tremor.

    `times` is (N,) seconds, `path` (N, 2) complex pixels, and `doubts` (N,) pixels. A puppet that is partly
    covered trembles more, and leans on the frames where it is not.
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
        later = slice(lag, None)
        earlier = slice(-lag)
        for rows, neighbours in ((later, earlier), (earlier, later)):
            total[rows] += share * trust[neighbours] * path[neighbours]
            weight[rows] += share * trust[neighbours]
    return total / weight
