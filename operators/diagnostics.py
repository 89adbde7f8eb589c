"""The button that copies what a bug report needs."""

import bpy

from ..video_puppetry.blender.core.activity import Activity, Steps
from .activity import ActivityOperator


def copy_diagnostics(activity: Activity) -> Steps:
    """Put the versions, the devices and the latest log on the clipboard."""
    from ..video_puppetry.blender.diagnostics import gather_diagnostics  # importlib.metadata loads slowly

    bpy.context.window_manager.clipboard = yield from gather_diagnostics(activity)
    activity.counts_as_finished = True
    activity.outcome = "The diagnostics are on the clipboard. Paste them into your bug report"


class VIDEO_PUPPETRY_OT_copy_diagnostics(ActivityOperator):
    bl_idname = "video_puppetry.copy_diagnostics"
    bl_label = "Copy Diagnostics"
    bl_description = (
        "Copy the versions, your cameras and microphones, and the latest log to the clipboard, "
        "for a bug report. The log names files that you have used. Nothing is sent anywhere"
    )
    bl_options = set()
    changes_scene = False

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return True  # it reads no Blender data, and is most wanted when other buttons are grey

    def steps(self, activity: Activity) -> Steps:
        return copy_diagnostics(activity)


CLASSES = (VIDEO_PUPPETRY_OT_copy_diagnostics,)
