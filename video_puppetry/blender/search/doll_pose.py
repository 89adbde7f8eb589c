"""The pose that a rig is in now: storing it, putting it back, mirroring it and clearing it."""

import json
import re

import bpy
import numpy as np
from mathutils import Matrix

from ....common.arrays import Array
from ...search.pose import directions_of, points_of
from ..rigs import skeletons
from ..rigs.sampling import current_pose

_SWITCH = "IK_FK"  # Rigify's
_MIRROR = Matrix.Diagonal((-1, 1, 1, 1))
_OTHER = {"Left": "Right", "Right": "Left", "left": "right", "right": "left"}


def directions_now(obj: bpy.types.Object) -> Array:
    body = skeletons.humanoid_in(obj)
    return directions_of(points_of(current_pose(obj), body))[0]


def stored_pose(obj: bpy.types.Object) -> str:
    posed = (bone for bone in obj.pose.bones if not bone.matrix_basis.is_identity)
    switches = {f"{bone.name}\n{_SWITCH}": bone[_SWITCH] for bone in obj.pose.bones if _SWITCH in bone}
    return json.dumps({bone.name: np.array(bone.matrix_basis).round(6).tolist() for bone in posed} | switches)


def is_at_rest(obj: bpy.types.Object) -> bool:
    return all(bone.matrix_basis.is_identity for bone in obj.pose.bones)


def set_pose(obj: bpy.types.Object, stored: str = "{}") -> None:
    """By default, the rest pose."""
    matrices = json.loads(stored)
    for bone in obj.pose.bones:
        bone.matrix_basis = Matrix(matrices[bone.name]) if bone.name in matrices else Matrix()
        if (switch := matrices.get(f"{bone.name}\n{_SWITCH}")) is not None:
            bone[_SWITCH] = switch


def mirror_pose(obj: bpy.types.Object) -> None:
    """Across the armature's X axis, whatever the bones' rolls."""
    bones = obj.pose.bones
    poses = {}
    for bone in bones:
        names = (
            bpy.utils.flip_name(bone.name),
            re.sub("|".join(_OTHER), lambda side: _OTHER[side[0]], bone.name),
        )
        twin = next((bones[name] for name in names if name != bone.name and name in bones), bone)
        own, other = (one.bone.matrix_local.to_3x3().to_4x4() for one in (bone, twin))
        across = other.inverted() @ _MIRROR @ own
        poses[twin.name] = across @ bone.matrix_basis @ across.inverted(), bone.get(_SWITCH)
    for name, (pose, switch) in poses.items():
        bones[name].matrix_basis = pose
        if switch is not None:
            bones[name][_SWITCH] = switch
