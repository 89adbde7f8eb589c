"""Where an object is when nothing moves it.

That is simply its transform, except in the channels that are baked. For those it is noted on the object,
and put back when they no longer are.
"""

import json
from collections.abc import Collection, Mapping

import bpy
import numpy as np

from ....common.arrays import Array
from ...film.part import RestTransform
from ..core.actions import Channel, fcurves_of, turn_about_y, turn_of

_NOTE = "video_puppetry_home"  # the rest values of the baked fields
# The fields that can be baked, with the values that Blender combines keys onto. "turn" is radians about Y,
# which is clockwise from the front and so the opposite of a RestTransform's.
NEUTRAL = {"x": 0.0, "y": 0.0, "z": 0.0, "turn": 0.0, "scale_x": 1.0, "scale_z": 1.0, "hidden": 0.0}
TRANSFORM_FIELDS = tuple(field for field in NEUTRAL if field != "hidden")
_CHANNELS = {
    "x": [("location", 0)],
    "y": [("location", 1)],
    "z": [("location", 2)],
    "scale_x": [("scale", 0)],
    "scale_z": [("scale", 2)],
    "hidden": [("hide_viewport", 0), ("hide_render", 0)],
}


def channels_of(obj: bpy.types.Object, field: str, values: Array) -> dict[Channel, Array]:
    """Convert the values of one field to those of the object's channels that hold it."""
    return turn_about_y(obj, values) if field == "turn" else dict.fromkeys(_CHANNELS[field], values)


def current_values(obj: bpy.types.Object) -> dict[str, float]:
    """Return an object's present transform and visibility, by field."""
    values = (*obj.location, turn_of(obj), obj.scale.x, obj.scale.z, float(obj.hide_render))
    return dict(zip(NEUTRAL, values, strict=True))


def set_values(obj: bpy.types.Object, values: Mapping[str, float]) -> None:
    """Set some fields of an object's present transform and visibility. The noted rest values stay."""
    for field, value in values.items():
        if field == "hidden":
            obj.hide_viewport = obj.hide_render = bool(value)
            continue
        for (path, index), component in channels_of(obj, field, np.array(value)).items():
            getattr(obj, path)[index] = float(component)


def baked_fields(obj: bpy.types.Object) -> dict[str, float]:
    """Return the fields of an object that are baked, each with its rest value."""
    if obj.video_puppetry.rest:
        return dict(json.loads(obj.video_puppetry.rest))
    return {} if obj.override_library else dict(obj.get(_NOTE, {}))  # that note would be its library's


def _set_baked_fields(obj: bpy.types.Object, fields: dict[str, float]) -> None:
    text = json.dumps(fields) if fields and obj.override_library else ""  # it keeps no custom property
    if obj.video_puppetry.rest != text:
        obj.video_puppetry.rest = text
    if fields and not text:
        obj[_NOTE] = fields
    else:
        obj.pop(_NOTE, None)


def hand_keyed_fields(obj: bpy.types.Object) -> set[str]:
    """Return the fields that have unmuted curves in the active action, where the user's own keys go."""
    keyed_channels = {(curve.data_path, curve.array_index) for curve in fcurves_of(obj) if not curve.mute}
    if not keyed_channels:
        return set()
    return {field for field in NEUTRAL if keyed_channels & channels_of(obj, field, np.zeros(1)).keys()}


def rest_values(obj: bpy.types.Object) -> dict[str, float]:
    """Return the rest value of every field.

    Keys that the user set on a field that is not baked count from its neutral value, as they do in Blender.
    """
    by_hand = {field: NEUTRAL[field] for field in hand_keyed_fields(obj)}
    return current_values(obj) | by_hand | baked_fields(obj)


def rest_of(obj: bpy.types.Object) -> RestTransform:
    """Return an object's rest transform, in its parent's space."""
    x, y, z, turn, scale_x, scale_z, hidden = rest_values(obj).values()
    return RestTransform(complex(x, z), y, -turn, scale_x, scale_z, not hidden)


def note_baked(obj: bpy.types.Object, fields: Collection[str]) -> None:
    """Note the rest values of the fields that are about to be baked, and put the other fields back at rest.

    Call it before those fields are keyed.
    """
    rest = rest_values(obj)
    set_values(obj, {field: value for field, value in baked_fields(obj).items() if field not in fields})
    _set_baked_fields(obj, {field: rest[field] for field in fields})


def forget(obj: bpy.types.Object) -> None:
    """Drop the noted rest values, so that where the object is now becomes its rest transform."""
    _set_baked_fields(obj, {})


def change_rest(obj: bpy.types.Object, values: Mapping[str, float]) -> None:
    """Set some fields of an object's rest transform, whether they are baked or not, and move it there."""
    set_values(obj, values)
    _set_baked_fields(obj, {field: float(values.get(field, old)) for field, old in baked_fields(obj).items()})


def set_rest_angle(obj: bpy.types.Object, angle: float) -> None:
    """Set the angle at which an object rests, in radians anticlockwise from the front."""
    change_rest(obj, {"turn": -angle})


def has_baked_motion(obj: bpy.types.Object) -> bool:
    """Return whether an object's place or turn is baked."""
    return bool({"x", "turn"} & baked_fields(obj).keys())
