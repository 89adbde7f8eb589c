"""The Effects panel. An effect's controls are drawn from its fields."""

from typing import Any

import bpy

from ...video_puppetry.blender.film.effect_properties import fields_for, values_of
from ...video_puppetry.film.effect import EFFECTS, EffectField, FieldKind, label_of
from ..base import ItemList, SidebarPanel, form, item_list, paragraph


class VIDEO_PUPPETRY_UL_effects(ItemList):
    def icon_of(self, item: Any) -> str:
        return "ERROR" if item.problem or item.kind not in EFFECTS else EFFECTS[item.kind].icon

    def detail_of(self, _settings: Any, item: Any) -> str:
        """The first puppet that it is bound to, which tells two effects of one kind apart."""
        if (values := values_of(item)) is None:
            return ""
        bound = (
            getattr(values, name)
            for name, effect_field in fields_for(item)
            if effect_field.kind == FieldKind.PUPPET
        )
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
        layout = self.layout
        settings = context.scene.video_puppetry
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
            for name, effect_field in fields_for(chosen):
                _draw_control(column, values, name, effect_field)
            column.prop_search(chosen, "scene", settings, "scenes", icon="SEQUENCE")


def _draw_control(layout: bpy.types.UILayout, values: Any, name: str, effect_field: EffectField) -> None:
    if effect_field.kind == FieldKind.PUPPETS:
        column = layout.column(align=True)
        listed = [entry for entry in getattr(values, name) if entry.puppet]
        for index, entry in enumerate(listed):
            column.prop(entry, "puppet", text=" " if index else effect_field.label)
        column.prop(
            values, f"add_{name}", text=" " if listed else effect_field.label, icon="ADD", placeholder="Add"
        )
    elif effect_field.kind in (FieldKind.PICTURE, FieldKind.SOUND):
        layout.label(text=effect_field.label)
        layout.template_ID(
            values, name, open="image.open" if effect_field.kind == FieldKind.PICTURE else "sound.open"
        )
    else:
        layout.prop(values, name)


CLASSES = (VIDEO_PUPPETRY_UL_effects, VIDEO_PUPPETRY_MT_effects, VIDEO_PUPPETRY_PT_effects)
