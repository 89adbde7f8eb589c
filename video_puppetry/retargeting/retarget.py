"""Giving one human's motion to another, by matching the frames of axes of their parts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..mocap.bone_names import TIP
from ..mocap.clip import Clip
from ..mocap.humanoid import (
    DETAIL_ROLES,
    MAIN_ROLES,
    Humanoid,
    descendants,
    length_of,
    lineage,
    mirrored_role,
)
from ..mocap.skin import BodySkin
from .axes import MIRROR, UP
from .body_frames import body_frames, planted_weights
from .body_motion import BodyMotion
from .clearance import with_arms_clear
from .contacts import Contacts, contacts_of
from .grounding import Grounding
from .hand_poses import Hand, copied_fingers, relaxed_fingers
from .standing_pose import is_standing, stood_up

_MIRROR_QUATERNION = (1, -1, -1, 1)  # MIRROR, as factors for a rotation
_SWAY = 0.4  # seconds of smoothing that part the travel from the sway of each step


@dataclass(frozen=True)
class RetargetOptions:
    """How the motion is changed on its way to the target."""

    in_place: bool = False  # take out the travel over the floor
    mirror: bool = False  # exchange left and right
    lock_feet: bool = True  # keep planted feet, and hands that bear weight, from sliding
    loop: bool = False  # on a drawing, repeat one cycle
    relax_hands: bool = True  # curl the fingers a little if the source has none
    clear_arms: bool = True  # keep the arms out of the trunk
    root_motion: bool = False  # give the travel to a root bone
    pairs: tuple[
        tuple[int, int], ...
    ] = ()  # further joints of the source, each with the target's that follows it


def retarget(
    source: Clip,
    actor: Humanoid,
    target: Clip,
    body: Humanoid,
    options: RetargetOptions,
    skin: BodySkin | None = None,
) -> BodyMotion:
    """Give the source's motion to the target, for every role and finger that both bodies have.

    `target` is one frame at rest, in metres with Z up. The motion starts where the target stands.
    """
    if not is_standing(target.positions()[0], body):
        standing, to_standing = stood_up(target, body)
        motion = _retargeted(source, actor, standing, body, options, None)
        turns = {
            joint: quaternions.multiply(turn, to_standing[joint]) for joint, turn in motion.turns.items()
        }
        return replace(motion, turns=turns)
    return _retargeted(source, actor, target, body, options, skin)


def _retargeted(
    source: Clip,
    actor: Humanoid,
    target: Clip,
    body: Humanoid,
    options: RetargetOptions,
    skin: BodySkin | None,
) -> BodyMotion:
    """Do the work of `retarget` for a target that stands at rest."""
    places = source.positions()
    rest = target.positions()
    turns = _trunk_and_limb_turns(source, actor, places, target, body, options.mirror)
    seen_actor = actor.mirrored() if options.mirror else actor
    places = places @ MIRROR if options.mirror else places
    # The travel is scaled by the legs' lengths, and moved to start where the target stands.
    travel = actor.pelvis(places) * length_of(body.legs[0], rest) / length_of(seen_actor.legs[0], places)
    motion = BodyMotion(turns, travel - (*travel[0, :2], 0) + (*body.pelvis(rest)[0, :2], 0))
    if skin and options.clear_arms:
        motion = with_arms_clear(motion, target, body, skin, source.frame_time)
    contacts = contacts_of(places, seen_actor, source.frame_time)
    if skin and options.lock_feet:
        motion = _with_palms_down(motion, target, body, contacts, source.frame_time)
    grounding = Grounding(target, body, skin, contacts, source.frame_time)
    motion = grounding.standing(_with_hands(motion, source, actor, target, body, options, contacts))
    if options.lock_feet:
        motion = _with_hands(grounding.planted(motion), source, actor, target, body, options, contacts)
    pelvis = motion.pelvis
    if options.in_place:  # the sway of each step stays
        pelvis[:, :2] -= smoothed(pelvis[:, :2], _SWAY / source.frame_time) - pelvis[0, :2]
    turns = _with_joints_between(target.parents, body, motion.turns)
    return BodyMotion(_with_pairs(turns, source, actor, target, body, options), pelvis)


def _trunk_and_limb_turns(
    source: Clip, actor: Humanoid, places: Array, target: Clip, body: Humanoid, is_mirrored: bool
) -> dict[int, Array]:
    """Return the (frames, 4) turns of the target's roles, its spine and its neck, by joint."""
    frames = body_frames(source, actor, places)
    rest_frames = body_frames(target, body, target.positions())
    details = _detail_turns(source, actor, places)
    if is_mirrored:
        actor = actor.mirrored()
        frames = {joint: MIRROR @ frame @ MIRROR for joint, frame in frames.items()}
        details = {mirrored_role(role): turn * _MIRROR_QUATERNION for role, turn in details.items()}
    turns = {}
    for role in MAIN_ROLES:
        if role in actor.roles and role in body.roles:
            from_rest = frames[actor.roles[role]] @ rest_frames[body.roles[role]][0].T
            turns[body.roles[role]] = quaternions.continuous(Rotation.from_matrix(from_rest).as_quat())
    for role, base in DETAIL_ROLES.items():
        if role in details and role in body.roles:
            turns[body.roles[role]] = quaternions.multiply(details[role], turns[body.roles[base]])
    return _spine_turns(target.parents, body, turns) | turns


def _with_palms_down(
    motion: BodyMotion, target: Clip, body: Humanoid, contacts: Contacts, frame_time: float
) -> BodyMotion:
    """Return a motion in which a hand that bears weight lies flat, since many captures have stiff wrists."""
    turns = dict(motion.turns)
    frames = body_frames(target, body, target.positions())
    for arm, is_down, sign in zip(body.arms, contacts.hands, (1, -1), strict=True):
        palm = quaternions.rotate(turns[arm.end], sign * frames[arm.end][0, :, 0])
        to_floor = feet.unit(np.cross(palm, -UP)) * np.arccos(np.clip(-palm[:, 2:], -1, 1))
        grip = 1 - feet.eased_minimum(1.0 - is_down, frame_time)
        turns[arm.end] = quaternions.multiply(
            quaternions.from_vectors(to_floor * grip[:, None]), turns[arm.end]
        )
    return replace(motion, turns=turns)


def _with_hands(
    motion: BodyMotion,
    source: Clip,
    actor: Humanoid,
    target: Clip,
    body: Humanoid,
    options: RetargetOptions,
    contacts: Contacts,
) -> BodyMotion:
    """Return a motion with the turns of its fingers. A hand with no bone goes with its forearm."""
    turns = dict(motion.turns)
    for side, arm in enumerate(body.arms):
        if target.joints[arm.end].name.startswith(TIP):
            turns[arm.end] = turns[arm.middle]
        hand = Hand(target, body, side)
        if not hand.fingers:
            continue
        performer = Hand(source, actor, side ^ options.mirror)
        if performer.fingers:
            turns |= copied_fingers(hand, performer, source.posed()[1], turns[hand.palm], options.mirror)
        elif options.relax_hands:
            curl = feet.eased_minimum(1.0 - contacts.hands[side], source.frame_time)
            turns |= relaxed_fingers(hand, turns[hand.palm], curl)
    return replace(motion, turns=turns)


def _with_joints_between(parents: list[int], body: Humanoid, turns: dict[int, Array]) -> dict[int, Array]:
    """Add a turn for each joint between two others, or in a foot, so that no old key bends it."""
    whole = dict(turns)
    below_carrier = len(lineage(parents, body.carrier(parents)))
    between = {one for end in turns for one in lineage(parents, end)[below_carrier:]}
    for joint in sorted(between.union(*(descendants(parents, leg.end) for leg in body.legs))):
        if joint not in whole and parents[joint] in whole:
            whole[joint] = whole[parents[joint]]
    return whole


def _with_pairs(
    turns: dict[int, Array],
    source: Clip,
    actor: Humanoid,
    target: Clip,
    body: Humanoid,
    options: RetargetOptions,
) -> dict[int, Array]:
    """Return the turns with those of the user's own pairs, such as a tail's, each against its parent."""
    if not options.pairs:
        return turns
    source_hips = body_frames(source, actor, source.positions())[actor.hips][0]
    source_rest = Rotation.from_quat(source.in_world().posed()[1][0, actor.hips]).as_matrix().T @ source_hips
    mirror = MIRROR if options.mirror else np.eye(3)
    to_target = body_frames(target, body, target.positions())[body.hips][0] @ mirror @ source_rest.T
    rotations = source.in_world().rotations
    whole = dict(turns)
    for source_joint, joint in sorted(options.pairs, key=lambda pair: pair[1]):
        bend = rotations[:, source_joint].copy()
        bend[:, :3] = np.linalg.det(mirror) * bend[:, :3] @ to_target.T
        above = [whole[one] for one in lineage(target.parents, joint)[:-1] if one in whole]
        whole[joint] = quaternions.multiply(above[-1], bend) if above else bend
    return whole


def _spine_turns(parents: list[int], body: Humanoid, turns: dict[int, Array]) -> dict[int, Array]:
    """Return (frames, 4) turns by joint that share out the bend along the spine and along the neck.

    A joint that limbs hang from takes no share, or it would carry them away.
    """
    carrier = body.carrier(parents)
    shared = {carrier: turns[body.hips]}
    # Each chain runs from above `base` to `end`, and its turns go from those of `start` to those of `end`.
    for base, end, start, limbs in (
        (carrier, body.chest, body.hips, body.legs),
        (body.chest, body.head, body.chest, body.arms),
    ):
        if end is None or end not in turns:
            continue
        chain = lineage(parents, end)
        if base not in chain:
            continue
        chain = chain[chain.index(base) + 1 :]
        bearing = set(chain[:-1]) & set(lineage(parents, limbs[0].upper))
        shared |= dict.fromkeys(bearing, turns[start])
        chain = [joint for joint in chain if joint not in bearing]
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
            weights = planted_weights(places[:, base], clip.frame_time)
        mean = quaternions.normalised(np.average(quaternions.continuous(relative), 0, weights))
        usual = quaternions.multiply(turns[:, base], mean)
        away = quaternions.multiply(turns[:, joint], quaternions.inverse(usual))
        result[role] = np.c_[away[:, :3] @ axes.T, away[:, 3]]
    return result
