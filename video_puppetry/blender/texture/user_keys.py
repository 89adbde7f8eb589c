"""The animator's own keys on a rig: where they are, and which bones they move."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.combining import DEFAULTS, kind_of
from ..core.actions import bone_in, curves_of_strip, cycles, fcurves_of

_BAKED = 0.67  # of an action's frames have a key


class Blocking(NamedTuple):
    frames: Array
    keys: set[int]  # frames
    extremes: set[int]
    moved: set[str]  # bones
    channels: set[tuple[str, int]]  # all that are keyed
    has_mocap: bool = False  # some of it is keyed on nearly every frame


def blocking_of(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    own_track: str,
    ignored: Collection[str],
    within: tuple[float, float] = (-math.inf, math.inf),
) -> Blocking:
    """Its own track plays where its action's keys are. If there is one, the active action is left out."""
    found = Blocking(np.zeros(0), set(), set(), set(), set())
    ends = list[float]()
    for curves, strip in _played(obj, own_track, ignored):
        found.channels.update((curve.data_path, curve.array_index) for curve in curves)
        own = within if strip is None and not cycles(curves) else (-math.inf, math.inf)
        moving = [curve for curve in curves if kind_of(curve.data_path) in DEFAULTS and _moves(curve, *own)]
        if not moving or (strip and not (within[0] < strip.frame_end and strip.frame_start < within[1])):
            continue
        found.moved.update(bone_in(curve.data_path) for curve in moving)
        times, extremes = _key_frames(moving)
        is_baked = len(times) > max(_BAKED * np.ptp(times), 4)
        first, last, starts, scale = _placement(scene, strip, cycles(moving), times[0], times[-1])
        for frames, own_frames in (
            (found.keys, _blocked(times) if is_baked else times),
            (found.extremes, extremes),
        ):
            frames.update(np.round(np.add.outer(starts, own_frames * scale)).astype(int).ravel().tolist())
        found = found._replace(has_mocap=found.has_mocap or is_baked)
        ends = [*ends, first, last]
    if not ends:
        where = f" from frame {within[0]} to {within[1]}" if math.isfinite(within[0]) else ""
        raise PuppetryError(f'"{obj.name}" has no keys that move it{where}. Key a rough motion first')
    return found._replace(
        frames=np.arange(round(max(min(ends), within[0])), round(min(max(ends), within[1])) + 1)
    )


def _key_frames(curves: Sequence[bpy.types.FCurve]) -> tuple[Array, Array]:
    """All of them, and those of the type Extreme."""
    points = {(round(key.co.x), key.type == "EXTREME") for curve in curves for key in curve.keyframe_points}
    times, is_extreme = np.array(list(points)).T
    return np.unique(times), times[is_extreme > 0]


def _blocked(times: Array) -> Array:
    """The keys that were set by hand in an action that is mostly mocap. They stand apart from all others."""
    is_apart = np.diff(times, prepend=-math.inf, append=math.inf) > 1
    alone = times[is_apart[:-1] & is_apart[1:]]
    return alone if len(alone) > 2 else alone[:0]


def _placement(
    scene: bpy.types.Scene, strip: Any, loops: bool, first: int, last: int
) -> tuple[float, float, Array, float]:
    """The first and last frames that an action plays on, where each repeat's frame 0 falls, and its scale."""
    if strip is not None:
        starts = np.arange(
            strip.frame_start, strip.frame_end, (strip.frame_end - strip.frame_start) / strip.repeat
        )
        return (
            strip.frame_start,
            strip.frame_end,
            starts - strip.action_frame_start * strip.scale,
            strip.scale,
        )
    if not loops:
        return first, last, np.zeros(1), 1
    period = max(last - first, 1)
    start = min(first, scene.frame_start)
    end = max(last, scene.frame_end)
    return start, end, np.arange((start - first) // period, (end - first) / period) * period, 1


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


def _moves(curve: bpy.types.FCurve, first: float, last: float) -> bool:
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    values = points[1::2][(first <= points[::2]) & (points[::2] <= last)]
    values = np.r_[values, [curve.evaluate(end) for end in (first, last) if math.isfinite(end)]]
    return len(values) > 1 and bool(np.ptp(values) > 1e-6)
