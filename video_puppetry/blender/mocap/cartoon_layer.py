"""What the cartoon filter changes in an action, as keys for a strip that combines with it.

The change is smooth, so it needs fewer keys than mocap has samples, and a slider can rewrite it quickly.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from scipy.interpolate import CubicSpline

from ....common.arrays import Array
from ...curves import quaternions
from ...curves.combining import DEFAULTS, difference, kind_of
from ...curves.keys import Keys
from ...curves.rotation_modes import property_of, rotations_in, values_near
from ...mocap import feet
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid, is_hinge
from ...stylize.cartoon import cartoon, exaggerated, within_range
from ..core.actions import Channel, bone_in
from ..rigs.armatures import bone_poses

KEY_RATE = 24  # a second


@dataclass(frozen=True)
class OriginalMotion:
    """An action's motion, at the frames that the layer is keyed on."""

    frames: Array
    frame_time: float
    values: dict[str, Array]  # (frames, channels) by data path
    unsmooth: dict[str, tuple[str, Array]]  # rotations that need a key on every frame: their mode and values
    clip: Clip | None = None  # of a human whose bones are keyed themselves
    body: Humanoid | None = None


def layer_frames(frames: Array, rate: float) -> Array:
    """They are evenly spaced, so the last may be past the end."""
    step = max(round(rate / KEY_RATE), 1)
    return np.arange(frames[0], frames[-1] + step, step)


def transform_values(curves: Iterable[bpy.types.FCurve], times: Array) -> dict[str, Array]:
    values: dict[str, Array] = {}
    for curve in (one for one in curves if kind_of(one.data_path) in DEFAULTS and not one.mute):
        default = np.tile(DEFAULTS[kind_of(curve.data_path)], (len(times), 1))
        values.setdefault(curve.data_path, default)[:, curve.array_index] = [
            *map(curve.evaluate, times.tolist())
        ]
    return values


def cartoon_keys(obj: bpy.types.Object, original: OriginalMotion, strength: float) -> dict[Channel, Keys]:
    if original.clip is not None:
        results = _of_human(obj, original, cartoon(original.clip, strength, original.body))
    else:
        results = {path: _of_channels(obj, path, original, strength) for path in original.values}
    channels = {}
    for path, result in results.items():
        frames = original.frames
        base = original.values[path]
        if path in original.unsmooth:
            frames, base, result = _on_every_frame(original, path, result)
        for index, column in enumerate(difference(path, base, result).T.astype(np.float32)):
            channels[path, index] = Keys(frames, column, smooth=True)
    return channels


def unsmooth_rotations(
    obj: bpy.types.Object, curves: Sequence[bpy.types.FCurve], frames: Array, values: dict[str, Array]
) -> dict[str, tuple[str, Array]]:
    """Near gimbal lock, or as an axis and an angle, a smooth change of rotation is not a smooth curve."""
    found = {}
    every = np.arange(frames[0], frames[-1] + 1)
    for bone in obj.pose.bones if obj.pose and len(every) > len(frames) else ():
        path = bone.path_from_id(property_of(bone.rotation_mode))
        mode = bone.rotation_mode
        if path not in values or mode == "QUATERNION":
            continue
        if mode == "AXIS_ANGLE" or np.abs(np.cos(values[path][:, "XYZ".index(mode[1])])).min() < 0.6:
            found[path] = (
                mode,
                transform_values((one for one in curves if one.data_path == path), every)[path],
            )
    return found


def _on_every_frame(original: OriginalMotion, path: str, result: Array) -> tuple[Array, Array, Array]:
    mode, base = original.unsmooth[path]
    frames = np.arange(original.frames[0], original.frames[-1] + 1)
    undone = quaternions.inverse(rotations_in(mode, original.values[path]))
    turns = quaternions.continuous(quaternions.multiply(undone, rotations_in(mode, result)))
    rotations = quaternions.multiply(rotations_in(mode, base), CubicSpline(original.frames, turns)(frames))
    return frames, base, values_near(mode, quaternions.normalised(rotations), base)


def _of_human(obj: bpy.types.Object, original: OriginalMotion, clip: Clip) -> dict[str, Array]:
    results = {}
    names = [joint.name for joint in clip.joints]
    for bone, rotations, moves in bone_poses(obj, names, clip, 1 / clip.metres):
        path = bone.path_from_id(property_of(bone.rotation_mode))
        if path in original.values and np.abs(rotations - rotations[0]).max() > 1e-6:
            results[path] = values_near(bone.rotation_mode, rotations, original.values[path])
        if moves is not None and (path := bone.path_from_id("location")) in original.values:
            results[path] = moves
    return results


def _of_channels(obj: bpy.types.Object, path: str, original: OriginalMotion, strength: float) -> Array:
    values = original.values[path]
    bone = obj.pose and obj.pose.bones.get(bone_in(path))
    if kind_of(path) == "rotation_quaternion":
        values = quaternions.continuous(values)
    result = exaggerated(values, strength, original.frame_time)
    if bone is None:
        return result
    if (
        kind_of(path) == property_of(mode := bone.rotation_mode)
        and bone.parent
        and "ik" not in bone.name.lower()
    ):
        limited = within_range(rotations_in(mode, result), rotations_in(mode, values), is_hinge(bone.name))
        result = values_near(mode, limited, values)
    place = original.values.get(bone.path_from_id("location"))
    if place is not None and re.search("foot.*ik|ik.*foot", bone.name.lower()):
        world = np.array(obj.matrix_world @ bone.bone.matrix_local)[:3, :3]
        result += feet.contact_weights(place @ world.T, original.frame_time)[:, None] * (values - result)
    return result
