"""The animator's own keys on a rig: where they are, and which bones they move."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...vision.records import Array, PuppetryError
from ..curves.combining import DEFAULTS, kind_of
from .actions import bone_in, curves_of_strip, cycles, fcurves_of

_BAKED = 0.67  # of an action's frames have a key


class Blocking(NamedTuple):
    frames: Array
    keys: set[int]  # frames
    extremes: set[int]
    moved: set[str]  # bones
    channels: set[tuple[str, int]]  # all that are keyed


def blocking_of(
    scene: bpy.types.Scene, obj: bpy.types.Object, own_track: str, ignored: Collection[str]
) -> Blocking:
    """Its own track plays where its action's keys are. If there is one, the active action is left out."""
    found, ends = Blocking(np.zeros(0), set(), set(), set(), set()), list[float]()
    for curves, strip in _played(obj, own_track, ignored):
        found.channels.update((curve.data_path, curve.array_index) for curve in curves)
        moving = [curve for curve in curves if kind_of(curve.data_path) in DEFAULTS and _moves(curve)]
        if not moving:
            continue
        found.moved.update(bone_in(curve.data_path) for curve in moving)
        points = [
            (round(key.co.x), key.type == "EXTREME") for curve in moving for key in curve.keyframe_points
        ]
        times, is_extreme = np.array(sorted(set(points))).T
        first, last, is_baked = times[0], times[-1], len(set(times)) > max(_BAKED * np.ptp(times), 4)
        if strip is not None:
            starts = np.arange(
                strip.frame_start, strip.frame_end, (strip.frame_end - strip.frame_start) / strip.repeat
            )
            times = np.add.outer(starts, (times - strip.action_frame_start) * strip.scale)
            first, last = strip.frame_start, strip.frame_end
        elif cycles(moving):
            period = max(last - first, 1)
            first, last = min(first, scene.frame_start), max(last, scene.frame_end)
            times = np.add.outer(
                np.arange((first - times[0]) // period, (last - times[0]) / period) * period, times
            )
        ends += [first, last]
        found.keys.update([] if is_baked else np.round(times).astype(int).ravel().tolist())
        found.extremes.update(np.round(times[..., is_extreme > 0]).astype(int).ravel().tolist())
    if not ends:
        raise PuppetryError(f'"{obj.name}" has no keys that move it. Key a rough motion first')
    return found._replace(frames=np.arange(round(min(ends)), round(max(ends)) + 1))


def _played(obj: bpy.types.Object, own_track: str, ignored: Collection[str]) -> Iterator[tuple[Any, Any]]:
    if (data := obj.animation_data) is None:
        return
    if not any(name in data.nla_tracks for name in (own_track, *ignored)):
        yield [curve for curve in fcurves_of(obj) if not curve.mute], None
    for track in (
        one for one in data.nla_tracks if data.use_nla and not one.mute and one.name not in ignored
    ):
        for strip in (one for one in track.strips if one.action and not one.mute):
            curves = curves_of_strip(strip)
            yield [curve for curve in curves if not curve.mute], None if track.name == own_track else strip


def _moves(curve: bpy.types.FCurve) -> bool:
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    return len(points) > 2 and bool(np.ptp(points[1::2]) > 1e-6)
