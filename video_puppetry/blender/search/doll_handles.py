"""Putting the doll's handles where they give its bones some directions."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ....common.arrays import Array
from .doll_pose import set_pose

_HIPS_ABOVE_LEGS = 0.12  # metres added to the height from the lower ankle to its hip joint
_LOWEST_HIPS = 0.15  # metres
_HEAD_HANDLE_DISTANCE = 0.34  # metres from the neck
_POLE_DISTANCE = 0.3  # metres from an elbow or a knee to its handle
_LEAST_BEND = 0.15  # about radians; a straighter limb leaves its middle joint's handle alone
# Each limb's bones and middle joint, and where its directions start among those of the limbs.
_LIMBS = (("Thigh", "Shin", "Foot", "Knee", 0), ("UpperArm", "Forearm", "Hand", "Elbow", 4))


def pose_like(obj: bpy.types.Object, directions: Array) -> None:
    """Pose the doll by (BONES, 3) directions in its own space. Its lower foot stays on the ground."""
    bones = obj.pose.bones
    spine, crown, hips, shoulders, *limbs = map(Vector, directions)
    set_pose(obj)
    lengths = {name: bones[f"{name}.L"].bone.length for name in ("Thigh", "Shin", "UpperArm", "Forearm")}
    legs = [lengths["Thigh"] * limbs[side] + lengths["Shin"] * limbs[2 + side] for side in (0, 1)]
    leg_height = -min(leg.z for leg in legs)
    hips_place = Vector((0, 0, max(leg_height + _HIPS_ABOVE_LEGS, _LOWEST_HIPS)))
    _place(bones["Drag Hips"], hips_place, _facing(hips, spine))
    bpy.context.view_layer.update()
    trunk_length = (bones["Neck"].bone.head_local - bones["Drag Hips"].bone.head_local).length
    head_place = hips_place + trunk_length * spine + _HEAD_HANDLE_DISTANCE * (crown + spine).normalized()
    # The chest takes half of the twist of the head's handle.
    _place(bones["Drag Head"], head_place, _facing(-hips.reflect(shoulders), spine))
    bpy.context.view_layer.update()
    poles = _place_hands_and_feet(bones, limbs, lengths, hips)
    bpy.context.view_layer.update()
    for name, place in poles.items():
        _place(bones[name], place, Matrix.Identity(3))
    bpy.context.view_layer.update()


def _place_hands_and_feet(
    bones: Any, limbs: list[Vector], lengths: dict[str, float], hips: Vector
) -> dict[str, Vector]:
    """Place the limbs' end handles. Return where the handles of bent elbows and knees belong, by name."""
    poles = {}
    for side_index, side in enumerate("LR"):
        for upper, lower, end, joint, first in _LIMBS:
            upper_direction = limbs[first + side_index]
            lower_direction = limbs[first + 2 + side_index]
            middle = bones[f"Socket {upper}.{side}"].head + lengths[upper] * upper_direction
            if end == "Foot":
                turn = _facing(hips, -lower_direction)
            else:
                chest = bones["Chest"]
                turn = chest.matrix.to_3x3() @ chest.bone.matrix_local.to_3x3().inverted()
            _place(bones[f"Drag {end}.{side}"], middle + lengths[lower] * lower_direction, turn)
            bend = upper_direction - lower_direction
            if bend.length > _LEAST_BEND:
                poles[f"Drag {joint}.{side}"] = middle + _POLE_DISTANCE * bend.normalized()
    return poles


def _facing(left: Vector, up: Vector) -> Matrix:
    """Return the 3x3 rotation that takes X to `left`, and Z as near as it can to `up`."""
    back = up.cross(left).normalized()
    return Matrix((left, back, left.cross(back))).transposed()


def _place(bone: bpy.types.PoseBone, place: Vector, turn: Matrix) -> None:
    """Put a bone at a place in its armature's space, turned from its rest by a 3x3 rotation."""
    bone.matrix = Matrix.LocRotScale(place, turn @ bone.bone.matrix_local.to_3x3(), None)
