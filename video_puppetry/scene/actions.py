"""The one place that writes keys. It knows slots, groups and rotation modes."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import bpy
import numpy as np

from ...vision.records import Array
from ..curves.keys import Keys

Channel: TypeAlias = tuple[str, int]  # data path and index

ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_HAS_SLOTS = bpy.app.version >= (4, 4)
_CONSTANT, _LINEAR = 0, 1


def fcurves_of(obj: bpy.types.Object) -> Any:
    """The curves of the object's own action, or nothing."""
    data = obj.animation_data
    if data is None or data.action is None:
        return ()
    if not _HAS_SLOTS:
        return data.action.fcurves
    bag = _channelbag(obj, create=False)
    return bag.fcurves if bag else ()


def assign_action(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    """The action that it had is kept in the file."""
    data = obj.animation_data_create()
    if data.use_tweak_mode:
        data.use_tweak_mode = False
    if data.action is not None and data.action != action:
        data.action.use_fake_user = True
    data.action = action
    if _HAS_SLOTS and data.action_slot is None:  # without a slot it would silently animate nothing
        data.action_slot = next(iter(data.action_suitable_slots), None) or action.slots.new(
            "OBJECT", obj.name
        )


def write_keys(obj: bpy.types.Object, channels: Mapping[Channel, Keys]) -> None:
    """Replace these channels in the object's action, and leave its others alone."""
    owner = _channelbag(obj, create=True) if _HAS_SLOTS else obj.animation_data.action
    for (path, index), all_keys in channels.items():
        if (old := owner.fcurves.find(path, index=index)) is not None:
            owner.fcurves.remove(old)
        curve = owner.fcurves.new(path, index=index)
        group = "Visibility" if path.startswith("hide") else "Object Transforms"
        curve.group = owner.groups.get(group) or owner.groups.new(group)
        keys = all_keys.without_repeats()
        points = curve.keyframe_points
        points.add(len(keys.frames))
        points.foreach_set("co", np.c_[keys.frames, keys.values].astype(np.float32).ravel())
        points.foreach_set(
            "interpolation", np.full(len(points), _CONSTANT if keys.stepped else _LINEAR, np.int32)
        )
        curve.update()
    obj.update_tag(refresh={"OBJECT", "TIME"})


def turn_about_y(obj: bpy.types.Object, angles: Array) -> tuple[str, Array]:
    """The property of the object's rotation mode and its (N, size) values, continuous if the angles are."""
    zero = np.zeros_like(angles)
    if obj.rotation_mode == "QUATERNION":
        return "rotation_quaternion", np.c_[np.cos(angles / 2), zero, np.sin(angles / 2), zero]
    if obj.rotation_mode == "AXIS_ANGLE":
        return "rotation_axis_angle", np.c_[angles, zero, zero + 1, zero]
    return "rotation_euler", np.c_[zero, angles, zero]


def _channelbag(obj: bpy.types.Object, create: bool) -> Any:
    action, slot = obj.animation_data.action, obj.animation_data.action_slot
    if not create and (slot is None or not action.layers or not action.layers[0].strips):
        return None
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=create)
