"""The Perform panel and its takes."""

from typing import Any

import bpy

from .base import SidebarPanel, big_row


class VIDEO_PUPPETRY_UL_takes(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _settings: Any,
        take: Any,
        _icon: int,
        _owner: Any,
        _property: str,
    ) -> None:
        split = layout.split(factor=0.65)
        split.prop(take, "name", text="", emboss=False, icon="ACTION")
        split.label(text=f"{take.seconds:.1f} s")


class VIDEO_PUPPETRY_PT_perform(SidebarPanel):
    bl_label = "Perform"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        row = big_row(layout)
        row.operator("video_puppetry.perform", text="Rehearse", icon="PLAY")
        row.operator("video_puppetry.perform", text="Record", icon="REC").record = True
        layout.prop(settings, "countdown")
        layout.prop(settings, "keep_footage")
        if settings.source != "CAMERA":
            big_row(layout).operator("video_puppetry.track_video", icon="TRACKING")


class VIDEO_PUPPETRY_PT_takes(SidebarPanel):
    bl_label = "Takes"
    bl_parent_id = "VIDEO_PUPPETRY_PT_perform"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.video_puppetry.takes)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        row = layout.row()
        row.template_list("VIDEO_PUPPETRY_UL_takes", "", settings, "takes", settings, "active_take", rows=2)
        row.operator("video_puppetry.remove_take", text="", icon="REMOVE")
        row = layout.row(align=True)
        row.operator("video_puppetry.use_take")
        row.operator("video_puppetry.use_take", text="Key Again").key_again = True
        layout.operator("video_puppetry.refine_take", icon="MOD_SMOOTH")


CLASSES = (VIDEO_PUPPETRY_UL_takes, VIDEO_PUPPETRY_PT_perform, VIDEO_PUPPETRY_PT_takes)
