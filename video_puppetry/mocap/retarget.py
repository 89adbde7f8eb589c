"""Giving one human's motion to another.

Each part of a body gets a frame from the body's own geometry: along the limb, and across its hinge.
Matching those frames needs no agreement on rest pose, bone roll or axes.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed
from . import feet
from .clip import Clip, Joint
from .humanoid import DETAIL_ROLES, MAIN_ROLES, Humanoid, Limb, length_of, lineage, mirrored_role

_MIRROR = np.diag([-1.0, 1, 1])


@dataclass(frozen=True)
class RetargetOptions:
    in_place: bool = False
    mirror: bool = False
    lock_feet: bool = True


@dataclass(frozen=True)
class BodyMotion:
    """How a target moves, in the world."""

    turns: dict[int, Array]  # (frames, 4) away from rest, by the target's joint
    pelvis: Array  # (frames, 3) of the point between its hip joints


def retarget(
    source: Clip, actor: Humanoid, target: Clip, body: Humanoid, options: RetargetOptions
) -> BodyMotion:
    """Give the source's motion to the target, for every role that both bodies have.

    `target` is one frame at rest, in metres with Z up. The motion starts where the target stands.
    """
    places = source.positions()
    rest = target.positions()
    frames = _frames(source, actor, places)
    rest_frames = _frames(target, body, rest)
    details = _detail_turns(source, actor, places)
    if options.mirror:
        actor = actor.mirrored()
        places = places @ _MIRROR
        frames = {joint: _MIRROR @ frame @ _MIRROR for joint, frame in frames.items()}
        details = {mirrored_role(role): turn * (1, -1, -1, 1) for role, turn in details.items()}
    turns = {}
    for role in MAIN_ROLES:
        if role in actor.roles and role in body.roles:
            from_rest = frames[actor.roles[role]] @ rest_frames[body.roles[role]][0].T
            turns[body.roles[role]] = quaternions.continuous(Rotation.from_matrix(from_rest).as_quat())
    travel = _pelvis(places, actor) * length_of(body.legs[0], rest) / length_of(actor.legs[0], places)
    travel = travel - (*travel[0, :2], 0) + (*_pelvis(rest, body)[0, :2], 0)
    legs = _legs(rest[0], body, turns, travel, source.frame_time)
    lowest_ankle = np.percentile(legs.positions()[:, (3, 6), 2].min(1), 10)
    legs.travel[0][:, 2] += rest[0, body.legs[0].end, 2] - lowest_ankle
    if options.lock_feet:
        contacts = [feet.contact_weights(places[:, leg.end], source.frame_time) > 0.999 for leg in actor.legs]
        legs = _locked(legs, contacts)
    leg_turns = legs.posed()[1]
    turns |= {joint: leg_turns[:, index] for index, joint in enumerate((*body.legs[0], *body.legs[1]), 1)}
    for role, base in DETAIL_ROLES.items():
        if role in details and role in body.roles:
            turns[body.roles[role]] = quaternions.multiply(details[role], turns[body.roles[base]])
    pelvis = legs.travel[0]
    if options.in_place:  # the sway of each step stays
        pelvis[:, :2] -= smoothed(pelvis[:, :2], 0.4 / source.frame_time) - pelvis[0, :2]
    return BodyMotion(turns | _spine(target.parents, body, turns), pelvis)


def as_clip(target: Clip, body: Humanoid, body_motion: BodyMotion, frame_time: float) -> Clip:
    """The target's own skeleton, so carried. The target is in metres with Z up."""
    turns = np.empty((len(body_motion.pelvis), len(target.joints) + 1, 4))
    turns[:, -1] = quaternions.IDENTITY  # what a root hangs from
    for index, joint in enumerate(target.joints):
        turns[:, index] = body_motion.turns.get(index, turns[:, joint.parent])
    turns[:, :-1] = quaternions.multiply(turns[:, :-1], target.posed()[1])
    rotations = quaternions.multiply(quaternions.inverse(turns[:, target.parents]), turns[:, :-1])
    clip = replace(target, rotations=rotations, frame_time=frame_time, travel={})
    carrier = body.carrier(target.parents)
    moves = body_motion.pelvis - _pelvis(clip.positions(), body)
    moves = quaternions.rotate(quaternions.inverse(turns[:, target.parents[carrier]]), moves)
    return replace(clip, travel={carrier: moves + target.joints[carrier].offset})


def _spine(parents: list[int], body: Humanoid, turns: dict[int, Array]) -> dict[int, Array]:
    """A bend is shared out along the spine and the neck."""
    shared = {(carrier := body.carrier(parents)): turns[body.hips]}
    for base, end, start in ((carrier, body.chest, body.hips), (body.chest, body.head, body.chest)):
        if end is not None and end in turns and base in (chain := lineage(parents, end)):
            chain = chain[chain.index(base) + 1 :]
            for step, joint in enumerate(chain[:-1], 1):
                shared[joint] = quaternions.nlerp(
                    turns[start], turns[end], np.full(len(turns[end]), step / len(chain))
                )
    return shared


def _detail_turns(clip: Clip, body: Humanoid, places: Array) -> dict[str, Array]:
    """Return how each collarbone and toe turns from its usual pose, as (frames, 4) in the world."""
    turns = clip.posed()[1]
    axes = clip.to_world / clip.metres
    result = {}
    for role, base_role in DETAIL_ROLES.items():
        if role not in body.roles:
            continue
        joint = body.roles[role]
        base = body.roles[base_role]
        relative = quaternions.multiply(quaternions.inverse(turns[:, base]), turns[:, joint])
        # Toes are flat when the foot is planted.
        weights = (
            None if base == body.chest else feet.contact_weights(places[:, base], clip.frame_time) + 0.01
        )
        mean = quaternions.normalised(np.average(quaternions.continuous(relative), 0, weights))
        usual = quaternions.multiply(turns[:, base], mean)
        away = quaternions.multiply(turns[:, joint], quaternions.inverse(usual))
        result[role] = np.c_[away[:, :3] @ axes.T, away[:, 3]]
    return result


def _pelvis(places: Array, body: Humanoid) -> Array:
    return places[:, [leg.upper for leg in body.legs]].mean(1)


def _frame(along: Array, across: Array) -> Array:
    """Columns: across, the third axis, along. For a trunk that is left, back and up."""
    z = feet.unit(along)
    y = feet.unit(np.cross(z, across))
    return np.stack([np.cross(y, z), y, z], axis=-1)


def _frames(clip: Clip, body: Humanoid, places: Array) -> dict[int, Array]:
    """(frames, 3, 3) by joint."""
    axes = clip.to_world / clip.metres
    posed = clip.posed()[1]
    turn = {
        joint: axes @ Rotation.from_quat(np.array(posed[:, joint])).as_matrix() @ axes.T
        for joint in body.joints
    }

    def usual(joint: int, vectors: Array, weights: Array | None = None) -> Array:
        """A direction's mean as the joint sees it."""
        return np.average(
            np.einsum("nij,ni->nj", turn[joint], np.broadcast_to(vectors, (len(clip), 3))), 0, weights
        )

    up = places[:, [arm.upper for arm in body.arms]].mean(1) - _pelvis(places, body)
    own = {
        joint: _frame(usual(joint, up), usual(joint, places[:, left.upper] - places[:, right.upper]))
        for joint, (left, right) in ((body.hips, body.legs), (body.chest, body.arms))
    }
    chest = turn[body.chest] @ own[body.chest]
    if body.head is not None:
        # A head that is held very far from the chest's line on average has a rest pose that is not a human's.
        held = _frame(usual(body.head, chest[..., 2]), usual(body.head, chest[..., 0]))
        own[body.head] = own[body.chest] if np.trace(held.T @ own[body.chest]) > 2.4 else held
    frames = {}
    for limb in (*body.legs, *body.arms):
        is_leg = limb in body.legs
        upper, lower = feet.unit(np.diff(places[:, list(limb)], axis=1)).swapaxes(0, 1)
        bend = np.cross(upper, lower)
        hinge = usual(limb.upper, bend)
        if np.linalg.norm(hinge) < (0.2 if is_leg else 0.12):  # knees bend back, and elbows forward
            way = (turn[body.hips] @ own[body.hips])[..., 1] if is_leg else -chest[..., 1]
            hinge = usual(limb.upper, np.cross(upper, way))
        steady = turn[limb.upper] @ feet.unit(hinge)
        across = (
            bend * np.sign((bend * steady).sum(1, keepdims=True)) + 0.1 * steady if len(clip) > 1 else steady
        )
        frames[limb.upper] = _frame(upper, across)
        frames[limb.middle] = _frame(lower, across)
        if is_leg:  # a foot is flat when it is planted
            weights = feet.contact_weights(places[:, limb.end], clip.frame_time) + 0.01
            own[limb.end] = _frame(
                usual(limb.end, np.array([0, 0, 1.0]), weights), usual(limb.end, steady, weights)
            )
        else:
            own[limb.end] = _frame(usual(limb.middle, lower), hinge)
    return frames | {joint: turn[joint] @ frame for joint, frame in own.items()}


def _legs(rest: Array, body: Humanoid, turns: dict[int, Array], pelvis: Array, frame_time: float) -> Clip:
    """The target's pelvis and its two legs, as joints 0, 1 to 3, and 4 to 6."""
    joints = [Joint("", -1, (0, 0, 0))]
    rotations = [turns[body.hips]]
    for leg in body.legs:
        place = _pelvis(rest[None], body)[0]
        turn = turns[body.hips]
        parent = 0
        for joint in leg:
            joints.append(Joint("", parent, tuple(rest[joint] - place)))
            rotations.append(quaternions.multiply(quaternions.inverse(turn), turns[joint]))
            place = rest[joint]
            turn = turns[joint]
            parent = len(joints) - 1
    return Clip(tuple(joints), np.stack(rotations, 1), frame_time, {0: pelvis}, up="Z")


def _locked(legs: Clip, contacts: list[Array]) -> Clip:
    places, turns = legs.posed()
    limbs = (Limb(1, 2, 3), Limb(4, 5, 6))
    frames = np.arange(len(legs))
    goals = []
    drop = np.zeros(len(legs))
    for limb, contact in zip(limbs, contacts, strict=True):
        goal = places[:, limb.end].copy()
        for first, end in np.flatnonzero(np.diff(np.r_[0, contact, 0])).reshape(-1, 2):
            goal[first:end] = np.median(goal[first:end], axis=0)
        if contact.any():  # the correction changes gradually from one contact to the next
            moves = (goal - places[:, limb.end])[contact]
            goal = places[:, limb.end] + np.stack(
                [np.interp(frames, frames[contact], move) for move in moves.T], 1
            )
        away = places[:, limb.upper] - goal
        length = 0.997 * length_of(limb, places)
        height = np.sqrt(np.maximum(length**2 - (away[:, :2] ** 2).sum(1), (0.6 * length) ** 2))
        drop = np.maximum(drop, (away[:, 2] - height) * contact)
        goals.append(goal)
    legs.travel[0][:, 2] += feet.eased_minimum(-drop, legs.frame_time)  # hips sink until the feet can reach
    for limb, goal in zip(limbs, goals, strict=True):
        legs = feet.reaching(legs, limb, goal, turns[:, limb.end])
    return legs
