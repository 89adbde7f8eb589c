"""Adding to the film's list of effects."""

from typing import Any

import bpy

from ...film.effect import label_of
from ..core.ids import new_id
from ..core.updates import suspend_baking
from .effect_properties import values_of


def add_effect(scene: bpy.types.Scene, kind: str, scene_id: str = "", **values: Any) -> Any:
    """Add and choose an effect with some fields set, without baking. `scene_id` limits it to a scene."""
    settings = scene.video_puppetry
    with suspend_baking():
        effect = settings.effects.add()
        effect.id = new_id()
        effect.kind = kind
        effect.name = label_of(kind)
        effect.scene_id = scene_id
        for name, value in values.items():
            setattr(values_of(effect), name, value)
    settings.active_effect = len(settings.effects) - 1
    return effect
