"""Importing mocap files as armatures."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import bpy

from ....common.errors import PuppetryError
from ...live.ui_state import ActivityView, Request
from ...mocap import files, text
from ..core.activity import Activity, Steps
from ..core.frame_rate import rate_of
from ..rigs import armatures


class ImportOptions(NamedTuple):
    drop_t_pose: bool
    every_sample: bool
    rate: float
    unit: float
    up: str


def import_clips(activity: Activity, paths: list[Path], options: ImportOptions) -> Steps:
    """One bad file does not stop the others, and cancelling keeps those before."""
    faults = []
    names = []
    for index, path in enumerate(paths):
        activity.show(ActivityView(f"Importing {path.name}", progress=index / len(paths)))
        yield
        if activity.asked(Request.STOP):
            break
        try:
            names.append(_import(path, options, activity.warnings))
        except PuppetryError as error:
            faults.append(str(error))
            continue
        activity.changed_file = True
        activity.outcome = f'Imported "{names[0]}"' if len(names) == 1 else f"Imported {len(names)} clips"
    if len(faults) == len(paths):
        raise PuppetryError("\n".join(faults) or "Choose at least one BVH or AMC file")
    activity.warnings += faults


def _import(path: Path, options: ImportOptions, notes: list[str]) -> str:
    """Returns its armature's name."""
    context = bpy.context
    clip = files.read_clip(path, notes, options.rate)
    clip = clip.frames(slice(int(options.drop_t_pose and clip.starts_with_t_pose()), None))
    clip = replace(
        clip, metres=options.unit or clip.metres, up=clip.up if options.up == "AUTO" else options.up
    )
    text.check_size(path.name, clip.times[-1] * rate_of(context.scene), len(clip.joints))
    armatures.leave_pose_mode(context)
    obj = armatures.add_armature(context, path.stem, clip, options.every_sample)
    context.scene.frame_end = max(
        context.scene.frame_end, math.ceil(obj.animation_data.action.frame_range[1])
    )
    return str(obj.name)
