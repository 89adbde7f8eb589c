"""Stylizing an object's action without changing it. It plays as an NLA strip whose time is the warp."""

import json
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, finish
from ...curves.combining import combined
from ...curves.keys import Keys
from ...curves.reduction import needed_keys, slopes_of
from ...live.runtime_state import StatePart, state_part
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...stylize import moments
from ...stylize.warp import Timing, warp
from ..core import nla, nla_stack
from ..core.actions import (
    Channel,
    curves_of_strip,
    fcurves_of,
    fill_curve,
    replace_keys,
    rough_fingerprint,
    slot_of,
)
from ..core.frame_rate import rate_of
from ..core.nla_stack import CARTOON, STYLIZED, Layer
from ..rigs import skeletons
from ..rigs.sampling import read_motion
from . import moment_markers
from .cartoon_layer import OriginalMotion, cartoon_keys, layer_frames, transform_values, unsmooth_rotations
from .warp_strips import blocks_of, followers, other_strips

_WARP_TOLERANCE = 0.01  # frames


@dataclass
class _LatestMotion(StatePart):
    """The last motion that was read, so that a slider need not wait for it again."""

    by_key: dict[str, OriginalMotion] = field(default_factory=dict)


def stylize_object(scene: bpy.types.Scene, obj: bpy.types.Object) -> Work[str]:
    """Stylize an object, or find the key moments of a stylized one again. Returns what to tell the user."""
    if obj.video_puppetry_mocap.original:
        with nla_stack.editing(scene, obj, Layer.TIMING):
            yield from _find_keys(scene, obj)
    else:
        yield from _start(scene, obj)
    count = len(moment_markers.moments_of(scene, obj)["Key"])
    return f'"{obj.name}" has {count} key moments, marked on the timeline'


def _start(scene: bpy.types.Scene, obj: bpy.types.Object) -> Work[None]:
    """Move an object's action into a strip, find its key moments, and warp the strip's time."""
    settings = obj.video_puppetry_mocap
    with nla_stack.editing(scene, obj, Layer.STYLE):
        if not any(len(curve.keyframe_points) > 1 for curve in fcurves_of(obj)):
            raise PuppetryError(f'"{obj.name}" has no action that moves it')
        settings.original = obj.animation_data.action
        settings.filtered_by = 0
        nla_stack.push_down(obj, STYLIZED)
        nla_stack.combine_new_keys(obj)
        try:
            yield from _find_keys(scene, obj)
        except BaseException:
            _clear_settings(scene, obj)
            raise


def _find_keys(scene: bpy.types.Scene, obj: bpy.types.Object) -> Work[None]:
    settings = obj.video_puppetry_mocap
    frames = _frames(obj)
    jumps = []
    if obj.type == "ARMATURE":
        clip, body = yield from _motion(scene, obj, frames)
        keys = moments.key_frames(clip, body)
        jumps = list(moments.flights(clip) if body else ())
    else:
        values = transform_values(curves_of_strip(_strip_of(obj)), frames).values()
        paths = [path[:, None] / max(np.ptp(path), 1e-3) for columns in values for path in columns.T]
        keys = moments.keys_of_paths(paths, len(frames), 1 / rate_of(scene))
    kept = moment_markers.moments_of(scene, obj) if settings.moments else {"Pin": [], "Protect": []}
    moment_markers.show(scene, None)
    state_part(_LatestMotion).by_key.clear()
    settings.filtered_by = 0
    settings.moments = json.dumps(
        kept | {"Key": frames[keys].tolist(), "Jump": [frames[list(j)].tolist() for j in jumps]}
    )
    moment_markers.show(scene, obj)
    restyle(scene, obj)


def restyle(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    frames = _frames(obj)
    strip = _strip_of(obj)
    _filter(scene, obj)
    keys = _warp_keys(scene, obj, frames)
    end = int(keys.frames[-1])
    _play_warped([strip, *other_strips(obj)], keys, frames)
    obj.update_tag(refresh={"OBJECT", "TIME"})
    if frames[-1] <= scene.frame_end < end:
        scene.frame_end = end


def _warp_keys(scene: bpy.types.Scene, obj: bpy.types.Object, frames: Array) -> Keys:
    """From the frame that plays to the action's own."""
    settings = obj.video_puppetry_mocap
    found = {
        kind: (np.array(at, int) - frames[0]).tolist()
        for kind, at in moment_markers.moments_of(scene, obj).items()
    }
    protected = [
        *zip(found["Protect"][::2], found["Protect"][1::2], strict=False),
        *found["Jump"] * (not settings.hang),
    ]
    timing = Timing(settings.slow_in, settings.slow_out, settings.keep == "DURATION", found["Pin"], protected)
    times = warp(found["Key"] * (not settings.show_original), len(frames), 1 / rate_of(scene), timing)
    at_keys = np.searchsorted(times, np.array(found["Key"]) - 1e-6).clip(0, len(times) - 1)
    kept = needed_keys([times], _WARP_TOLERANCE, at_keys)
    return Keys(frames[0] + kept, frames[0] + times[kept], slopes=slopes_of(times)[kept])


def _play_warped(strips: list[bpy.types.NlaStrip], keys: Keys, frames: Array) -> None:
    start = frames[0]
    end = max(keys.frames[-1], frames[0] + 1)
    # Keys outside the stylized frames, as a prop may have, play on at normal speed.
    ranges = np.array(
        [one.action.curve_frame_range[:] for one in strips if one.blend_type != "COMBINE"]
        or [frames[[0, -1]]]
    )
    before = max(np.ceil(frames[0] - ranges.min()), 0)
    after = max(np.ceil(ranges.max() - frames[-1]), 0)
    keys = _carried_on(keys, before, after)
    for one in strips:
        one.use_animated_time = True
        one.frame_start = start - before
        one.frame_end = end + after
        fill_curve(one.fcurves.find("strip_time"), keys)
        one.id_data.update_tag()


def _carried_on(keys: Keys, before: float, after: float) -> Keys:
    assert keys.slopes is not None
    kept = np.r_[before > 0, np.ones(len(keys.frames), bool), after > 0]
    frames, values = (
        np.r_[one[0] - before, one, one[-1] + after][kept] for one in (keys.frames, keys.values)
    )
    return Keys(frames, values, slopes=np.r_[1, keys.slopes, 1][kept])


def share(scene: bpy.types.Scene, obj: bpy.types.Object, other: bpy.types.Object) -> bool:
    """Give the warp to another object and its shape keys. Returns whether any of them move."""
    blocks = [block for block in blocks_of(other) if block != obj and fcurves_of(block)]
    if not blocks or (other != obj and other.video_puppetry_mocap.original):
        return False
    for block in blocks:
        nla_stack.push_down(block, STYLIZED)
    obj.video_puppetry_mocap.followers.add().target = other
    restyle(scene, obj)
    return True


def stop(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    """Give an object and its followers their own actions back. Keys that were set meanwhile stay on top."""
    with nla_stack.editing(scene, obj, Layer.STYLE), nla_stack.fixes_aside(obj, [STYLIZED]):
        nla.remove_track(obj, CARTOON)
        for block in (obj, *followers(obj)):
            nla.lift(block, STYLIZED)
        _clear_settings(scene, obj)


def _clear_settings(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    if moment_markers.is_shown(scene, obj):
        moment_markers.show(scene, None)
    settings = obj.video_puppetry_mocap
    settings.followers.clear()
    settings.original = None
    settings.moments = ""


def apply(scene: bpy.types.Scene, obj: bpy.types.Object, tolerance: float) -> None:
    """Key what plays, with any edits to the warp, into new actions. The originals stay in the file."""
    with nla_stack.editing(scene, obj, Layer.STYLE), nla_stack.fixes_aside(obj, [STYLIZED]):
        blocks = [block for block in (obj, *followers(obj)) if nla.strip_named(block, STYLIZED)]
        results = {block: _played(block, tolerance) for block in blocks}
        stop(scene, obj)
        for block, channels in results.items():
            nla_stack.key_into_copy(block, "Stylized")
            replace_keys(block, channels)


def _played(block: bpy.types.ID, tolerance: float) -> dict[Channel, Keys]:
    strip, layer = (nla.strip_named(block, name) for name in (STYLIZED, CARTOON))
    frames = np.arange(round(strip.frame_start), round(strip.frame_end) + 1)
    times = np.array([*map(strip.fcurves.find("strip_time").evaluate, frames.tolist())])
    channels = {
        (curve.data_path, curve.array_index): np.array([*map(curve.evaluate, times.tolist())])
        for curve in curves_of_strip(strip)
    }
    changes = transform_values(curves_of_strip(layer), times) if layer and not layer.mute else {}
    for path, base in transform_values(
        (c for c in curves_of_strip(strip) if c.data_path in changes), times
    ).items():
        channels |= {(path, at): column for at, column in enumerate(combined(path, base, changes[path]).T)}
    return {channel: _reduced(frames, values, tolerance) for channel, values in channels.items()}


def _reduced(frames: Array, values: Array, tolerance: float) -> Keys:
    if tolerance == 0:
        return Keys(frames, values)
    kept = needed_keys([values], tolerance)
    return Keys(frames[kept], values[kept], slopes=slopes_of(values)[kept])


def _strip_of(obj: bpy.types.Object) -> bpy.types.NlaStrip:
    if (strip := nla.strip_named(obj, STYLIZED)) is None:
        raise PuppetryError(f'The strip "{STYLIZED}" of "{obj.name}" is gone. Press Remove, and start again')
    return strip


def _frames(obj: bpy.types.Object) -> Array:
    first, last = obj.video_puppetry_mocap.original.frame_range
    return np.arange(int(np.floor(first)), int(np.ceil(last)) + 1)


def _motion(
    scene: bpy.types.Scene, obj: bpy.types.Object, frames: Array
) -> Work[tuple[Clip, Humanoid | None]]:
    with nla.playing(obj, obj.video_puppetry_mocap.original, slot_of(_strip_of(obj))):
        clip = yield from read_motion(scene, obj, frames, with_object=False)
    body = skeletons.humanoid_or_none(obj)
    return (skeletons.at_human_size(clip, body) if body else clip), body


def _original(scene: bpy.types.Scene, obj: bpy.types.Object) -> OriginalMotion:
    is_plain = obj.type == "ARMATURE" and not any(bone.constraints for bone in obj.pose.bones)
    skeleton = is_plain and (
        skeletons.rest_clip(obj).joints,
        [role.bone for role in obj.video_puppetry_mocap.bones],
    )
    key = repr(
        (obj.session_uid, rough_fingerprint(obj.video_puppetry_mocap.original), skeleton, rate_of(scene))
    )
    latest = state_part(_LatestMotion).by_key
    if key not in latest:
        frames = layer_frames(_frames(obj), rate_of(scene))
        frame_time = max(np.diff(frames[:2]).sum(), 1) / rate_of(scene)
        clip, body = finish(_motion(scene, obj, frames)) if is_plain else (None, None)
        clip = replace(clip, frame_time=frame_time) if clip is not None and body else None
        latest.clear()
        values = transform_values(curves := curves_of_strip(_strip_of(obj)), frames)
        unsmooth = unsmooth_rotations(obj, curves, frames, values)
        latest[key] = OriginalMotion(frames, frame_time, values, unsmooth, clip, body)
    return latest[key]


def _filter(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    settings = obj.video_puppetry_mocap
    if not settings.cartoon:
        nla.remove_track(obj, CARTOON)
    elif settings.cartoon != settings.filtered_by or not nla.strip_named(obj, CARTOON):
        nla_stack.set_layer_keys(obj, CARTOON, cartoon_keys(obj, _original(scene, obj), settings.cartoon))
    settings.filtered_by = settings.cartoon
    if layer := nla.strip_named(obj, CARTOON):
        layer.mute = settings.show_original
