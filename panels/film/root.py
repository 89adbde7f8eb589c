"""The Film panel."""

import bpy

from ..base import WorkflowPanel, big_row


class VIDEO_PUPPETRY_PT_film(WorkflowPanel):
    bl_label = "Film"
    bl_description = "Sound, scenes, and the finished MP4"
    bl_options = set()

    def draw(self, _context: bpy.types.Context) -> None:
        big_row(self.layout).operator("video_puppetry.render_film", icon="RENDER_ANIMATION")


CLASSES = (VIDEO_PUPPETRY_PT_film,)
