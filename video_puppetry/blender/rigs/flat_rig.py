"""The armature of a drawing: finding it, and reading and setting its pose.

Each bone of the skeleton hangs from a hidden *automatic* bone at the same place. Mocap, the pads and the user
key the first, and the film's effects the second, so neither overrides the other. The root turns it round.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.skeleton_records import HIPS, Skeleton
from ...bending.figure import Figure, FlatPose
from ...curves import quaternions
from ..core.actions import Channel, rotation_channels
from ..core.pose_values import FLAT, is_automatic

ROOT = "Root"
MODIFIER = "Skeleton"
_CARRIED = "Follow Puppet"  # the constraint


def is_flat(obj: bpy.types.Object) -> bool:
    """Return whether an object is the armature of a drawing."""
    return obj.type == "ARMATURE" and FLAT in obj.data


def rig_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the armature that bends a drawing, or None."""
    rigs = (modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")
    return next((rig for rig in rigs if rig and is_flat(rig)), None)


def drawing_of(rig: bpy.types.Object) -> bpy.types.Object | None:
    """Return the puppet that carries an armature, or None."""
    constraint = rig.constraints.get(_CARRIED)
    return constraint.target if constraint else None


def carry(obj: bpy.types.Object, rig: bpy.types.Object) -> None:
    """Have an armature go wherever a puppet does. As its child, it would stay behind in a glTF export."""
    constraint = rig.constraints.get(_CARRIED) or rig.constraints.new("COPY_TRANSFORMS")
    constraint.name = _CARRIED
    constraint.target = obj


def has_bones(obj: bpy.types.Object) -> bool:
    """Return whether an object is an armature, or a puppet that has one."""
    return obj.type == "ARMATURE" or bool(obj.video_puppetry.skeleton and rig_of(obj))


def drawing_to_rig(name: str) -> Callable[[Any, bpy.types.Context], None]:
    """Make the update function of an object property, which exchanges a drawing for its armature."""

    def update(settings: Any, _context: bpy.types.Context) -> None:
        chosen = getattr(settings, name)
        if chosen and (rig := rig_of(chosen)):
            setattr(settings, name, rig)

    return update


def placement_of(obj: bpy.types.Object) -> Matrix:
    """Return the matrix that puts a rig's clips in the world. A drawing's leave out its paper's travel."""
    return Matrix() if is_flat(obj) else obj.matrix_world


def is_joint(bone: bpy.types.Bone | bpy.types.PoseBone) -> bool:
    """Return whether a bone of a drawing's armature is one of its skeleton's, or the user's own."""
    return bone.name != ROOT and not is_automatic(bone)


def figure_of(rig: bpy.types.Object) -> Figure:
    """Return a drawing's bones as they lie at rest, or raise if one is gone."""
    skeleton = Skeleton.from_text(rig.data[FLAT])
    bones = rig.data.bones
    for name in (ROOT, *(name for name, *_ in skeleton.bones())):
        if name not in bones:
            raise PuppetryError(f'"{rig.name}" has no bone "{name}" now. Edit Skeleton puts it back')
    chains = []
    for chain in skeleton.chains:
        places = [*(bones[name].head_local for name in chain.bones), bones[chain.bones[-1]].tail_local]
        chains.append(replace(chain, joints=tuple(complex(*place.xz) for place in places)))
    return Figure(replace(skeleton, chains=tuple(chains)))


def own_bases(rig: bpy.types.Object) -> Array:
    """Return the present (bones, 4, 4) `matrix_basis` of all of a rig's bones."""
    values = np.empty((len(rig.pose.bones), 4, 4), np.float32)
    rig.pose.bones.foreach_get("matrix_basis", values.ravel())
    return values.swapaxes(1, 2).astype(float)


def own_matrices(rig: bpy.types.Object, bases: Array) -> Array:
    """Return the (frames, bones, 4, 4) matrices for some bases. Root and automatic bones stay at rest."""
    bones = rig.pose.bones
    matrices = np.empty_like(bases)
    for bone in sorted(bones, key=lambda bone: len(bone.parent_recursive)):
        index = bones.find(bone.name)
        carried = np.array(bone.bone.matrix_local)
        if bone.parent:
            from_parent = np.array(bone.parent.bone.matrix_local.inverted() @ bone.bone.matrix_local)
            carried = matrices[:, bones.find(bone.parent.name)] @ from_parent
        matrices[:, index] = carried @ bases[:, index] if is_joint(bone) else carried
    return matrices


def pose_from(rig: bpy.types.Object, figure: Figure, bases: Array) -> FlatPose:
    """Return the pose that the (frames, bones, 4, 4) bases of all of a rig's bones stand for."""
    find = rig.pose.bones.find
    own = bases[:, [find(name) for name in figure.names]]
    root = bases[:, find(ROOT)]
    turns = np.arctan2(own[..., 1, 0], own[..., 0, 0])
    return FlatPose(turns, own[:, 0, :2, 3] @ [1, 1j], root[:, 0, 0], root[:, :2, 3] @ [1, 1j])


def present_pose(rig: bpy.types.Object, figure: Figure) -> FlatPose:
    """Return the pose that a rig is in now, as one frame."""
    return pose_from(rig, figure, own_bases(rig)[None])


def turn_channels(bone: bpy.types.PoseBone, turns: Array) -> dict[Channel, Array]:
    """Return the channels that turn a bone by (frames,) radians in the drawing's plane."""
    if bone.rotation_mode == "XYZ":
        return {(bone.path_from_id("rotation_euler"), index): turns * (index == 2) for index in range(3)}
    return rotation_channels(bone, quaternions.from_vectors(turns[:, None] * [0, 0, 1]))


def move_channels(bone: bpy.types.PoseBone, moves: Array) -> dict[Channel, Array]:
    """Return the channels that move an upright bone by (frames,) x + iz."""
    return {(bone.path_from_id("location"), 0): moves.real, (bone.path_from_id("location"), 1): moves.imag}


def pose_channels(
    rig: bpy.types.Object, figure: Figure, pose: FlatPose, turned: Iterable[int]
) -> dict[Channel, Array]:
    """Return the channels that give a rig a pose's travel, and the turns of some of its bones."""
    bones = rig.pose.bones
    channels = move_channels(bones[ROOT], pose.shift) | {(bones[ROOT].path_from_id("scale"), 0): pose.flip}
    channels |= move_channels(bones[HIPS], pose.move)
    for index in turned:
        channels |= turn_channels(bones[figure.names[index]], pose.turns[:, index])
    return channels


def set_channels(rig: bpy.types.Object, channels: dict[Channel, Array]) -> None:
    """Give some of a rig's channels their first values, without keying them."""
    for (path, index), values in channels.items():
        rig.path_resolve(path)[index] = values[0]
