"""The strips that play a stylized object's time warp."""

import bpy
import numpy as np

from ..core import nla
from ..core.actions import set_points
from ..core.nla_stack import CARTOON, STYLIZED

# The attributes of a keyframe that are copied, each with its count of numbers and their NumPy type.
_KEY_ATTRIBUTES = (
    ("co", 2, "f4"),
    ("handle_left", 2, "f4"),
    ("handle_right", 2, "f4"),
    ("interpolation", 1, "i4"),
)


def blocks_of(obj: bpy.types.Object) -> list[bpy.types.ID]:
    """Return an object, and its shape keys' data-block if it has one."""
    return [block for block in (obj, getattr(obj.data, "shape_keys", None)) if block]


def followers(obj: bpy.types.Object) -> list[bpy.types.ID]:
    """Return the objects and shape keys that share an object's warp, without the object itself.

    A duplicate lists its original's followers too, and they stay with the original.
    """
    others = _listed_followers(obj)
    for older in bpy.data.objects if others else ():
        if older.session_uid < obj.session_uid and older.is_property_set("video_puppetry_mocap"):
            others -= _listed_followers(older) - {obj}
    return [block for other in others for block in blocks_of(other) if block != obj]


def _listed_followers(obj: bpy.types.Object) -> set[bpy.types.Object]:
    return {follower.target for follower in obj.video_puppetry_mocap.followers if follower.target}


def other_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    """Return the strips that share an object's warp: its cartoon layer, and its followers' strips."""
    strips = [nla.strip_named(obj, CARTOON)]
    strips += [nla.strip_named(block, STYLIZED) for block in followers(obj)]
    return [strip for strip in strips if strip]


def spread_edits(obj: bpy.types.Object) -> None:
    """Copy an object's warp to the strips that share it, since the user may edit it in the Graph Editor."""
    strip = nla.strip_named(obj, STYLIZED)
    warp = strip.fcurves.find("strip_time") if strip else None
    if not warp:
        return
    wanted = _key_arrays(warp)
    for other in other_strips(obj):
        curve = other.fcurves.find("strip_time")
        if curve and not all(map(np.array_equal, wanted, _key_arrays(curve))):
            curve.keyframe_points.clear()
            curve.keyframe_points.add(len(warp.keyframe_points))
            for (name, *_), values in zip(_KEY_ATTRIBUTES, wanted, strict=True):
                set_points(curve.keyframe_points, name, values)
            other.id_data.update_tag()


def _key_arrays(curve: bpy.types.FCurve) -> list[np.ndarray]:
    """Return a flat array for each of _KEY_ATTRIBUTES, through all of a curve's keyframes."""
    arrays = [np.empty(width * len(curve.keyframe_points), dtype) for _, width, dtype in _KEY_ATTRIBUTES]
    for (name, *_), values in zip(_KEY_ATTRIBUTES, arrays, strict=True):
        curve.keyframe_points.foreach_get(name, values)
    return arrays
