"""Importing mocap files."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.mocap.importing import ImportOptions, import_clips
from ..activity import ActivityOperator
from ..base import ChoosesFiles, glob_filter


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
        description="Samples a second, if the file is wrong. At 0, its own, or else 120",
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
            ("X", "X", "As a few capture systems have it"),
            ("-X", "-X", "X points down"),
            ("-Y", "-Y", "Y points down, as in motion that was solved from a video"),
            ("-Z", "-Z", "Z points down"),
        ),
    )

    def steps(self, activity: Activity) -> Steps:
        options = ImportOptions(*(getattr(self, name) for name in ImportOptions._fields))
        return import_clips(activity, self.paths, options)


def draw_import_item(menu: Any, _context: bpy.types.Context) -> None:
    """Draw the mocap importer's item in File > Import."""
    menu.layout.operator(VIDEO_PUPPETRY_OT_import_mocap.bl_idname, text="Mocap (.bvh, .amc)")


CLASSES = (VIDEO_PUPPETRY_OT_import_mocap,)
