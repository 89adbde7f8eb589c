"""The one place that writes keys. It knows slots, groups and rotation modes."""

import math
import re
import zlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import bpy
import numpy as np

from ....common.arrays import Array
from ...curves.keys import Keys
from ...curves.rotation_modes import property_of, starting_near, values_in

ActionUser: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip  # what plays an action
Channel: TypeAlias = tuple[str, int]  # data path and index

ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_HAS_SLOTS = bpy.app.version >= (4, 4)
_CONSTANT = 0
_LINEAR = 1
_ALIGNED = 3
_BONE = re.compile(r'bones\["((?:[^"\\]|\\.)*)"\]')


def fcurves_of(block: bpy.types.ID) -> Any:
    """The curves of its active action, or nothing."""
    data = block.animation_data
    if data is None or data.action is None or (_HAS_SLOTS and data.action_slot is None):
        return ()
    return curves_in(data.action, slot_of(data))


def curves_in(action: bpy.types.Action, slot: Any = None) -> Any:
    """Those of its first slot, unless another is given."""
    if not _HAS_SLOTS:
        return action.fcurves
    if not (action.slots and action.layers and action.layers[0].strips):
        return ()
    bag = action.layers[0].strips[0].channelbag(slot or action.slots[0])
    return bag.fcurves if bag else ()


def curves_of_strip(strip: bpy.types.NlaStrip) -> Any:
    return curves_in(strip.action, slot_of(strip))


def cycles(curves: Any) -> bool:
    return any(modifier.type == "CYCLES" for curve in curves for modifier in curve.modifiers)


def bone_in(path: str) -> str:
    """The bone that a data path leads to, if any."""
    return str(bpy.utils.unescape_identifier(found[1])) if (found := _BONE.search(path)) else ""


def new_action(name: str, block: bpy.types.ID) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    if _HAS_SLOTS:  # without a slot it would silently animate nothing
        action.slots.new(block.id_type, block.name)
    return action


def assign_action(block: bpy.types.ID, action: bpy.types.Action, slot: Any = None) -> None:
    """Make an action the active one, with its first slot unless another is given."""
    data = block.animation_data_create()
    data.action = action
    if _HAS_SLOTS:
        data.action_slot = slot or action.slots[0]


def slot_of(user: ActionUser) -> Any:
    """Return the slot that animation data or a strip plays. It is None before Blender 4.4."""
    return user.action_slot if _HAS_SLOTS else None


def slots_in(action: bpy.types.Action) -> list[Any]:
    """Return an action's slots, for `curves_in`. Before Blender 4.4 a single None stands for them."""
    return list(action.slots) if _HAS_SLOTS else [None]


def set_action(user: ActionUser, action: bpy.types.Action | None, slot: Any) -> None:
    """Give animation data or a strip an action and a slot that `slot_of` returned, even an empty one."""
    if user.action != action:
        user.action = action
    if _HAS_SLOTS and action:
        user.action_slot = slot


def ensure_slot(user: ActionUser) -> None:
    """Choose a slot if Blender chose none, since without one the action would silently animate nothing."""
    if _HAS_SLOTS and user.action_slot is None:
        user.action_slot = next(iter(user.action_suitable_slots), None)


def write_keys(action: bpy.types.Action, channels: Mapping[Channel, Keys]) -> None:
    """Replace all of the action's curves."""
    owner = _owner_of_curves(action, action.slots[0] if _HAS_SLOTS else None)
    owner.fcurves.clear()
    for channel, keys in channels.items():
        fill_curve(_new_curve(owner, channel), keys)


def replace_keys(block: bpy.types.ID, channels: Mapping[Channel, Keys]) -> None:
    """In its active action, whose other curves stay."""
    data = block.animation_data
    owner = _owner_of_curves(data.action, slot_of(data))
    for channel, keys in channels.items():
        fill_curve(owner.fcurves.find(channel[0], index=channel[1]) or _new_curve(owner, channel), keys)
    block.update_tag()


def fill_curve(curve: bpy.types.FCurve, all_keys: Keys) -> None:
    keys = all_keys.without_repeats()
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys.frames))
    points.foreach_set("co", np.c_[keys.frames, keys.values].astype(np.float32).ravel())
    if keys.slopes is None and not keys.smooth:  # a new key is a Bezier with automatic handles
        points.foreach_set(
            "interpolation", np.full(len(points), _CONSTANT if keys.stepped else _LINEAR, np.int32)
        )
    if keys.slopes is not None:
        _set_handles(points, keys, keys.slopes)
    curve.update()


def rotation_channels(
    bone: bpy.types.PoseBone, rotations: Array, start: Array | None = None
) -> dict[Channel, Array]:
    """(frames, 4) quaternions in the bone's own rotation mode, without snaps."""
    path = bone.path_from_id(property_of(bone.rotation_mode))
    values = values_in(bone.rotation_mode, rotations)
    values = values if start is None else starting_near(bone.rotation_mode, values, start)
    return {(path, index): column for index, column in enumerate(values.T)}


def active_curve(obj: bpy.types.Object, channel: Channel, action_name: str) -> bpy.types.FCurve:
    """A curve of the object's active action. Both are made if need be."""
    data = obj.animation_data_create()
    if data.action is None:
        data.action = new_action(action_name, obj)
    ensure_slot(data)
    if _HAS_SLOTS and data.action_slot is None:
        data.action_slot = data.action.slots.new("OBJECT", obj.name)
    owner = _owner_of_curves(data.action, slot_of(data))
    return owner.fcurves.find(channel[0], index=channel[1]) or _new_curve(owner, channel)


def fingerprint(action: bpy.types.Action) -> str:
    """It changes when a key is added, moved, removed or interpolated another way."""
    checksum = 0
    for curve in curves_in(action):
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        styles = np.empty((2, len(curve.keyframe_points)), np.int32)
        curve.keyframe_points.foreach_get("interpolation", styles[0])
        curve.keyframe_points.foreach_get("handle_right_type", styles[1])
        checksum = zlib.crc32(
            points.tobytes() + styles.tobytes(), checksum + len(curve.modifiers) + curve.mute
        )
    return str(checksum)


def rough_fingerprint(action: bpy.types.Action) -> int:
    """It looks at a few places on each curve, so it takes no longer for a long action."""
    times = np.linspace(action.frame_range[0], action.frame_range[1], 23).tolist()
    checksum = 0
    for curve in curves_in(action):
        seen = [len(curve.keyframe_points), curve.mute, *map(curve.evaluate, times)]
        checksum = zlib.crc32(np.array(seen).tobytes(), checksum)
    return checksum


def turn_about_y(obj: bpy.types.Object, angles: Array) -> dict[Channel, Array]:
    """The channels of the object's rotation mode that carry a turn, continuous if the angles are."""
    if obj.rotation_mode == "QUATERNION":
        return {
            ("rotation_quaternion", 0): np.cos(angles / 2),
            ("rotation_quaternion", 2): np.sin(angles / 2),
        }
    if obj.rotation_mode == "AXIS_ANGLE":
        return {("rotation_axis_angle", 0): angles}  # a new object's axis is Y
    return {("rotation_euler", 1): angles}


def turn_of(obj: bpy.types.Object) -> float:
    if obj.rotation_mode == "QUATERNION":
        return 2 * math.atan2(obj.rotation_quaternion.y, obj.rotation_quaternion.w)
    return float(obj.rotation_axis_angle[0] if obj.rotation_mode == "AXIS_ANGLE" else obj.rotation_euler.y)


def _set_handles(points: Any, keys: Keys, slopes: Array) -> None:
    """A third of the way to each neighbour, which makes a Bezier segment the cubic with those slopes."""
    thirds = np.pad(np.diff(keys.frames), 1, mode="edge") / 3
    for side, reach in (("left", -thirds[:-1]), ("right", thirds[1:])):
        points.foreach_set(f"handle_{side}_type", np.full(len(points), _ALIGNED, np.int32))
        handles = np.c_[keys.frames + reach, keys.values + reach * slopes]
        points.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())


def _new_curve(owner: Any, channel: Channel) -> bpy.types.FCurve:
    curve = owner.fcurves.new(channel[0], index=channel[1])
    group = bone_in(channel[0]) or ("Visibility" if channel[0].startswith("hide") else "Object Transforms")
    curve.group = owner.groups.get(group) or owner.groups.new(group)
    return curve


def _owner_of_curves(action: bpy.types.Action, slot: Any) -> Any:
    if not _HAS_SLOTS:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)
