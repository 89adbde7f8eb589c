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
_PARKED = "video_puppetry_parked"
_STYLE = ("type", "interpolation", "easing", "handle_left_type", "handle_right_type")


class _Key(NamedTuple):
    seconds: float  # of its scene
    value: float
    style: Sequence[str] = ()
    handles: Sequence[Sequence[float]] = ()  # seconds and values, from the key


def have_moved(old: Sequence[Span], new: Sequence[Span]) -> bool:
    now = {span.id: (span.first, span.pace) for span in new}
    return any(now.get(span.id) != (span.first, span.pace) for span in old)


def retime(blocks: Iterable[bpy.types.ID], old: Sequence[Span], new: Sequence[Span]) -> None:
    done = set()
    for block in blocks:
        for curve in fcurves_of(block):
            action = block.animation_data.action
            data = block.animation_data
            if curve.as_pointer() in done:  # linked duplicates share it
                continue
            done.add(curve.as_pointer())
            parked = json.loads(action.get(_PARKED, "{}"))
            name = f"{curve.data_path}[{curve.array_index}]"
            is_fix = data.action_blend_type == "COMBINE" and bool(rest_transforms.baked_fields(block))
            keys = _by_scene(curve, old, _neutral(curve) if is_fix else None)
            for scene_id, rows in parked.get(name, {}).items():
                keys[scene_id] += [_Key(*row) for row in rows]
            parked[name] = _lay_down(curve, keys, new, _neutral(curve) if is_fix else None)
            action[_PARKED] = json.dumps({one: rows for one, rows in parked.items() if rows})


def _neutral(curve: bpy.types.FCurve) -> float | None:
    if curve.data_path == "scale" or (curve.data_path, curve.array_index) == ("rotation_quaternion", 0):
        return 1.0
    return 0.0 if curve.data_path.startswith(("location", "rotation")) else None


def _by_scene(curve: bpy.types.FCurve, spans: Sequence[Span], neutral: float | None) -> dict[str, list[_Key]]:
    keys: dict[str, list[_Key]] = defaultdict(list)
    for point in curve.keyframe_points:
        if point.type != GUARD:
            frame, value = point.co
            span = span_at(spans, point.co.x)
            handles = [
                ((h.x - frame) / span.pace, h.y - value) for h in (point.handle_left, point.handle_right)
            ]
            keys[span.id].append(
                _Key((frame - span.first) / span.pace, value, [getattr(point, n) for n in _STYLE], handles)
            )
    keyed = {round(point.co.x, 3) for point in curve.keyframe_points}
    for span, frame in _cuts(spans) if keyed else ():  # a curve that runs across a cut is split there
        if frame not in keyed and (neutral is None or abs(curve.evaluate(frame) - neutral) > 1e-6):
            keys[span.id].append(_Key((frame - span.first) / span.pace, curve.evaluate(frame)))
    return keys


def _cuts(spans: Sequence[Span]) -> list[tuple[Span, int]]:
    """The frames on both sides of each cut."""
    return [(span, span.first + span.frames - 1) for span in spans[:-1]] + [
        (span, span.first) for span in spans[1:]
    ]


def _lay_down(
    curve: bpy.types.FCurve, keys: dict[str, list[_Key]], spans: Sequence[Span], neutral: float | None
) -> dict[str, list[_Key]]:
    """Returns the keys that there is no room for."""
    placed = {}
    parked = defaultdict(list)
    guards = {}
    for span in spans:
        for key in keys[span.id]:
            frame = round(span.first + key.seconds * span.pace, 3)
            fits = span_at(spans, np.ceil(frame) if key.seconds > 0 else frame) == span
            if fits:
                placed[frame] = key, span.pace
            else:
                parked[span.id].append(key)
    for span, frame in _cuts(spans):
        if own := sorted(key[:2] for key in keys[span.id]):
            guards[frame] = float(np.interp((frame - span.first) / span.pace, *np.transpose(own)))
        elif neutral is not None:
            guards[frame] = neutral
    points = curve.keyframe_points
    points.clear()
    if any(value != neutral for value in guards.values()) or not placed:
        for frame in guards.keys() - placed.keys():
            points.insert(frame, guards[frame], keyframe_type=GUARD)
    for frame, (key, _) in placed.items():
        points.insert(frame, key.value)
    for point in points:
        key, pace = placed.get(round(point.co.x, 3), (_Key(0, 0), 1))
        for name, setting in zip(_STYLE, key.style, strict=False):
            setattr(point, name, setting)
        for side, (seconds, rise) in zip(("handle_left", "handle_right"), key.handles, strict=False):
            setattr(point, side, (point.co.x + seconds * pace, point.co.y + rise))
    curve.update()
    return parked
