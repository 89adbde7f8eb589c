"""An effect's controls, which are drawn from its fields."""

from typing import Any

import bpy

from ...video_puppetry.bending.stored_motion import motion_name
from ...video_puppetry.blender.film.effect_properties import fields_for, values_of
from ...video_puppetry.blender.key_bindings import sharing_key
from ...video_puppetry.film.effect import EffectField, FieldKind
from ...video_puppetry.takes.key_names import KEY_LABELS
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
            if effect_field.kind == FieldKind.KEY:
                _draw_key(column, context, stored, name, effect_field)
            else:
                _draw_control(column, values, name, effect_field)
        column.prop_search(stored, "scene", context.scene.video_puppetry, "scenes", icon="SEQUENCE")


def _labelled_row(layout: bpy.types.UILayout, label: str) -> bpy.types.UILayout:
    """Add a label where a form has its labels, and return a row for the buttons beside it."""
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def _draw_key(
    layout: bpy.types.UILayout, context: bpy.types.Context, stored: Any, name: str, effect_field: EffectField
) -> None:
    """Draw the button that chooses an effect's key, whether that latches, and what else it sets off."""
    values = values_of(stored)
    key = getattr(values, name)
    row = _labelled_row(layout, effect_field.label)
    text = KEY_LABELS.get(key, key) or "Choose Key"
    row.operator("video_puppetry.choose_key", text=text, icon="HAND", translate=False)
    if not key:
        return
    row.operator("video_puppetry.clear_key", text="", icon="X")
    if effect_field.latches is not None:
        layout.row().prop(values, f"{name}_mode", text=" ", expand=True)
    if others := sharing_key(stored):
        paragraph(layout, context, f"This key also sets off {', '.join(others)}.", "INFO")


def _draw_control(layout: bpy.types.UILayout, values: Any, name: str, effect_field: EffectField) -> None:
    """Draw one field of an effect, in the way that suits its kind."""
    if effect_field.kind == FieldKind.PUPPETS:
        column = layout.column(align=True)
        listed = [entry for entry in getattr(values, name) if entry.puppet]
        for index, entry in enumerate(listed):
            column.prop(entry, "puppet", text=" " if index else effect_field.label)
        label = " " if listed else effect_field.label
        column.prop(values, f"add_{name}", text=label, icon="ADD", placeholder="Add")
    elif effect_field.kind == FieldKind.CLIP:
        row = _labelled_row(layout, effect_field.label)
        text = motion_name(getattr(values, name)) or "From Armature"
        row.operator("video_puppetry.clip_from_armature", text=text, icon="DOWNARROW_HLT", translate=False)
        row.operator("video_puppetry.clip_from_file", text="", icon="FILEBROWSER")
    elif effect_field.kind == FieldKind.POSE:
        text = "Replace Pose" if getattr(values, name) else "Store Pose"
        _labelled_row(layout, effect_field.label).operator("video_puppetry.store_pose", text=text)
    elif effect_field.kind in _OPEN_OPERATORS:
        layout.label(text=effect_field.label)
        layout.template_ID(values, name, open=_OPEN_OPERATORS[effect_field.kind])
    else:
        layout.prop(values, name)
