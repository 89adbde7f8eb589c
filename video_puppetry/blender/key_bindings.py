"""Which of the film's effects have keys."""

from typing import Any

import bpy

from ..bending.stored_motion import motion_name
from ..film.effect import FieldKind, label_of
from ..live.effect_keys import KeyBinding
from ..takes.key_names import KEY_LABELS
from .film import read_scene, timeline
from .film.effect_properties import field_of_kind, fields_for, key_of, values_of


def _title_of(stored: Any) -> str:
    """Return an effect's name. Unless the user chose that, its drawing, picture, sound or clip follows."""
    for name, effect_field in fields_for(stored) if stored.name == label_of(stored.kind) else ():
        value = getattr(values_of(stored), name)
        is_drawing = effect_field.kind == FieldKind.PUPPET and effect_field.hidden and effect_field.required
        if value and effect_field.kind == FieldKind.CLIP:
            return f"{stored.name} ({motion_name(value)})"
        if value and (is_drawing or effect_field.kind in (FieldKind.PICTURE, FieldKind.SOUND)):
            return f"{stored.name} ({value.name})"
    return str(stored.name)


def keyed_effects(scene: bpy.types.Scene, scene_id: str) -> list[Any]:
    """Return the stored effects that have a key and apply to one of the film's scenes."""
    return [
        stored
        for stored in scene.video_puppetry.effects
        if not stored.mute and stored.scene_id in ("", scene_id) and key_of(stored) in KEY_LABELS
    ]


def planned_keys(scene: bpy.types.Scene, scene_id: str) -> dict[str, dict[str, str]]:
    """Return what a recording's plan notes of the effects that have keys."""
    return {
        stored.id: {"name": _title_of(stored), "kind": stored.kind, "key": key_of(stored)}
        for stored in keyed_effects(scene, scene_id)
    }


def bindings_in(scene: bpy.types.Scene, scene_id: str) -> list[KeyBinding]:
    """Return the keys that work in one of the film's scenes. Call it after a bake."""
    effects = read_scene.read_effects(scene, timeline.span_of(scene, scene_id), {})
    bindings = []
    for stored in keyed_effects(scene, scene_id):
        mode = getattr(values_of(stored), f"{field_of_kind(stored, FieldKind.KEY)}_mode", "HELD")
        group = effects[stored.id].key_group() if stored.id in effects else ""
        label = f"(left out) {_title_of(stored)}" if stored.problem else _title_of(stored)
        bindings.append(KeyBinding(stored.id, key_of(stored), label, mode == "LATCHED", group))
    return bindings


def sharing_key(stored: Any) -> list[str]:
    """Return the names of the other effects that a stored effect's key sets off too."""
    return [
        _title_of(other)
        for other in stored.id_data.video_puppetry.effects
        if other != stored
        and not other.mute
        and key_of(other) == key_of(stored)
        and (other.scene_id == stored.scene_id or not (other.scene_id and stored.scene_id))
    ]
