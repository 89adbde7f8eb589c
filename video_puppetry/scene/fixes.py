"""Keys that the user sets on top of a baked performance. They are offsets, so they outlast any re-bake."""

from collections.abc import Callable, Iterable

import bpy
import numpy as np

from ...vision.records import Array, PuppetryError
from ..theater.part import wrapped
from ..theater.player import Fix
from . import homes, nla
from .actions import active_curve, curves_in, fcurves_of

_FIELDS = ("x", "y", "z", "turn", "scale_x", "scale_z")


def _evaluate(obj: bpy.types.Object, curves: Iterable[bpy.types.FCurve], field: str, frames: Array) -> Array:
    playing = {(curve.data_path, curve.array_index): curve for curve in curves if not curve.mute}
    columns = [
        np.array([playing[channel].evaluate(frame) for frame in frames.tolist()])
        if channel in playing
        else neutral
        for channel, neutral in homes.channels_of(
            obj, field, np.full(len(frames), homes.NEUTRAL[field])
        ).items()
    ]
    return columns[0] if len(columns) == 1 else 2 * np.arctan2(columns[1], columns[0])


def read_fix(obj: bpy.types.Object, frames: Array) -> Fix | None:
    if not homes.hand_keyed_fields(obj):
        return None
    x, y, z, turn, *scales = (_evaluate(obj, fcurves_of(obj), field, frames) for field in _FIELDS)
    return Fix(x + 1j * z, y, -turn, *(np.where(scale == 0, 1e-6, scale) for scale in scales))


def key_fix(obj: bpy.types.Object, frame: int, ease: int) -> None:
    """Key the pose that the object has been given, fading in and out over `ease` frames."""
    _, strip = nla.baked_strip(obj)
    fields = [field for field in _FIELDS if field in homes.baked_fields(obj)]
    if strip is None or not fields:
        raise PuppetryError(f'"{obj.name}" has no baked motion to fix. Key it as you would any object')
    posed, frames = homes.current_values(obj), np.array([frame - ease, frame, frame + ease])
    nla.leave_tweak_mode(obj)
    for field in fields:
        baked = _evaluate(obj, curves_in(strip.action), field, frames[1:2])[0]
        offsets = _evaluate(obj, fcurves_of(obj), field, frames)
        offsets[1] = posed[field] / (baked or 1) if field.startswith("scale") else posed[field] - baked
        offsets = wrapped(offsets) if field == "turn" else offsets
        for channel, values in homes.channels_of(obj, field, offsets).items():
            curve = active_curve(obj, channel, f"{obj.name} Fixes")
            has_neighbour = [
                any(0 < side * (p.co.x - frame) <= ease for p in curve.keyframe_points) for side in (-1, 0, 1)
            ]
            for at, value, is_covered in zip(frames.tolist(), values.tolist(), has_neighbour, strict=True):
                if not is_covered:
                    curve.keyframe_points.insert(at, value)
    obj.update_tag(refresh={"OBJECT", "TIME"})


def retime_fixes(obj: bpy.types.Object, moved: Callable[[float], float | None]) -> None:
    """Keep fixes with their scenes. `moved` gives a frame's new place, or None if its scene is gone."""
    for curve in fcurves_of(obj):
        points = curve.keyframe_points
        for index in reversed(range(len(points))):
            point = points[index]
            if (frame := moved(point.co.x)) is None:
                points.remove(point, fast=True)
                continue
            shift = frame - point.co.x
            for part in (point.co, point.handle_left, point.handle_right):
                part.x += shift
        curve.update()
