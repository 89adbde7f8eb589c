"""Linked data and library overrides: what may be changed, so that it is still there after reopening."""

import itertools
from typing import Any, TypeVar

import bpy

from ....common.errors import PuppetryError
from ....common.names import readable

_Group = TypeVar("_Group", bound=type)

# The names of the add-on's property groups on an object.
OBJECT_GROUPS = (
    "video_puppetry",
    "video_puppetry_mocap",
    "video_puppetry_texture",
    "video_puppetry_character",
    "video_puppetry_shot",
)
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
# Blender matches the items of a list with its library's by name, and mixes up two that have one name.
MATCHED_BY_NAME = OVERRIDABLE | {"USE_INSERTION"}  # for a list that the library may change
_MATCHED_BY_INDEX = MATCHED_BY_NAME | {"NO_PROPERTY_NAME"}


def overridable(group: _Group) -> _Group:
    """Have library overrides keep every property of a property group. It is a class decorator."""
    for declared in group.__annotations__.values():
        is_list = declared.function is bpy.props.CollectionProperty
        declared.keywords.setdefault("override", _MATCHED_BY_INDEX if is_list else OVERRIDABLE)
    return group


def is_local(block: bpy.types.ID) -> bool:
    """Return whether a block is the file's own: neither linked nor an override."""
    return not (block.library or block.override_library)


def library_of(block: bpy.types.ID) -> bpy.types.Library | None:
    """Return the library that a linked block or an override comes from."""
    reference = block.override_library and block.override_library.reference
    return (reference or block).library


def _file_of(block: bpy.types.ID) -> str:
    library = library_of(block)
    return readable(bpy.path.basename(library.filepath)) if library else "another file"


def locked_reason(obj: bpy.types.Object) -> str:
    """Return why changes to an object would be lost, and what to do about it, or "" if they would be kept."""
    if obj.library:
        return (
            f'"{obj.name}" is linked from {_file_of(obj)}, so changes to it would be lost. '
            "Choose Object > Library Override > Make first"
        )
    reference = obj.override_library and obj.override_library.reference
    if reference and (reference.video_puppetry_mocap.original or reference.video_puppetry_texture.layers):
        return (
            f'"{obj.name}" is stylized or textured in {_file_of(obj)}, and an override cannot change that. '
            "Press Apply or Bake Down there first"
        )
    return ""


def linked_scene_reason(scene: bpy.types.Scene) -> str:
    """Return why changes to a scene's film would be lost, or "" if they would be kept."""
    if is_local(scene):
        return ""
    return (
        f"This scene is linked from {_file_of(scene)}, so changes to it would be lost. "
        "Open that file, or append the scene"
    )


def make_editable(obj: bpy.types.Object) -> None:
    """Have the file keep the changes that are about to be made to an object, or raise if it cannot."""
    if reason := locked_reason(obj):
        raise PuppetryError(reason)
    _unlock(obj)
    match_groups(obj)


def match_groups(obj: bpy.types.Object) -> None:
    """Let Blender compare an override's settings with its reference's, which is how it saves them.

    Blender 5 saves nothing of a group that only one of the two has.
    """
    override = obj.override_library
    if not (override and override.reference):
        return
    for name in OBJECT_GROUPS:
        for block in (obj, override.reference):
            getattr(block, name)  # reading it creates it
    character = obj.video_puppetry_character
    for items in (character.bins, character.faces, *(pose_bin.poses for pose_bin in character.bins)):
        _number_duplicates(items)
    for whole_group in [changed for changed in override.properties if changed.rna_path in OBJECT_GROUPS]:
        override.properties.remove(whole_group)
    obj.update_tag()  # only tagged overrides are compared again


def _number_duplicates(items: Any) -> None:
    """Give a number to each item of a list whose name an earlier one has, unless it is the library's."""
    for index, item in enumerate(items):
        if items.find(item.name) != index and not item.is_property_readonly("name"):
            names = (f"{item.name} {number}" for number in itertools.count(2))
            item.name = next(name for name in names if name not in items)


def override_data(obj: bpy.types.Object) -> None:
    """Give an object an override of its linked mesh, so that its shape keys can be animated."""
    if obj.library:
        return
    if obj.data.library:
        _unlock(obj)
        obj.data = obj.data.override_create()
    _unlock(obj.data)


def _unlock(block: bpy.types.ID) -> None:
    """Make an override editable. Blender makes most of a hierarchy read-only at first."""
    if block.override_library and block.override_library.is_system_override:
        block.override_library.is_system_override = False


def remove_stored(items: Any, index: int) -> None:
    """Remove an item of a collection property, or raise if there is none or it comes from a library."""
    if index >= len(items):
        raise PuppetryError("That is not in the list")
    try:
        items.remove(index)
    except TypeError as error:
        raise PuppetryError(
            f'"{items[index].name}" comes from {_file_of(items.id_data)}. Remove it in that file'
        ) from error


def local_collection(scene: bpy.types.Scene, *wanted: bpy.types.Collection) -> bpy.types.Collection:
    """Return the first of some collections that can take a new object, or else the scene's own."""
    return next(filter(is_local, wanted), scene.collection)
