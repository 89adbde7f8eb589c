"""Keying a rig's controls so that its body takes a carriage.

Controls are keyed a level at a time, and the rig is evaluated in between. That works through any
constraints that carry one control along with another.
"""

import re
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
from ...mocap.retarget import BodyMotion, as_clip
from ..core.actions import ROTATIONS, Channel, fcurves_of, replace_keys, rotation_channels
from . import skeletons
from .controls import JOINT, PELVIS, Control, controls_of
from .sampling import rotations_of, sample

# Rigify's controls that would bend the body away from those that are keyed.
_BETWEEN = re.compile(
    r"hips|neck|spine_fk.*|tweak_spine.*|foot_(heel|spin)_ik.*|(thigh|shin|foot|\w*arm|hand)_tweak.*"
)
_SWIVELS = 2  # rounds of correction


def key_controls(
    scene: bpy.types.Scene, obj: bpy.types.Object, body: Humanoid, body_motion: BodyMotion, frames: Array
) -> Work[None]:
    """Into its active action, whose other channels are left as they are."""
    names = [bone.name for bone in skeletons.skeleton_bones(obj)]
    world = np.array(obj.matrix_world)
    found = controls_of(obj, body, body_motion.turns)
    starts = {}
    for bone in (obj.pose.bones[control.bone] for control in found):
        starts[bone.name] = np.array(getattr(bone, property_of(bone.rotation_mode)))
        _clear(bone, fcurves_of(obj))
    if skeletons.is_rigify(obj):
        for bone in (one for one in obj.pose.bones if _BETWEEN.fullmatch(one.name)):
            _clear(bone, fcurves_of(obj))
    places = as_clip(skeletons.rest_clip(obj), body, body_motion, 1).positions()
    places = (places - world[:3, 3]) @ np.linalg.inv(world[:3, :3]).T
    heads = np.array([obj.data.bones[name].head_local for name in names])
    hips = [leg.upper for leg in body.legs]

    def anchor_of(control: Control, posed: dict[str, Array]) -> tuple[Array, Array]:
        """Where it is at rest, and on each frame."""
        if control.anchor in posed:
            return np.array(obj.data.bones[control.anchor].head_local), posed[control.anchor][:, :3, 3]
        joints = hips if control.anchor == PELVIS else [control.joint]
        return heads[joints].mean(0), places[:, joints].mean(1)

    levels = sorted({control.level for control in found})
    passes = len(levels) + _SWIVELS * any(control.steers for control in found)
    for done, level in enumerate(levels):
        turns = {control: body_motion.turns[control.joint] for control in found if control.level == level}
        bones = [obj.pose.bones[control.bone] for control in turns]
        needed = {bone.name for own in bones for bone in (own, own.parent) if bone}
        wanted = sorted((needed | {control.anchor for control in turns}) - {"", PELVIS, JOINT})
        samples = yield from scaled_progress(
            sample(scene, obj, wanted, frames), done / passes, (done + 1) / passes
        )
        posed = dict(zip(wanted, samples.bones.swapaxes(0, 1), strict=True))
        for attempt in range(1 + _SWIVELS * any(control.steers for control in turns)):
            if attempt:
                share = (done + attempt) / passes, (done + attempt + 1) / passes
                turns = yield from scaled_progress(_swivelled(scene, obj, turns, frames), *share)
            channels: dict[Channel, Array] = {}
            for bone, (control, turn) in zip(bones, turns.items(), strict=True):
                channels |= _channels(
                    bone, control, turn, posed, anchor_of(control, posed), starts[bone.name]
                )
            replace_keys(obj, {channel: Keys(frames, values) for channel, values in channels.items()})


def _clear(bone: bpy.types.PoseBone, curves: Any) -> None:
    paths = {bone.path_from_id(path) for path in ("location", *ROTATIONS)}
    scale = bone.scale.copy()
    for curve in [curve for curve in curves if curve.data_path in paths]:
        curves.remove(curve)
    bone.matrix_basis.identity()
    bone.scale = scale


def _swivelled(
    scene: bpy.types.Scene, obj: bpy.types.Object, turns: dict[Control, Array], frames: Array
) -> Work[dict[Control, Array]]:
    """An IK solver puts an elbow or a knee only near where it is steered. This steers by the miss."""
    names = sorted({name for control in turns for name in control.steers if name in obj.pose.bones})
    samples = yield from sample(scene, obj, names, frames)
    places = dict(zip(names, samples.in_world[..., :3, 3].swapaxes(0, 1), strict=True))
    result = dict(turns)
    for control, turn in turns.items():
        if control.steers and set(control.steers) <= places.keys():
            base, wanted, end, solved = (places[name] for name in control.steers)
            axis = unit(end - base)
            start, goal = (np.cross(axis, place - base) for place in (solved, wanted))
            straight = 1e-4 * ((end - base) ** 2).sum(1)  # a straight limb has no swivel to correct
            half = np.arctan2((np.cross(start, goal) * axis).sum(1), (start * goal).sum(1) + straight) / 2
            result[control] = quaternions.multiply(np.c_[axis * np.sin(half)[:, None], np.cos(half)], turn)
    return result


def _channels(
    bone: bpy.types.PoseBone,
    control: Control,
    turn: Array,
    posed: dict[str, Array],
    anchor: tuple[Array, Array],
    start: Array,
) -> dict[Channel, Array]:
    """`turn` is from rest, in the world. `posed` has the bone as it is carried with no pose of its own."""
    multiply = quaternions.multiply
    inverse = quaternions.inverse
    obj = bone.id_data
    placed = rotations_of(np.array(obj.matrix_world))
    carried = posed[bone.name]
    turn = multiply(multiply(inverse(placed), turn), placed)
    wanted = multiply(turn, rotations_of(np.array(bone.bone.matrix_local)))
    channels = rotation_channels(bone, multiply(inverse(rotations_of(carried)), wanted), start)
    if control.anchor:
        at_rest, place = anchor
        move = place + quaternions.rotate(turn, np.array(bone.bone.head_local) - at_rest) - carried[:, :3, 3]
        location = (np.linalg.pinv(location_axes(bone, carried, posed)) @ move[..., None])[..., 0]
        channels |= {
            (bone.path_from_id("location"), index): values for index, values in enumerate(location.T)
        }
    return channels


def location_axes(bone: bpy.types.PoseBone, carried: Array, posed: dict[str, Array]) -> Array:
    """Which way its location's channels move it, in the armature's space."""
    axes = carried if bone.bone.use_local_location else posed[bone.parent.name] if bone.parent else np.eye(4)
    return axes[..., :3, :3]
