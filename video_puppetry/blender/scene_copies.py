"""Scenes that were copied from one with a film.

A puppet or a character can hold the keys of only one film. Copy Settings copies the film but none of its
objects, so that copy starts an empty film. A scene that shows another film's objects may not change them.
"""

from typing import Any

import bpy

from .core.linked_data import is_local, linked_scene_reason
from .pads.characters import characters_of
from .puppets.cast import is_puppet, puppets_of

_FILM_LISTS = ("takes", "sounds", "effects", "scenes")
# What a scene's settings say about its objects and its last bake.
_OF_THE_FILM = (
    *(
        "cast",
        "extras",
        "skeletons",
        "speaker",
        "has_stage",
        "staged_size",
        "fitted_end",
        "notes",
        "is_stale",
    ),
    *("baked_rate", "baked_shape", "baked_layout", "baked_sound", "backdrop_reach", "view_scale"),
    "view_height",
    *("active_puppet", "active_take", "active_sound", "active_effect", "active_scene"),
)


def film_locked_reason(scene: bpy.types.Scene) -> str:
    """Return why a scene's film may not be changed, and what to do about it, or "" if it may."""
    owner = scene.video_puppetry.performed_in
    if owner and owner in bpy.data.scenes and is_local(scene):
        return (
            f'The puppets or characters here are performed in the scene "{owner}". '
            "Work there, or choose Scene > New > Full Copy for a film of their own"
        )
    return linked_scene_reason(scene)


def sort_out_copies() -> None:
    """Empty the films that Copy Settings made, and note which scenes show another film's objects."""
    scenes = sorted(filter(is_local, bpy.data.scenes), key=_claim)
    for scene in scenes:
        for other in scenes:
            if other != scene and _is_copy_of_settings(scene, other):
                _start_empty_film(scene, other)
    owners: dict[bpy.types.Object, str] = {}
    for scene in scenes:
        characters = set(characters_of(scene).values())
        shared = owners.keys() & set(scene.objects) if owners else ()
        owner = min((owners[obj] for obj in shared if is_puppet(obj) or obj in characters), default="")
        if scene.video_puppetry.performed_in != owner:
            scene.video_puppetry.performed_in = owner
        performers = {*characters, *puppets_of(scene).values()}
        if performers and not owner and scene != scenes[-1]:
            owners |= {obj: scene.name for obj in performers & set(scene.objects) if not obj.library}


def _claim(scene: bpy.types.Scene) -> tuple[bool, bool, int]:
    """Return a key that sorts first the scene with the best claim to the objects that it shares."""
    settings = scene.video_puppetry
    return bool(settings.performed_in), not settings.takes, scene.session_uid  # a copy's uid is later


def _is_copy_of_settings(scene: bpy.types.Scene, original: bpy.types.Scene) -> bool:
    """Return whether a scene has another's film or cast, and not its objects."""
    cast = scene.video_puppetry.cast
    if cast and cast == original.video_puppetry.cast:
        return (
            cast not in scene.collection.children_recursive and cast in original.collection.children_recursive
        )
    shared_ids = _ids(scene.video_puppetry.scenes) & _ids(original.video_puppetry.scenes)
    return bool(shared_ids and not scene.objects and original.objects)


def _ids(items: Any) -> set[str]:
    return {item.id for item in items}


def _start_empty_film(scene: bpy.types.Scene, original: bpy.types.Scene) -> None:
    """Remove from a scene the film that the original has too. Its source and other settings stay."""
    settings = scene.video_puppetry
    for name in _FILM_LISTS:
        items = getattr(settings, name)
        shared_ids = _ids(getattr(original.video_puppetry, name))
        for index in reversed(range(len(items))):
            if items[index].id in shared_ids:
                items.remove(index)
    for name in _OF_THE_FILM:
        settings.property_unset(name)
    scene.video_puppetry_pads.columns.clear()
