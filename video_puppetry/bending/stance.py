"""Stands a posed figure on the ground: its travel, its height, its planted feet, and turning it round."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ...vision.skeleton_records import CHEST, HEAD
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..retargeting.retarget import RetargetOptions
from .angles import without_jumps
from .figure import HIPS_BONE, Figure, FlatPose
from .performer import Performer

_FLIP = 0.125  # seconds that the paper takes to turn round
_FLIP_DELAY = 0.9  # seconds by which a turn may come sooner or later, to find the figure on one foot
_SWAY = 0.4  # seconds of smoothing that part the travel from the sway of each step
_MOMENTUM = 0.06  # seconds of smoothing, so that the body does not jerk as a foot lands
_LONGEST_REACH = 0.995  # of a leg's length
_BENT = 0.1  # radians
_LEAST_HOP = 0.3  # of the figure's height. Shorter legs jump as if they were this long


def side_of(leg: int) -> int:
    """Return the performer's leg, 0 or 1, that a figure's leg follows. Four trot in diagonal pairs."""
    return (leg + leg // 2) % 2


def turning_round(performer: Performer) -> tuple[Array, Performer]:
    """Return the flip in each frame, and the performer with only one foot planted during each.

    Paper that turns over can keep one point still, so each turn is moved to a step nearby.
    """
    count = len(performer.sides)
    length = max(round(_FLIP / performer.frame_time), 1) | 1  # odd, so that no frame shows it edge on
    delay = round(_FLIP_DELAY / performer.frame_time)
    contacts = performer.contacts.copy()
    phase = np.zeros(count)
    earliest = 0
    for turn in np.flatnonzero(np.diff(performer.sides)).tolist():
        starts = np.arange(
            max(turn - delay, earliest), max(min(turn + delay, count - length - 1), earliest) + 1
        )
        if starts[0] + length >= count:
            break
        stays = np.array([contacts[:, start : start + length + 1] for start in starts])
        stays = stays[..., 1:] & stays[..., :-1]
        start = int(starts[(stays.all(1).sum(1) * count + np.abs(starts + length / 2 - turn)).argmin()])
        during = contacts[:, start : start + length + 1]
        if (during[:, 1:] & during[:, :-1]).all(0).any():  # it never steps, so one foot must let go
            lighter = during.sum(1).argmin()
            during[lighter] &= ~during[1 - lighter]
        phase += np.clip((np.arange(count) - start) / length, 0, 1)
        earliest = start + length
    return np.cos(np.pi * phase), replace(performer, contacts=contacts)


def standing(
    figure: Figure,
    pose: FlatPose,
    performer: Performer,
    forward: int,
    knees: list[float],
    options: RetargetOptions,
) -> FlatPose:
    """Return a pose with the travel that its own legs give it, and with its feet on the ground."""
    sides = [side_of(index) for index in range(len(figure.legs))]
    contacts = performer.contacts[sides]
    lengths = np.array([figure.length_of(leg) for leg in figure.legs])
    ankles = _ankles(figure, pose)
    floors = _floors(figure, ankles.imag, contacts)
    lifts = performer.lifts[sides] * max(lengths.mean(), _LEAST_HOP * figure.height)
    flight = (forward * performer.steps[:, 0] + performer.steps[:, 1]) * lengths.mean()
    travel = smoothed(np.cumsum(_strides(ankles.real, contacts, flight)), _MOMENTUM / performer.frame_time)
    height = (floors[:, None] - ankles.imag).max(0) + lifts.min(0)
    pose = replace(pose, move=travel + 1j * smoothed(height, 0.025 / performer.frame_time))
    sunk = -feet.eased_minimum(-_head_under_ground(figure, pose), performer.frame_time)
    pose = replace(pose, move=pose.move + 1j * sunk)
    contacts = contacts & (sunk == 0)
    if options.lock_feet:
        pose = _with_feet_planted(figure, pose, contacts, floors, knees, performer.frame_time)
    if options.in_place:
        pose = replace(pose, move=pose.move - smoothed(pose.move.real, _SWAY / performer.frame_time))
        return replace(pose, shift=(1 - pose.flip) * _middle(figure) + 0j)
    return replace(pose, shift=_pivoting(figure, pose, contacts))


def _middle(figure: Figure) -> float:
    """Return how far to the right of the hips the middle of the legs is, as it is in an animal."""
    return float((figure.heads[[leg.upper for leg in figure.legs]].mean() - figure.heads[HIPS_BONE]).real)


def _ankles(figure: Figure, pose: FlatPose) -> Array:
    """Return the (legs, frames) places of the ankles."""
    return figure.posed(pose)[0][:, [leg.end for leg in figure.legs]].T


def _floors(figure: Figure, ankles: Array, contacts: Array) -> Array:
    """Return the height of each ankle when it stands. A shorter leg stands higher, as if further away.

    `ankles` has their (legs, frames) heights under hips that stay where they are drawn.
    """
    is_shared = contacts.all(0)  # when all are planted, the hips are at one height for all
    lowest = np.median(ankles[:, is_shared], 1) if is_shared.sum() > 2 else np.percentile(ankles, 10, axis=1)
    lengths = np.array([figure.length_of(leg) for leg in figure.legs])
    straight = figure.heads[[leg.upper for leg in figure.legs]].imag - lengths
    drawn = figure.heads[[leg.end for leg in figure.legs]].imag
    # Only the drawing can make one leg shorter, and the performer's stance cannot.
    bounds = np.array([straight - straight.min(), drawn - drawn.min()])
    return drawn.min() + np.clip(lowest - lowest.min(), bounds.min(0), bounds.max(0))


def _strides(ankles: Array, contacts: Array, flight: Array) -> Array:
    """Return the hips' travel in each frame: what keeps planted ankles still, or with none `flight`."""
    stays = np.pad(contacts[:, 1:] & contacts[:, :-1], ((0, 0), (1, 0)))
    pushes = -np.diff(ankles, prepend=ankles[:, :1])
    return np.where(stays.any(0), (pushes * stays).sum(0) / np.maximum(stays.sum(0), 1), flight)


def _head_under_ground(figure: Figure, pose: FlatPose) -> Array:
    """Return how far the body or the head is under the ground in each frame, as it may be in a cartwheel."""
    heads, turns = figure.posed(pose)
    bones = [figure.names.index(name) for name in (CHEST, HEAD)]
    lowest = (heads + figure.spans * np.exp(1j * turns))[:, bones].imag.min(1)
    return np.maximum(figure.tails.imag.min() - lowest, 0)


def _with_feet_planted(
    figure: Figure, pose: FlatPose, contacts: Array, floors: Array, knees: list[float], frame_time: float
) -> FlatPose:
    """Return a pose whose feet stay still in each contact. The hips sink until the legs reach."""
    frames = np.arange(len(pose))
    heads, _ = figure.posed(pose)
    goals = []
    drop = np.zeros(len(pose))
    for leg, contact, floor in zip(figure.legs, contacts, floors, strict=True):
        ankle = heads[:, leg.end]
        goal = ankle.copy()
        for first, end in _runs(contact):
            goal[first:end] = complex(np.median(ankle[first:end].real), floor)
        if contact.any():  # the correction changes gradually from one contact to the next
            goal = ankle + np.interp(frames, frames[contact], (goal - ankle)[contact])
        goals.append(goal.real + 1j * np.maximum(goal.imag, floor))
        to_hip = heads[:, leg.upper] - goal
        reach = _LONGEST_REACH * figure.length_of(leg)
        drop = np.maximum(drop, (to_hip.imag - np.sqrt(np.maximum(reach**2 - to_hip.real**2, 0))) * contact)
    pose = replace(pose, move=pose.move + 1j * feet.eased_minimum(-drop, frame_time))
    for leg, goal, side, contact in zip(figure.legs, goals, knees, contacts, strict=True):
        # A knee that is drawn bent the other way, and cannot straighten without folding, stays so.
        bend = smoothed(side * (pose.turns[:, leg.middle] + figure.drawn_bend(leg)), _SWAY / 4 / frame_time)
        for first, end in _runs(contact):
            bend[first:end] = bend[first:end].mean()
        if len(figure.legs) > 2:  # an animal's short legs have no time to change sides in the air
            bend[:] = bend.mean()
        pose = figure.stepping(pose, leg, goal, np.where(bend < -_BENT, -side, side))
        for bone in leg:  # a knee that IK straightens may snap, and a foot in the air is free to be late
            whole_turns = figure.posed(pose)[1][:, bone]
            pose = pose.turned(bone, without_jumps(whole_turns, contact) - whole_turns)
    return pose


def _runs(contact: Array) -> Array:
    """Return the first frame of each contact and the frame after its last, as (contacts, 2)."""
    return np.flatnonzero(np.diff(np.r_[0, contact, 0])).reshape(-1, 2)


def _pivoting(figure: Figure, pose: FlatPose, contacts: Array) -> Array:
    """Return the shift in each frame that makes each flip turn about the planted foot, or else the middle."""
    stays = np.pad(contacts[:, 1:] & contacts[:, :-1], ((0, 0), (1, 0)))
    planted = _ankles(figure, pose)[stays.argmax(0), np.arange(len(pose))] - figure.heads[HIPS_BONE]
    pivots = np.where(stays.any(0) & (len(figure.legs) == 2), planted, pose.move + _middle(figure)).real
    return np.cumsum(-np.diff(pose.flip, prepend=pose.flip[0]) * pivots).astype(complex)
