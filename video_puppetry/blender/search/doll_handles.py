"""Putting the doll's handles where they give its bones some directions."""

import bpy
from mathutils import Matrix, Vector

from ....common.arrays import Array
from .doll_pose import set_pose


def pose_like(obj: bpy.types.Object, directions: Array) -> None:
    """The directions are in the doll's own space. Its lower foot stays on the ground."""
    bones = obj.pose.bones
    spine, crown, hips, shoulders, *limbs = map(Vector, directions)
    set_pose(obj)
    lengths = {name: bones[f"{name}.L"].bone.length for name in ("Thigh", "Shin", "UpperArm", "Forearm")}
    legs = [lengths["Thigh"] * limbs[side] + lengths["Shin"] * limbs[2 + side] for side in (0, 1)]
    pelvis = _facing(hips, spine)
    at_rest = bones["Drag Hips"].bone.head_local
    height = max(-min(leg.z for leg in legs) + 0.12, 0.15)
    _place(bones["Drag Hips"], Vector((0, 0, height)), pelvis)
    bpy.context.view_layer.update()
    chest = (bones["Neck"].bone.head_local - at_rest).length
    top = Vector((0, 0, height)) + chest * spine + 0.34 * (crown + spine).normalized()
    # The chest takes half of the twist of the head's handle.
    _place(bones["Drag Head"], top, _facing(-hips.reflect(shoulders), spine))
    bpy.context.view_layer.update()
    poles = {}
    for side, name in enumerate("LR"):
        for (upper, lower, end, joint), first in (
            (("Thigh", "Shin", "Foot", "Knee"), 0),
            (("UpperArm", "Forearm", "Hand", "Elbow"), 4),
        ):
            one = limbs[first + side]
            two = limbs[first + 2 + side]
            middle = bones[f"Socket {upper}.{name}"].head + lengths[upper] * one
            turn = (
                _facing(hips, -two)
                if end == "Foot"
                else bones["Chest"].matrix.to_3x3() @ bones["Chest"].bone.matrix_local.to_3x3().inverted()
            )
            _place(bones[f"Drag {end}.{name}"], middle + lengths[lower] * two, turn)
            if (one - two).length > 0.15:  # a straight limb leaves its handle alone
                poles[f"Drag {joint}.{name}"] = middle + 0.3 * (one - two).normalized()
    bpy.context.view_layer.update()
    for name, place in poles.items():
        _place(bones[name], place, Matrix.Identity(3))
    bpy.context.view_layer.update()


def _facing(left: Vector, up: Vector) -> Matrix:
    back = up.cross(left).normalized()
    return Matrix((left, back, left.cross(back))).transposed()


def _place(bone: bpy.types.PoseBone, place: Vector, turn: Matrix) -> None:
    bone.matrix = Matrix.LocRotScale(place, turn @ bone.bone.matrix_local.to_3x3(), None)
