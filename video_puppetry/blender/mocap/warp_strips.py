"""The strips that play a stylized object's time warp."""

import bpy
import numpy as np

from ..core import nla
from ..core.nla_stack import CARTOON, STYLIZED

_PARTS = (("co", 2, "f4"), ("handle_left", 2, "f4"), ("handle_right", 2, "f4"), ("interpolation", 1, "i4"))


def blocks_of(obj: bpy.types.Object) -> list[bpy.types.ID]:
    return [block for block in (obj, getattr(obj.data, "shape_keys", None)) if block]


def followers(obj: bpy.types.Object) -> list[bpy.types.ID]:
    others = {one.target for one in obj.video_puppetry_mocap.followers if one.target}
    return [block for other in others for block in blocks_of(other) if block != obj]


def other_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    strips = nla.strip_named(obj, CARTOON), *(nla.strip_named(block, STYLIZED) for block in followers(obj))
    return [strip for strip in strips if strip]


def spread_edits(obj: bpy.types.Object) -> None:
    """What the artist does to the warp in the Graph Editor goes to the strips that share it."""
    strip = nla.strip_named(obj, STYLIZED)
    if not (strip and (warp := strip.fcurves.find("strip_time"))):
        return
    wanted = _points(warp)
    for other in other_strips(obj):
        curve = other.fcurves.find("strip_time")
        if curve and not all(map(np.array_equal, wanted, _points(curve))):
            curve.keyframe_points.clear()
            curve.keyframe_points.add(len(warp.keyframe_points))
            for (name, *_), values in zip(_PARTS, wanted, strict=True):
                curve.keyframe_points.foreach_set(name, values)
            other.id_data.update_tag()


def _points(curve: bpy.types.FCurve) -> list[np.ndarray]:
    arrays = [np.empty(width * len(curve.keyframe_points), kind) for _, width, kind in _PARTS]
    for (name, *_), values in zip(_PARTS, arrays, strict=True):
        curve.keyframe_points.foreach_get(name, values)
    return arrays
