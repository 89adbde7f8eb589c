"""Making armatures, and turning a clip into an armature's bones and keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....common.arrays import Array
from ...curves.keys import Keys
from ...mocap.clip import Clip
from ..core.actions import Channel, assign_action, new_action, rotation_channels, write_keys
from ..core.frame_rate import rate_of
from ..core.linked_data import local_collection
from .flat_rig import placement_of


def add_armature(context: bpy.types.Context, name: str, clip: Clip, every_sample: bool) -> bpy.types.Object:
    """Add an armature that plays a clip at its true speed, from the scene's first frame.

    It is keyed on each frame of the scene, or with `every_sample` at each of the clip's own times.
    """
    scene = context.scene
    clip = replace(clip, metres=clip.metres / metres_per_unit(scene))
    obj = new_armature(context, name)
    names = _add_bones(obj, clip)
    rate = rate_of(scene)
    times = clip.times
    if not every_sample:
        frame_count = int(times[-1] * rate + 0.01) + 1  # rounding must not lose the last frame
        times = np.arange(frame_count) / rate
        clip = clip.sampled(times)
    frames = scene.frame_start + times * rate
    action = new_action(name, obj)
    write_keys(action, bone_channels(obj, names, clip, frames))
    assign_action(obj, action)
    return obj


def metres_per_unit(scene: bpy.types.Scene) -> float:
    """Return the length of one of a scene's units, which is its Unit Scale."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(units.scale_length)


def _add_bones(obj: bpy.types.Object, clip: Clip) -> list[str]:
    """Add a bone for each joint, and return their names, which Blender may have shortened or numbered."""
    offsets = np.array([joint.offset for joint in clip.joints]) @ clip.to_world.T
    heads = offsets.copy()
    children = [list[int]() for _ in clip.joints]
    for index, joint in enumerate(clip.joints):
        if joint.parent >= 0:
            heads[index] += heads[joint.parent]
            children[joint.parent].append(index)
    stub_length = max(0.02 * np.ptp(heads, axis=0).max(), 0.01)  # metres
    names: list[str] = []
    with edit_bones(obj) as bones:
        for index, joint in enumerate(clip.joints):
            tip = clip.to_world @ (joint.tip or (0, 0, 0))
            ends = offsets[children[index]] if children[index] else [tip]
            head_to_tail = np.mean(ends, axis=0)
            # Blender deletes a bone that has no length.
            if np.linalg.norm(head_to_tail) <= 0.05 * stub_length:
                head_to_tail = np.array([0, 0, stub_length])
            parent = names[joint.parent] if joint.parent >= 0 else ""
            names.append(add_bone(bones, joint.name, heads[index], heads[index] + head_to_tail, parent))
    return names


def new_armature(context: bpy.types.Context, name: str) -> bpy.types.Object:
    """Add an armature with no bones yet, selected and active."""
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    local_collection(context.scene, context.collection).objects.link(obj)
    select_only(context, obj)
    return obj


def enter_object_mode(context: bpy.types.Context) -> None:
    """Switch to Object Mode from any other mode."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def select_only(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    """Make an object the active one, and the only one that is selected."""
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


@contextmanager
def edit_bones(obj: bpy.types.Object) -> Iterator[Any]:
    """Enter Edit Mode for a while, and yield the armature's edit bones. It must be the active object."""
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield obj.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def add_bone(bones: Any, name: str, head: Array, tail: Array, parent: str) -> str:
    """Add an edit bone whose Z axis points to the front, or else up. Return the name that it got."""
    bone = bones.new(name)
    bone.head = head
    bone.tail = tail
    bone.parent = bones.get(parent)
    can_face_front = abs(bone.vector.normalized().y) < 0.8
    bone.align_roll(Vector((0, -1, 0) if can_face_front else (0, 0, 1)))
    return str(bone.name)


def bone_poses(
    obj: bpy.types.Object, names: list[str], clip: Clip, size: float = 1
) -> Iterator[tuple[bpy.types.PoseBone, Array, Array | None]]:
    """Yield each bone with its (frames, 4) rotations and (frames, 3) locations or None, in its own space.

    `names` has the bone of each of the clip's joints.
    The armature's rest pose in the world must be the clip's, `size` times as large.
    """
    for index, name in enumerate(names):
        bone = obj.pose.bones[name]
        rotations = clip.rotations[:, index]
        rest_in_world = np.array(placement_of(obj) @ bone.bone.matrix_local)[:3, :3]
        to_bone = np.linalg.inv(rest_in_world) @ clip.to_world * size
        axes = to_bone / np.cbrt(np.linalg.det(to_bone))  # without the scale
        locations = None
        if index in clip.travel:
            locations = (clip.travel[index] - clip.joints[index].offset) @ to_bone.T
        yield bone, np.c_[rotations[:, :3] @ axes.T, rotations[:, 3]], locations


def bone_channels(obj: bpy.types.Object, names: list[str], clip: Clip, frames: Array) -> dict[Channel, Keys]:
    """Return the keys that make an armature play a clip. `frames` has the scene's frame for each pose."""
    channels: dict[Channel, Array] = {}
    for bone, rotations, locations in bone_poses(obj, names, clip):
        channels |= rotation_channels(bone, rotations)
        if locations is not None:
            path = bone.path_from_id("location")
            channels |= {(path, index): column for index, column in enumerate(locations.T)}
    return {channel: Keys(frames, values) for channel, values in channels.items()}
