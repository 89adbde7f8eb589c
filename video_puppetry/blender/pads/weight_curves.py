"""A character's weights as F-curves to edit. They are properties of an Empty under its rig."""

import zlib
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ...curves.keys import Keys
from ...curves.reduction import needed_keys, slopes_of
from ...pads.weights import PASSES, pass_of
from ..core.actions import assign_action, fcurves_of, new_action, replace_keys

_TOLERANCE = 0.004


def _curves(holder: bpy.types.Object | None) -> dict[str, Any]:
    curves = fcurves_of(holder) if holder else ()
    return {
        bpy.utils.unescape_identifier(one.data_path[2:-2]): one
        for one in curves
        if one.data_path.startswith('["')
    }


def read_weights(rig: bpy.types.Object, frames: Array) -> dict[str, Array]:
    curves = _curves(rig.video_puppetry_character.weights)
    return {
        name: np.array([*map(one.evaluate, frames.tolist())]) for name, one in curves.items() if not one.mute
    }


def write_weights(rig: bpy.types.Object, weights: Mapping[str, Array], frames: Array) -> str:
    """Only passes whose takes have changed are written, so edits to the others stay.

    Edits that have to go are kept in a copy of the action, whose name is returned.
    """
    if not (weights or rig.video_puppetry_character.weights):
        return ""
    holder = _holder(rig)
    put_aside = ""
    action = holder.animation_data.action
    for kind in PASSES:
        own = {
            name: weights[name] for name in sorted(weights) if pass_of(name) == kind and weights[name].any()
        }
        if action.get(f"{kind} source", "0") == (
            source := _checksum({name: _trimmed(one, frames) for name, one in own.items()})
        ):
            continue
        if not put_aside and action.get(f"{kind} written", "0") != _written(holder, kind):
            edited = action.copy()
            edited.name = f"{holder.name} Edited"
            edited.use_fake_user = True
            put_aside = edited.name
        for name, curve in _curves(holder).items():
            if pass_of(name) == kind:
                fcurves_of(holder).remove(curve)
                holder.pop(name, None)
        for name, values in own.items():
            holder[name] = 0.0
            kept = needed_keys([values], _TOLERANCE)
            keys = Keys(frames[kept], values[kept], slopes=slopes_of(values)[kept])
            replace_keys(holder, {(f'["{bpy.utils.escape_identifier(name)}"]', 0): keys})
        action[f"{kind} source"] = source
        action[f"{kind} written"] = _written(holder, kind)
    return put_aside


def _holder(rig: bpy.types.Object) -> bpy.types.Object:
    own = rig.video_puppetry_character
    if own.weights is None:
        own.weights = bpy.data.objects.new(f"{rig.name} Weights", None)
        own.weights.parent = rig
        own.weights.empty_display_size = 0.1
    if not own.weights.users_collection:
        rig.users_collection[0].objects.link(own.weights)
    if not (own.weights.animation_data and own.weights.animation_data.action):
        assign_action(own.weights, new_action(own.weights.name, own.weights))
    return own.weights


def _trimmed(values: Array, frames: Array) -> Array:
    """So that a longer film, with nothing new in this pass, is no change."""
    return np.r_[frames[0], np.trim_zeros(values.round(4), "b")]


def _checksum(arrays: Mapping[str, Array]) -> str:
    return str(zlib.crc32(b"".join(name.encode() + values.tobytes() for name, values in arrays.items())))


def _written(holder: bpy.types.Object, kind: str) -> str:
    curves = sorted(item for item in _curves(holder).items() if pass_of(item[0]) == kind)
    return _checksum({name: np.array([key.co[:] for key in curve.keyframe_points]) for name, curve in curves})
