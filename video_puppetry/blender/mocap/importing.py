"""Importing mocap files as armatures."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.names import readable
from ...curves import quaternions
from ...live.ui_state import ActivityView, Request
from ...mocap import files, text
from ...mocap.clip import Clip
from ...mocap.up_axis import USUAL_AXES
from ..core.activity import Activity, Steps
from ..core.frame_rate import rate_of
from ..core.new_blocks import removed_on_failure
from ..rigs import armatures


class ImportOptions(NamedTuple):
    """The user's choices for reading mocap files."""

    drop_t_pose: bool  # leave out a rest pose that comes before the motion
    every_sample: bool  # key all of the file's samples, even between the scene's frames
    rate: float  # samples a second; 0 takes the file's own
    unit: float  # metres in one unit of the file; 0 judges it from the skeleton
    up: str  # "AUTO", or an axis such as "Y" or "-Y"


def import_clips(activity: Activity, paths: list[Path], options: ImportOptions) -> Steps:
    """Import each file as an armature. A bad one does not stop the rest, and cancelling keeps those done."""
    faults = []
    names = []
    for index, path in enumerate(paths):
        activity.show(ActivityView(f"Importing {path.name}", progress=index / len(paths)))
        yield
        if activity.asked(Request.STOP):
            break
        try:
            names.append(_import_clip(path, options, activity.warnings))
        except PuppetryError as error:
            faults.append(str(error))
            continue
        activity.changed_file = True
        activity.outcome = f'Imported "{names[0]}"' if len(names) == 1 else f"Imported {len(names)} clips"
    if len(faults) == len(paths):
        raise PuppetryError("\n".join(faults) or "Choose at least one BVH or AMC file")
    activity.warnings += faults


def _import_clip(path: Path, options: ImportOptions, notes: list[str]) -> str:
    """Import one file, extend the frame range to hold it, and return its armature's name."""
    context = bpy.context
    clip = files.read_clip(path, notes, options.rate, "" if options.up == "AUTO" else options.up)
    first = 1 if options.drop_t_pose and clip.starts_with_t_pose() else 0
    clip = clip.frames(slice(first, None))
    clip = replace(clip, metres=options.unit or clip.metres)
    text.check_size(path.name, clip.times[-1] * rate_of(context.scene), len(clip.joints))
    armatures.enter_object_mode(context)
    with removed_on_failure():
        obj = armatures.add_armature(context, readable(path.stem), clip, options.every_sample)
    if clip.up not in USUAL_AXES:  # such a file's origin is usually a camera, and not on the floor
        obj.location.z = -_floor_height(clip) / armatures.metres_per_unit(context.scene)
    last_frame = math.ceil(obj.animation_data.action.frame_range[1])
    context.scene.frame_end = max(context.scene.frame_end, last_frame)
    return str(obj.name)


def _floor_height(clip: Clip) -> float:
    """Return the usual height in metres of a human's lowest joint or toe, or 0 for any other skeleton."""
    body = files.humanoid_of(clip)
    if body is None:
        return 0.0
    sample = clip.frames(slice(None, None, 1 + len(clip) // 200)).in_world()
    places, turns = sample.posed()
    heights = [places[:, joint, 2] for joint in body.joints]
    for index, joint in enumerate(sample.joints):
        if joint.tip:
            tips = places[:, index] + quaternions.rotate(turns[:, index], np.array(joint.tip))
            heights.append(tips[:, 2])
    return float(np.median(np.min(heights, axis=0)))
