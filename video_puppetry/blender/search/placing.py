"""Placing a result of the search on a character. Importing this loads SciPy."""

from contextlib import nullcontext
from dataclasses import replace

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.progress import Work
from ...mocap import files
from ...retargeting.retarget import RetargetOptions
from ...search.hits import Hit
from ..core.frame_rate import rate_of
from ..core.new_blocks import removed_on_failure
from ..mocap.retargeting import apply_clip
from ..rigs import armatures, mannequin, skeletons
from .doll import doll_of
from .results import search_results


def place_result(scene: bpy.types.Scene, number: int) -> Work[str]:
    """Add result `number`, from 1, to the character's clips. Return what to tell the user."""
    hits = search_results().hits
    if number > len(hits):
        raise PuppetryError(f"There are only {len(hits)} results")
    hit = hits[number - 1]
    settings = scene.video_puppetry_search
    clip = files.read_clip(hit.path, [])
    actor = files.humanoid_of(clip)
    if actor is None:
        raise PuppetryError(f"{hit.path.name} has changed, and has no human skeleton now")
    frame_time = 1 / rate_of(scene)
    times = np.arange(hit.second_of(hit.span[0]), hit.second_of(hit.span[-1]) + 1e-6, frame_time)
    resampled = replace(clip.sampled(times), frame_time=frame_time)
    motion = skeletons.at_human_size(resampled, actor)
    options = RetargetOptions(settings.in_place, hit.is_mirrored, settings.lock_feet)
    with nullcontext() if _has_character(scene) else removed_on_failure():
        character = _character(scene)
        yield from apply_clip(scene, character, motion, actor, options, _name_of(hit), first_frame=None)
    shot = character.video_puppetry_shot
    return f'"{character.name}" plays "{_name_of(hit)}" from frame {shot.clips[shot.active_clip].plays_from}'


def _name_of(hit: Hit) -> str:
    """Return a name for a hit's strip: the start of its clip's description, or else its file's name."""
    return hit.clip.description[:40] or hit.path.stem


def _has_character(scene: bpy.types.Scene) -> bool:
    character = scene.video_puppetry_search.character
    return bool(character and character.name in scene.objects)


def _character(scene: bpy.types.Scene) -> bpy.types.Object:
    """Return the rig that gets results. If the scene has none, a mannequin is added beside any doll."""
    settings = scene.video_puppetry_search
    context = bpy.context
    if not _has_character(scene):
        armatures.enter_object_mode(context)
        settings.character = mannequin.add_mannequin(context, "Mannequin")
        if doll := doll_of(scene):
            settings.character.location = doll.matrix_world.translation
        mannequin.make_room(context, settings.character, -1)
        context.view_layer.update()
    return settings.character
