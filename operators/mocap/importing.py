"""Importing mocap files."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.rigs import armatures
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.mocap import files, text
from ..activity import Activity, ActivityOperator, Steps
from ..base import ChoosesFiles, glob_filter


class _ImportOptions(NamedTuple):
    drop_t_pose: bool
    every_sample: bool
    rate: float
    unit: float
    up: str


def _imported(activity: Activity, paths: list[Path], choices: _ImportOptions) -> Steps:
    """One bad file does not stop the others, and cancelling keeps those before."""
    faults = []
    names = []
    for index, path in enumerate(paths):
        activity.show(ActivityView(f"Importing {path.name}", progress=index / len(paths)))
        yield
        if activity.asked(Request.STOP):
            break
        try:
            names.append(_import(path, choices, activity.warnings))
        except PuppetryError as error:
            faults.append(str(error))
            continue
        activity.changed_file = True
        activity.outcome = f'Imported "{names[0]}"' if len(names) == 1 else f"Imported {len(names)} clips"
    if len(faults) == len(paths):
        raise PuppetryError("\n".join(faults) or "Choose at least one BVH or AMC file")
    activity.warnings += faults


def _import(path: Path, choices: _ImportOptions, notes: list[str]) -> str:
    """Returns its armature's name."""
    context = bpy.context
    clip = files.read_clip(path, notes, choices.rate)
    clip = clip.frames(slice(int(choices.drop_t_pose and clip.starts_with_t_pose()), None))
    clip = replace(
        clip, metres=choices.unit or clip.metres, up=clip.up if choices.up == "AUTO" else choices.up
    )
    text.check_size(path.name, clip.times[-1] * rate_of(context.scene), len(clip.joints))
    armatures.leave_pose_mode(context)
    obj = armatures.add_armature(context, path.stem, clip, choices.every_sample)
    context.scene.frame_end = max(
        context.scene.frame_end, math.ceil(obj.animation_data.action.frame_range[1])
    )
    return str(obj.name)


class VIDEO_PUPPETRY_OT_import_mocap(ChoosesFiles, ActivityOperator):
    bl_idname = "video_puppetry.import_mocap"
    bl_label = "Import Mocap"
    bl_description = (
        "Make an armature of each BVH or AMC file that you choose. An AMC needs its ASF beside it"
    )

    filter_glob: glob_filter("*.bvh;*.amc")
    drop_t_pose: BoolProperty(
        name="Drop T-Pose",
        description="Leave out a rest pose that a converter put before the motion",
        default=True,
    )
    every_sample: BoolProperty(
        name="Every Sample",
        description="Key all of the file's samples, between frames if it has more than the scene",
    )
    rate: FloatProperty(
        name="Frame Rate",
        description="Samples a second, if the file is wrong. At 0, its own, and 120 for AMC",
        min=0,
        max=2000,
    )
    unit: FloatProperty(
        name="Unit",
        description="Metres in one unit of the file. At 0 it is judged from a human's legs",
        min=0,
        precision=4,
    )
    up: EnumProperty(
        name="Up",
        description="The file's vertical axis",
        items=(
            ("AUTO", "Auto", "Judge it from a human's legs, and otherwise take Y"),
            ("Y", "Y", "As most files have it"),
            ("Z", "Z", "As Blender has it"),
        ),
    )

    def steps(self, activity: Activity) -> Steps:
        return _imported(
            activity, self.paths, _ImportOptions(*(getattr(self, name) for name in _ImportOptions._fields))
        )


def draw_import_item(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(VIDEO_PUPPETRY_OT_import_mocap.bl_idname, text="Mocap (.bvh, .amc)")


CLASSES = (VIDEO_PUPPETRY_OT_import_mocap,)
