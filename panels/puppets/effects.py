"""The Effects panel. An effect's controls are drawn from its fields."""

from typing import Any

import bpy

from ...video_puppetry.blender.film.effect_properties import controls_for, values_of
from ...video_puppetry.film.effect import EFFECTS, Control, Kind, label_of
from ..base import ItemList, SidebarPanel, form, item_list, paragraph


class VIDEO_PUPPETRY_UL_effects(ItemList):
    def icon_of(self, item: Any) -> str:
        return "ERROR" if item.problem or item.kind not in EFFECTS else EFFECTS[item.kind].icon

    def detail_of(self, _settings: Any, item: Any) -> str:
        """The first puppet that it is bound to, which tells two effects of one kind apart."""
        if (values := values_of(item)) is None:
            return ""
        bound = (getattr(values, name) for name, control in controls_for(item) if control.kind == Kind.PUPPET)
        return next((obj.name[:9] for obj in bound if obj), "")


class VIDEO_PUPPETRY_MT_effects(bpy.types.Menu):
    bl_label = "Add Effect"
    bl_description = "Add an effect to the film"

    def draw(self, _context: bpy.types.Context) -> None:
        for kind, cls in sorted(EFFECTS.items()):
            self.layout.operator("video_puppetry.add_effect", text=label_of(kind), icon=cls.icon).kind = kind
        self.layout.separator()
        self.layout.operator("video_puppetry.install_effect", icon="PLUGIN")


class VIDEO_PUPPETRY_PT_effects(SidebarPanel):
    bl_label = "Effects"
    bl_parent_id = "VIDEO_PUPPETRY_PT_paper"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        row = layout.row(align=True)
        row.menu("VIDEO_PUPPETRY_MT_effects")
        row.operator("video_puppetry.add_cards", text="Cards", icon="FILE_IMAGE")
        if not settings.effects:
            paragraph(
                layout, context, "Add walking legs, a talking mouth, shadows, weather or a camera move."
            )
            return
        if (chosen := item_list(layout, settings, "effect")[0]) is None:
            return
        if chosen.problem:
            paragraph(layout.box(), context, chosen.problem, "ERROR")
        if (values := values_of(chosen)) is not None:
            column = form(layout)
            for name, control in controls_for(chosen):
                _draw_control(column, values, name, control)
            column.prop_search(chosen, "scene", settings, "scenes", icon="SEQUENCE")


def _draw_control(layout: bpy.types.UILayout, values: Any, name: str, control: Control) -> None:
    if control.kind == Kind.PUPPETS:
        column, listed = layout.column(align=True), [entry for entry in getattr(values, name) if entry.puppet]
        for index, entry in enumerate(listed):
            column.prop(entry, "puppet", text=" " if index else control.label)
        column.prop(
            values, f"add_{name}", text=" " if listed else control.label, icon="ADD", placeholder="Add"
        )
    elif control.kind in (Kind.PICTURE, Kind.SOUND):
        layout.label(text=control.label)
        layout.template_ID(values, name, open="image.open" if control.kind == Kind.PICTURE else "sound.open")
    else:
        layout.prop(values, name)


CLASSES = (VIDEO_PUPPETRY_UL_effects, VIDEO_PUPPETRY_MT_effects, VIDEO_PUPPETRY_PT_effects)
