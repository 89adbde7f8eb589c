"""Laying clips end to end, with each cut on the pair of frames whose pose, speed and standing foot agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.rotation_modes import wrapped
from .body import PELVIS, PosedClip, ShotBody, about_z, yaw_of

_MOST_SEARCHED = 0.4  # of a clip's length, at each end
_SHORTEST_WAIT = 0.15  # seconds. A shorter gap is closed, since it would show as a hitch
_LOOK_AHEAD = 0.1  # seconds for which a velocity counts as a distance
# Costs, on the scale of the distance between two poses in legs.
_FOOT_WEIGHT = 2.0
_HEIGHT_WEIGHT = 3.0  # for a foot's height, on top of that
_TRAVEL_WEIGHT = 0.5
_OTHER_CONTACT = 0.25
_NO_STANDING_FOOT = 0.3
_DROPPED_SECOND = 0.12
_LOOP_TURN = 1.0  # for each radian that a loop would have to turn back by


class ShotEntry(NamedTuple):
    """One clip of a shot. Its frames are indices into all the clips' frames, one clip after another."""

    frames: range
    repeat: int = 1
    blend: float = 0.5  # seconds over which the join into it is spread
    search: float = 0.6  # seconds that may be cut from each side of that join
    earliest: int = 0  # the frame of the shot before which the last pose is held
    is_loop: bool = False  # its repeats all face the same way


class Join(NamedTuple):
    """A cut, where one frame plays in place of another that would have come next."""

    frame: int  # of the shot
    leaving: int  # the frame that would have played
    entering: int
    leaving_frames: range  # those of its clip, or only itself if it is held
    entry: ShotEntry  # the one that is entered
    before: int  # how many frames the blend takes on each side
    after: int


class Timeline(NamedTuple):
    """Which of the clips' frames plays on each frame of a shot."""

    sources: Array  # (frames,) indices
    joins: list[Join]
    starts: list[int]  # the frame of the shot on which each entry begins

    @property
    def pieces(self) -> list[Array]:
        """The sources, split at the joins."""
        return np.split(self.sources, [join.frame for join in self.joins])


def lay_out(entries: Sequence[ShotEntry], posed: PosedClip, body: ShotBody, frame_time: float) -> Timeline:
    """Return the timeline of some entries. `posed` has all their frames."""
    sources = list(entries[0].frames)
    starts = [0]
    joins: list[Join] = []
    previous = entries[0]
    for number, entry in enumerate(entries):
        for repeat in range(number == 0, entry.repeat):
            piece_start = joins[-1].frame if joins else 0
            wait = 0 if repeat else entry.earliest - len(sources)
            if wait * frame_time >= _SHORTEST_WAIT:
                held = sources[-1]
                sources += [held] * wait
                join = Join(len(sources), held, entry.frames[0], range(held, held + 1), entry, 0, 0)
            else:
                leaving, entering = _best_cut(previous.frames, entry, posed, body, frame_time)
                del sources[len(sources) - (previous.frames.stop - leaving) :]
                before = min(_half_blend(entry, frame_time), len(sources) - piece_start)
                join = Join(len(sources), leaving, entering, previous.frames, entry, before, 0)
            joins.append(join)
            sources += range(join.entering, entry.frames.stop)
            if not repeat:
                starts.append(join.frame)
            previous = entry
    ends = [join.frame for join in joins[1:]] + [len(sources) - 1]
    joins = [_with_blend_after(join, end, frame_time) for join, end in zip(joins, ends, strict=False)]
    return Timeline(np.array(sources), joins, starts)


def _half_blend(entry: ShotEntry, frame_time: float) -> int:
    return round(entry.blend / frame_time / 2)


def _with_blend_after(join: Join, end: int, frame_time: float) -> Join:
    """Return a join with the rest of its blend after the cut, as far as the next cut at `end` allows."""
    wanted = 2 * _half_blend(join.entry, frame_time) - join.before
    return join._replace(after=min(wanted, end - join.frame))


def _best_cut(
    previous: range, entry: ShotEntry, posed: PosedClip, body: ShotBody, frame_time: float
) -> tuple[int, int]:
    """Return the frame near the end of `previous` and the one near an entry's start that are most alike."""

    def searched(frames: range) -> int:
        return 1 + min(round(entry.search / frame_time), int(_MOST_SEARCHED * (len(frames) - 1)))

    leaving = np.array(previous[-searched(previous) :])
    entering = np.array(entry.frames[: searched(entry.frames)])
    costs = cdist(
        _features(previous, posed, body, frame_time)[-len(leaving) :],
        _features(entry.frames, posed, body, frame_time)[: len(entering)],
    )
    contacts_left = posed.contacts[leaving, None]
    contacts_entered = posed.contacts[None, entering]
    costs += _OTHER_CONTACT * (contacts_left != contacts_entered).sum(2)
    costs += _NO_STANDING_FOOT * ~(contacts_left & contacts_entered).any(2)
    costs += _DROPPED_SECOND * frame_time * np.add.outer(leaving[-1] - leaving, entering - entering[0])
    if entry.is_loop:
        yaws = yaw_of(posed.turns[:, PELVIS])
        costs += _LOOP_TURN * np.abs(wrapped(np.subtract.outer(yaws[leaving], yaws[entering])))
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return int(leaving[row]), int(entering[column])


def _features(frames: range, posed: PosedClip, body: ShotBody, frame_time: float) -> Array:
    """Return (frames, numbers) that describe a clip's poses and velocities, whichever way it faces."""
    places = posed.places[frames] / body.size
    joints = [joint for limb in body.limbs for joint in limb[1:]] or list(range(places.shape[1]))
    weights = np.ones((len(joints), 3))
    for leg in body.legs:
        weights[joints.index(leg.end)] = _FOOT_WEIGHT * np.array([1, 1, _HEIGHT_WEIGHT])
    for arm in body.arms:
        weights[[joints.index(arm.middle), joints.index(arm.end)]] = 0.5
    pelvis = places[:, [PELVIS]]
    relative = places[:, joints] - pelvis * (1, 1, 0)
    moving = np.concatenate([relative * np.minimum(weights, 1), _TRAVEL_WEIGHT * pelvis], 1)
    velocities = np.gradient(moving, frame_time, axis=0) if len(frames) > 1 else 0 * moving
    vectors = np.concatenate([relative * weights, pelvis * (0, 0, 1), _LOOK_AHEAD * velocities], 1)
    if body.can_turn:
        vectors = quaternions.rotate(about_z(-yaw_of(posed.turns[frames, PELVIS]))[:, None], vectors)
    return vectors.reshape(len(frames), -1)
