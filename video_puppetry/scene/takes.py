"""Takes in a scene, and their keys on its puppets. Each take has an action of its own on each puppet."""

import itertools
import math
from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...vision.records import Array, Size
from ..curves.cutout_motion import resample
from ..curves.keys import Keys
from ..take import Take
from .actions import Channel, assign_action, fcurves_of, turn_about_y, write_keys
from .cast import mount_of, puppets_of

_TAKE, _PUPPET = "video_puppetry_take", "video_puppetry_puppet"


def rate_of(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def add_take(scene: bpy.types.Scene, take_id: str, take: Take, armed: Collection[str]) -> Any:
    """Store a take and key it from the scene's first frame."""
    settings = scene.video_puppetry
    name = next(
        f"Take {n}" for n in itertools.count(len(settings.takes) + 1) if f"Take {n}" not in settings.takes
    )
    stored = settings.takes.add()
    stored.name, stored.id, stored.samples = name, take_id, take.pack()
    stored.seconds, stored.start = take.seconds, scene.frame_start
    settings.active_take = len(settings.takes) - 1
    for puppet, obj in puppets_of(scene).items():
        # A puppet that never came on is off stage, unless it has a part from another take.
        if puppet in armed and puppet not in take.tracks and not fcurves_of(obj):
            _give_action(obj, stored)
            write_keys(obj, _visibility(np.array([stored.start]), np.array([False])))
    use_take(scene, stored, key_again=True)
    return stored


def use_take(scene: bpy.types.Scene, stored: Any, key_again: bool) -> int:
    """Put a take on its puppets, with any edits to its keys unless they are made again. Returns how many."""
    take = Take.unpack(stored.samples)
    steps = np.arange(_last_step(scene, take.seconds) + 1)
    performers = {puppet: obj for puppet, obj in puppets_of(scene).items() if puppet in take.tracks}
    for puppet, obj in performers.items():
        if _give_action(obj, stored) or key_again:
            write_keys(obj, _channels(obj, take, puppet, stored.start + steps, steps / rate_of(scene)))
    _fit_frame_range(scene)
    return len(performers)


def remove_take(scene: bpy.types.Scene, index: int) -> None:
    """Keys that are in use stay on their puppets."""
    settings = scene.video_puppetry
    for action in [action for action in bpy.data.actions if action.get(_TAKE) == settings.takes[index].id]:
        action.use_fake_user = False
    settings.takes.remove(index)
    settings.active_take = max(0, min(index, len(settings.takes) - 1))


def frame_size_of(scene: bpy.types.Scene) -> Size | None:
    takes = scene.video_puppetry.takes
    return Take.unpack(takes[-1].samples).size if takes else None


def _last_step(scene: bpy.types.Scene, seconds: float) -> int:
    return math.floor(seconds * rate_of(scene) + 0.01)


def _give_action(obj: bpy.types.Object, stored: Any) -> bool:
    """Returns whether the action is new. It starts as a copy, so the user's other channels go on."""
    tags = stored.id, obj.video_puppetry.id
    action = next((a for a in bpy.data.actions if (a.get(_TAKE), a.get(_PUPPET)) == tags), None)
    if is_new := action is None:
        current = obj.animation_data.action if obj.animation_data else None
        action = current.copy() if current else bpy.data.actions.new("")
        action.name = f"{obj.name} {stored.name}"
        action[_TAKE], action[_PUPPET] = tags
    assign_action(obj, action)
    return is_new


def _channels(
    obj: bpy.types.Object, take: Take, puppet: str, frames: Array, times: Array
) -> dict[Channel, Keys]:
    motion, present = resample(take, puppet, mount_of(obj), times)
    path, rotation = turn_about_y(obj, motion.turn)
    return {
        ("location", 0): Keys(frames, motion.x),
        ("location", 1): Keys(frames, motion.y, stepped=True),
        ("location", 2): Keys(frames, motion.z),
        **{(path, index): Keys(frames, values) for index, values in enumerate(rotation.T)},
        **{("scale", index): Keys(frames, motion.scale) for index in range(3)},
        **_visibility(frames, present),
    }


def _visibility(frames: Array, present: Array) -> dict[Channel, Keys]:
    return {(path, 0): Keys(frames, 1.0 - present, stepped=True) for path in ("hide_viewport", "hide_render")}


def _fit_frame_range(scene: bpy.types.Scene) -> None:
    """End the film with the longest take in use. An end that the user chose is only ever extended."""
    settings = scene.video_puppetry
    animated = (obj.animation_data for obj in puppets_of(scene).values())
    in_use = {
        data.action.get(_TAKE)
        for data in animated
        if data and data.action and data.action.frame_range[1] > data.action.frame_range[0]
    }
    ends = [
        stored.start + _last_step(scene, stored.seconds) for stored in settings.takes if stored.id in in_use
    ]
    if ends and (scene.frame_end == settings.fitted_end or scene.frame_end < max(ends)):
        scene.frame_end = settings.fitted_end = max(ends)
