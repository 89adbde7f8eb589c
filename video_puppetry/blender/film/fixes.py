"""Keys that the user sets on top of a baked performance. They are offsets, so they outlast any re-bake."""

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
    playing = {(curve.data_path, curve.array_index): curve for curve in curves if not curve.mute}
    columns = [
        np.array([playing[channel].evaluate(frame) for frame in frames.tolist()])
        if channel in playing
        else neutral
        for channel, neutral in rest_transforms.channels_of(
            obj, field, np.full(len(frames), rest_transforms.NEUTRAL[field])
        ).items()
    ]
    return columns[0] if len(columns) == 1 else 2 * np.arctan2(columns[1], columns[0])


def read_fix(obj: bpy.types.Object, frames: Array) -> Fix | None:
    if not rest_transforms.hand_keyed_fields(obj):
        return None
    x, y, z, turn, *scales = (
        _evaluate(obj, fcurves_of(obj), field, frames) for field in rest_transforms.TRANSFORM_FIELDS
    )
    return Fix(x + 1j * z, y, -turn, *(np.where(scale == 0, 1e-6, scale) for scale in scales))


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
    for field in (
        field for field in rest_transforms.TRANSFORM_FIELDS if field in rest_transforms.baked_fields(obj)
    ):
        baked = _evaluate(obj, curves_in(strip.action), field, frames[1:2])[0]
        offsets = _evaluate(obj, fcurves_of(obj), field, frames)
        offsets[1] = posed[field] / (baked or 1) if field.startswith("scale") else posed[field] - baked
        if field == "turn" and obj.rotation_mode == "QUATERNION":
            offsets = wrapped(offsets)
        for channel, values in rest_transforms.channels_of(obj, field, offsets).items():
            _key_with_fades(
                active_curve(obj, channel, f"{obj.name} Fixes"), frames.tolist(), values.tolist(), span
            )
    obj.update_tag(refresh={"OBJECT", "TIME"})


def _key_with_fades(curve: bpy.types.FCurve, frames: list[int], values: list[float], span: Span) -> None:
    """A fix that is close to another goes straight on to it."""
    points = curve.keyframe_points
    first, frame, last = frames
    for index in reversed(range(len(points))):
        if points[index].type in (_FADE, GUARD) and first < points[index].co.x < last:
            points.remove(points[index])
    for end, value in ((first, values[0]), (last, values[2])):
        if not any(
            min(end, frame) <= point.co.x <= max(end, frame) and point.co.x != frame for point in points
        ):
            points.insert(end, value, keyframe_type=_FADE if 0 <= end - span.first < span.frames else GUARD)
    points.insert(frame, values[1]).type = "KEYFRAME"


def read_fixes(scene: bpy.types.Scene, span: Span) -> dict[str, Fix]:
    frames = span.first + np.arange(span.frames)
    return {puppet: fix for puppet, obj in puppets_of(scene).items() if (fix := read_fix(obj, frames))}
