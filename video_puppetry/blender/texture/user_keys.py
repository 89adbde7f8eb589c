"""The animator's own keys on a rig: where they are, and which bones they move."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.combining import DEFAULTS, kind_of
from ..core import nla
from ..core.actions import bone_in, curves_of_strip, fcurves_of, has_cycles

_BAKED_SHARE = 0.67  # an action with keys on more than this share of its frames is taken for mocap
_ALL_FRAMES = (-math.inf, math.inf)


class Blocking(NamedTuple):
    """The rough motion that the animator has keyed. Its frames are those of the scene."""

    frames: Array  # every frame of the motion
    keys: set[int]  # the frames that were keyed by hand
    extremes: set[int]  # the frames with a key of the type Extreme
    moved: set[str]  # the names of the bones that move
    channels: set[tuple[str, int]]  # all that are keyed
    has_mocap: bool = False  # some of it is keyed on nearly every frame


def blocking_of(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    own_track: str,
    ignored: Collection[str],
    within: tuple[float, float] = _ALL_FRAMES,
) -> Blocking:
    """Return the keys that play on a rig `within` a range of frames, but for those on `ignored` tracks.

    `own_track` holds the animator's action once it is pushed down, and plays where that action's keys are.
    If the rig has that track or an ignored one, the active action is left out.
    """
    range_first, range_last = within
    keys: set[int] = set()
    extremes: set[int] = set()
    moved: set[str] = set()
    channels: set[tuple[str, int]] = set()
    has_mocap = False
    ends: list[float] = []
    for curves, strip in _played(obj, own_track, ignored):
        channels.update((curve.data_path, curve.array_index) for curve in curves)
        action_range = within if strip is None and not has_cycles(curves) else _ALL_FRAMES
        transforms = [curve for curve in curves if kind_of(curve.data_path) in DEFAULTS]
        moving = [curve for curve in transforms if _moves(curve, *action_range)]
        is_in_range = strip is None or (range_first < strip.frame_end and strip.frame_start < range_last)
        if not (moving and is_in_range):
            continue
        moved.update(bone_in(curve.data_path) for curve in moving)
        times, extreme_times = _key_frames(moving)
        is_baked = len(times) > max(_BAKED_SHARE * np.ptp(times), 4)
        first, last, starts, scale = _placement(scene, strip, has_cycles(moving), times[0], times[-1])
        keys.update(_in_scene(_hand_keyed(times) if is_baked else times, starts, scale))
        extremes.update(_in_scene(extreme_times, starts, scale))
        has_mocap = has_mocap or is_baked
        ends += [first, last]
    if not ends:
        where = f" from frame {range_first} to {range_last}" if math.isfinite(range_first) else ""
        raise PuppetryError(f'"{obj.name}" has no keys that move it{where}. Key a rough motion first')
    first_frame = round(max(min(ends), range_first))
    last_frame = round(min(max(ends), range_last))
    return Blocking(np.arange(first_frame, last_frame + 1), keys, extremes, moved, channels, has_mocap)


def _in_scene(action_frames: Array, starts: Array, scale: float) -> list[int]:
    """Return the scene's frames on which some frames of an action play, in repeats from each of `starts`."""
    frames = np.add.outer(starts, action_frames * scale)
    return list(np.round(frames).astype(int).ravel().tolist())


def _key_frames(curves: Sequence[bpy.types.FCurve]) -> tuple[Array, Array]:
    """Return the whole frames on which some curves have keys, in order, and those with an Extreme key."""
    points = {(round(key.co.x), key.type == "EXTREME") for curve in curves for key in curve.keyframe_points}
    times, is_extreme = np.array(list(points)).T
    return np.unique(times), times[is_extreme > 0]


def _hand_keyed(times: Array) -> Array:
    """Return the frames keyed by hand in an action that is mostly mocap: those with no key beside them.

    Fewer than three count as none.
    """
    is_apart = np.diff(times, prepend=-math.inf, append=math.inf) > 1
    alone = times[is_apart[:-1] & is_apart[1:]]
    return alone if len(alone) > 2 else alone[:0]


def _placement(
    scene: bpy.types.Scene, strip: Any, loops: bool, first: int, last: int
) -> tuple[float, float, Array, float]:
    """Return an action's first and last frames in the scene, where each repeat's 0 falls, and its scale."""
    if strip is not None:
        repeat_length = (strip.frame_end - strip.frame_start) / strip.repeat
        repeat_starts = np.arange(strip.frame_start, strip.frame_end, repeat_length)
        origins = repeat_starts - strip.action_frame_start * strip.scale
        return strip.frame_start, strip.frame_end, origins, strip.scale
    if not loops:
        return first, last, np.zeros(1), 1
    period = max(last - first, 1)
    start = min(first, scene.frame_start)
    end = max(last, scene.frame_end)
    repeats = np.arange((start - first) // period, (end - first) / period)
    return start, end, repeats * period, 1


def _played(obj: bpy.types.Object, own_track: str, ignored: Collection[str]) -> Iterator[tuple[Any, Any]]:
    """Yield the unmuted curves of each action that plays, and its strip, or None if it plays where keyed."""
    animation = obj.animation_data
    if animation is None:
        return
    if not any(name in animation.nla_tracks for name in (own_track, *ignored)):
        yield [curve for curve in fcurves_of(obj) if not curve.mute], None
    if not animation.use_nla:
        return
    shot = obj.video_puppetry_shot
    hidden = shot.hidden_tracks if shot.track and shot.track.name not in ignored else []
    for track in nla.tracks_of(obj):
        if track.mute or track.name in ignored or track in hidden:
            continue
        for strip in track.strips:
            if strip.action and not strip.mute:
                curves = [curve for curve in curves_of_strip(strip) if not curve.mute]
                yield curves, (None if track.name == own_track else strip)


def _moves(curve: bpy.types.FCurve, first: float, last: float) -> bool:
    """Return whether a curve changes between two frames, which may be infinite."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    key_frames = points[::2]
    key_values = points[1::2]
    is_inside = (first <= key_frames) & (key_frames <= last)
    end_values = [curve.evaluate(end) for end in (first, last) if math.isfinite(end)]
    values = np.r_[key_values[is_inside], end_values]
    return len(values) > 1 and bool(np.ptp(values) > 1e-6)
