"""Performing a character that moves already. Each pose adds its difference from the idle one."""

from collections.abc import Mapping

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import finish
from ...curves.combining import DEFAULTS, combined, difference, kind_of
from ...pads.pose_blending import Values
from ..core import nla, nla_stack
from ..core.actions import Channel, bone_in, curves_of_strip, cycles, fcurves_of
from ..core.performance_strip import baked_strip
from ..core.pose_values import SHAPE
from ..rigs.sampling import sample


def _strips(block: bpy.types.ID) -> list[bpy.types.NlaStrip]:
    data = block.animation_data
    baked = baked_strip(block)[1]
    tracks = (track for track in data.nla_tracks if not track.mute) if data and data.use_nla else ()
    return [
        strip
        for track in tracks
        for strip in track.strips
        if strip.action and not strip.mute and strip != baked
    ]


def base_channels(rig: bpy.types.Object, block: bpy.types.ID) -> set[Channel]:
    """Of the rig or its shape keys: those that a performance goes on top of. With none, it replaces."""
    if not rig.video_puppetry_character.adds:
        return set()
    curves = [curve for strip in _strips(block) for curve in curves_of_strip(strip)]
    curves += [] if nla.active_action_combines(block) else fcurves_of(block)
    return {(curve.data_path, curve.array_index) for curve in curves if not curve.mute}


def last_frame(scene: bpy.types.Scene, rig: bpy.types.Object) -> int:
    """Of its own motion."""
    if not rig.video_puppetry_character.adds:
        return 0
    ends = [strip.frame_end for strip in _strips(rig)]
    if not nla.active_action_combines(rig) and (curves := fcurves_of(rig)):
        ends.append(scene.frame_end if cycles(curves) else rig.animation_data.action.frame_range[1])
    return round(max(ends, default=0))


def bases_of(own: set[Channel], idle: Values) -> dict[str, Array]:
    """(1, channels) by data path: what a strip's values are taken from, to combine with those channels."""
    bases = {}
    for path in {path for path, _ in own} & idle.keys():
        if path.startswith(SHAPE):
            bases[path] = np.array([idle[path]]) - bpy.types.ShapeKey.bl_rna.properties["value"].default
        elif kind_of(path) in DEFAULTS:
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
    keyed = (
        {path for path, _ in base_channels(rig, rig) if kind_of(path) in DEFAULTS}
        & values.keys()
        & idle.keys()
    )
    result = {path: list(one) for path, one in values.items()}
    paths = sorted(keyed)
    if not paths:
        return result
    frame = np.array([scene.frame_current])
    with nla_stack.performance_muted(rig):
        playing = finish(sample(scene, rig, [bone_in(path) for path in paths], frame, keyed=True)).keyed
    for at, path in enumerate(paths):
        old, new = (playing[kind_of(path)][:, at], np.array([idle[path]]))[:: 1 if onto_idle else -1]
        if np.allclose(values[path], old[0], atol=1e-5):
            result[path] = new[0].tolist()
        else:
            result[path] = combined(path, new, difference(path, old, np.array([values[path]])))[0].tolist()
    return result
