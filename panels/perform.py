"""The Perform panel and its takes."""

from typing import Any

import bpy

from .base import ItemList, SidebarPanel, big_row, form, item_list


def _chosen_scene(settings: Any) -> str:
    return (
        str(settings.scenes[min(settings.active_scene, len(settings.scenes) - 1)].id)
        if settings.scenes
        else ""
    )


class VIDEO_PUPPETRY_UL_takes(ItemList):
    def icon_of(self, _item: Any) -> str:
        return "ACTION"

    def filter_items(
        self, _context: bpy.types.Context, settings: Any, _name: str
    ) -> tuple[list[int], list[int]]:
        chosen = _chosen_scene(settings)
        return [self.bitflag_filter_item * (take.scene_id == chosen) for take in settings.takes], []


class VIDEO_PUPPETRY_PT_perform(SidebarPanel):
    bl_label = "Perform"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        row = big_row(layout)
        row.operator("video_puppetry.perform", text="Rehearse", icon="PLAY")
        row.operator("video_puppetry.perform", text="Record", icon="REC").record = True
        if settings.source != "CAMERA":
            layout.operator("video_puppetry.track_video", icon="TRACKING")
        form(layout).prop(settings, "record_from")
        if settings.record_from == "PUNCH":
            row = layout.row(align=True)
            row.prop(settings, "punch_in")
            row.prop(settings, "punch_out")


class VIDEO_PUPPETRY_PT_recording(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "VIDEO_PUPPETRY_PT_perform"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        column, settings = form(self.layout), context.scene.video_puppetry
        for name in ("countdown", "record_speed", "latency", "keep_footage", "use_microphone"):
            column.prop(settings, name)
        if settings.use_microphone:
            column.prop(settings, "speaker")


class VIDEO_PUPPETRY_PT_takes(SidebarPanel):
    bl_label = "Takes"
    bl_parent_id = "VIDEO_PUPPETRY_PT_perform"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.video_puppetry.takes)

    def draw(self, context: bpy.types.Context) -> None:
        item_list(self.layout, context.scene.video_puppetry, "take")


class VIDEO_PUPPETRY_PT_take(SidebarPanel):
    bl_label = "Edit Take"
    bl_parent_id = "VIDEO_PUPPETRY_PT_perform"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        settings = context.scene.video_puppetry
        return bool(settings.active_take < len(settings.takes))

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        take, column = settings.takes[settings.active_take], form(layout)
        column.prop_search(take, "scene", settings, "scenes", icon="SEQUENCE")
        for name in ("start", "trim_start", "trim_end", "blend", "latency"):
            column.prop(take, name)
        for part in take.parts:
            column = layout.column(align=True)
            column.label(text=part.name, translate=False)
            column.row(align=True).prop(part, "channels")
        layout.operator("video_puppetry.refine_take", icon="MOD_SMOOTH")


CLASSES = (
    VIDEO_PUPPETRY_UL_takes,
    VIDEO_PUPPETRY_PT_perform,
    VIDEO_PUPPETRY_PT_recording,
    VIDEO_PUPPETRY_PT_takes,
    VIDEO_PUPPETRY_PT_take,
)
