"""Performing a character that moves already. Each pose adds its difference from the idle one."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...vision.records import Array
from ..curves.combining import DEFAULTS, combined, difference, kind_of
from ..pads.repertoire import Values
from ..work import finish
from . import nla
from .actions import Channel, bone_in, curves_of_strip, fcurves_of
from .sampling import sample


def _strips(rig: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    data, baked = rig.animation_data, nla.baked_strip(rig)[1]
    tracks = (track for track in data.nla_tracks if not track.mute) if data and data.use_nla else ()
    return [
        strip
        for track in tracks
        for strip in track.strips
        if strip.action and not strip.mute and strip != baked
    ]


def own_channels(rig: bpy.types.Object) -> set[Channel]:
    """Those that the performance goes on top of. With none, it replaces whatever is under it."""
    if not rig.video_puppetry_character.adds:
        return set()
    curves = [curve for strip in _strips(rig) for curve in curves_of_strip(strip)]
    curves += [] if nla.has_fixes(rig) else fcurves_of(rig)
    return {(curve.data_path, curve.array_index) for curve in curves if not curve.mute}


def last_frame(rig: bpy.types.Object) -> int:
    """Of its own motion, once that is under the performance."""
    return round(max((strip.frame_end for strip in _strips(rig)), default=0))


def bases_of(own: set[Channel], idle: Values) -> dict[str, Array]:
    """(1, channels) by data path: what a strip's values are taken from, to combine with those channels."""
    bases = {}
    for path in {path for path, _ in own if kind_of(path) in DEFAULTS} & idle.keys():
        is_keyed = [(path, at) in own or "quaternion" in kind_of(path) for at in range(len(idle[path]))]
        bases[path] = np.where(is_keyed, idle[path], DEFAULTS[kind_of(path)])[None]
    return bases


def added(own: set[Channel], bases: Mapping[str, Array], values: Mapping[str, Array]) -> dict[Channel, Array]:
    """What a Combine strip must hold. A keyed switch is left to its keys."""
    changes = {
        path: difference(path, np.broadcast_to(bases[path], one.shape), one) if path in bases else one
        for path, one in values.items()
        if path in bases or (path, 0) not in own
    }
    return {(path, at): column for path, one in changes.items() for at, column in enumerate(one.T)}


def rebased(
    scene: bpy.types.Scene, rig: bpy.types.Object, values: Values, idle: Values, onto_idle: bool
) -> dict[str, list[float]]:
    """A pose on top of this frame's motion, as one on top of the idle pose, or the other way round."""
    keyed = {path for path, _ in own_channels(rig) if kind_of(path) in DEFAULTS} & values.keys() & idle.keys()
    result, paths = {path: list(one) for path, one in values.items()}, sorted(keyed)
    if not paths:
        return result
    frame = np.array([scene.frame_current])
    playing = finish(sample(scene, rig, [bone_in(path) for path in paths], frame, keyed=True)).keyed
    for at, path in enumerate(paths):
        old, new = (playing[kind_of(path)][:, at], np.array([idle[path]]))[:: 1 if onto_idle else -1]
        if np.allclose(values[path], old[0], atol=1e-5):
            result[path] = new[0].tolist()
        else:
            result[path] = combined(path, new, difference(path, old, np.array([values[path]])))[0].tolist()
    return result
