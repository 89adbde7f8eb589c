"""Keeping the user's keys with their scenes when scenes are moved, cut short or retimed.

Keys past a scene's end would land in the next one, so they are parked on the action until it grows again.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ..core.actions import fcurves_of
from ..puppets import rest_transforms
from .timeline import Span, span_at

GUARD = "JITTER"  # the type of a key at a cut that only keeps one scene's curve out of the next
_PARKED = "video_puppetry_parked"  # an action's JSON of parked keys, by curve and then by scene's id
_STYLE = ("type", "interpolation", "easing", "handle_left_type", "handle_right_type")


class _Key(NamedTuple):
    """A keyframe that is timed from the start of its scene, so that it can go wherever that scene goes."""

    seconds: float  # of its scene
    value: float
    style: Sequence[str] = ()  # the values of _STYLE
    handles: Sequence[Sequence[float]] = ()  # seconds and values, from the key


def have_moved(old: Sequence[Span], new: Sequence[Span]) -> bool:
    """Return whether any of the old scenes is gone, starts on another frame or has another pace."""
    new_timing = {span.id: (span.first, span.pace) for span in new}
    return any(new_timing.get(span.id) != (span.first, span.pace) for span in old)


def retime(blocks: Iterable[bpy.types.ID], old: Sequence[Span], new: Sequence[Span]) -> None:
    """Move the keys of some data-blocks' active actions from the old layout of scenes to the new one."""
    retimed = set()
    for block in blocks:
        for curve in fcurves_of(block):
            if curve.as_pointer() not in retimed:  # linked duplicates share it
                retimed.add(curve.as_pointer())
                _retime_curve(block, curve, old, new)


def _retime_curve(
    block: bpy.types.ID, curve: bpy.types.FCurve, old: Sequence[Span], new: Sequence[Span]
) -> None:
    """Move one curve's keys, bringing back parked ones that fit and parking those that do not."""
    animation = block.animation_data
    action = animation.action
    parked = json.loads(action.get(_PARKED, "{}"))
    curve_name = f"{curve.data_path}[{curve.array_index}]"
    is_fix = animation.action_blend_type == "COMBINE" and bool(rest_transforms.baked_fields(block))
    neutral = _neutral(curve) if is_fix else None
    keys = _keys_by_scene(curve, old, neutral)
    for scene_id, rows in parked.get(curve_name, {}).items():
        keys[scene_id] += [_Key(*row) for row in rows]
    parked[curve_name] = _rewrite_curve(curve, keys, new, neutral)
    action[_PARKED] = json.dumps({name: by_scene for name, by_scene in parked.items() if by_scene})


def _neutral(curve: bpy.types.FCurve) -> float | None:
    """Return the value at which a fix's curve changes nothing, or None if it is not of a transform."""
    if curve.data_path == "scale" or (curve.data_path, curve.array_index) == ("rotation_quaternion", 0):
        return 1.0
    return 0.0 if curve.data_path.startswith(("location", "rotation")) else None


def _keys_by_scene(
    curve: bpy.types.FCurve, spans: Sequence[Span], neutral: float | None
) -> dict[str, list[_Key]]:
    """Return a curve's keys, without its guards, by scene's id. Where it runs across a cut, it is split."""
    keys: dict[str, list[_Key]] = defaultdict(list)
    for point in curve.keyframe_points:
        if point.type == GUARD:
            continue
        frame, value = point.co
        span = span_at(spans, frame)
        style = [getattr(point, name) for name in _STYLE]
        handles = [
            ((handle.x - frame) / span.pace, handle.y - value)
            for handle in (point.handle_left, point.handle_right)
        ]
        keys[span.id].append(_Key((frame - span.first) / span.pace, value, style, handles))
    keyed_frames = {round(point.co.x, 3) for point in curve.keyframe_points}
    if not keyed_frames:
        return keys
    for span, frame in _cuts(spans):
        if frame in keyed_frames:
            continue
        value = curve.evaluate(frame)
        if neutral is None or abs(value - neutral) > 1e-6:
            keys[span.id].append(_Key((frame - span.first) / span.pace, value))
    return keys


def _cuts(spans: Sequence[Span]) -> list[tuple[Span, int]]:
    """Return the frames on both sides of each cut, each with the scene that it is in."""
    before_cuts = [(span, span.first + span.frames - 1) for span in spans[:-1]]
    after_cuts = [(span, span.first) for span in spans[1:]]
    return before_cuts + after_cuts


def _guard_values(
    keys: dict[str, list[_Key]], spans: Sequence[Span], neutral: float | None
) -> dict[float, float]:
    """Return, by frame, the value on each side of each cut that the keys of that side's scene alone give."""
    guards: dict[float, float] = {}
    for span, frame in _cuts(spans):
        scene_keys = sorted((key.seconds, key.value) for key in keys[span.id])
        if scene_keys:
            seconds, values = np.transpose(scene_keys)
            guards[frame] = float(np.interp((frame - span.first) / span.pace, seconds, values))
        elif neutral is not None:
            guards[frame] = neutral
    return guards


def _rewrite_curve(
    curve: bpy.types.FCurve, keys: dict[str, list[_Key]], spans: Sequence[Span], neutral: float | None
) -> dict[str, list[_Key]]:
    """Replace a curve's keys with each scene's, and guard the cuts. Return the keys that do not fit."""
    placed: dict[float, tuple[_Key, float]] = {}  # each key and its scene's pace, by frame
    parked = defaultdict(list)
    for span in spans:
        for key in keys[span.id]:
            frame = round(span.first + key.seconds * span.pace, 3)
            tested_frame = np.ceil(frame) if key.seconds > 0 else frame
            if span_at(spans, tested_frame) == span:
                placed[frame] = (key, span.pace)
            else:
                parked[span.id].append(key)
    guards = _guard_values(keys, spans, neutral)
    points = curve.keyframe_points
    points.clear()
    if any(value != neutral for value in guards.values()) or not placed:
        for frame in guards.keys() - placed.keys():
            points.insert(frame, guards[frame], keyframe_type=GUARD)
    for frame, (key, _) in placed.items():
        points.insert(frame, key.value)
    for point in points:
        frame = round(point.co.x, 3)
        if frame in placed:
            _restore_style(point, *placed[frame])
    curve.update()
    return parked


def _restore_style(point: bpy.types.Keyframe, key: _Key, pace: float) -> None:
    """Give a keyframe the type, interpolation and handles of a key. One that was made at a cut has none."""
    for name, setting in zip(_STYLE, key.style, strict=False):
        setattr(point, name, setting)
    for side, (seconds, rise) in zip(("handle_left", "handle_right"), key.handles, strict=False):
        setattr(point, side, (point.co.x + seconds * pace, point.co.y + rise))
