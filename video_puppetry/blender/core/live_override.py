"""Moving objects live without changing the file.

An object's keys would overwrite its live pose on every frame change, so they are muted. What was
changed is noted on the object itself: an undo step or a recovered file may hold it in mid-
performance, and can then be put right.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import bpy
import numpy as np

from ...curves.keys import Keys
from . import nla, nla_stack
from .actions import ROTATIONS, Channel, curves_of_strip, fcurves_of
from .performance_strip import baked_strip
from .pose_values import set_value

_NOTE = "video_puppetry_before_performance"
_POSE_NOTE = "video_puppetry_pose_before_performance"
_PATHS = ("location", "scale", *ROTATIONS, "hide_viewport", "ortho_scale")


def take_over(block: bpy.types.ID, restores: Sequence[str] = _PATHS) -> bool:
    """Returns whether it was playing its own keys until now."""
    if _NOTE in block:
        return False
    curves = [curve for curve in fcurves_of(block) if curve.data_path in _PATHS and not curve.mute]
    values = {path: getattr(block, path) for path in restores if hasattr(block, path)}
    data = block.animation_data
    uses_nla = bool(data and data.use_nla and data.nla_tracks)
    note = {"values": values, "muted": [(c.data_path, c.array_index) for c in curves], "nla": uses_nla}
    block[_NOTE] = json.dumps(note, default=list)
    for curve in curves:
        curve.mute = True
    if uses_nla:
        data.use_nla = False
    return True


def take_over_pose(block: bpy.types.ID, paths: Collection[str]) -> None:
    """Of a rig or its shape keys. Only the tracks and curves that key those paths are muted."""
    if _POSE_NOTE in block:
        return
    data = block.animation_data
    tracks = []
    for track in (one for one in data.nla_tracks if not one.mute) if data else ():
        strips = (strip for strip in track.strips if strip.action)
        if any(curve.data_path in paths for one in strips for curve in curves_of_strip(one)):
            tracks.append(track)
    curves = [curve for curve in fcurves_of(block) if curve.data_path in paths and not curve.mute]
    muted = [(curve.data_path, curve.array_index) for curve in curves]
    block[_POSE_NOTE] = json.dumps(
        {"values": _values_of(block, paths), "muted": muted, "tracks": [track.name for track in tracks]}
    )
    for one in (*tracks, *curves):
        one.mute = True


def play_on_top(scene: bpy.types.Scene, block: bpy.types.ID, channels: Mapping[Channel, float]) -> None:
    """In place of its baked performance, while its own motion plays on underneath."""
    if channels and _POSE_NOTE not in block:
        track = baked_strip(block)[0]
        paths = {path for path, _ in channels}
        block[_POSE_NOTE] = json.dumps(
            {
                "values": _values_of(block, paths),
                "muted": [],
                "tracks": [track.name] if track and not track.mute else [],
            }
        )
        if track:
            track.mute = True
        elif not nla.active_action_combines(block):
            nla.keep_cycling(nla_stack.push_down(block, nla_stack.UNDER_LIVE), scene)
        nla_stack.set_layer_keys(
            block, nla_stack.LIVE, {channel: Keys(np.zeros(1), np.zeros(1)) for channel in channels}
        )
    if strip := nla.strip_named(block, nla_stack.LIVE):
        for curve in curves_of_strip(strip):
            curve.keyframe_points[0].co[1] = channels.get((curve.data_path, curve.array_index), 0)
        strip.action.update_tag()


def _values_of(block: bpy.types.ID, paths: Collection[str]) -> dict[str, list[float]]:
    values = {}
    for path in paths:
        with suppress(ValueError):  # it belongs to another block
            values[path] = np.ravel(block.path_resolve(path)).tolist()
    return values


def _restore_poses() -> None:
    for block in [
        one for one in (*bpy.data.objects, *bpy.data.shape_keys) if _POSE_NOTE in one and not one.library
    ]:
        note = json.loads(block.pop(_POSE_NOTE))
        for curve in fcurves_of(block):
            curve.mute &= [curve.data_path, curve.array_index] not in note["muted"]
        for track in block.animation_data.nla_tracks if block.animation_data else ():
            track.mute &= track.name not in note["tracks"]
        for path, values in note["values"].items():
            with suppress(ValueError):
                set_value(block, path, values)
        nla.remove_track(block, nla_stack.LIVE)
        nla.lift(block, nla_stack.UNDER_LIVE)
        nla.refresh(block)


def restore_all() -> None:
    _restore_poses()
    for block in [one for one in (*bpy.data.objects, *bpy.data.cameras) if _NOTE in one and not one.library]:
        note = json.loads(block.pop(_NOTE))
        for curve in fcurves_of(block):
            if [curve.data_path, curve.array_index] in note["muted"]:
                curve.mute = False
        if note["nla"] and block.animation_data:
            block.animation_data.use_nla = True
        for path, value in note["values"].items():
            setattr(block, path, value)
        if isinstance(block, bpy.types.Object):
            block.update_tag(refresh={"OBJECT", "TIME"})
