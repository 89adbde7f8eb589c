"""Fixes: keys that the user sets on top of a baked performance. As offsets, they outlast any bake."""

from collections.abc import Iterable

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.rotation_modes import wrapped
from ...film.player import Fix
from ..core import nla
from ..core.actions import active_curve, curves_in, fcurves_of
from ..core.performance_strip import baked_strip
from ..puppets import rest_transforms
from ..puppets.cast import puppets_of
from .retiming import GUARD
from .timeline import Span

_FADE = "BREAKDOWN"  # the type of the keys at which a fix begins and ends


def _evaluate(obj: bpy.types.Object, curves: Iterable[bpy.types.FCurve], field: str, frames: Array) -> Array:
    """Return the (frames,) values that some curves give a transform field. Unkeyed channels are neutral."""
    playing = {(curve.data_path, curve.array_index): curve for curve in curves if not curve.mute}
    neutral = np.full(len(frames), rest_transforms.NEUTRAL[field])
    columns = []
    for channel, neutral_column in rest_transforms.channels_of(obj, field, neutral).items():
        if channel in playing:
            columns.append(np.array([playing[channel].evaluate(frame) for frame in frames.tolist()]))
        else:
            columns.append(neutral_column)
    if len(columns) == 1:
        return columns[0]
    return 2 * np.arctan2(columns[1], columns[0])  # the angle of a quaternion's W and Y


def read_fix(obj: bpy.types.Object, frames: Array) -> Fix | None:
    """Return the offsets that the user's keys give an object on some frames, or None if it has none."""
    if not rest_transforms.hand_keyed_fields(obj):
        return None
    fields = [_evaluate(obj, fcurves_of(obj), field, frames) for field in rest_transforms.TRANSFORM_FIELDS]
    x, y, z, turn, *scales = fields
    nonzero_scales = [np.where(scale == 0, 1e-6, scale) for scale in scales]  # a bake divides by them
    return Fix(x + 1j * z, y, -turn, *nonzero_scales)


def key_fix(obj: bpy.types.Object, frame: int, ease: int, span: Span) -> None:
    """Key the pose that the object has been given, fading in and out over `ease` frames of its scene."""
    _, strip = baked_strip(obj)
    if strip is None or "x" not in rest_transforms.baked_fields(obj):
        raise PuppetryError(f'"{obj.name}" has no baked motion to fix. Key it as you would any object')
    first = min(max(frame - ease, span.first), frame - 1)
    last = max(min(frame + ease, span.first + span.frames - 1), frame + 1)
    posed = rest_transforms.current_values(obj)
    frames = np.array([first, frame, last])
    nla.leave_tweak_mode(obj)
    for field in rest_transforms.TRANSFORM_FIELDS:
        if field not in rest_transforms.baked_fields(obj):
            continue
        baked = _evaluate(obj, curves_in(strip.action), field, frames[1:2])[0]
        offsets = _evaluate(obj, fcurves_of(obj), field, frames)
        if field.startswith("scale"):
            offsets[1] = posed[field] / (baked or 1)
        else:
            offsets[1] = posed[field] - baked
        if field == "turn" and obj.rotation_mode == "QUATERNION":
            offsets = wrapped(offsets)
        for channel, values in rest_transforms.channels_of(obj, field, offsets).items():
            curve = active_curve(obj, channel, f"{obj.name} Fixes")
            _key_with_fades(curve, frames.tolist(), values.tolist(), span)
    obj.update_tag(refresh={"OBJECT", "TIME"})


def _key_with_fades(curve: bpy.types.FCurve, frames: list[int], values: list[float], span: Span) -> None:
    """Key a fix on the middle of three frames, and fade it at the others unless another key is nearer."""
    points = curve.keyframe_points
    first, frame, last = frames
    for index in reversed(range(len(points))):
        if points[index].type in (_FADE, GUARD) and first < points[index].co.x < last:
            points.remove(points[index])
    for end, value in ((first, values[0]), (last, values[2])):
        low, high = sorted((end, frame))
        has_neighbour = any(low <= point.co.x <= high and point.co.x != frame for point in points)
        if not has_neighbour:
            is_in_scene = 0 <= end - span.first < span.frames
            points.insert(end, value, keyframe_type=_FADE if is_in_scene else GUARD)
    points.insert(frame, values[1]).type = "KEYFRAME"


def read_fixes(scene: bpy.types.Scene, span: Span) -> dict[str, Fix]:
    """Return the fixes on every frame of one of the film's scenes, by the id of each puppet that has any."""
    frames = span.first + np.arange(span.frames)
    fixes = {puppet_id: read_fix(obj, frames) for puppet_id, obj in puppets_of(scene).items()}
    return {puppet_id: fix for puppet_id, fix in fixes.items() if fix is not None}
