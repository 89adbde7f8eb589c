"""Who a voice can belong to: a puppet, or a 3D character that has shape keys."""

from collections.abc import Callable
from typing import Any

import bpy

from ..core.pose_values import FLAT, shaped_objects


def speaker_property(name: str, description: str, update: Callable[..., None]) -> Any:
    """Make an object property for a scene's settings, which offers those of its objects that can speak."""

    def is_offered(settings: Any, obj: bpy.types.Object) -> bool:
        is_rig = obj.type == "ARMATURE" and FLAT not in obj.data
        can_speak = obj.video_puppetry.id or is_rig or getattr(obj.data, "shape_keys", None)
        return bool(can_speak) and obj.name in settings.id_data.objects

    return bpy.props.PointerProperty(
        type=bpy.types.Object, name=name, description=description, poll=is_offered, update=update
    )


def speaker_id(obj: bpy.types.Object) -> str:
    """Return what a voice knows its speaker by during a bake, which for a puppet is its id."""
    return str(obj.video_puppetry.id or f"object {obj.session_uid}")


def face_meshes(speaker: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the objects with shape keys that a 3D speaker is, carries or deforms."""
    own = [speaker] if getattr(speaker.data, "shape_keys", None) else []
    return own + shaped_objects(speaker)
