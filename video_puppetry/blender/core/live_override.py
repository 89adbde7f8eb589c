"""Moving objects live without changing the file.

An object's keys would overwrite its live pose on every frame change, so they are muted. What was changed
is noted on the object itself: an undo step or a recovered file may hold it in mid-performance, and can then
be put right.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...curves.keys import Keys
from . import nla, nla_stack
from .actions import ROTATIONS, Channel, curves_of_strip, fcurves_of
from .performance_strip import baked_strip
from .pose_values import set_value

# JSON with "values" by data path, the "muted" channels and "tracks", and whether the "nla" was turned off.
_NOTE = "video_puppetry_before_performance"
_OLD_POSE_NOTE = "video_puppetry_pose_before_performance"  # the same, on rigs in files of version 0.1.0
_AUTOMATIC_NOTE = "video_puppetry_automatic_before_performance"  # apart, since the pads may have the same rig
_OBJECT_PATHS = ("location", "scale", *ROTATIONS, "hide_viewport", "ortho_scale", "pose_position")


def take_over(block: bpy.types.ID, restores: Sequence[str] = _OBJECT_PATHS) -> bool:
    """Stop a puppet's or a camera's keys from moving it, and return whether they did until now.

    The values at the paths in `restores` come back afterwards.
    """
    if _NOTE in block:
        return False
    values = {path: getattr(block, path) for path in restores if hasattr(block, path)}
    data = block.animation_data
    stops_nla = bool(data and data.use_nla and data.nla_tracks)
    _note_and_mute(block, values, _playing_curves(block, _OBJECT_PATHS), [], stops_nla)
    return True


def take_over_pose(block: bpy.types.ID, paths: Collection[str]) -> None:
    """Mute the tracks and curves that key some paths of a rig or its shape keys. The others play on."""
    if _NOTE not in block:
        tracks = [track for track in nla.tracks_of(block) if not track.mute and _keys_any(track, paths)]
        _note_and_mute(block, _values_of(block, paths), _playing_curves(block, paths), tracks)


def take_over_automatic(rig: bpy.types.Object, paths: Collection[str]) -> None:
    """Mute the track of a drawing's automatic bones, which have some paths."""
    if _AUTOMATIC_NOTE not in rig:
        track = rig.animation_data and rig.animation_data.nla_tracks.get(nla.AUTOMATIC)
        tracks = [track] if track and not track.mute else []
        _note_and_mute(rig, _values_of(rig, paths), [], tracks, note_name=_AUTOMATIC_NOTE)


def play_on_top(scene: bpy.types.Scene, block: bpy.types.ID, channels: Mapping[Channel, float]) -> None:
    """Combine some values with a block's own motion, in place of its baked performance."""
    if channels and _NOTE not in block:
        baked_track = baked_strip(block)[0]
        tracks = [baked_track] if baked_track and not baked_track.mute else []
        _note_and_mute(block, _values_of(block, {path for path, _ in channels}), [], tracks)
        if not (baked_track or nla.active_action_combines(block)):
            nla.keep_cycling(nla_stack.push_down(block, nla_stack.UNDER_LIVE), scene)
        one_key_each = {channel: Keys(np.zeros(1), np.zeros(1)) for channel in channels}
        nla_stack.set_layer_keys(block, nla_stack.LIVE, one_key_each)
    if strip := nla.strip_named(block, nla_stack.LIVE):
        for curve in curves_of_strip(strip):
            curve.keyframe_points[0].co[1] = channels.get((curve.data_path, curve.array_index), 0)
        strip.action.update_tag()


def restore_all() -> None:
    """Put back every puppet, camera, rig and set of shape keys that has been taken over."""
    for block in (*bpy.data.objects, *bpy.data.cameras, *bpy.data.armatures, *bpy.data.shape_keys):
        for name in (_OLD_POSE_NOTE, _NOTE, _AUTOMATIC_NOTE):
            if name in block and not block.library:
                _restore(block, json.loads(block.pop(name)))


def _playing_curves(block: bpy.types.ID, paths: Collection[str]) -> list[bpy.types.FCurve]:
    return [curve for curve in fcurves_of(block) if curve.data_path in paths and not curve.mute]


def _keys_any(track: bpy.types.NlaTrack, paths: Collection[str]) -> bool:
    strips = (strip for strip in track.strips if strip.action)
    return any(curve.data_path in paths for strip in strips for curve in curves_of_strip(strip))


def _values_of(block: bpy.types.ID, paths: Collection[str]) -> dict[str, list[float]]:
    values = {}
    for path in paths:
        with suppress(ValueError):  # it belongs to another block
            values[path] = np.ravel(block.path_resolve(path)).tolist()
    return values


def _note_and_mute(
    block: bpy.types.ID,
    values: Mapping[str, Any],
    curves: Sequence[bpy.types.FCurve],
    tracks: Sequence[bpy.types.NlaTrack],
    stops_nla: bool = False,
    note_name: str = _NOTE,
) -> None:
    note = {
        "values": values,
        "muted": [(curve.data_path, curve.array_index) for curve in curves],
        "tracks": [track.name for track in tracks],
        "nla": stops_nla,
    }
    block[note_name] = json.dumps(note, default=list)
    for playing in (*tracks, *curves):
        playing.mute = True
    if stops_nla:
        block.animation_data.use_nla = False


def _restore(block: bpy.types.ID, note: Mapping[str, Any]) -> None:
    """Undo `_note_and_mute` and `play_on_top`. An older note lacks "tracks" or "nla"."""
    muted = {(path, index) for path, index in note["muted"]}
    for curve in fcurves_of(block):
        if (curve.data_path, curve.array_index) in muted:
            curve.mute = False
    for track in block.animation_data.nla_tracks if block.animation_data else ():
        if track.name in note.get("tracks", ()):
            track.mute = False
    if note.get("nla") and block.animation_data:
        block.animation_data.use_nla = True
    for path, value in note["values"].items():
        if path in _OBJECT_PATHS:
            setattr(block, path, value)
        else:
            with suppress(ValueError):  # its bone or shape key has been renamed
                set_value(block, path, value)
    nla.remove_track(block, nla_stack.LIVE)
    nla.lift(block, nla_stack.UNDER_LIVE)
    nla.refresh(block)
