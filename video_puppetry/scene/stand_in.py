"""Moving puppets live without changing the file.

A puppet's keys would overwrite its live pose on every frame change, so they are muted. What was
changed is noted on the object itself: an undo step or a recovered file may hold it in mid-
performance, and can then be put right.
"""

import json

import bpy
import numpy as np

from ...vision.records import Pose, Size
from ..curves.cutout_motion import on_stage
from .actions import ROTATIONS, fcurves_of, turn_about_y
from .cast import mount_of, puppets_of

_NOTE = "video_puppetry_before_performance"
_VECTORS = ("location", "scale", *ROTATIONS)
_FLAGS = ("hide_viewport",)


def show_poses(scene: bpy.types.Scene, armed: dict[str, str], poses: dict[str, Pose], size: Size) -> None:
    for puppet, obj in puppets_of(scene).items():
        if puppet not in armed:
            continue
        pose = poses.get(puppet)
        if _NOTE not in obj:
            if pose is None and fcurves_of(obj):
                continue  # it plays its earlier part until it turns up on the table
            _take_over(obj)
        if obj.hide_viewport != (pose is None):  # setting it rebuilds the dependency graph
            obj.hide_viewport = pose is None
        if pose is not None:
            motion = on_stage(puppet, mount_of(obj), size, pose.gain, pose.shift, pose.layer)
            path, rotation = turn_about_y(obj, np.atleast_1d(motion.turn))
            obj.location, obj.scale = (motion.x, motion.y, motion.z), (motion.scale,) * 3
            setattr(obj, path, rotation[0])


def _take_over(obj: bpy.types.Object) -> None:
    curves = [curve for curve in fcurves_of(obj) if curve.data_path in _VECTORS + _FLAGS and not curve.mute]
    values = {path: getattr(obj, path)[:] for path in _VECTORS} | {
        path: getattr(obj, path) for path in _FLAGS
    }
    uses_nla = bool(obj.animation_data and obj.animation_data.use_nla and obj.animation_data.nla_tracks)
    obj[_NOTE] = json.dumps(
        {"values": values, "muted": [(c.data_path, c.array_index) for c in curves], "nla": uses_nla}
    )
    for curve in curves:
        curve.mute = True
    if uses_nla:
        obj.animation_data.use_nla = False


def restore_puppets() -> None:
    for obj in [obj for obj in bpy.data.objects if _NOTE in obj and not obj.library]:
        note = json.loads(obj.pop(_NOTE))
        for curve in fcurves_of(obj):
            if [curve.data_path, curve.array_index] in note["muted"]:
                curve.mute = False
        if note["nla"] and obj.animation_data:
            obj.animation_data.use_nla = True
        for path, value in note["values"].items():
            setattr(obj, path, value)
        obj.update_tag(refresh={"OBJECT", "TIME"})
