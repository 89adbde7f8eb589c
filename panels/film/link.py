"""The Link panel."""

import bpy

from ..base import SidebarPanel, form, paragraph
from .takes import draw_recording


class VIDEO_PUPPETRY_PT_link(SidebarPanel):
    bl_label = "Link"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        link = context.scene.video_puppetry_link
        paragraph(layout, context, "Perform with other Blenders that have a copy of this file.")
        column = form(layout)
        column.prop(link, "sends")
        if link.sends:
            column.prop(link, "peers")
        column.prop(link, "listens")
        if link.listens:
            column.prop(link, "port")
            column.prop(link, "delay")
        column.prop(context.window_manager, "video_puppetry_passphrase")
        if link.listens:
            layout.prop(link, "is_open")
            draw_recording(layout, context, "video_puppetry.perform_pads")


CLASSES = (VIDEO_PUPPETRY_PT_link,)
