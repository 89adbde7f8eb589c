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
from ...mocap.bone_names import is_hinge
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...stylize.cartoon import cartoon, exaggerated, within_range
from ..core.actions import Channel, bone_in
from ..rigs.armatures import bone_poses, metres_per_unit

KEY_RATE = 24  # keys a second
_NEAR_GIMBAL_LOCK = 0.6  # the cosine of the middle Euler angle, at about 53 degrees


@dataclass(frozen=True)
class OriginalMotion:
    """An action's motion, at the frames that the layer is keyed on."""

    frames: Array
    frame_time: float  # seconds from one of those frames to the next
    values: dict[str, Array]  # (frames, channels) by data path
    unsmooth: dict[str, tuple[str, Array]]  # rotations that need a key on every frame: their mode and values
    clip: Clip | None = None  # of a human whose bones are keyed themselves
    body: Humanoid | None = None


def layer_frames(frames: Array, rate: float) -> Array:
    """Return the frames to key the layer on, at about KEY_RATE. Evenly spaced, they may pass the end."""
    step = max(round(rate / KEY_RATE), 1)
    return np.arange(frames[0], frames[-1] + step, step)


def transform_values(curves: Iterable[bpy.types.FCurve], times: Array) -> dict[str, Array]:
    """Return the (times, channels) values of the transforms that some curves key, by data path.

    `times` are in frames. A channel without a curve that plays has its default value.
    """
    values: dict[str, Array] = {}
    for curve in curves:
        kind = kind_of(curve.data_path)
        if kind not in DEFAULTS or curve.mute:
            continue
        if curve.data_path not in values:
            values[curve.data_path] = np.tile(DEFAULTS[kind], (len(times), 1))
        values[curve.data_path][:, curve.array_index] = [*map(curve.evaluate, times.tolist())]
    return values


def cartoon_keys(obj: bpy.types.Object, original: OriginalMotion, strength: float) -> dict[Channel, Keys]:
    """Return the keys that a Combine strip needs to add the cartoon filter to the original motion."""
    if original.clip is not None:
        filtered_clip = cartoon(original.clip, strength, original.body)
        results = _values_of_clip(obj, original, filtered_clip)
    else:
        results = {path: _filtered_channels(obj, path, original, strength) for path in original.values}
    channels = {}
    for path, result in results.items():
        frames = original.frames
        base = original.values[path]
        if path in original.unsmooth:
            frames, base, result = _on_every_frame(original, path, result)
        changes = difference(path, base, result)
        for index, column in enumerate(changes.T.astype(np.float32)):
            channels[path, index] = Keys(frames, column, smooth=True)
    return channels


def unsmooth_rotations(
    obj: bpy.types.Object, curves: Sequence[bpy.types.FCurve], frames: Array, values: dict[str, Array]
) -> dict[str, tuple[str, Array]]:
    """Return, by data path, the mode and every frame's values of the rotations that need a key on each frame.

    Near gimbal lock, or as an axis and an angle, a smooth change of rotation is not a smooth curve.
    """
    every_frame = np.arange(frames[0], frames[-1] + 1)
    if not obj.pose or len(every_frame) <= len(frames):
        return {}
    unsmooth = {}
    for bone in obj.pose.bones:
        mode = bone.rotation_mode
        path = bone.path_from_id(property_of(mode))
        if path not in values or mode == "QUATERNION":
            continue
        if mode == "AXIS_ANGLE" or _nears_gimbal_lock(mode, values[path]):
            path_curves = (curve for curve in curves if curve.data_path == path)
            unsmooth[path] = (mode, transform_values(path_curves, every_frame)[path])
    return unsmooth


def _nears_gimbal_lock(order: str, eulers: Array) -> bool:
    """Return whether any of some (frames, 3) Euler angles, in an order such as "XYZ", is near gimbal lock."""
    middle_angles = eulers[:, "XYZ".index(order[1])]
    return bool(np.abs(np.cos(middle_angles)).min() < _NEAR_GIMBAL_LOCK)


def _on_every_frame(original: OriginalMotion, path: str, result: Array) -> tuple[Array, Array, Array]:
    """Resample a filtered rotation. Return every frame, and its original and filtered values on each."""
    mode, base = original.unsmooth[path]
    frames = np.arange(original.frames[0], original.frames[-1] + 1)
    undone = quaternions.inverse(rotations_in(mode, original.values[path]))
    turns = quaternions.continuous(quaternions.multiply(undone, rotations_in(mode, result)))
    resampled_turns = CubicSpline(original.frames, turns)(frames)
    rotations = quaternions.multiply(rotations_in(mode, base), resampled_turns)
    return frames, base, values_near(mode, quaternions.normalised(rotations), base)


def _values_of_clip(obj: bpy.types.Object, original: OriginalMotion, clip: Clip) -> dict[str, Array]:
    """Return the (frames, channels) values, by keyed data path, that pose a rig as a filtered clip."""
    results = {}
    names = [joint.name for joint in clip.joints]
    for bone, rotations, moves in bone_poses(obj, names, clip, 1 / clip.metres):
        path = bone.path_from_id(property_of(bone.rotation_mode))
        if path in original.values and np.abs(rotations - rotations[0]).max() > 1e-6:
            results[path] = values_near(bone.rotation_mode, rotations, original.values[path])
        location_path = bone.path_from_id("location")
        if moves is not None and location_path in original.values:
            results[location_path] = moves
    return results


def _filtered_channels(obj: bpy.types.Object, path: str, original: OriginalMotion, strength: float) -> Array:
    """Return one data path's (frames, channels) values, filtered without regard to the rest of the body.

    A joint stays within its range, and an IK foot stays put while it is on the ground.
    """
    values = original.values[path]
    bone = obj.pose and obj.pose.bones.get(bone_in(path))
    if kind_of(path) == "rotation_quaternion":
        values = quaternions.continuous(values)
    result = exaggerated(values, strength, original.frame_time)
    if bone is None:
        return result
    mode = bone.rotation_mode
    is_joint = bone.parent and "ik" not in bone.name.lower()
    if is_joint and kind_of(path) == property_of(mode):
        limited = within_range(rotations_in(mode, result), rotations_in(mode, values), is_hinge(bone.name))
        result = values_near(mode, limited, values)
    locations = original.values.get(bone.path_from_id("location"))
    if locations is not None and re.search("foot.*ik|ik.*foot", bone.name.lower()):
        to_world = np.array(obj.matrix_world @ bone.bone.matrix_local)[:3, :3]
        to_world *= metres_per_unit(bpy.context.scene)
        contact = feet.contact_weights(locations @ to_world.T, original.frame_time)
        result += contact[:, None] * (values - result)
    return result
