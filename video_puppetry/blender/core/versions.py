"""The version of the settings that scenes and objects store."""

from collections.abc import Iterator
from typing import Any

import bpy

from ....common.errors import PuppetryError, check_format

FORMAT = 1
OBJECT_GROUPS = (
    "video_puppetry",
    "video_puppetry_mocap",
    "video_puppetry_texture",
    "video_puppetry_character",
)
SCENE_GROUPS = ("video_puppetry", "video_puppetry_search", "video_puppetry_pads", "video_puppetry_link")


class Versioned:
    format: bpy.props.IntProperty(name="Format", description="The version of what is stored here")


def _groups_of(block: bpy.types.ID) -> Iterator[Any]:
    names = SCENE_GROUPS if isinstance(block, bpy.types.Scene) else OBJECT_GROUPS
    return (getattr(block, name) for name in names if block.is_property_set(name))


def require_readable(*blocks: bpy.types.ID | None) -> None:
    for block in filter(None, blocks):
        for group in _groups_of(block):
            check_format(f'"{block.name}"', group.format, FORMAT)


def unreadable_reason(context: bpy.types.Context) -> str:
    """Why the scene and the active object must be left alone, if they must."""
    try:
        require_readable(context.scene, context.object)
    except PuppetryError as error:
        return str(error)
    return ""


def stamp_file() -> None:
    """Blender does not save a property that is at its default, so the version has to be set."""
    for block in (one for one in (*bpy.data.scenes, *bpy.data.objects) if not one.library):
        for group in _groups_of(block):
            own = (one.identifier for one in group.bl_rna.properties if one.is_runtime)
            if not group.format and any(map(group.is_property_set, own)):
                group.format = FORMAT
