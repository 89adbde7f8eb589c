"""Reading a performer, working out how a character's body follows it, and keying that."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...curves import quaternions
from ...curves.smoothing import smoothed
from ...mocap import files
from ...mocap.bone_names import TIP
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid, lineage
from ...mocap.skin import BodySkin
from ...retargeting.body_motion import BodyMotion, as_clip
from ...retargeting.fingers import fingers_of
from ...retargeting.retarget import RetargetOptions, retarget
from ...retargeting.twist import with_twist_shared
from ..core.actions import bone_in, fcurves_of
from ..core.activity import Activity
from ..core.frame_rate import rate_of
from ..core.warning import warn
from ..rigs import object_trees, skeletons
from ..rigs.control_keys import key_bend, key_carried, key_controls
from ..rigs.controls import Control
from ..rigs.game_controls import game_controls
from ..rigs.rig_skin import RigSkin, read_skin
from ..rigs.sampling import read_motion, rotations_of
from .body_check import faults_of

_ROOT_SMOOTHING = 0.25  # seconds
_RIGIFY_ORIGINAL = "ORG-"  # without it, a finger's bone has the name of its control
_RIGIFY_DEFORMER = re.compile(r"DEF-(.+?\.[LR]|spine(\.\d+)?)(\.\d+)?")


class SourceMotion(NamedTuple):
    """A performer's motion, at a human's size and the scene's rate."""

    clip: Clip
    actor: Humanoid
    frames: Array  # of the scene


def options_of(settings: Any) -> RetargetOptions:
    """Return the options in an object's mocap settings."""
    return RetargetOptions(
        settings.in_place,
        settings.mirror,
        settings.lock_feet,
        settings.loop,
        settings.relax_hands,
        settings.clear_arms,
        settings.root_motion,
    )


def read_source(scene: bpy.types.Scene, source: bpy.types.Object) -> Work[SourceMotion]:
    """Return the whole motion of an armature, or of the tree of empties that an object is in."""
    if source.type == "ARMATURE":
        frames = skeletons.frames_of(scene, source)
        actor: Humanoid | None = skeletons.humanoid_in(source)
        motion = yield from read_motion(scene, source, frames, with_fingers=True)
    else:
        tree = object_trees.tree_of(source)
        frames = object_trees.frames_of(scene, tree)
        motion = yield from object_trees.read_tree(scene, tree, frames)
        actor = files.humanoid_of(motion)
    if actor is None:
        raise PuppetryError(f'No human was found among the empties of "{source.name}"')
    return SourceMotion(skeletons.at_human_size(motion, actor), actor, frames)


def body_motion_for(
    obj: bpy.types.Object, body: Humanoid, motion: Clip, actor: Humanoid, options: RetargetOptions
) -> BodyMotion:
    """Return how a character moves for a clip, from where it rests."""
    rest = skeletons.rest_clip(obj, with_fingers=True)
    options = replace(
        options,
        relax_hands=options.relax_hands and not _has_posed_fingers(obj, rest, body),
        pairs=_pairs(obj, motion, rest),
    )
    body_motion = retarget(motion, actor, rest, body, options, _skin_of(obj, rest, body))
    if not skeletons.is_rigify(obj):
        bones = (obj.pose.bones[joint.name.removeprefix(TIP)] for joint in rest.joints)
        driven = {joint for joint, bone in enumerate(bones) if bone.constraints} | {
            pair[1] for pair in options.pairs
        }
        body_motion = with_twist_shared(body_motion, rest, body, driven)
        return replace(body_motion, pelvis=body_motion.pelvis + _root_lift(obj, rest, body))
    return _moved_by_root(obj, body_motion)


def key_body(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    body_motion: BodyMotion,
    frames: Array,
    options: RetargetOptions,
) -> Work[None]:
    """Key a body motion on some frames of a character's active action, and warn of what went wrong."""
    rest = skeletons.rest_clip(obj)
    skin = read_skin(obj)
    faults = yield from scaled_progress(_key_root(scene, obj, body, body_motion, frames, options), 0, 0.1)
    keying = key_controls(scene, obj, body, body_motion, frames, _game_controls(obj, body, rest, skin))
    yield from scaled_progress(keying, 0.1, 0.9)
    _key_rigify_fingers(obj, len(rest.joints), body_motion, frames)
    faults += yield from scaled_progress(faults_of(scene, obj, body, skin, body_motion, frames), 0.9, 1)
    for fault in faults:
        if Activity.running and fault not in Activity.running.warnings:
            warn(Activity.running, fault)


def _key_rigify_fingers(
    obj: bpy.types.Object, first_joint: int, body_motion: BodyMotion, frames: Array
) -> None:
    """Key the joints from `first_joint` on, which only Rigify has. Each just bends against the one before."""
    turns = body_motion.turns
    joints = skeletons.rest_clip(obj, with_fingers=True).joints
    for index, joint in enumerate(joints[first_joint:], first_joint):
        bone = obj.pose.bones.get(joint.name.removeprefix(_RIGIFY_ORIGINAL))
        if bone and index in turns:
            key_bend(
                bone, quaternions.multiply(quaternions.inverse(turns[joint.parent]), turns[index]), frames
            )


def _game_controls(obj: bpy.types.Object, body: Humanoid, rest: Clip, skin: RigSkin) -> list[Control]:
    return [] if skeletons.is_rigify(obj) else game_controls(obj, body, rest, skin.bearing_bones(obj))


def _skin_of(obj: bpy.types.Object, rest: Clip, body: Humanoid) -> BodySkin | None:
    """Return a character's skin on the joints of its rest clip."""
    skin = read_skin(obj)
    joint_of = {joint.name: index for index, joint in enumerate(rest.joints)}
    joint_of |= {control.bone: control.joint for control in _game_controls(obj, body, rest, skin)}
    for name in obj.data.bones.keys() if skeletons.is_rigify(obj) else ():
        if (match := _RIGIFY_DEFORMER.fullmatch(name)) and f"ORG-{match[1]}" in joint_of:
            joint_of[name] = joint_of[f"ORG-{match[1]}"]
    own_joints = {joint for end in body.roles.values() for joint in lineage(rest.parents, end)}
    return skin.on_joints(obj, joint_of, own_joints)


def _has_posed_fingers(obj: bpy.types.Object, rest: Clip, body: Humanoid) -> bool:
    """Return whether any finger has keys or a pose, which a relaxed hand would replace."""
    fingers = (finger for arm in body.arms for finger in fingers_of(rest, arm).values())
    names = {
        rest.joints[joint].name.removeprefix(_RIGIFY_ORIGINAL)
        for finger in fingers
        for joint in finger.joints
    }
    names &= set(obj.pose.bones.keys())
    is_posed = any(obj.pose.bones[name].matrix_basis.to_quaternion().angle > 0.02 for name in names)
    return is_posed or any(bone_in(curve.data_path) in names for curve in fcurves_of(obj))


def _pairs(obj: bpy.types.Object, motion: Clip, rest: Clip) -> tuple[tuple[int, int], ...]:
    """Return the joints of the character's extra pairs, for those whose source bone this clip has."""
    sources, targets = (
        {joint.name: index for index, joint in enumerate(clip.joints)} for clip in (motion, rest)
    )
    pairs = obj.video_puppetry_mocap.pairs
    return tuple(
        (sources[one.source], targets[one.bone])
        for one in pairs
        if one.source in sources and one.bone in targets
    )


def _key_root(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    body_motion: BodyMotion,
    frames: Array,
    options: RetargetOptions,
) -> Work[list[str]]:
    """Key the bones above the hips that must carry them, if any. Return what the user should know."""
    rest = skeletons.rest_clip(obj)
    carrier = body.carrier(rest.parents)
    hips = obj.pose.bones["torso" if skeletons.is_rigify(obj) else rest.joints[carrier].name]
    rest_places = rest.positions()
    no_turn = np.tile(quaternions.IDENTITY, (len(frames), 1))
    root = hips.parent_recursive[-1] if hips.parent else None
    if options.root_motion and root:
        travel = smoothed(body_motion.pelvis - body.pelvis(rest_places), _ROOT_SMOOTHING * rate_of(scene))
        move = travel * (1, 1, 0) + _root_lift(obj, rest, body)
        yield from key_carried(
            scene, root, _heading(rest_places[0], body, body_motion, rate_of(scene)), move, frames
        )
    if hips.bone.use_connect:  # Blender ignores its location
        free = next(bone for bone in hips.parent_recursive if not bone.bone.use_connect)
        move = as_clip(rest, body, body_motion, 1).positions()[:, carrier] - rest_places[0, carrier]
        yield from key_carried(scene, free, no_turn, move, frames)
    if options.root_motion and not root:
        return [f'"{obj.name}" has no root bone above its hips, so they keep the travel']
    return []


def _root_lift(obj: bpy.types.Object, rest: Clip, body: Humanoid) -> Array:
    """Return how a posed root bone raises a character, whose rest pose may be under the floor."""
    hips = obj.pose.bones[rest.joints[body.carrier(rest.parents)].name]
    if hips.parent is None or hips.bone.use_connect or skeletons.is_rigify(obj):
        return np.zeros(3)
    root = hips.parent_recursive[-1]
    lift = (obj.matrix_world.to_3x3() @ (root.head - root.bone.head_local)).z
    # One that is as high as the hips is a control of theirs, and bobs with them.
    is_low = (obj.matrix_world @ root.bone.head_local).z < rest.positions()[0, body.legs[0].middle, 2]
    return np.array([0, 0, lift * is_low])


def _heading(rest: Array, body: Humanoid, body_motion: BodyMotion, rate: float) -> Array:
    """Return the (frames, 4) turns about the vertical with which a root faces as the hips do."""
    at_rest = rest[body.legs[0].upper] - rest[body.legs[1].upper]
    across = quaternions.rotate(body_motion.turns[body.hips], at_rest)
    # Smoothing the direction itself carries the heading through a cartwheel, where it has none.
    level = smoothed(across[:, :2], _ROOT_SMOOTHING * rate) @ (1, 1j) / (at_rest[:2] @ (1, 1j) or 1)
    angles = smoothed(np.unwrap(np.angle(level)), _ROOT_SMOOTHING * rate / 2)
    return quaternions.from_vectors(np.outer(angles, (0, 0, 1)))


def _moved_by_root(obj: bpy.types.Object, body_motion: BodyMotion) -> BodyMotion:
    """Return a motion moved as a Rigify character's root bone is, since that bone places it in a scene."""
    root = obj.pose.bones.get("root") if skeletons.is_rigify(obj) else None
    if root is None:
        return body_motion
    root_posed = obj.matrix_world @ root.matrix
    root_at_rest = obj.matrix_world @ root.bone.matrix_local
    offset = np.array(root_posed @ root_at_rest.inverted())
    rotation = rotations_of(offset)
    turns = {joint: quaternions.multiply(rotation, turn) for joint, turn in body_motion.turns.items()}
    return BodyMotion(turns, body_motion.pelvis @ offset[:3, :3].T + offset[:3, 3])
