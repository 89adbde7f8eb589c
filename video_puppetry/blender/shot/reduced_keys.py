"""Keying a rig's values with few keys, and checking the result as Blender plays it."""

import re

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work, scaled_progress
from ...curves.combining import kind_of
from ...curves.rotation_modes import property_of
from ...shot.reduction import Curve, Node, reduced_keys
from ..core import nla_stack
from ..core.actions import bone_in, write_keys
from ..rigs import skeletons
from ..rigs.channel_values import ChannelValues, keys_of, owner_of, present_value
from ..rigs.flat_rig import is_flat
from ..rigs.sampling import sample

_MARGIN = 0.96  # of the tolerance. The rest is for the rounding of Blender's curves, and of an export
# Bones that Rigify's skeleton leaves out, and that lie furthest from it. All of them would be slow to check.
_RIGIFY_EXTREMITY = re.compile(r"ORG-(f_\w+|thumb)\.03\.[LR]|ORG-(chin|nose|forehead\.[LR]\.001)")
_CHECKS = 7  # after which every frame gets keys
_STILL = 2e-6  # the range of a channel that has only rounding errors


def reduced_action(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    values: ChannelValues,
    frames: Array,
    tolerance: float,
    name: str,
) -> Work[tuple[bpy.types.Action, float]]:
    """Return a new action for some values, and how far its furthest joint strays from them.

    `tolerance` is in the scene's units, and at 0 every frame has keys. Use it inside `nla_stack.editing`.
    """
    joints = {bone.name for bone in skeletons.skeleton_bones(obj)}
    if skeletons.is_rigify(obj):
        joints |= set(filter(_RIGIFY_EXTREMITY.fullmatch, obj.pose.bones.keys()))
    wanted = joints if is_flat(obj) else joints | set(map(bone_in, values))  # a drawing's root is not sampled
    bones = sorted(
        (bone for bone in obj.pose.bones if bone.name in wanted), key=lambda b: len(b.parent_recursive)
    )
    names = [bone.name for bone in bones]
    is_joint = [name in joints for name in names]
    values = {path: _without_noise(columns) for path, columns in values.items()}
    channels = keys_of(obj, values, frames)
    changing = [
        (path, index)
        for (path, index), keys in channels.items()
        if np.ptp(keys.values) and not keys.stepped and bone_in(path) in ("", *wanted)
    ]
    with nla_stack.keying_alone(obj, name, keeps_keys=False) as (action, _):
        write_keys(action, channels)
        if not (tolerance and changing):
            return action, 0.0
        exact = yield from scaled_progress(sample(scene, obj, names, frames), 0, 0.2)
        matrices = [exact.object_matrices, *exact.in_world.swapaxes(0, 1)]
        nodes = [
            _node(obj, owner, names, values, own) for owner, own in zip([obj, *bones], matrices, strict=True)
        ]
        curves = [_curve(obj, names, path, index, values[path][:, index]) for path, index in changing]
        failures = np.zeros(len(frames))
        for done in range(_CHECKS + 1):
            start, middle, end = 1 - 0.8 * 0.4 ** np.array([done, done + 0.5, done + 1])
            if done < _CHECKS:
                reducing = reduced_keys(nodes, curves, frames, _MARGIN * tolerance, failures)
                keys = yield from scaled_progress(reducing, start, middle)
                write_keys(action, channels | dict(zip(changing, keys, strict=True)))
            else:
                write_keys(action, channels)
            played = yield from scaled_progress(sample(scene, obj, names, frames), middle, end)
            errors = np.linalg.norm((played.in_world - exact.in_world)[..., :3, 3], axis=2)[:, is_joint].max(
                1
            )
            if errors.max() <= tolerance:
                break
            failures += (errors > _MARGIN * tolerance) * max(done - 1, 1)
    return action, float(errors.max())


def _without_noise(columns: Array) -> Array:
    return np.where(np.ptp(columns, axis=0) > _STILL * np.maximum(np.abs(columns[0]), 1), columns, columns[0])


def _node(
    obj: bpy.types.Object, owner: bpy.types.PoseBone, names: list[str], values: ChannelValues, matrices: Array
) -> Node:
    """Return the object, which is node 0, or one of the named bones, which follow it."""
    parent = -1
    if owner != obj:
        parent = next((1 + names.index(one.name) for one in owner.parent_recursive if one.name in names), 0)
    own = {}
    for kind in ("location", property_of(owner.rotation_mode), "scale"):
        path = owner.path_from_id(kind)
        own[kind] = values[path] if path in values else np.array([present_value(obj, path)] * len(matrices))
    return Node(parent, owner.rotation_mode, own, matrices)


def _curve(obj: bpy.types.Object, names: list[str], path: str, index: int, values: Array) -> Curve:
    owner = owner_of(obj, path)
    if owner is None or kind_of(path) not in ("location", property_of(owner.rotation_mode), "scale"):
        return Curve(-1, "", index, values)
    return Curve(0 if owner == obj else 1 + names.index(owner.name), kind_of(path), index, values)
