"""Storing takes in a scene."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import bpy

from ....common.arrays import Size
from ...live.runtime_state import StatePart, state_part
from ...takes.plan import Plan
from ...takes.take import Take
from ..core.updates import suspend_baking
from . import timeline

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
        stored.called = " ".join(names)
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
    settings.active_take = len(settings.takes) - 1
    return stored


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
        new.name = f"{old.name} Refined"
        old.mute = True
    settings.takes.move(len(settings.takes) - 1, index + 1)
    settings.active_take = index + 1


def frame_size_of(scene: bpy.types.Scene) -> Size | None:
    """Return the size in pixels of the camera's picture in the last take of puppets, if there is one."""
    puppet_takes = [take for take in scene.video_puppetry.takes if take.parts]
    return unpacked(puppet_takes[-1].samples).size if puppet_takes else None


def performed_puppets(scene: bpy.types.Scene) -> set[str]:
    """Return the ids of the puppets that have a part in some take that is not muted."""
    playing = (take for take in scene.video_puppetry.takes if not take.mute)
    return {part.id for take in playing for part in take.parts if part.channels}
