"""An effect's controls, which are drawn from its fields."""

from typing import Any

import bpy

from ...video_puppetry.blender.film.effect_properties import fields_for, values_of
from ...video_puppetry.film.effect import EffectField, FieldKind
from ..base import form, paragraph

_OPEN_OPERATORS = {
    FieldKind.PICTURE: "image.open",
    FieldKind.SOUND: "sound.open",
    FieldKind.FONT: "font.open",
}


def draw_effect(layout: bpy.types.UILayout, context: bpy.types.Context, stored: Any) -> None:
    """Draw a stored effect's problem, its fields, and the scene that it is limited to."""
    if stored.problem:
        paragraph(layout.box(), context, stored.problem, "ERROR")
    values = values_of(stored)
    if values is not None:
        column = form(layout)
        for name, effect_field in fields_for(stored):
            _draw_control(column, values, name, effect_field)
        column.prop_search(stored, "scene", context.scene.video_puppetry, "scenes", icon="SEQUENCE")


def _draw_control(layout: bpy.types.UILayout, values: Any, name: str, effect_field: EffectField) -> None:
    """Draw one field of an effect, in the way that suits its kind."""
    if effect_field.kind == FieldKind.PUPPETS:
        column = layout.column(align=True)
        listed = [entry for entry in getattr(values, name) if entry.puppet]
        for index, entry in enumerate(listed):
            column.prop(entry, "puppet", text=" " if index else effect_field.label)
        label = " " if listed else effect_field.label
        column.prop(values, f"add_{name}", text=label, icon="ADD", placeholder="Add")
    elif effect_field.kind in _OPEN_OPERATORS:
        layout.label(text=effect_field.label)
        layout.template_ID(values, name, open=_OPEN_OPERATORS[effect_field.kind])
    else:
        layout.prop(values, name)
