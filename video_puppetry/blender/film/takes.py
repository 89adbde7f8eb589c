"""Storing takes in a scene."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Size
from ...live.runtime_state import StatePart, state_part
from ...takes.controls import puppet_and_bone
from ...takes.key_names import KEY_LABELS
from ...takes.plan import Plan
from ...takes.take import Take
from ..core.updates import suspend_baking
from . import timeline
from .effect_properties import key_of

# The settings that a refined take inherits from the one that it supersedes.
_EDITS = ("scene_id", "start", "trim_start", "trim_end", "blend", "speed", "latency")


class _UnpackedTakes(StatePart):
    """The cache of the takes that were unpacked last."""

    def __init__(self) -> None:
        self.unpack = lru_cache(maxsize=64)(Take.unpack)


def unpacked(samples: str) -> Take:
    """Return the take that a stored one's `samples` hold. The latest are cached, as every bake reads them."""
    return state_part(_UnpackedTakes).unpack(samples)


def add_take(scene: bpy.types.Scene, take_id: str, take: Take, names: Mapping[str, str], plan: Plan) -> Any:
    """Store a take on top of the others, and return it. `names` has every armed puppet's name by its id."""
    settings = scene.video_puppetry
    name = timeline.unused_name(settings.takes, "Take")
    scene_id = timeline.find_scene(scene, plan.scene).id
    with suspend_baking():
        stored = settings.takes.add()
        stored.name = name
        stored.id = take_id
        stored.samples = take.pack()
        stored.seconds = take.seconds
        stored.scene_id = scene_id
        stored.called = " ".join(take.tracks if plan.is_by_mouse else names)
        stored.start = plan.start
        stored.speed = plan.speed
        stored.latency = plan.latency
        if plan.length:
            _, end = timeline.take_range(stored)
            stored.trim_end = max(end - plan.start - plan.length, 0)
        for puppet_id in take.tracks:
            part = stored.parts.add()
            part.id = puppet_id
            part.name = names[puppet_id]
            if puppet_id in plan.channels:
                part.channels = set(plan.channels[puppet_id])
        _list_controls(stored, take, names, plan)
    settings.active_take = len(settings.takes) - 1
    return stored


def _list_controls(stored: Any, take: Take, names: Mapping[str, str], plan: Plan) -> None:
    """Give a stored take a row for each key that was pressed, and each hand or foot that was dragged."""
    for owner in take.controls:
        puppet_id, bone = puppet_and_bone(owner)
        if not (bone or owner in plan.keys):
            continue
        control = stored.controls.add()
        control.id = owner
        if bone:
            control.name = f"{names[puppet_id]}: {bone}"
        else:
            effect = plan.keys[owner]
            control.name = f"Key {KEY_LABELS.get(effect['key'], effect['key'])}: {effect['name']}"
            control.kind = effect["kind"]
            control.key = effect["key"]


def playing_controls(stored: Any, cast_ids: Collection[str], notes: list[str]) -> dict[str, str]:
    """Return a stored take's controls as a PlacedTake has them. Those that cannot play go into `notes`.

    The presses of an effect that is gone, or was never saved, pass to one of its kind with the same key.
    """
    effects = stored.id_data.video_puppetry.effects
    playing = {}
    for control in stored.controls:
        if not control.use:
            continue
        if control.key:
            owners = [effect.id for effect in effects if effect.id == control.id] or [
                effect.id
                for effect in effects
                if (effect.kind, key_of(effect)) == (control.kind, control.key)
            ]
            remedy = "Add that effect again with that key"
        else:
            owners = [control.id] if puppet_and_bone(control.id)[0] in cast_ids else []
            remedy = "Bring that puppet back"
        if owners:
            playing[control.id] = owners[0]
        else:
            notes.append(
                f'"{control.name}" of {stored.name} has nothing to play on. '
                f"{remedy}, or untick it under Edit Take"
            )
    return playing


def supersede(scene: bpy.types.Scene, old_id: str) -> None:
    """Give the newest take an older one's edits and place, and mute that one."""
    settings = scene.video_puppetry
    index = next((i for i, stored in enumerate(settings.takes) if stored.id == old_id), None)
    if index is None:
        return
    old = settings.takes[index]
    new = settings.takes[-1]
    with suspend_baking():
        for name in _EDITS:
            setattr(new, name, getattr(old, name))
        channels = {part.id: part.channels for part in old.parts}
        for part in new.parts:
            part.channels = channels.get(part.id, part.channels)
        _inherit_controls(new, old)
        new.name = f"{old.name} Refined"
        old.mute = True
    settings.takes.move(len(settings.takes) - 1, index + 1)
    settings.active_take = index + 1


def _inherit_controls(new: Any, old: Any) -> None:
    """Give a refined take the key presses of its original, which are not in the footage."""
    if not old.controls:
        return
    original = unpacked(old.samples)
    refined = unpacked(new.samples)
    nearest = np.searchsorted((original.times[1:] + original.times[:-1]) / 2, refined.times)
    controls = {
        owner: {name: values[nearest] for name, values in curves.items()}
        for owner, curves in original.controls.items()
    }
    new.samples = replace(refined, controls=controls).pack()
    for old_control in old.controls:
        control = new.controls.add()
        for name in ("name", "id", "kind", "key", "use"):
            setattr(control, name, getattr(old_control, name))


def frame_size_of(scene: bpy.types.Scene) -> Size | None:
    """Return the size in pixels of the camera's picture in the last take of puppets, if there is one."""
    puppet_takes = [take for take in scene.video_puppetry.takes if take.parts]
    return unpacked(puppet_takes[-1].samples).size if puppet_takes else None


def performed_puppets(scene: bpy.types.Scene) -> set[str]:
    """Return the ids of the puppets that have a part in some take that is not muted."""
    playing = (take for take in scene.video_puppetry.takes if not take.mute)
    return {part.id for take in playing for part in take.parts if part.channels}
