"""The Shot panel: close-ups, titles, fades and layers of backdrop."""

from typing import Any

import bpy

from ...video_puppetry.blender.film.effect_properties import values_of
from ...video_puppetry.film.effect import EFFECTS, Stage
from ..base import ItemList, SidebarPanel
from .effect_controls import draw_effect

_BUTTONS = {
    "add_close_up": "CloseUp",
    "add_title": "Title",
    "add_fade": "Fade",
    "add_backdrop_layer": "ParallaxLayer",
}


def _frames_shot(stored: Any) -> bool:
    return stored.kind in EFFECTS and EFFECTS[stored.kind].stage == Stage.FRAME


class VIDEO_PUPPETRY_UL_shot(ItemList):
    def filter_items(
        self, _context: bpy.types.Context, settings: Any, _name: str
    ) -> tuple[list[int], list[int]]:
        return [self.bitflag_filter_item if _frames_shot(stored) else 0 for stored in settings.effects], []

    def icon_of(self, item: Any) -> str:
        return "ERROR" if item.problem else EFFECTS[item.kind].icon

    def detail_of(self, _settings: Any, item: Any) -> str:
        values = values_of(item)
        return f"{values.start:.1f} s" if hasattr(values, "start") else ""


class VIDEO_PUPPETRY_PT_shot(SidebarPanel):
    bl_label = "Shot"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for operator, kind in _BUTTONS.items():
            label = {"text": "Layer"} if kind == "ParallaxLayer" else {}
            grid.operator(f"video_puppetry.{operator}", icon=EFFECTS[kind].icon, **label)
        if not any(map(_frames_shot, settings.effects)):
            return
        row = layout.row()
        row.template_list(
            "VIDEO_PUPPETRY_UL_shot", "", settings, "effects", settings, "active_effect", rows=3
        )
        chosen = settings.effects[min(settings.active_effect, len(settings.effects) - 1)]
        buttons = row.column()
        buttons.enabled = _frames_shot(chosen)
        buttons.operator("video_puppetry.remove", text="", icon="REMOVE").item = "EFFECT"
        if _frames_shot(chosen):
            draw_effect(layout, context, chosen)


CLASSES = (VIDEO_PUPPETRY_UL_shot, VIDEO_PUPPETRY_PT_shot)
