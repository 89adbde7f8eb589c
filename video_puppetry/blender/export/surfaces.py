"""Reads an evaluated object's triangles and UVs."""

from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ....vision.compositor.draw_list import Surface


def can_change_shape(obj: bpy.types.Object) -> bool:
    """Return whether an object's surface may differ from one frame to the next."""
    data = obj.data
    return bool(
        obj.modifiers or obj.parent_type in ("ARMATURE", "LATTICE") or data.animation_data or data.shape_keys
    )


def read_surfaces(evaluated: bpy.types.Object, earlier: dict[int, Surface]) -> dict[int, Surface]:
    """Return an object's surfaces by material slot. What equals an earlier one's array is that array."""
    if earlier and _is_only_bent(evaluated.original):
        points = _values(evaluated.data.attributes["position"].data, "vector", 3, np.float32)
        return {
            slot: _reusing(old, points=points, triangles=old.triangles, uvs=old.uvs)
            for slot, old in earlier.items()
        }
    mesh = evaluated.to_mesh()
    try:
        if mesh is None or not mesh.loop_triangles:
            return {}
        points = _values(mesh.vertices, "co", 3, np.float32)
        triangles = _values(mesh.loop_triangles, "vertices", 3, np.int32)
        slots = _values(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        uvs = np.zeros((len(triangles), 3, 2), np.float32)
        for uv_map in mesh.uv_layers:
            if uv_map.active_render:
                uvs = _values(uv_map.uv, "vector", 2, np.float32)[
                    _values(mesh.loop_triangles, "loops", 3, np.int32)
                ]
    finally:
        evaluated.to_mesh_clear()
    slots = slots.clip(0, max(len(evaluated.material_slots) - 1, 0))
    return {
        slot: _reusing(
            earlier.get(slot), points=points, triangles=triangles[slots == slot], uvs=uvs[slots == slot]
        )
        for slot in np.unique(slots).tolist()
    }


def _is_only_bent(obj: bpy.types.Object) -> bool:
    """Return whether an object's faces and UVs are the same in every frame, since only bones move it."""
    return bool(
        obj.type == "MESH"
        and not obj.data.animation_data
        and all(one.type == "ARMATURE" for one in obj.modifiers)
    )


def _values(items: Any, name: str, width: int, kind: type) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _reusing(earlier: Surface | None, **arrays: Array) -> Surface:
    if earlier is None:
        return Surface(**arrays)
    same = {
        name: getattr(earlier, name)
        for name, array in arrays.items()
        if np.array_equal(array, getattr(earlier, name))
    }
    return earlier if len(same) == len(arrays) else Surface(**arrays | same)
