"""Importing mocap files."""

import math
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import read_clip
from ..video_puppetry.scene.armatures import add_armature
from ..vision.records import PuppetryError
from .base import ChoosesFiles, PuppetryOperator


class VIDEO_PUPPETRY_OT_import_mocap(ChoosesFiles, PuppetryOperator):
    bl_idname = "video_puppetry.import_mocap"
    bl_label = "Import Mocap"
    bl_description = (
        "Make an armature of each BVH or AMC file that you choose. An AMC needs its ASF beside it"
    )

    filter_glob: StringProperty(
        name="Filter", description="What to list", default="*.bvh;*.amc", options={"HIDDEN"}
    )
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

    def act(self, context: bpy.types.Context) -> None:
        """One bad file does not stop the others."""
        paths = self.paths
        notes, faults = list[str](), list[str]()
        for path in paths:
            try:
                clip = self._as_chosen(read_clip(path, notes))
            except PuppetryError as error:
                faults.append(str(error))
                continue
            action = add_armature(context, path.stem, clip, self.every_sample).animation_data.action
            context.scene.frame_end = max(context.scene.frame_end, math.ceil(action.frame_range[1]))
        if len(faults) == len(paths):
            raise PuppetryError("\n".join(faults) or "Choose at least one BVH or AMC file")
        for note in notes + faults:
            self.report({"WARNING"}, note)

    def _as_chosen(self, clip: Clip) -> Clip:
        clip = clip.frames(slice(int(self.drop_t_pose and clip.starts_with_t_pose()), None))
        return replace(
            clip,
            frame_time=1 / self.rate if self.rate else clip.frame_time,
            metres=self.unit or clip.metres,
            up=clip.up if self.up == "AUTO" else self.up,
        )


def draw_import_item(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(VIDEO_PUPPETRY_OT_import_mocap.bl_idname, text="Mocap (.bvh, .amc)")


CLASSES = (VIDEO_PUPPETRY_OT_import_mocap,)
