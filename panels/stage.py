"""The Film panel."""

import bpy

from ..video_puppetry.scene.stage import is_set_up
from .base import SidebarPanel, big_row


class VIDEO_PUPPETRY_PT_film(SidebarPanel):
    bl_label = "Film"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("video_puppetry.set_up_stage", icon="VIEW_CAMERA")
        big_row(self.layout).operator("video_puppetry.render_film", icon="RENDER_ANIMATION")


class VIDEO_PUPPETRY_PT_backdrop(SidebarPanel):
    bl_label = "Backdrop"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return is_set_up(context.scene)

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        self.layout.template_ID(settings, "backdrop_image", open="image.open")
        if settings.backdrop_image is None:
            self.layout.prop(settings, "backdrop_color", text="")


CLASSES = (VIDEO_PUPPETRY_PT_film, VIDEO_PUPPETRY_PT_backdrop)
