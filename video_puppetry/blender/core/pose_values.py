"""A pose as values by data path: bones' transforms and properties, and the shape keys of the rig's meshes."""

import re
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ...curves.rotation_modes import property_of
from ...pads.pose_blending import Values
from .actions import bone_in, curves_in, slots_in

SHAPE = "key_blocks["


def shape_keys_of(rig: bpy.types.Object) -> list[bpy.types.Key]:
    def is_moved(obj: bpy.types.Object) -> bool:
        return obj in children or any(one.type == "ARMATURE" and one.object == rig for one in obj.modifiers)

    children = set(rig.children_recursive)
    keys = (getattr(obj.data, "shape_keys", None) for obj in bpy.data.objects if is_moved(obj))
    return [key for key in dict.fromkeys(keys) if key and not key.library]


def owners_of(
    rig: bpy.types.Object, keys: list[bpy.types.Key], path: str
) -> Iterator[tuple[bpy.types.ID, Any]]:
    """Each block that has the path, with its value there. A renamed bone has none."""
    for block in keys if path.startswith(SHAPE) else [rig] if bone_in(path) else []:
        try:
            yield block, block.path_resolve(path)
        except ValueError:
            continue


def values_now(rig: bpy.types.Object) -> dict[str, list[float]]:
    values = {}
    for bone in rig.pose.bones:
        for name in ("location", property_of(bone.rotation_mode), "scale"):
            values[bone.path_from_id(name)] = list(getattr(bone, name))
        for name, value in bone.items():
            if isinstance(value, float):  # such as an IK switch
                values[f'{bone.path_from_id()}["{bpy.utils.escape_identifier(name)}"]'] = [value]
    for key in shape_keys_of(rig):
        values |= {block.path_from_id("value"): [block.value] for block in key.key_blocks[1:]}
    return values


def changed_values(values: Values, base: Values) -> dict[str, list[float]]:
    return {
        path: list(own)
        for path, own in values.items()
        if path not in base or not np.allclose(own, base[path], atol=1e-5)
    }


def values_in(action: bpy.types.Action, idle: Values) -> dict[str, list[float]]:
    """A pose asset's, at its first key. What the rig does not have is left out."""
    values: dict[str, list[float]] = {}
    for slot in slots_in(action):
        for curve in curves_in(action, slot):
            if curve.keyframe_points and curve.array_index < len(idle.get(curve.data_path, ())):
                own = values.setdefault(curve.data_path, list(idle[curve.data_path]))
                own[curve.array_index] = curve.keyframe_points[0].co.y
    if not values:
        raise PuppetryError(f'The pose "{action.name}" moves no bone of this rig')
    return values


def set_values(rig: bpy.types.Object, values: Values) -> None:
    keys = shape_keys_of(rig)
    for path, own in values.items():
        for block, _ in owners_of(rig, keys, path):
            set_value(block, path, own)
    for block in (rig, *keys):
        block.update_tag()


def set_value(block: bpy.types.ID, path: str, own: Any) -> None:
    if custom := re.fullmatch(r'(pose\.bones\["(?:[^"\\]|\\.)*"\])\["(.*)"\]', path):
        block.path_resolve(custom[1])[bpy.utils.unescape_identifier(custom[2])] = float(own[0])
    elif path.startswith(SHAPE):
        block.path_resolve(path.rpartition(".")[0]).value = own[0]
    elif path.endswith(("location", "scale")) or ".rotation_" in path:
        block.path_resolve(path)[:] = own
