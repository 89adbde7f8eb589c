"""Giving one human's motion to another.

Each part of a body gets a frame of axes from the body's own geometry: along the limb, and across its hinge.
Matching those frames needs no agreement on rest pose, bone roll or axes.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed
from . import feet
from .clip import Clip, Joint
from .humanoid import DETAIL_ROLES, MAIN_ROLES, Humanoid, Limb, length_of, lineage, mirrored_role

_MIRROR = np.diag([-1.0, 1, 1])
_MIRROR_QUATERNION = (1, -1, -1, 1)  # the same mirror, as factors for a rotation
_LEGS = (Limb(1, 2, 3), Limb(4, 5, 6))  # the joints of the clip that `_leg_clip` makes
_SWAY = 0.4  # seconds of smoothing that part the travel from the sway of each step
_LONGEST_REACH = 0.997  # of a leg's length, so that the knee never snaps straight
_LOWEST_HIP = 0.6  # of a leg's length above a planted foot; hips sink no further to reach it
# The sine of a limb's mean bend below which it is too straight to show its hinge.
_LEAST_KNEE_BEND = 0.2
_LEAST_ELBOW_BEND = 0.12
_LEAST_HEAD_TRACE = 2.4  # of the rotation between the head's frame and the chest's: about 45 degrees


@dataclass(frozen=True)
class RetargetOptions:
    """How the motion is changed on its way to the target."""

    in_place: bool = False  # take out the travel over the floor
    mirror: bool = False  # exchange left and right
    lock_feet: bool = True  # keep planted feet from sliding
    loop: bool = False  # on a drawing, repeat one cycle


@dataclass(frozen=True)
class BodyMotion:
    """How a target moves, in the world."""

    turns: dict[int, Array]  # (frames, 4) away from rest, by the target's joint
    pelvis: Array  # (frames, 3) metres, of the point between its hip joints


def retarget(
    source: Clip, actor: Humanoid, target: Clip, body: Humanoid, options: RetargetOptions
) -> BodyMotion:
    """Give the source's motion to the target, for every role that both bodies have.

    `target` is one frame at rest, in metres with Z up. The motion starts where the target stands.
    """
    places = source.positions()
    rest = target.positions()
    frames = body_frames(source, actor, places)
    rest_frames = body_frames(target, body, rest)
    details = _detail_turns(source, actor, places)
    if options.mirror:
        actor = actor.mirrored()
        places = places @ _MIRROR
        frames = {joint: _MIRROR @ frame @ _MIRROR for joint, frame in frames.items()}
        details = {mirrored_role(role): turn * _MIRROR_QUATERNION for role, turn in details.items()}
    turns = {}
    for role in MAIN_ROLES:
        if role in actor.roles and role in body.roles:
            from_rest = frames[actor.roles[role]] @ rest_frames[body.roles[role]][0].T
            turns[body.roles[role]] = quaternions.continuous(Rotation.from_matrix(from_rest).as_quat())
    # The travel is scaled by the legs' lengths, and moved to start where the target stands.
    travel = _pelvis(places, actor) * length_of(body.legs[0], rest) / length_of(actor.legs[0], places)
    travel = travel - (*travel[0, :2], 0) + (*_pelvis(rest, body)[0, :2], 0)
    legs = _leg_clip(rest[0], body, turns, travel, source.frame_time)
    _stand_on_floor(legs, rest[0, body.legs[0].end, 2])
    if options.lock_feet:
        contacts = [feet.contact_weights(places[:, leg.end], source.frame_time) > 0.999 for leg in actor.legs]
        legs = _with_feet_locked(legs, contacts)
    _, leg_turns = legs.posed()
    turns |= {joint: leg_turns[:, index] for index, joint in enumerate((*body.legs[0], *body.legs[1]), 1)}
    for role, base in DETAIL_ROLES.items():
        if role in details and role in body.roles:
            turns[body.roles[role]] = quaternions.multiply(details[role], turns[body.roles[base]])
    pelvis = legs.travel[0]
    if options.in_place:  # the sway of each step stays
        pelvis[:, :2] -= smoothed(pelvis[:, :2], _SWAY / source.frame_time) - pelvis[0, :2]
    return BodyMotion(turns | _spine_turns(target.parents, body, turns), pelvis)


def as_clip(target: Clip, body: Humanoid, body_motion: BodyMotion, frame_time: float) -> Clip:
    """Return a clip of the target's skeleton with a body motion. The target is in metres with Z up."""
    # Rotations in the world. The extra last one is what a root hangs from, since its parent is -1.
    turns = np.empty((len(body_motion.pelvis), len(target.joints) + 1, 4))
    turns[:, -1] = quaternions.IDENTITY
    for index, joint in enumerate(target.joints):
        turns[:, index] = body_motion.turns.get(index, turns[:, joint.parent])
    _, rest_turns = target.posed()
    turns[:, :-1] = quaternions.multiply(turns[:, :-1], rest_turns)
    rotations = quaternions.multiply(quaternions.inverse(turns[:, target.parents]), turns[:, :-1])
    clip = replace(target, rotations=rotations, frame_time=frame_time, travel={})
    carrier = body.carrier(target.parents)
    world_moves = body_motion.pelvis - _pelvis(clip.positions(), body)
    local_moves = quaternions.rotate(quaternions.inverse(turns[:, target.parents[carrier]]), world_moves)
    return replace(clip, travel={carrier: local_moves + target.joints[carrier].offset})


def _spine_turns(parents: list[int], body: Humanoid, turns: dict[int, Array]) -> dict[int, Array]:
    """Return (frames, 4) turns by joint that share out the bend along the spine and along the neck."""
    carrier = body.carrier(parents)
    shared = {carrier: turns[body.hips]}
    # Each chain runs from above `base` to `end`, and its turns go from those of `start` to those of `end`.
    for base, end, start in ((carrier, body.chest, body.hips), (body.chest, body.head, body.chest)):
        if end is None or end not in turns:
            continue
        chain = lineage(parents, end)
        if base not in chain:
            continue
        chain = chain[chain.index(base) + 1 :]
        for step, joint in enumerate(chain[:-1], 1):
            share = np.full(len(turns[end]), step / len(chain))
            shared[joint] = quaternions.nlerp(turns[start], turns[end], share)
    return shared


def _detail_turns(clip: Clip, body: Humanoid, places: Array) -> dict[str, Array]:
    """Return how each collarbone and toe turns from its usual pose, as (frames, 4) in the world."""
    _, turns = clip.posed()
    axes = clip.to_world / clip.metres
    result = {}
    for role, base_role in DETAIL_ROLES.items():
        if role not in body.roles:
            continue
        joint = body.roles[role]
        base = body.roles[base_role]
        relative = quaternions.multiply(quaternions.inverse(turns[:, base]), turns[:, joint])
        weights = None
        if base != body.chest:  # toes are flat when the foot is planted
            weights = _planted_weights(places[:, base], clip.frame_time)
        mean = quaternions.normalised(np.average(quaternions.continuous(relative), 0, weights))
        usual = quaternions.multiply(turns[:, base], mean)
        away = quaternions.multiply(turns[:, joint], quaternions.inverse(usual))
        result[role] = np.c_[away[:, :3] @ axes.T, away[:, 3]]
    return result


def _planted_weights(ankle: Array, frame_time: float) -> Array:
    """Return (frames,) weights for a mean that favours the frames where a foot is planted. None is 0."""
    return feet.contact_weights(ankle, frame_time) + 0.01


def _pelvis(places: Array, body: Humanoid) -> Array:
    """Return the (frames, 3) point between the hip joints."""
    return places[:, [leg.upper for leg in body.legs]].mean(1)


def _frame(along: Array, across: Array) -> Array:
    """Return (..., 3, 3) axes whose columns are across, the third axis, and along.

    For a trunk those are left, back and up.
    """
    z = feet.unit(along)
    y = feet.unit(np.cross(z, across))
    return np.stack([np.cross(y, z), y, z], axis=-1)


def _usual_direction(rotations: Array, vectors: Array, weights: Array | None = None) -> Array:
    """Return the (3,) mean of world directions, in the space of a joint with (frames, 3, 3) rotations."""
    world_vectors = np.broadcast_to(vectors, (len(rotations), 3))
    return np.average(np.einsum("nij,ni->nj", rotations, world_vectors), 0, weights)


def body_frames(clip: Clip, body: Humanoid, places: Array) -> dict[int, Array]:
    """Return each main joint's frame of axes in the world, as (frames, 3, 3) by joint."""
    axes = clip.to_world / clip.metres
    _, turns = clip.posed()
    rotations = {
        joint: axes @ Rotation.from_quat(np.array(turns[:, joint])).as_matrix() @ axes.T
        for joint in body.joints
    }
    frames = _trunk_frames(body, places, rotations)
    backward = frames[body.hips][..., 1]
    forward = -frames[body.chest][..., 1]
    for leg in body.legs:
        frames |= _leg_frames(leg, places, rotations, backward, clip.frame_time)
    for arm in body.arms:
        frames |= _arm_frames(arm, places, rotations, forward)
    return frames


def _trunk_frames(body: Humanoid, places: Array, rotations: dict[int, Array]) -> dict[int, Array]:
    """Return the frames of the hips, the chest and the head. Each is fixed in its joint's own space."""
    up = places[:, [arm.upper for arm in body.arms]].mean(1) - _pelvis(places, body)
    local_frames = {}
    for joint, (left, right) in ((body.hips, body.legs), (body.chest, body.arms)):
        across = places[:, left.upper] - places[:, right.upper]
        local_frames[joint] = _frame(
            _usual_direction(rotations[joint], up), _usual_direction(rotations[joint], across)
        )
    if body.head is not None:
        local_chest = local_frames[body.chest]
        chest = rotations[body.chest] @ local_chest
        head = rotations[body.head]
        usual_head = _frame(_usual_direction(head, chest[..., 2]), _usual_direction(head, chest[..., 0]))
        # A head that is held very far from the chest's line on average has a rest pose that is not a human's.
        is_in_line = np.trace(usual_head.T @ local_chest) > _LEAST_HEAD_TRACE
        local_frames[body.head] = local_chest if is_in_line else usual_head
    return {joint: rotations[joint] @ frame for joint, frame in local_frames.items()}


class _LimbAxes(NamedTuple):
    """The directions of a limb. All but `local_hinge` are (frames, 3) in the world."""

    upper: Array  # along the upper bone
    lower: Array  # along the lower bone
    local_hinge: Array  # (3,) the usual axis of the knee or elbow, in the upper joint's space
    steady_hinge: Array  # that axis, as the upper joint carries it
    across: Array  # the axis about which the limb really bends, which nears the steady one as it straightens


def _limb_axes(
    limb: Limb, places: Array, upper_rotations: Array, bends_to: Array, least_bend: float
) -> _LimbAxes:
    """Measure a limb. One that hardly bends is taken to bend towards the (frames, 3) direction `bends_to`."""
    upper, lower = feet.unit(np.diff(places[:, list(limb)], axis=1)).swapaxes(0, 1)
    bend = np.cross(upper, lower)
    local_hinge = _usual_direction(upper_rotations, bend)
    if np.linalg.norm(local_hinge) < least_bend:
        local_hinge = _usual_direction(upper_rotations, np.cross(upper, bends_to))
    steady_hinge = upper_rotations @ feet.unit(local_hinge)
    across = steady_hinge
    if len(places) > 1:
        sign = np.sign((bend * steady_hinge).sum(1, keepdims=True))  # -1 where it bends the wrong way
        across = bend * sign + 0.1 * steady_hinge
    return _LimbAxes(upper, lower, local_hinge, steady_hinge, across)


def _leg_frames(
    leg: Limb, places: Array, rotations: dict[int, Array], backward: Array, frame_time: float
) -> dict[int, Array]:
    """Return the frames of a thigh, a shin and a foot. The foot is taken to be flat when it is planted."""
    axes = _limb_axes(leg, places, rotations[leg.upper], backward, _LEAST_KNEE_BEND)
    weights = _planted_weights(places[:, leg.end], frame_time)
    foot = rotations[leg.end]
    local_up = _usual_direction(foot, np.array([0, 0, 1.0]), weights)
    local_across = _usual_direction(foot, axes.steady_hinge, weights)
    return {
        leg.upper: _frame(axes.upper, axes.across),
        leg.middle: _frame(axes.lower, axes.across),
        leg.end: foot @ _frame(local_up, local_across),
    }


def _arm_frames(arm: Limb, places: Array, rotations: dict[int, Array], forward: Array) -> dict[int, Array]:
    """Return the frames of an upper arm, a forearm and a hand. At rest, the wrist is straight."""
    axes = _limb_axes(arm, places, rotations[arm.upper], forward, _LEAST_ELBOW_BEND)
    local_along = _usual_direction(rotations[arm.middle], axes.lower)
    return {
        arm.upper: _frame(axes.upper, axes.across),
        arm.middle: _frame(axes.lower, axes.across),
        arm.end: rotations[arm.end] @ _frame(local_along, axes.local_hinge),
    }


def _leg_clip(rest: Array, body: Humanoid, turns: dict[int, Array], pelvis: Array, frame_time: float) -> Clip:
    """Return a clip of only the target's pelvis, as joint 0, and its legs. `rest` is (joints, 3) metres."""
    joints = [Joint("", -1, (0, 0, 0))]
    rotations = [turns[body.hips]]
    for leg in body.legs:
        parent_place = _pelvis(rest[None], body)[0]
        parent_turn = turns[body.hips]
        parent = 0
        for joint in leg:
            joints.append(Joint("", parent, tuple(rest[joint] - parent_place)))
            rotations.append(quaternions.multiply(quaternions.inverse(parent_turn), turns[joint]))
            parent_place = rest[joint]
            parent_turn = turns[joint]
            parent = len(joints) - 1
    return Clip(tuple(joints), np.stack(rotations, 1), frame_time, {0: pelvis}, up="Z")


def _stand_on_floor(legs: Clip, ankle_height: float) -> None:
    """Raise or lower a leg clip in place, so that its lower ankle comes down to a height in metres."""
    ankle_heights = legs.positions()[:, [leg.end for leg in _LEGS], 2]
    lowest = np.percentile(ankle_heights.min(1), 10)
    legs.travel[0][:, 2] += ankle_height - lowest


def _with_feet_locked(legs: Clip, contacts: list[Array]) -> Clip:
    """Return a leg clip whose feet stay still while planted. `contacts` has a (frames,) mask for each."""
    places, turns = legs.posed()
    goals = []
    drop = np.zeros(len(legs))  # metres
    for leg, contact in zip(_LEGS, contacts, strict=True):
        goal = _locked_ankle(places[:, leg.end], contact)
        to_hip = places[:, leg.upper] - goal
        reach = _LONGEST_REACH * length_of(leg, places)
        level_distance_squared = (to_hip[:, :2] ** 2).sum(1)
        highest_hip = np.sqrt(np.maximum(reach**2 - level_distance_squared, (_LOWEST_HIP * reach) ** 2))
        drop = np.maximum(drop, (to_hip[:, 2] - highest_hip) * contact)
        goals.append(goal)
    legs.travel[0][:, 2] += feet.eased_minimum(-drop, legs.frame_time)  # hips sink until the feet can reach
    for leg, goal in zip(_LEGS, goals, strict=True):
        legs = feet.reaching(legs, leg, goal, turns[:, leg.end])
    return legs


def _locked_ankle(ankle: Array, contact: Array) -> Array:
    """Return an ankle's (frames, 3) path, moved so that it stays at its median place in each contact."""
    goal = ankle.copy()
    if not contact.any():
        return goal
    for first, end in np.flatnonzero(np.diff(np.r_[0, contact, 0])).reshape(-1, 2):
        goal[first:end] = np.median(goal[first:end], axis=0)
    # The correction changes gradually from one contact to the next.
    frames = np.arange(len(ankle))
    corrections = (goal - ankle)[contact]
    return ankle + np.stack([np.interp(frames, frames[contact], on_axis) for on_axis in corrections.T], 1)
