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
from ..core.actions import assign_action, fcurves_of, new_action, replace_keys, sampled
from ..core.linked_data import local_collection

_TOLERANCE = 0.004  # how far a curve may stray from the recorded weight
_EMPTY_CHECKSUM = "0"  # of a pass with no weights


def _weight_curves(empty: bpy.types.Object | None) -> dict[str, Any]:
    """Return the F-curves of an Empty's custom properties, by weight's name."""
    if not empty:
        return {}
    return {
        bpy.utils.unescape_identifier(curve.data_path[2:-2]): curve  # the path is ["name"]
        for curve in fcurves_of(empty)
        if curve.data_path.startswith('["')
    }


def read_weights(rig: bpy.types.Object, frames: Array) -> dict[str, Array]:
    """Return a character's (frames,) weights by name, from its curves that are not muted."""
    curves = _weight_curves(rig.video_puppetry_character.weights)
    return {name: sampled(curve, frames) for name, curve in curves.items() if not curve.mute}


def write_weights(rig: bpy.types.Object, weights: Mapping[str, Array], frames: Array, shift: int) -> str:
    """Write (frames,) weights as curves, in the passes whose takes have changed. Edits to the others stay.

    `shift` is how many frames the film's start has moved since they were last written.
    Edits that have to go are kept in a copy of the action. Return its name, or "".
    """
    if not (weights or rig.video_puppetry_character.weights):
        return ""
    empty = _ensure_empty(rig)
    edited_name = ""
    action = empty.animation_data.action
    for kind in PASSES:
        pass_weights = {
            name: weights[name] for name in sorted(weights) if pass_of(name) == kind and weights[name].any()
        }
        source_checksum = _source_checksum(pass_weights, frames)
        if shift and action.get(f"{kind} source") == _source_checksum(pass_weights, frames - shift):
            _shift_pass(empty, kind, shift)
            action[f"{kind} source"] = source_checksum
        if action.get(f"{kind} source", _EMPTY_CHECKSUM) == source_checksum:
            continue
        written_checksum = action.get(f"{kind} written", _EMPTY_CHECKSUM)
        if not edited_name and written_checksum != _keys_checksum(empty, kind):
            edited = action.copy()
            edited.name = f"{empty.name} Edited"
            edited.use_fake_user = True
            edited_name = edited.name
        _replace_pass(empty, kind, pass_weights, frames)
        action[f"{kind} source"] = source_checksum
        action[f"{kind} written"] = _keys_checksum(empty, kind)
    return edited_name


def _shift_pass(empty: bpy.types.Object, kind: str, shift: int) -> None:
    """Move one pass's keys by some frames, with any edits to them."""
    action = empty.animation_data.action
    was_edited = action[f"{kind} written"] != _keys_checksum(empty, kind)
    for name, curve in _weight_curves(empty).items():
        for key in curve.keyframe_points if pass_of(name) == kind else ():
            for point in (key.co, key.handle_left, key.handle_right):
                point.x += shift
    if not was_edited:
        action[f"{kind} written"] = _keys_checksum(empty, kind)


def _replace_pass(empty: bpy.types.Object, kind: str, weights: Mapping[str, Array], frames: Array) -> None:
    """Replace the custom properties and the curves of one pass with those of some (frames,) weights."""
    for name, curve in _weight_curves(empty).items():
        if pass_of(name) == kind:
            fcurves_of(empty).remove(curve)
            empty.pop(name, None)
    for name, values in weights.items():
        empty[name] = 0.0
        kept = needed_keys([values], _TOLERANCE)
        keys = Keys(frames[kept], values[kept], slopes=slopes_of(values)[kept])
        path = f'["{bpy.utils.escape_identifier(name)}"]'
        replace_keys(empty, {(path, 0): keys})


def _ensure_empty(rig: bpy.types.Object) -> bpy.types.Object:
    """Return the Empty that holds a character's weights. It is made, linked and animated if need be."""
    character = rig.video_puppetry_character
    if character.weights is None:
        character.weights = bpy.data.objects.new(f"{rig.name} Weights", None)
        character.weights.parent = rig
        character.weights.empty_display_size = 0.1
    if not character.weights.users_collection:
        local_collection(rig.users_scene[0], *rig.users_collection).objects.link(character.weights)
    if not (character.weights.animation_data and character.weights.animation_data.action):
        assign_action(character.weights, new_action(character.weights.name, character.weights))
    return character.weights


def _source_checksum(weights: Mapping[str, Array], frames: Array) -> str:
    """Return a checksum of the (frames,) weights that the takes give one pass."""
    return _checksum({name: _trimmed(values, frames) for name, values in weights.items()})


def _trimmed(values: Array, frames: Array) -> Array:
    """Return the first frame's number and then rounded weights, less any zeros at the end, for a checksum.

    A longer film with nothing new in a pass is then no change.
    """
    return np.r_[frames[0], np.trim_zeros(values.round(4), "b")]


def _checksum(arrays: Mapping[str, Array]) -> str:
    """Return the CRC-32 of some arrays and their names, in decimal."""
    return str(zlib.crc32(b"".join(name.encode() + values.tobytes() for name, values in arrays.items())))


def _keys_checksum(empty: bpy.types.Object, kind: str) -> str:
    """Return a checksum of the keys in one pass, which tells whether the user has edited them."""
    curves = _weight_curves(empty)
    names = sorted(name for name in curves if pass_of(name) == kind)
    return _checksum({name: np.array([key.co[:] for key in curves[name].keyframe_points]) for name in names})
