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
from .control_keys import location_axes, names_with_parents
from .controls import Control, controls_of
from .sampling import by_bone, rotations_of, sample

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
    wanted_matrices = _joint_matrices(wanted)
    moves = wanted_matrices @ np.linalg.inv(_joint_matrices(played))  # from played to wanted, in the world
    from_rest = np.linalg.inv(_joint_matrices(rest)[0])
    # Without constraints each bone just follows its parent, so the rig is sampled only once.
    is_plain = skeletons.is_plain(obj)
    controls = controls_of(obj, body, _changed_joints(moves, rest.parents, is_plain))
    bones = {control: obj.pose.bones[control.bone] for control in controls}
    names = sorted(names_with_parents(bones.values()))
    levels = [0] if is_plain else sorted({control.level for control in controls})
    first_share = 1 / max(len(levels), 1)
    base = yield from scaled_progress(sample(scene, obj, names, frames, keyed=True), 0, first_share)
    channels: dict[Channel, Keys] = {}
    original = by_bone(names, base.in_world)
    current = original  # with the keys of the levels that are done
    for done, level in enumerate(levels):
        if done:
            show(channels)
            share = done / len(levels), (done + 1) / len(levels)
            samples = yield from scaled_progress(sample(scene, obj, names, frames), *share)
            current = by_bone(names, samples.in_world)
        for control, bone in bones.items():
            if not is_plain and control.level != level:
                continue
            joint = control.joint
            if joint in remade and not is_plain:
                bone_at_rest = np.array(obj.matrix_world @ bone.bone.matrix_local)
                goal = wanted_matrices[:, joint] @ from_rest[joint] @ bone_at_rest
            else:
                goal = moves[:, joint] @ original[bone.name]
            posed = current
            if is_plain and (parent := rest.parents[joint]) >= 0:
                posed = {name: moves[:, parent] @ original[name] for name in (bone.name, bone.parent.name)}
            keyed = {name: values[:, names.index(bone.name)] for name, values in base.keyed.items()}
            for path, values in _differences(bone, control, goal, posed, keyed, base.object_matrices).items():
                channels |= {(path, index): Keys(frames, column) for index, column in enumerate(values.T)}
    return channels


def _changed_joints(moves: Array, parents: list[int], is_plain: bool) -> list[int]:
    """Return the joints that need keys, from their (frames, joints, 4, 4) moves in the world.

    In a plain rig, a joint that only moves along with its parent needs none.
    """
    has_moved = np.abs(moves - np.eye(4)).max((0, 2, 3)) > _UNCHANGED
    needs_keys = has_moved
    if is_plain:
        leaves_parent = np.abs(moves - moves[:, parents]).max((0, 2, 3)) > _UNCHANGED
        is_root = np.array(parents) < 0
        needs_keys = leaves_parent | (is_root & has_moved)
    joints: list[int] = np.flatnonzero(needs_keys).tolist()
    return joints


def _joint_matrices(clip: Clip) -> Array:
    """Return (frames, joints, 4, 4) matrices of each joint's place and its turn from rest."""
    places, turns = clip.posed()
    matrices = np.tile(np.eye(4), (*places.shape[:2], 1, 1))
    matrices[..., :3, :3] = quaternions.rotate(turns[..., None, :], np.eye(3)).swapaxes(2, 3)
    matrices[..., :3, 3] = places
    return matrices


def _differences(
    bone: bpy.types.PoseBone,
    control: Control,
    goal: Array,
    posed: dict[str, Array],
    keyed: dict[str, Array],
    object_matrices: Array,
) -> dict[str, Array]:
    """Return by data path the (frames, components) values that combine with a bone's keys to reach `goal`.

    `goal`, `posed` and `object_matrices` are (frames, 4, 4) in the world. `posed` is by bone name, with the
    controls that carry this one keyed already. `keyed` has the bone's own values by property.
    """
    current = posed[bone.name]
    mode = bone.rotation_mode
    differences = {}
    turn = quaternions.multiply(quaternions.inverse(rotations_of(current)), rotations_of(goal))
    if np.abs(turn[:, :3]).max() > _UNCHANGED:
        path = bone.path_from_id(property_of(mode))
        before = keyed[property_of(mode)]
        after = values_near(mode, quaternions.multiply(rotations_in(mode, before), turn), before)
        differences[path] = difference(path, before, after)
    if control.anchor:
        carried = current @ np.linalg.pinv(keyed["matrix_basis"])
        if bone.bone.use_local_location or bone.parent:
            axes = location_axes(bone, carried, posed)
        else:
            axes = object_matrices[:, :3, :3]
        move = (goal - current)[:, :3, 3:]
        differences[bone.path_from_id("location")] = (np.linalg.pinv(axes) @ move)[..., 0]
    return differences
