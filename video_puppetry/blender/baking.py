"""The bake, which turns the film's takes and settings into ordinary objects, keys and sound strips.

It prepares the scene, evaluates the film without changing anything, and hands the result to each writer.
"""

import logging

import bpy

from ...common.errors import PuppetryError
from ..film.effect import EFFECTS
from ..live.ui_state import problem_in_sidebar, ui_state
from . import scene_copies
from .core import nla, nla_stack, updates
from .core.frame_rate import rate_of
from .core.versions import require_readable
from .faces.lip_keys import write_lips
from .film import retiming, timeline
from .film.bends import write_bends
from .film.evaluation import evaluate_film
from .film.object_keys import write_object_keys
from .film.soundtrack import write_sound
from .film.takes import performed_puppets
from .pads.baking import write_characters
from .pads.base_motion import last_frame
from .pads.characters import characters_of
from .puppets import joints, stage
from .puppets.cast import gather_cast, pinned_to, puppets_of
from .puppets.rest_transforms import has_baked_motion

_WRITERS = (
    write_object_keys,
    write_characters,
    write_bends,
    write_lips,
    write_sound,
)  # bends and lips go on top of the characters' keys

_log = logging.getLogger(__name__)


def is_stale(scene: bpy.types.Scene) -> bool:
    """Return whether a setting, the frame rate or the picture's shape has changed since the last bake."""
    settings = scene.video_puppetry
    has_new_rate = abs(settings.baked_rate - rate_of(scene)) > 1e-3
    was_baked = bool(settings.baked_layout)
    return bool(settings.is_stale or (was_baked and (has_new_rate or _has_new_shape(scene))))


def bake(scene: bpy.types.Scene) -> list[str]:
    """Bake a scene's film, and return what the user should know. What cannot be baked is left out."""
    settings = scene.video_puppetry
    scene_copies.sort_out_copies()
    if reason := scene_copies.film_locked_reason(scene):
        raise PuppetryError(reason)
    require_readable(scene, *puppets_of(scene).values(), *characters_of(scene).values())
    with updates.suspend_baking():
        _prepare(scene)
        evaluated = evaluate_film(scene)
        notes = list(evaluated.notes)
        for write in _WRITERS:
            write(scene, evaluated, notes)
        characters_end = max([0, *(last_frame(scene, rig) for rig in characters_of(scene).values())])
        timeline.show_layout(scene, [span for span, _ in evaluated.scenes], characters_end)
        for effect in settings.effects:
            effect.problem = evaluated.problems.get(effect.id, "")
        notes = list(dict.fromkeys(notes))
        settings.notes = "\n".join(notes)
        settings.is_stale = False
    _log.info("Baked %d frames of %d parts. %s", len(evaluated.frames), len(evaluated.parts), " ".join(notes))
    left_out = [
        f"{effect.name} is left out. {effect.problem}" for effect in settings.effects if effect.problem
    ]
    return list(filter(None, [*notes, *left_out, timeline.start_warning(scene)]))


def move_to_start(scene: bpy.types.Scene) -> list[str]:
    """Have the film begin on the scene's Start frame, with its punch range and the playhead, and bake it."""
    settings = scene.video_puppetry
    shift = scene.frame_start - settings.first_frame
    with updates.suspend_baking():
        settings.first_frame = scene.frame_start
    for name in ("punch_in", "punch_out"):
        if settings.is_property_set(name):
            setattr(settings, name, getattr(settings, name) + shift)
    if scene.frame_end <= scene.frame_start:  # Blender pushed the end there, so it is not the user's choice
        settings.fitted_end = scene.frame_end
    for block in _keyed_blocks(scene):  # the bake moves only their active actions
        nla.leave_tweak_mode(block)
        if strip := nla.strip_named(block, nla_stack.USER_KEYS):
            strip.frame_start_ui += shift
    notes = bake(scene)
    scene.frame_set(scene.frame_start)
    return notes


def bake_for_render(scene: bpy.types.Scene) -> None:
    """Bake before a render, to catch up with what was moved or deleted by hand.

    Unless it is stale, a film is left alone if Auto Bake is off or a missing plug-in's keys would be lost.
    """
    settings = scene.video_puppetry
    if scene_copies.film_locked_reason(scene):
        return
    can_bake_all = all(effect.mute or effect.kind in EFFECTS for effect in settings.effects)
    if is_stale(scene) or (settings.scenes and settings.auto_bake and can_bake_all):
        bake(scene)


def _keyed_blocks(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    """Return the puppets and the camera's blocks, whose own keys belong to the film."""
    blocks = [obj for obj in puppets_of(scene).values() if not obj.library]
    camera = stage.find_stage_object(scene, "camera")
    return [*blocks, camera, camera.data] if camera else blocks


def _prepare(scene: bpy.types.Scene) -> None:
    """Bring the cast, the user's own keys and the backdrop into line with the settings."""
    settings = scene.video_puppetry
    gather_cast(scene)
    timeline.find_scene(scene)
    has_content = bool(settings.takes or settings.sounds)
    if not has_content:
        settings.first_frame = scene.frame_start
    puppets = {key: obj for key, obj in puppets_of(scene).items() if not obj.library}
    blocks = _keyed_blocks(scene)
    for block in blocks:
        nla.leave_tweak_mode(block)
    old_spans = timeline.baked_spans(scene)
    new_spans = timeline.lay_out(scene)
    if has_content and retiming.have_moved(old_spans, new_spans):
        retiming.retime(blocks, old_spans, new_spans)
    performed = performed_puppets(scene)
    for puppet_id, obj in puppets.items():
        parent = pinned_to(obj)
        # A body that was deleted lingers while an effect still names it.
        if parent and parent not in puppets_of(scene).values():
            joints.unpin(obj)
        if puppet_id in performed and not has_baked_motion(obj):
            nla_stack.push_down(obj)
    if _has_new_shape(scene):
        stage.update_backdrop(scene)
        settings.baked_shape = _shape_of(scene)


def _shape_of(scene: bpy.types.Scene) -> float:
    """Return the picture's width over its height."""
    return float(scene.render.resolution_x / scene.render.resolution_y)


def _has_new_shape(scene: bpy.types.Scene) -> bool:
    return bool(abs(scene.video_puppetry.baked_shape / _shape_of(scene) - 1) > 1e-4)


def settings_changed(scene: bpy.types.Scene) -> None:
    """Mark a film as stale, and with Auto Bake on bake it, unless something else is running."""
    scene_copies.sort_out_copies()
    if scene_copies.film_locked_reason(scene):  # the scene that has the film hears of the change too
        return
    scene.video_puppetry.is_stale = True
    if (
        scene.video_puppetry.auto_bake
        and ui_state().activity is None
        and not bpy.app.is_job_running("RENDER")
    ):
        with problem_in_sidebar():
            bake(scene)
