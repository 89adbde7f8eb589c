"""Which of the film's effects have keys."""

from typing import Any

import bpy

from ..film.effect import FieldKind
from ..live.effect_keys import KeyBinding
from ..takes.key_names import KEY_LABELS
from .film import read_scene, timeline
from .film.effect_properties import field_of_kind, key_of, values_of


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
        stored.id: {"name": stored.name, "kind": stored.kind, "key": key_of(stored)}
        for stored in keyed_effects(scene, scene_id)
    }


def bindings_in(scene: bpy.types.Scene, scene_id: str) -> list[KeyBinding]:
    """Return the keys that work in one of the film's scenes. Call it after a bake."""
    effects = read_scene.read_effects(scene, timeline.span_of(scene, scene_id), {})
    bindings = []
    for stored in keyed_effects(scene, scene_id):
        mode = getattr(values_of(stored), f"{field_of_kind(stored, FieldKind.KEY)}_mode", "HELD")
        group = effects[stored.id].key_group() if stored.id in effects else ""
        label = f"{stored.name} (left out)" if stored.problem else stored.name
        bindings.append(KeyBinding(stored.id, key_of(stored), label, mode == "LATCHED", group))
    return bindings


def sharing_key(stored: Any) -> list[str]:
    """Return the names of the other effects that a stored effect's key sets off too."""
    return [
        other.name
        for other in stored.id_data.video_puppetry.effects
        if other != stored
        and not other.mute
        and key_of(other) == key_of(stored)
        and (other.scene_id == stored.scene_id or not (other.scene_id and stored.scene_id))
    ]
