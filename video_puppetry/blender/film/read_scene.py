"""Reading a scene's settings into the theater's plain records."""

from collections.abc import Mapping
from typing import Any

import bpy

from ....common.errors import PuppetryError
from ...film.effect import EFFECTS, Effect, EffectField, FieldKind, label_of
from ...film.scene_data import Adjustments, PhotoBounds, PlacedTake, Puppet, Role, SceneData
from ..core.frame_rate import rate_of
from ..puppets import rest_transforms, stage
from ..puppets.cast import mount_of, outline_of, pinned_to, puppets_of
from ..puppets.image_planes import mesh_of
from . import sounds, timeline
from .effect_properties import fields_for, values_of
from .takes import unpacked
from .timeline import Span


def read_cast(scene: bpy.types.Scene) -> dict[str, Puppet]:
    objects = puppets_of(scene)
    cast = {}
    spare = _spare_puppets(scene)
    called = {puppet for take in scene.video_puppetry.takes for puppet in take.called.split()}

    def read(puppet: str) -> None:
        obj = objects[puppet]
        parent = pinned_to(obj)
        parent_id = (
            parent.video_puppetry.id if parent and objects.get(parent.video_puppetry.id) == parent else ""
        )
        if parent_id and parent_id not in cast:
            read(parent_id)
        settings = obj.video_puppetry
        mount = mount_of(obj)
        *points, side = settings.sheet
        middle, centre = (complex(mount.local(complex(*points[i : i + 2]))) for i in (0, 2))
        cast[puppet] = Puppet(
            obj.name,
            mount,
            mount.local(outline_of(obj)),
            rest_transforms.rest_of(obj),
            parent_id,
            Role.HIDDEN if obj in spare else Role(settings.role),
            _adjustments(settings),
            PhotoBounds(middle, centre, side * mount.pixel_size, tuple(settings.sheet_pixels)),
            puppet in called,
            mesh_of(obj),
        )

    for puppet in reversed(objects):
        if puppet not in cast:
            read(puppet)
    return cast


def _spare_puppets(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Cards and changes of drawing stay out of sight, even where their effect is not running."""
    spare = set()
    for stored in scene.video_puppetry.effects:
        values = values_of(stored)
        named = {True: set[bpy.types.Object](), False: set()}
        for name, effect_field in fields_for(stored) if values is not None else ():
            if effect_field.kind == FieldKind.PUPPET:
                named[effect_field.hidden].add(getattr(values, name))
            elif effect_field.kind == FieldKind.PUPPETS:
                named[effect_field.hidden] |= {entry.puppet for entry in getattr(values, name)}
        spare |= named[True] - named[False]
    return spare


def _adjustments(puppet: Any) -> Adjustments:
    return Adjustments(
        puppet.smoothing,
        puppet.gain,
        puppet.turn_gain,
        puppet.size,
        complex(*puppet.offset),
        puppet.locked_scale if puppet.lock_scale else None,
        puppet.ground if puppet.lock_ground else None,
        puppet.layer if puppet.fix_layer else None,
        puppet.step,
        puppet.slowing,
        puppet.cartoon,
    )


def read_scene_data(
    scene: bpy.types.Scene, span: Span, cast: Mapping[str, Puppet], notes: list[str]
) -> SceneData:
    stored = timeline.find_scene(scene, span.id)
    placed_takes = []
    for take in scene.video_puppetry.takes:
        if take.scene_id != span.id or take.mute:
            continue
        try:
            samples = unpacked(take.samples)
        except PuppetryError as error:
            notes.append(f"{take.name} is left out. {error}")
            continue
        notes += [
            f'"{part.name}" is not in the cast any more. Undo, or append it from a saved file, and its part '
            "comes back. One that is made anew is another puppet"
            for part in take.parts
            if part.channels and part.id not in cast
        ]
        times = (*timeline.take_range(take), take.start - take.latency * take.speed, take.speed, take.blend)
        channels = {part.id: frozenset(part.channels) for part in take.parts}
        placed_takes.append(PlacedTake(samples, channels, *(time / stored.speed for time in times)))
    backdrop = stored.backdrop.name if stored.backdrop else ""
    return SceneData(
        cast, rate_of(scene), stage.view_of(scene), placed_takes, sounds.voices_in(scene, span), backdrop
    )


def read_effects(scene: bpy.types.Scene, span: Span, problems: dict[str, str]) -> dict[str, Effect]:
    """By id. Those that cannot run yet go into `problems`."""
    effects = {}
    objects = puppets_of(scene)
    for stored in scene.video_puppetry.effects:
        if stored.mute or stored.scene_id not in ("", span.id):
            continue
        if (values := values_of(stored)) is None:
            problems[stored.id] = f"The effect {label_of(stored.kind)} is not installed"
            continue
        try:
            chosen = {
                name: _value(getattr(values, name), effect_field, objects)
                for name, effect_field in fields_for(stored)
            }
        except PuppetryError as error:
            problems[stored.id] = str(error)
        else:
            effects[stored.id] = EFFECTS[stored.kind](**chosen)
    return effects


def _value(stored: Any, effect_field: EffectField, objects: Mapping[str, bpy.types.Object]) -> Any:
    def key_of(obj: bpy.types.Object) -> str:
        if objects.get(obj.video_puppetry.id) != obj:
            raise PuppetryError(f'"{obj.name}" is not in the cast any more')
        return str(obj.video_puppetry.id)

    value = stored
    if effect_field.kind == FieldKind.PUPPET:
        value = key_of(stored) if stored else ""
    elif effect_field.kind == FieldKind.PUPPETS:
        value = tuple(key_of(entry.puppet) for entry in stored if entry.puppet in objects.values())
    elif effect_field.kind in (FieldKind.PICTURE, FieldKind.SOUND):
        value = stored.name if stored else ""
    if effect_field.required and not value:
        raise PuppetryError(f"Choose its {effect_field.label}")
    return value
