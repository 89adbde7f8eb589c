"""Keying a rig's controls so that its body follows a body motion.

Controls are keyed a level at a time, and the rig is evaluated in between. That works through any
constraints that carry one control along with another.
"""

import re
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work, scaled_progress
from ...curves import quaternions
from ...curves.keys import Keys
from ...curves.rotation_modes import property_of
from ...mocap.feet import unit
from ...mocap.humanoid import Humanoid
from ...retargeting.body_motion import BodyMotion, as_clip
from ..core.actions import ROTATIONS, Channel, fcurves_of, replace_keys, rotation_channels
from . import skeletons
from .controls import JOINT, PELVIS, Control, controls_of
from .sampling import by_bone, rotations_of, sample

# Rigify's controls that would bend the body away from those that are keyed.
_UNKEYED_CONTROLS = re.compile(
    r"hips|neck|spine_fk.*|tweak_spine.*|foot_(heel|spin)_ik.*|(thigh|shin|foot|\w*arm|hand)_tweak.*"
)
_SWIVEL_ROUNDS = 2  # how often the direction of elbows and knees is corrected


def key_controls(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    body_motion: BodyMotion,
    frames: Array,
    others: Iterable[Control] = (),
) -> Work[None]:
    """Key a body motion on `frames` of the rig's active action. Channels that it does not affect stay.

    `others` are controls to key besides those that move the body itself.
    """
    controls = controls_of(obj, body, body_motion.turns)
    controls += [other for other in others if other.bone not in {control.bone for control in controls}]
    start_rotations = _clear_controls(obj, controls)
    rest_places, places = _joint_places(obj, body, body_motion)
    hips = [leg.upper for leg in body.legs]

    def anchor_of(control: Control, posed: dict[str, Array]) -> tuple[Array, Array]:
        """Return the place of a control's anchor: (3,) at rest, and (frames, 3) in motion."""
        if control.anchor in posed:
            return np.array(obj.data.bones[control.anchor].head_local), posed[control.anchor][:, :3, 3]
        joints = hips if control.anchor == PELVIS else [control.joint]
        return rest_places[joints].mean(0), places[:, joints].mean(1)

    levels = sorted({control.level for control in controls})
    pass_count = len(levels) + _swivel_rounds(controls)
    for done, level in enumerate(levels):
        turns = {control: body_motion.turns[control.joint] for control in controls if control.level == level}
        bones = [obj.pose.bones[control.bone] for control in turns]
        anchors = {control.anchor for control in turns}
        names = sorted((names_with_parents(bones) | anchors) - {"", PELVIS, JOINT})
        share = done / pass_count, (done + 1) / pass_count
        samples = yield from scaled_progress(sample(scene, obj, names, frames), *share)
        posed = by_bone(names, samples.bones)
        for attempt in range(1 + _swivel_rounds(turns)):
            if attempt:
                share = (done + attempt) / pass_count, (done + attempt + 1) / pass_count
                turns = yield from scaled_progress(_swivelled(scene, obj, turns, frames), *share)
            channels: dict[Channel, Array] = {}
            for bone, (control, turn) in zip(bones, turns.items(), strict=True):
                anchor = anchor_of(control, posed)
                channels |= _control_channels(bone, control, turn, posed, anchor, start_rotations[bone.name])
            replace_keys(obj, {channel: Keys(frames, values) for channel, values in channels.items()})


def key_carried(
    scene: bpy.types.Scene, bone: bpy.types.PoseBone, turn: Array, move: Array, frames: Array
) -> Work[None]:
    """Key a bone so that in the world it has (frames, 4) turns and (frames, 3) moves from its rest."""
    obj = bone.id_data
    control = Control(bone.name, 0, 0, JOINT)
    start = np.array(getattr(bone, property_of(bone.rotation_mode)))
    _clear(bone, fcurves_of(obj))
    names = sorted(names_with_parents([bone]))
    posed = by_bone(names, (yield from sample(scene, obj, names, frames)).bones)
    head = np.array(bone.bone.head_local)
    anchor = head, head + move @ np.linalg.inv(np.array(obj.matrix_world)[:3, :3]).T
    channels = _control_channels(bone, control, turn, posed, anchor, start)
    replace_keys(obj, {channel: Keys(frames, values) for channel, values in channels.items()})


def key_bend(bone: bpy.types.PoseBone, bend: Array, frames: Array) -> None:
    """Key a bone with (frames, 4) turns against its parent, which are about the world's axes at rest."""
    obj = bone.id_data
    start = np.array(getattr(bone, property_of(bone.rotation_mode)))
    _clear(bone, fcurves_of(obj))
    at_rest = rotations_of(np.array(obj.matrix_world @ bone.bone.matrix_local))
    local = quaternions.multiply(quaternions.multiply(quaternions.inverse(at_rest), bend), at_rest)
    channels = rotation_channels(bone, local, start)
    replace_keys(obj, {channel: Keys(frames, values) for channel, values in channels.items()})


def names_with_parents(bones: Iterable[bpy.types.PoseBone]) -> set[str]:
    """Return the names of some bones and of their parents."""
    return {member.name for bone in bones for member in (bone, bone.parent) if member}


def _swivel_rounds(controls: Iterable[Control]) -> int:
    """Return how many rounds of correction some controls need, which is none unless one aims an IK limb."""
    return _SWIVEL_ROUNDS if any(control.steers for control in controls) else 0


def _joint_places(obj: bpy.types.Object, body: Humanoid, body_motion: BodyMotion) -> tuple[Array, Array]:
    """Return the joints' places in the armature's space: (joints, 3) at rest, and (frames, joints, 3)."""
    world = np.array(obj.matrix_world)
    rest = skeletons.rest_clip(obj)
    in_world = as_clip(rest, body, body_motion, 1).positions()
    to_rig = np.linalg.inv(world[:3, :3]).T
    return (rest.positions()[0] - world[:3, 3]) @ to_rig, (in_world - world[:3, 3]) @ to_rig


def _clear_controls(obj: bpy.types.Object, controls: Iterable[Control]) -> dict[str, Array]:
    """Clear the controls, and any others that would disturb them. Return their old rotations by bone name."""
    old_rotations = {}
    for control in controls:
        bone = obj.pose.bones[control.bone]
        old_rotations[bone.name] = np.array(getattr(bone, property_of(bone.rotation_mode)))
        _clear(bone, fcurves_of(obj))
    if skeletons.is_rigify(obj):
        for bone in obj.pose.bones:
            if _UNKEYED_CONTROLS.fullmatch(bone.name):
                _clear(bone, fcurves_of(obj))
    return old_rotations


def _clear(bone: bpy.types.PoseBone, curves: Any) -> None:
    """Reset a bone, and remove its curves. A scale that has no keys stays, since it is the body's build."""
    paths = {bone.path_from_id(path) for path in ("location", "scale", *ROTATIONS)}
    own_curves = [curve for curve in curves if curve.data_path in paths]
    is_scale_keyed = any(curve.data_path == bone.path_from_id("scale") for curve in own_curves)
    scale = (1, 1, 1) if is_scale_keyed else bone.scale.copy()
    for curve in own_curves:
        curves.remove(curve)
    bone.matrix_basis.identity()
    bone.scale = scale


def _swivelled(
    scene: bpy.types.Scene, obj: bpy.types.Object, turns: dict[Control, Array], frames: Array
) -> Work[dict[Control, Array]]:
    """Return the turns with each control that aims an IK limb swivelled by the angle that the limb misses.

    An IK solver puts an elbow or a knee only near where it is steered. The FK bones show where it belongs.
    """
    names = sorted({name for control in turns for name in control.steers if name in obj.pose.bones})
    samples = yield from sample(scene, obj, names, frames)
    places = by_bone(names, samples.in_world[..., :3, 3])
    corrected = dict(turns)
    for control, turn in turns.items():
        if control.steers and set(control.steers) <= places.keys():
            base, wanted_middle, end, solved_middle = (places[name] for name in control.steers)
            axis = unit(end - base)
            solved_normal = np.cross(axis, solved_middle - base)
            wanted_normal = np.cross(axis, wanted_middle - base)
            sine = (np.cross(solved_normal, wanted_normal) * axis).sum(1)
            cosine = (solved_normal * wanted_normal).sum(1)
            bias = 1e-4 * ((end - base) ** 2).sum(1)  # a straight limb has no swivel to correct
            half_angle = np.arctan2(sine, cosine + bias) / 2
            swivel = np.c_[axis * np.sin(half_angle)[:, None], np.cos(half_angle)]
            corrected[control] = quaternions.multiply(swivel, turn)
    return corrected


def _control_channels(
    bone: bpy.types.PoseBone,
    control: Control,
    turn: Array,
    posed: dict[str, Array],
    anchor: tuple[Array, Array],
    start: Array,
) -> dict[Channel, Array]:
    """Return the (frames,) values of a control's rotation channels, and of its location if it has an anchor.

    `turn` is (frames, 4) away from rest, in the world. `posed` has (frames, 4, 4) by bone name in the
    armature's space, with this bone carried by others and not posed itself. `anchor` is the anchor's place
    at rest and on each frame, and `start` the value that the bone's rotation had before.
    """
    multiply = quaternions.multiply
    inverse = quaternions.inverse
    obj = bone.id_data
    object_rotation = rotations_of(np.array(obj.matrix_world))
    carried = posed[bone.name]
    turn = multiply(multiply(inverse(object_rotation), turn), object_rotation)  # in the armature's space
    wanted_rotation = multiply(turn, rotations_of(np.array(bone.bone.matrix_local)))
    local_rotation = multiply(inverse(rotations_of(carried)), wanted_rotation)
    channels = rotation_channels(bone, local_rotation, start)
    if control.anchor:
        anchor_at_rest, anchor_place = anchor
        offset = quaternions.rotate(turn, np.array(bone.bone.head_local) - anchor_at_rest)
        move = anchor_place + offset - carried[:, :3, 3]
        location = (np.linalg.pinv(location_axes(bone, carried, posed)) @ move[..., None])[..., 0]
        path = bone.path_from_id("location")
        channels |= {(path, index): values for index, values in enumerate(location.T)}
    return channels


def location_axes(bone: bpy.types.PoseBone, carried: Array, posed: dict[str, Array]) -> Array:
    """Return (..., 3, 3) whose columns are the directions in which a bone's location channels move it.

    `carried` is the bone's matrix without its own pose, and `posed` has its parent's, both (frames, 4, 4).
    The result is in their space, except that it is the identity for a root without Local Location.
    """
    if bone.bone.use_local_location:
        matrices = carried
    elif bone.parent:
        matrices = posed[bone.parent.name]
    else:
        matrices = np.eye(4)
    return matrices[..., :3, :3]
