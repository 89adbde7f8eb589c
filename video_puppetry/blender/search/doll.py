"""The doll: a mannequin with handles to drag, whose joints bend only as a person's do."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ...mocap.mannequin import BONES
from ..rigs.armatures import add_bone, edit_bones
from ..rigs.mannequin import add_mannequin

_MARK = "video_puppetry_doll"
_HIPS = "Drag Hips"
_HEAD = "Drag Head"
_YELLOW = (1, 0.85, 0.2)
_ORANGE = (1, 0.5, 0.25)
_BLUE = (0.35, 0.7, 1)
_UP = np.array([0, 0, 0.1])  # metres from the head to the tail of a short upright bone
_CIRCLE_POINTS = 24


class _Limb(NamedTuple):
    """An arm or a leg. Its directions are those of the left one."""

    bones: tuple[str, str, str]  # from the trunk outwards
    joint: str  # the middle one
    swivel_direction: tuple[float, float, float]  # at rest
    joint_direction: tuple[float, float, float]  # where the middle joint then points


_LIMBS = (
    _Limb(("UpperArm", "Forearm", "Hand"), "Elbow", (0.7, -0.7, 0), (0.45, 0.45, -0.77)),
    _Limb(("Thigh", "Shin", "Foot"), "Knee", (0, 0, -1), (0, -1, 0)),
)
_HINGES = {"Forearm": (-11, 140), "Shin": (-150, 6)}  # degrees from rest
# How far each bone follows the head's handle, and its limits in degrees: forward, back and to a side.
_SPINE = {
    "Spine": (0.45, 45, 25, 25),
    "Chest": (0.6, 40, 20, 25),
    "Neck": (0.7, 35, 35, 25),
    "Head": (1, 25, 30, 20),
}


def is_doll(obj: bpy.types.Object) -> bool:
    """Return whether an armature was made by `add_doll`."""
    return _MARK in obj.data


def add_doll(context: bpy.types.Context) -> bpy.types.Object:
    """Add a doll to the scene, with only its handles and its body showing, and return its armature."""
    obj = add_mannequin(context, "Doll")
    with edit_bones(obj) as bones:
        _add_handles(bones)
    ball = _wire_shape("Doll Ball", (0, 1, 2))
    ring = _wire_shape("Doll Ring", (1,))
    _style_handle(obj, _HIPS, ring, 0.27, _YELLOW)
    _style_handle(obj, _HEAD, ball, 0.07, _YELLOW)
    _rig_spine(obj)
    for side, color in (("L", _ORANGE), ("R", _BLUE)):
        for limb in _LIMBS:
            names = [f"{name}.{side}" for name in limb.bones]
            pole = f"Drag {limb.joint}.{side}"
            _rig_limb(obj, names, pole)
            _style_handle(obj, f"Drag {names[-1]}", ball, 0.085, color)
            _style_handle(obj, pole, ball, 0.03, color)
    hidden = obj.data.collections.new("Skeleton")
    for bone in obj.data.bones:
        if not bone.name.startswith("Drag"):
            hidden.assign(bone)
    hidden.is_visible = False
    obj.show_in_front = True
    obj.data[_MARK] = 1
    obj.data.display_type = "OCTAHEDRAL"
    body = obj.children[0]
    body.hide_select = True  # so that a click finds a handle
    obj.hide_render = True  # it is a tool, and no part of the film
    body.hide_render = True
    context.view_layer.update()
    return obj


def remove_doll(obj: bpy.types.Object) -> None:
    """Delete a doll and its body, which cannot be clicked. A prop that was parented to it stays."""
    bodies = [
        other
        for other in bpy.data.objects
        if other.hide_select and any(getattr(modifier, "object", None) == obj for modifier in other.modifiers)
    ]
    bpy.data.batch_remove([*bodies, obj])


def _add_handles(bones: Any) -> None:
    """Add the bones that the user drags, and those that steer them, to a mannequin's edit bones."""
    _, hips, _ = BONES["Hips"]
    _, _, crown = BONES["Head"]
    add_bone(bones, _HIPS, hips, hips + _UP, "")
    bones["Hips"].parent = bones[_HIPS]
    add_bone(bones, _HEAD, crown + _UP / 2, crown + 1.5 * _UP, _HIPS)
    for side, flip in (("L", np.array([1, 1, 1])), ("R", np.array([-1, 1, 1]))):
        for limb in _LIMBS:
            _add_limb_handles(bones, limb, side, flip)


def _add_limb_handles(bones: Any, limb: _Limb, side: str, flip: Array) -> None:
    """Add the handles of a limb's end and middle joint. `flip` scales left directions to this side's."""
    upper, _, end = limb.bones
    parent, base, _ = BONES[f"{upper}.{side}"]
    _, end_head, end_tail = BONES[f"{end}.{side}"]
    add_bone(bones, f"Drag {end}.{side}", end_head, end_tail, "Chest" if parent == "Chest" else "")
    add_bone(bones, f"Socket {upper}.{side}", base, base + _UP, parent)
    # The swivel points at the limb's handle and carries the elbow's or the knee's, so the limb cannot flip.
    along = flip * limb.swivel_direction / np.linalg.norm(limb.swivel_direction)
    add_bone(bones, f"Swivel {upper}.{side}", base, base + 0.1 * along, parent)
    reach = np.linalg.norm(end_head - base)
    pole = base + 0.45 * reach * along + 0.6 * reach * flip * limb.joint_direction
    add_bone(bones, f"Drag {limb.joint}.{side}", pole, pole + _UP, f"Swivel {upper}.{side}")


def _constrain(obj: bpy.types.Object, bone: str, kind: str, target: str = "", **settings: Any) -> None:
    """Add a constraint to a bone. `target` names another bone of the same armature."""
    constraint = obj.pose.bones[bone].constraints.new(kind)
    if target:
        constraint.target = obj
        constraint.subtarget = target
    for name, value in settings.items():
        setattr(constraint, name, value)


def _limit(obj: bpy.types.Object, bone: str, **ranges: tuple[float, float]) -> None:
    """Limit a bone's local rotation about each named axis to a range in degrees."""
    settings: dict[str, Any] = {"owner_space": "LOCAL"}
    for axis, (low, high) in ranges.items():
        settings |= {
            f"use_limit_{axis}": True,
            f"min_{axis}": math.radians(low),
            f"max_{axis}": math.radians(high),
        }
    _constrain(obj, bone, "LIMIT_ROTATION", **settings)


def _rig_spine(obj: bpy.types.Object) -> None:
    """Make the spine, the neck and the head bend and twist after the head's handle, within their limits."""
    twist = {
        "use_x": False,
        "use_z": False,
        "owner_space": "LOCAL",
        "target_space": "LOCAL",
        "influence": 0.25,
    }
    for bone, (share, forward, back, side) in _SPINE.items():
        _constrain(obj, bone, "COPY_ROTATION", _HEAD, **twist)
        _constrain(obj, bone, "DAMPED_TRACK", _HEAD, influence=share)
        _limit(obj, bone, x=(-back, forward), y=(-30, 30), z=(-side, side))


def _rig_limb(obj: bpy.types.Object, limb: list[str], pole: str) -> None:
    """Make a limb's three bones follow its handle by IK, with the middle joint aimed at the bone `pole`."""
    upper, middle, end = limb
    handle = f"Drag {end}"
    hinge = obj.pose.bones[middle]
    is_leg = end.startswith("Foot")
    reach = obj.data.bones[upper].length + hinge.bone.length
    _constrain(
        obj,
        handle,
        "LIMIT_DISTANCE",
        f"Socket {upper}",
        distance=reach,
        use_transform_limit=True,
        owner_space="POSE",
        target_space="POSE",
    )
    _constrain(obj, f"Swivel {upper}", "DAMPED_TRACK", handle)
    angle = math.pi / 2 if is_leg else -math.pi / 2
    _constrain(
        obj, middle, "IK", handle, chain_count=2, pole_target=obj, pole_subtarget=pole, pole_angle=angle
    )
    low, high = _HINGES[middle.partition(".")[0]]
    hinge.lock_ik_y = True
    hinge.lock_ik_z = True
    hinge.use_ik_limit_x = True
    hinge.ik_min_x = math.radians(low)
    hinge.ik_max_x = math.radians(high)
    if is_leg:
        _constrain(obj, end, "COPY_ROTATION", handle)
        _limit(obj, end, x=(-50, 35), y=(-25, 25), z=(-35, 35))
    else:
        _constrain(obj, end, "COPY_ROTATION", handle, owner_space="LOCAL", target_space="LOCAL")
        _limit(obj, end, x=(-35, 35), y=(-90, 90), z=(-75, 75))


def _style_handle(
    obj: bpy.types.Object, name: str, shape: bpy.types.Object, radius: float, color: tuple[float, ...]
) -> None:
    """Draw a bone as a colored wire shape of `radius` metres, which cannot be scaled and deforms nothing."""
    bone = obj.pose.bones[name]
    bone.custom_shape = shape
    bone.use_custom_shape_bone_size = False
    bone.custom_shape_wire_width = 2
    bone.custom_shape_scale_xyz = (radius,) * 3
    bone.lock_scale = (True,) * 3
    bone.bone.use_deform = False
    bone.bone.show_wire = True
    bone.bone.color.palette = "CUSTOM"
    shades = bone.bone.color.custom
    shades.normal = color
    shades.select = (1, 1, 1)
    shades.active = (1, 1, 1)


def _wire_shape(name: str, axes: tuple[int, ...]) -> bpy.types.Object:
    """Make an object for a bone's custom shape: a unit circle about each of some axes, where 0 is X."""
    angles = np.linspace(0, 2 * np.pi, _CIRCLE_POINTS, endpoint=False)
    circle: Array = np.c_[np.zeros(_CIRCLE_POINTS), np.cos(angles), np.sin(angles)]
    vertices = np.concatenate([np.roll(circle, axis, 1) for axis in axes])
    edges = [
        (first + index, first + (index + 1) % _CIRCLE_POINTS)
        for first in range(0, len(vertices), _CIRCLE_POINTS)
        for index in range(_CIRCLE_POINTS)
    ]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), edges, [])
    return bpy.data.objects.new(name, mesh)


def doll_of(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """Return the armature that is posed for a search, or None if the scene has none."""
    doll = scene.video_puppetry_search.doll
    return doll if doll and doll.type == "ARMATURE" and doll.name in scene.objects else None
