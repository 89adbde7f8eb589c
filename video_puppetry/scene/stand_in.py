"""Moving objects live without changing the file.

An object's keys would overwrite its live pose on every frame change, so they are muted. What was
changed is noted on the object itself: an undo step or a recovered file may hold it in mid-
performance, and can then be put right.
"""

import json
from collections.abc import Sequence

import bpy

from .actions import ROTATIONS, fcurves_of

_NOTE = "video_puppetry_before_performance"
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


def restore_puppets() -> None:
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
