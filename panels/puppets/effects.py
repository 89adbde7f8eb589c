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
        """Return the name of the effect's first puppet, which tells two effects of one kind apart."""
        values = values_of(item)
        if values is None:
            return ""
        for name, effect_field in fields_for(item):
            if effect_field.kind == FieldKind.PUPPET and (obj := getattr(values, name)):
                return str(obj.name[:9])
        return ""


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
        chosen, _ = item_list(layout, settings, "effect")
        if chosen is None:
            return
        if chosen.problem:
            paragraph(layout.box(), context, chosen.problem, "ERROR")
        values = values_of(chosen)
        if values is not None:
            column = form(layout)
            for name, effect_field in fields_for(chosen):
                _draw_control(column, values, name, effect_field)
            column.prop_search(chosen, "scene", settings, "scenes", icon="SEQUENCE")


def _draw_control(layout: bpy.types.UILayout, values: Any, name: str, effect_field: EffectField) -> None:
    """Draw one field of an effect, in the way that suits its kind."""
    if effect_field.kind == FieldKind.PUPPETS:
        column = layout.column(align=True)
        listed = [entry for entry in getattr(values, name) if entry.puppet]
        for index, entry in enumerate(listed):
            column.prop(entry, "puppet", text=" " if index else effect_field.label)
        label = " " if listed else effect_field.label
        column.prop(values, f"add_{name}", text=label, icon="ADD", placeholder="Add")
    elif effect_field.kind in (FieldKind.PICTURE, FieldKind.SOUND):
        layout.label(text=effect_field.label)
        open_operator = "image.open" if effect_field.kind == FieldKind.PICTURE else "sound.open"
        layout.template_ID(values, name, open=open_operator)
    else:
        layout.prop(values, name)


CLASSES = (VIDEO_PUPPETRY_UL_effects, VIDEO_PUPPETRY_MT_effects, VIDEO_PUPPETRY_PT_effects)
