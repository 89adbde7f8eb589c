"""Baking: everything that the film's settings ask for becomes ordinary objects, keys and sound strips."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...common.arrays import Array
from ..curves.keys import Keys
from ..film.effect import EFFECTS
from ..film.film import Film
from ..film.keying import ObjectChannels, flattened, joined, keys_of
from ..film.part import Part
from ..film.player import Player, combine
from ..film.scene_data import Puppet
from ..film.stage_space import STAGE_SIZE
from ..film.take_mixing import mix
from .core import nla, nla_stack, updates
from .core.frame_rate import rate_of
from .core.performance_strip import set_baked
from .core.versions import require_readable
from .film import read_scene, retiming, soundtrack, timeline
from .film.fixes import read_fixes
from .film.soundtrack import SoundStrip
from .film.timeline import Span
from .pads.baking import bake_characters
from .pads.base_motion import last_frame
from .pads.characters import characters_of
from .puppets import joints, rest_transforms, stage
from .puppets.cast import gather_cast, pinned_to, puppets_of
from .puppets.effect_objects import sync_effect_objects
from .puppets.rest_transforms import has_baked_motion

_NUDGE = 1e-4  # frames


def is_stale(scene: bpy.types.Scene) -> bool:
    settings = scene.video_puppetry
    has_new_rate = abs(settings.baked_rate - rate_of(scene)) > 1e-3
    return bool(settings.is_stale or (settings.baked_layout and (has_new_rate or _has_new_shape(scene))))


def bake(scene: bpy.types.Scene) -> list[str]:
    """Returns what the user should know, which the panel shows too. What cannot be baked is left out."""
    notes: list[str] = []
    settings = scene.video_puppetry
    require_readable(scene, *puppets_of(scene).values(), *characters_of(scene).values())
    with updates.suspend_baking():
        gather_cast(scene)
        timeline.find_scene(scene)
        if not (settings.takes or settings.sounds):
            settings.first_frame = scene.frame_start
        spans = timeline.lay_out(scene)
        objects = puppets_of(scene)
        _prepare(scene, spans, objects)
        cast = read_scene.read_cast(scene)
        problems = dict[str, str]()
        films = [_play(scene, span, cast, notes, problems) for span in spans]
        frames = np.arange(spans[0].first, spans[-1].first + spans[-1].frames)
        parts = joined([flattened(film) for film in films], [span.frames for span in spans])
        _key_puppets(scene, films[0], parts, frames, notes)
        for key, obj in sync_effect_objects(scene, parts, notes).items():
            rest_transforms.set_values(
                obj,
                {field: float(values[0]) for field, values in vars(ObjectChannels.of(parts[key])).items()},
            )
            keys = keys_of(parts[key], frames, 0, 0, _is_stepped(films[0], parts, key))
            _write(obj, {field: one for field, one in keys.items() if np.ptp(one.values) > 0}, notes)
        _key_camera(scene, films, frames, notes)
        if scene.video_puppetry_pads.columns:
            bake_characters(
                scene,
                [(span, read_scene.read_scene_data(scene, span, cast, []).takes) for span in spans],
                notes,
            )
        soundtrack.write_strips(
            scene, [*soundtrack.planned_strips(scene, spans, notes), *_fired(films, spans)], notes
        )
        timeline.show_layout(
            scene, spans, max([0, *(last_frame(scene, rig) for rig in characters_of(scene).values())])
        )
        for stored in settings.effects:
            stored.problem = problems.get(stored.id, "")
        notes = list(dict.fromkeys(notes))
        settings.notes = "\n".join(notes)
        settings.is_stale = False
    return notes + [f"{one.name} is left out. {one.problem}" for one in settings.effects if one.problem]


def bake_for_render(scene: bpy.types.Scene) -> None:
    """Catch up with what was moved or deleted by hand, unless that would cost a missing plug-in's keys."""
    settings = scene.video_puppetry
    can_bake_all = all(stored.mute or stored.kind in EFFECTS for stored in settings.effects)
    if is_stale(scene) or (settings.scenes and settings.auto_bake and can_bake_all):
        bake(scene)


def _performers(scene: bpy.types.Scene) -> set[str]:
    return {
        part.id
        for take in scene.video_puppetry.takes
        if not take.mute
        for part in take.parts
        if part.channels
    }


def _prepare(scene: bpy.types.Scene, spans: Sequence[Span], objects: Mapping[str, bpy.types.Object]) -> None:
    settings = scene.video_puppetry
    performers = _performers(scene)
    camera = stage.find_part(scene, "camera")
    blocks = [obj for obj in objects.values() if not obj.library] + ([camera, camera.data] if camera else [])
    for block in blocks:
        nla.leave_tweak_mode(block)
    if (settings.takes or settings.sounds) and retiming.have_moved(old := timeline.baked_spans(scene), spans):
        retiming.retime(blocks, old, spans)
    for puppet, obj in objects.items():
        # A body that was deleted lingers while an effect still names it.
        if (parent := pinned_to(obj)) and parent not in objects.values():
            joints.unpin(obj)
        if puppet in performers and not has_baked_motion(obj):
            nla_stack.push_down(obj)
    if _has_new_shape(scene):
        stage.update_backdrop(scene)
        settings.baked_shape = _shape_of(scene)


def _shape_of(scene: bpy.types.Scene) -> float:
    return float(scene.render.resolution_x / scene.render.resolution_y)


def _has_new_shape(scene: bpy.types.Scene) -> bool:
    return bool(abs(scene.video_puppetry.baked_shape / _shape_of(scene) - 1) > 1e-4)


def _play(
    scene: bpy.types.Scene,
    span: Span,
    cast: Mapping[str, Puppet],
    notes: list[str],
    problems: dict[str, str],
) -> Film:
    scene_data = read_scene.read_scene_data(scene, span, cast, notes)
    player = Player(scene_data, read_scene.read_effects(scene, span, problems))
    own_fixes = read_fixes(scene, span)
    times = np.arange(span.frames) / scene_data.rate
    film = player.play(times, mix(scene_data, times), own_fixes)
    combine(film, own_fixes, -1)  # Blender adds them again
    problems |= player.problems
    return film


def _is_stepped(film: Film, parts: Mapping[str, Part], key: str) -> bool:
    while parts[key].parent:
        key = parts[key].parent
    return key in film.scene_data.cast and film.scene_data.cast[key].adjustments.step > 1


def _key_puppets(
    scene: bpy.types.Scene, film: Film, parts: Mapping[str, Part], frames: Array, notes: list[str]
) -> None:
    render = scene.render
    performers = _performers(scene)
    tolerance = scene.video_puppetry.tolerance * STAGE_SIZE / max(render.resolution_x, render.resolution_y)
    for puppet, obj in puppets_of(scene).items():
        if obj.library:
            continue
        part = parts[puppet]
        rest = rest_transforms.rest_values(obj)
        wanted = {
            field
            for field, values in vars(ObjectChannels.of(part)).items()
            if np.abs(values - rest[field]).max() > 1e-6
        }
        wanted |= rest_transforms.baked_fields(obj).keys() & rest_transforms.hand_keyed_fields(
            obj
        )  # a fix needs something to add to
        if puppet in performers and not part.parent:
            wanted |= set(rest_transforms.NEUTRAL)
        elif part.parent and (wanted or puppet in performers):
            wanted |= set(
                rest_transforms.TRANSFORM_FIELDS
            )  # or a fix that moved it would move its joint for good
        keys = {}
        if wanted:
            share, reach = _error_budget(film, puppet) if tolerance else (0, 0)
            keys = keys_of(part, frames, share * tolerance, reach, _is_stepped(film, parts, puppet))
        rest_transforms.note_baked(obj, wanted)
        _write(obj, {field: one for field, one in keys.items() if field in wanted}, notes)


def _error_budget(film: Film, puppet: str) -> tuple[float, float]:
    """A piece's share of the tolerance, since errors add up along a limb, and how far its errors carry."""
    root = film.lineage(puppet)[0]
    longest = max(len(film.lineage(key)) for key in film.family(root) if film[key].sprite is None)
    world = film.world(puppet)
    above = film.world(film[puppet].parent).size.max()
    return 1 / (longest * max(above, 1e-6)), float(
        (np.abs(film.outline(puppet) - world.place) / np.maximum(world.size, 1e-6)).max()
    )


def _write(obj: bpy.types.Object, keys: Mapping[str, Keys], notes: list[str]) -> None:
    channels = {}
    for field, one in keys.items():
        # A quaternion's slopes are not the angle's, so they are read off a small step along it.
        nudged = rest_transforms.channels_of(
            obj, field, one.values + _NUDGE * (0 if one.slopes is None else one.slopes)
        )
        for channel, values in rest_transforms.channels_of(obj, field, one.values).items():
            slopes = None if one.slopes is None else (nudged[channel] - values) / _NUDGE
            channels[channel] = replace(one, values=values, slopes=slopes)
    if put_aside := set_baked(obj, channels):
        notes.append(
            f'The baked keys of "{obj.name}" had been edited, and are kept in the action "{put_aside}". '
            "Key Fix makes changes that outlast a bake"
        )


def _key_camera(scene: bpy.types.Scene, films: Sequence[Film], frames: Array, notes: list[str]) -> None:
    place, share = (
        np.concatenate([getattr(film.camera, name) for film in films]) for name in ("place", "scale_x")
    )
    moves = bool((share != 1).any() or place.any())
    camera = stage.find_part(scene, "camera")
    if camera is None:
        notes += ["Press Set Up Stage, so that there is a camera to pan and zoom"] * moves
        return
    keys = {"x": Keys(frames, place.real), "z": Keys(frames, place.imag)} if moves else {}
    if moves and not rest_transforms.baked_fields(camera):  # its own keys are not offsets
        nla_stack.push_down(camera)
        nla_stack.push_down(camera.data)
    if rest_transforms.baked_fields(camera) and not moves:
        camera.data.ortho_scale = STAGE_SIZE
    rest_transforms.note_baked(camera, keys)
    _write(camera, keys, notes)
    set_baked(camera.data, {("ortho_scale", 0): Keys(frames, STAGE_SIZE * share)} if moves else {})


def _fired(films: Sequence[Film], spans: Sequence[Span]) -> list[SoundStrip]:
    return [
        SoundStrip(name, bpy.data.sounds[name], volume, frame, frame, None)
        for film, span in zip(films, spans, strict=True)
        for time, name, volume in film.sounds
        for frame in [span.first + round(time * film.scene_data.rate)]
    ]
