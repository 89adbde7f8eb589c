"""The Scenes panel."""

from typing import Any

import bpy

from ...video_puppetry.blender.film import timeline
from ..base import ItemList, SidebarPanel, form, item_list, paragraph


class VIDEO_PUPPETRY_UL_scenes(ItemList):
    def icon_of(self, _item: Any) -> str:
        return "SEQUENCE"

    def detail_of(self, settings: Any, item: Any) -> str:
        for span in timeline.baked_spans(settings.id_data):
            if span.id == item.id:
                return f"{span.frames / settings.baked_rate:.1f} s"
        return ""


class VIDEO_PUPPETRY_PT_scenes(SidebarPanel):
    bl_label = "Scenes"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        if not settings.scenes:
            paragraph(layout, context, "A film is a list of scenes. Your first take starts one.")
            layout.operator("video_puppetry.add_scene", icon="ADD")
            return
        chosen, add_slot = item_list(layout, settings, "scene")
        add_slot.operator("video_puppetry.add_scene", text="", icon="ADD")
        if chosen:
            column = form(layout)
            column.prop(chosen, "length", text="Length" if chosen.length else "Auto Length")
            column.prop(chosen, "speed")
            layout.label(text="Backdrop")
            layout.template_ID(chosen, "backdrop", open="image.open")


CLASSES = (VIDEO_PUPPETRY_UL_scenes, VIDEO_PUPPETRY_PT_scenes)
