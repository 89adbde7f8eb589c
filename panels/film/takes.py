"""Recording, and the takes. Paper puppets and the pose pads both show these."""

from typing import Any

import bpy

from ..base import ItemList, big_row, form, item_list


def draw_recording(layout: bpy.types.UILayout, context: bpy.types.Context, operator: str) -> None:
    settings = context.scene.video_puppetry
    row = big_row(layout)
    row.operator(operator, text="Rehearse", icon="PLAY")
    row.operator(operator, text="Record", icon="REC").record = True
    form(layout).prop(settings, "record_from")
    if settings.record_from == "PUNCH":
        row = layout.row(align=True)
        row.prop(settings, "punch_in")
        row.prop(settings, "punch_out")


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


class TakesPanel:
    bl_label = "Takes"
    layout: bpy.types.UILayout

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.video_puppetry.takes)

    def draw(self, context: bpy.types.Context) -> None:
        item_list(self.layout, context.scene.video_puppetry, "take")


class TakePanel:
    bl_label = "Edit Take"
    layout: bpy.types.UILayout
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        settings = context.scene.video_puppetry
        return bool(settings.active_take < len(settings.takes))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        take = settings.takes[settings.active_take]
        column = form(layout)
        column.prop_search(take, "scene", settings, "scenes", icon="SEQUENCE")
        for name in ("start", "trim_start", "trim_end", "blend", "latency"):
            column.prop(take, name)
        for part in take.parts:
            column = layout.column(align=True)
            column.label(text=part.name, translate=False)
            column.row(align=True).prop(part, "channels")
        if take.parts:
            layout.operator("video_puppetry.refine_take", icon="MOD_SMOOTH")


CLASSES = (VIDEO_PUPPETRY_UL_takes,)
