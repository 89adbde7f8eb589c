"""Placing a result of the search on a character. Importing this loads SciPy."""

from dataclasses import replace

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.progress import Work
from ...mocap import files
from ...mocap.retarget import RetargetOptions
from ...search.hits import Hit
from ..core.frame_rate import rate_of
from ..mocap.retargeting import apply_clip
from ..rigs import armatures, mannequin, skeletons
from .doll import doll_of
from .results import search_results


def place_result(scene: bpy.types.Scene, number: int) -> Work[str]:
    if number > len(search_results().hits):
        raise PuppetryError(f"There are only {len(search_results().hits)} results")
    hit = search_results().hits[number - 1]
    settings = scene.video_puppetry_search
    clip = files.read_clip(hit.path, [])
    if (actor := files.humanoid_of(clip)) is None:
        raise PuppetryError(f"{hit.path.name} has changed, and has no human skeleton now")
    times = np.arange(hit.second_of(hit.span[0]), hit.second_of(hit.span[-1]) + 1e-6, 1 / rate_of(scene))
    motion = skeletons.at_human_size(replace(clip.sampled(times), frame_time=1 / rate_of(scene)), actor)
    options = RetargetOptions(settings.in_place, hit.is_mirrored, settings.lock_feet)
    character = _character(scene)
    yield from apply_clip(scene, character, motion, actor, options, _name_of(hit), None)
    return f'"{character.name}" plays "{_name_of(hit)}" from frame {scene.frame_current}'


def _name_of(hit: Hit) -> str:
    return hit.clip.description[:40] or hit.path.stem


def _character(scene: bpy.types.Scene) -> bpy.types.Object:
    settings = scene.video_puppetry_search
    context = bpy.context
    if not (settings.character and settings.character.name in scene.objects):
        armatures.leave_pose_mode(context)
        settings.character = mannequin.add_mannequin(context, "Mannequin")
        if doll := doll_of(scene):
            settings.character.location = doll.matrix_world.translation
        mannequin.make_room(context, settings.character, -1)
        context.view_layer.update()
    return settings.character
