"""The keys of a Combine strip that turns a rig's motion into another."""

from collections.abc import Callable, Collection

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work, scaled_progress
from ...curves import quaternions
from ...curves.combining import difference
from ...curves.keys import Keys
from ...curves.rotation_modes import property_of, rotations_in, values_near
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ..core.actions import Channel
from . import skeletons
from .control_keys import location_axes
from .controls import Control, controls_of
from .sampling import rotations_of, sample

_UNCHANGED = 2e-6  # radians, or shares of the rig's size


def difference_keys(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid | None,
    frames: Array,
    *,
    played: Clip,
    wanted: Clip,
    remade: Collection[int],
    show: Callable[[dict[Channel, Keys]], None],
) -> Work[dict[Channel, Keys]]:
    """Return the keys that make a rig play `wanted` in place of `played`. `show` plays keys on top.

    A control moves rigidly with its joint. That of a `remade` joint first goes back to its place at rest.
    """
    rest = skeletons.rest_clip(obj)
    old = _placements(played)
    new = _placements(wanted)
    moves = new @ np.linalg.inv(old)
    at_rest = np.linalg.inv(_placements(rest)[0])
    is_plain = not any(bone.constraints for bone in obj.pose.bones)
    changed = np.abs(moves - (moves[:, rest.parents] if is_plain else np.eye(4))).max((0, 2, 3)) > _UNCHANGED
    changed |= (np.array(rest.parents) < 0) & (np.abs(moves - np.eye(4)).max((0, 2, 3)) > _UNCHANGED)
    controls = controls_of(obj, body, np.flatnonzero(changed).tolist())
    bones = {control: obj.pose.bones[control.bone] for control in controls}
    names = sorted({one.name for bone in bones.values() for one in (bone, bone.parent) if one})
    levels = [0] if is_plain else sorted({control.level for control in controls})
    base = yield from scaled_progress(
        sample(scene, obj, names, frames, keyed=True), 0, 1 / max(len(levels), 1)
    )
    channels: dict[Channel, Keys] = {}
    was = now = dict(zip(names, base.in_world.swapaxes(0, 1), strict=True))
    for done, level in enumerate(levels):
        if done:
            show(channels)
            samples = yield from scaled_progress(
                sample(scene, obj, names, frames), done / len(levels), (done + 1) / len(levels)
            )
            now = dict(zip(names, samples.in_world.swapaxes(0, 1), strict=True))
        for control, bone in ((one, bone) for one, bone in bones.items() if is_plain or one.level == level):
            goal = moves[:, control.joint] @ was[bone.name]
            joint = control.joint
            if joint in remade and not is_plain:
                goal = new[:, joint] @ at_rest[joint] @ np.array(obj.matrix_world @ bone.bone.matrix_local)
            posed = now
            if is_plain and (parent := rest.parents[joint]) >= 0:
                posed = {one.name: moves[:, parent] @ was[one.name] for one in (bone, bone.parent)}
            own = {name: values[:, names.index(bone.name)] for name, values in base.keyed.items()}
            for path, values in _changes(bone, control, goal, posed, own, base.own).items():
                channels |= {(path, index): Keys(frames, column) for index, column in enumerate(values.T)}
    return channels


def _placements(clip: Clip) -> Array:
    """(frames, joints, 4, 4): each joint's place, and its turn from rest."""
    places, turns = clip.posed()
    matrices = np.tile(np.eye(4), (*places.shape[:2], 1, 1))
    matrices[..., :3, :3] = quaternions.rotate(turns[..., None, :], np.eye(3)).swapaxes(2, 3)
    matrices[..., :3, 3] = places
    return matrices


def _changes(
    bone: bpy.types.PoseBone,
    control: Control,
    goal: Array,
    posed: dict[str, Array],
    own: dict[str, Array],
    placed: Array,
) -> dict[str, Array]:
    """By data path. `posed` is in the world, with the controls that carry it keyed already."""
    now = posed[bone.name]
    mode = bone.rotation_mode
    changes = {}
    turn = quaternions.multiply(quaternions.inverse(rotations_of(now)), rotations_of(goal))
    if np.abs(turn[:, :3]).max() > _UNCHANGED:
        path = bone.path_from_id(property_of(mode))
        before = own[property_of(mode)]
        after = values_near(mode, quaternions.multiply(rotations_in(mode, before), turn), before)
        changes[path] = difference(path, before, after)
    if control.anchor:
        carried = now @ np.linalg.pinv(own["matrix_basis"])
        axes = (
            location_axes(bone, carried, posed)
            if bone.bone.use_local_location or bone.parent
            else placed[:, :3, :3]
        )
        changes[bone.path_from_id("location")] = (np.linalg.pinv(axes) @ (goal - now)[:, :3, 3:])[..., 0]
    return changes
