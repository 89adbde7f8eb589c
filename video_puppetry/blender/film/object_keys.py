"""Writing an evaluated film as keys on the puppets, the effects' objects and the camera."""

from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np

from ...curves.keys import Keys
from ...film.film import Film
from ...film.keying import ObjectChannels, keys_of
from ...film.part import Part
from ...film.sprites import Lettering, Sheet
from ..bending.followers import follow_skeletons
from ..core import nla_stack
from ..core.actions import Channel, fcurves_of
from ..core.performance_strip import set_baked
from ..puppets import rest_transforms, stage
from ..puppets.cast import puppets_of
from ..sprites.effect_objects import sync_effect_objects
from .camera import ZOOM, is_moving
from .evaluation import EvaluatedFilm
from .takes import performed_puppets

_NUDGE = 1e-4  # frames


def write_object_keys(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Key every object of the film. What the user should know is added to `notes`."""
    _key_puppets(scene, evaluated, notes)
    _key_effect_objects(scene, evaluated, notes)
    _key_camera(scene, evaluated, notes)


def _key_puppets(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    longest_side = max(scene.render.resolution_x, scene.render.resolution_y)
    tolerance = scene.video_puppetry.tolerance * stage.view_size(scene) / longest_side
    performed = performed_puppets(scene)
    _, first_film = evaluated.scenes[0]
    for puppet_id, obj in puppets_of(scene).items():
        if obj.library:
            continue
        part = evaluated.parts[puppet_id]
        fields = _fields_to_key(obj, part, puppet_id in performed)
        keys = {}
        if fields:
            share, reach = _error_budget(first_film, puppet_id) if tolerance else (0, 0)
            keys = keys_of(
                part, evaluated.frames, share * tolerance, reach, _is_stepped(evaluated, puppet_id)
            )
        rest_transforms.note_baked(obj, fields)
        _write(obj, {field: keys[field] for field in keys if field in fields}, notes)


def _fields_to_key(obj: bpy.types.Object, part: Part, is_performed: bool) -> set[str]:
    """Return the fields of ObjectChannels that a puppet needs keys for."""
    rest = rest_transforms.rest_values(obj)
    channels = vars(ObjectChannels.of(part))
    fields = {field for field, values in channels.items() if np.abs(values - rest[field]).max() > 1e-6}
    # A fix needs something to add to.
    fields |= rest_transforms.baked_fields(obj).keys() & rest_transforms.hand_keyed_fields(obj)
    if is_performed and not part.parent:
        fields |= set(rest_transforms.NEUTRAL)
    elif part.parent and (fields or is_performed):
        # Otherwise a fix that moved the limb would move its joint for good.
        fields |= set(rest_transforms.TRANSFORM_FIELDS)
    return fields


def _error_budget(film: Film, puppet_id: str) -> tuple[float, float]:
    """Return a piece's share of the key tolerance, and how many metres from its origin its errors carry.

    The tolerance is shared because errors add up along a limb.
    """
    root = film.lineage(puppet_id)[0]
    longest_chain = max(len(film.lineage(key)) for key in film.family(root) if film[key].sprite is None)
    parent_size = film.world(film[puppet_id].parent).size.max()
    world = film.world(puppet_id)
    reach = np.abs(film.outline(puppet_id) - world.place) / np.maximum(world.size, 1e-6)
    return 1 / (longest_chain * max(parent_size, 1e-6)), float(reach.max())


def _is_stepped(evaluated: EvaluatedFilm, key: str) -> bool:
    """Return whether a part hangs from a puppet that holds its poses, as on twos."""
    while evaluated.parts[key].parent:
        key = evaluated.parts[key].parent
    _, first_film = evaluated.scenes[0]
    cast = first_film.scene_data.cast
    return key in cast and cast[key].adjustments.step > 1


def _key_effect_objects(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    objects = sync_effect_objects(scene, evaluated.parts, notes)
    follow_skeletons(evaluated.parts, puppets_of(scene) | objects)
    for key, obj in objects.items():
        part = evaluated.parts[key]
        channels = vars(ObjectChannels.of(part))
        rest_transforms.set_values(obj, {field: float(values[0]) for field, values in channels.items()})
        keys = keys_of(part, evaluated.frames, 0, 0, _is_stepped(evaluated, key))
        fade = {}
        if isinstance(part.sprite, Lettering | Sheet) and obj.data:
            fade = {("color", 3): Keys(evaluated.frames, part.opacity)}
            for material in filter(None, obj.data.materials):  # Solid view goes by this one
                set_baked(material, {("diffuse_color", 3): fade["color", 3]})
        _write(obj, {field: keys[field] for field in keys if np.ptp(keys[field].values) > 0}, notes, fade)


def _key_camera(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    place, share_in_shot, _ = evaluated.camera
    moves = is_moving(evaluated.camera)
    stage.extend_backdrop(scene, evaluated.reach)
    camera = stage.find_stage_object(scene, "camera")
    if camera is None:
        if moves:
            notes.append("Press Set Up Stage, so that there is a camera to pan and zoom")
        return
    was_baked = bool(rest_transforms.baked_fields(camera))
    pan = {}
    zoom = {}
    if moves:
        pan = {"x": Keys(evaluated.frames, place.real), "z": Keys(evaluated.frames, place.imag)}
        zoom = {ZOOM: Keys(evaluated.frames, stage.view_size(scene) * share_in_shot)}
    if moves and not was_baked:  # its own keys are not offsets
        if fcurves_of(camera) or fcurves_of(camera.data):
            notes.append(
                "An effect now moves the camera, so its own keys wait in the NLA. New keys add to the move"
            )
        nla_stack.push_down(camera)
        nla_stack.push_down(camera.data)
    if was_baked and not moves:
        camera.data.ortho_scale = stage.view_size(scene)
    rest_transforms.note_baked(camera, pan)
    _write(camera, pan, notes)
    set_baked(camera.data, zoom)


def _write(
    obj: bpy.types.Object,
    keys_by_field: Mapping[str, Keys],
    notes: list[str],
    others: Mapping[Channel, Keys] | None = None,
) -> None:
    """Bake keys for some fields of ObjectChannels, in an object's own rotation mode, and any others."""
    channels = dict(others or {})
    for field, keys in keys_by_field.items():
        # A quaternion's slopes are not the angle's, so they are read off a small step along it.
        step = 0 if keys.slopes is None else _NUDGE * keys.slopes
        nudged = rest_transforms.channels_of(obj, field, keys.values + step)
        for channel, values in rest_transforms.channels_of(obj, field, keys.values).items():
            slopes = None if keys.slopes is None else (nudged[channel] - values) / _NUDGE
            channels[channel] = replace(keys, values=values, slopes=slopes)
    if edited_name := set_baked(obj, channels):
        notes.append(
            f'The baked keys of "{obj.name}" had been edited, and are kept in the action "{edited_name}". '
            "Key Fix makes changes that outlast a bake"
        )
