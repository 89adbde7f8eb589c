"""Making armatures, and one that plays a clip."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....common.arrays import Array
from ...curves.keys import Keys
from ...mocap.clip import Clip
from ..core.actions import Channel, assign_action, new_action, rotation_channels, write_keys
from ..core.frame_rate import rate_of


def add_armature(context: bpy.types.Context, name: str, clip: Clip, every_sample: bool) -> bpy.types.Object:
    """It is keyed by time from the scene's first frame: on every frame, or else at every sample."""
    scene = context.scene
    obj = new_armature(context, name)
    names = _add_bones(obj, clip)
    times = clip.times
    if not every_sample:
        times = np.arange(int(times[-1] * rate_of(scene) + 0.01) + 1) / rate_of(scene)
        clip = clip.sampled(times)
    action = new_action(name, obj)
    write_keys(action, bone_channels(obj, names, clip, scene.frame_start + times * rate_of(scene)))
    assign_action(obj, action)
    return obj


def _add_bones(obj: bpy.types.Object, clip: Clip) -> list[str]:
    """Returns each joint's bone, whose name Blender may have shortened or numbered."""
    offsets = np.array([joint.offset for joint in clip.joints]) @ clip.to_world.T
    heads = offsets.copy()
    below = [list[int]() for _ in clip.joints]
    for index, joint in enumerate(clip.joints):
        if joint.parent >= 0:
            heads[index] += heads[joint.parent]
            below[joint.parent].append(index)
    stub = max(0.02 * np.ptp(heads, axis=0).max(), 0.01)
    names: list[str] = []
    with editing(obj) as bones:
        for index, joint in enumerate(clip.joints):
            ends = offsets[below[index]] if below[index] else [clip.to_world @ (joint.tip or (0, 0, 0))]
            along = np.mean(ends, axis=0)
            if np.linalg.norm(along) <= 0.05 * stub:  # Blender deletes a bone that has no length
                along = np.array([0, 0, stub])
            parent = names[joint.parent] if joint.parent >= 0 else ""
            names.append(add_bone(bones, joint.name, heads[index], heads[index] + along, parent))
    return names


def new_armature(context: bpy.types.Context, name: str) -> bpy.types.Object:
    """With no bones yet, selected and active."""
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    context.collection.objects.link(obj)
    select_only(context, obj)
    return obj


def leave_pose_mode(context: bpy.types.Context) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def select_only(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


@contextmanager
def editing(obj: bpy.types.Object) -> Iterator[Any]:
    """The edit bones of the active armature."""
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield obj.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def add_bone(bones: Any, name: str, head: Array, tail: Array, parent: str) -> str:
    """Its Z axis points to the front, or else up. Returns the name that it got."""
    bone = bones.new(name)
    bone.head = head
    bone.tail = tail
    bone.parent = bones.get(parent)
    bone.align_roll(Vector((0, -1, 0) if abs(bone.vector.normalized().y) < 0.8 else (0, 0, 1)))
    return str(bone.name)


def bone_poses(
    obj: bpy.types.Object, names: list[str], clip: Clip, size: float = 1
) -> Iterator[tuple[bpy.types.PoseBone, Array, Array | None]]:
    """Each bone with its rotations and any locations, in its own space.

    The armature's rest pose in the world is the clip's, `size` times as large.
    """
    for index, name in enumerate(names):
        bone = obj.pose.bones[name]
        rotations = clip.rotations[:, index]
        to_bone = (
            np.linalg.inv(np.array(obj.matrix_world @ bone.bone.matrix_local)[:3, :3]) @ clip.to_world * size
        )
        axes = to_bone / np.cbrt(np.linalg.det(to_bone))
        moves = (clip.travel[index] - clip.joints[index].offset) @ to_bone.T if index in clip.travel else None
        yield bone, np.c_[rotations[:, :3] @ axes.T, rotations[:, 3]], moves


def bone_channels(obj: bpy.types.Object, names: list[str], clip: Clip, frames: Array) -> dict[Channel, Keys]:
    channels: dict[Channel, Array] = {}
    for bone, rotations, moves in bone_poses(obj, names, clip):
        channels |= rotation_channels(bone, rotations)
        if moves is not None:
            channels |= {(bone.path_from_id("location"), at): column for at, column in enumerate(moves.T)}
    return {channel: Keys(frames, values) for channel, values in channels.items()}
