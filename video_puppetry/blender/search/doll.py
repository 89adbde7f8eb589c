"""The doll: a mannequin with handles to drag, whose joints bend only as a person's do."""

import math
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ...mocap.mannequin import BONES
from ..rigs.armatures import add_bone, editing
from ..rigs.mannequin import add_mannequin

_MARK = "video_puppetry_doll"
_HIPS = "Drag Hips"
_HEAD = "Drag Head"
_YELLOW = (1, 0.85, 0.2)
_ORANGE = (1, 0.5, 0.25)
_BLUE = (0.35, 0.7, 1)
_UP = np.array([0, 0, 0.1])
# A left limb's bones and middle joint; which way its swivel rests, and where that joint then points.
_LIMBS = (
    (("UpperArm", "Forearm", "Hand"), "Elbow", (0.7, -0.7, 0), (0.45, 0.45, -0.77)),
    (("Thigh", "Shin", "Foot"), "Knee", (0, 0, -1), (0, -1, 0)),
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
    return _MARK in obj.data


def add_doll(context: bpy.types.Context) -> bpy.types.Object:
    obj = add_mannequin(context, "Doll")
    with editing(obj) as bones:
        _add_handles(bones)
    ball = _shape("Doll Ball", (0, 1, 2))
    ring = _shape("Doll Ring", (1,))
    _show(obj, _HIPS, ring, 0.27, _YELLOW)
    _show(obj, _HEAD, ball, 0.07, _YELLOW)
    _rig_spine(obj)
    for side, color in (("L", _ORANGE), ("R", _BLUE)):
        for parts, joint, *_ in _LIMBS:
            _rig_limb(obj, [f"{part}.{side}" for part in parts], f"Drag {joint}.{side}")
            _show(obj, f"Drag {parts[2]}.{side}", ball, 0.085, color)
            _show(obj, f"Drag {joint}.{side}", ball, 0.03, color)
    hidden = obj.data.collections.new("Skeleton")
    for bone in obj.data.bones:
        if not bone.name.startswith("Drag"):
            hidden.assign(bone)
    hidden.is_visible = False
    obj.show_in_front = True
    obj.data[_MARK] = 1
    obj.data.display_type = "OCTAHEDRAL"
    obj.children[0].hide_select = True  # so that a click finds a handle
    obj.hide_render = obj.children[0].hide_render = True  # it is a tool, and no part of the film
    context.view_layer.update()
    return obj


def remove_doll(obj: bpy.types.Object) -> None:
    """With its body, which cannot be clicked. A prop that was parented to it stays."""
    bodies = [
        one
        for one in bpy.data.objects
        if one.hide_select and any(getattr(modifier, "object", None) == obj for modifier in one.modifiers)
    ]
    bpy.data.batch_remove([*bodies, obj])


def _add_handles(bones: Any) -> None:
    add_bone(bones, _HIPS, BONES["Hips"][1], BONES["Hips"][1] + _UP, "")
    bones["Hips"].parent = bones[_HIPS]
    add_bone(bones, _HEAD, BONES["Head"][2] + _UP / 2, BONES["Head"][2] + 1.5 * _UP, _HIPS)
    for side, flip in (("L", np.array([1, 1, 1])), ("R", np.array([-1, 1, 1]))):
        for (upper, _, end), joint, way, pole in _LIMBS:
            carrier, base, _ = BONES[f"{upper}.{side}"]
            _, place, tip = BONES[f"{end}.{side}"]
            add_bone(bones, f"Drag {end}.{side}", place, tip, "Chest" if carrier == "Chest" else "")
            add_bone(bones, f"Socket {upper}.{side}", base, base + _UP, carrier)
            # It points at the limb's handle and carries the elbow's or the knee's, so the limb cannot flip.
            along = flip * way / np.linalg.norm(way)
            add_bone(bones, f"Swivel {upper}.{side}", base, base + 0.1 * along, carrier)
            reach = np.linalg.norm(place - base)
            at = base + 0.45 * reach * along + 0.6 * reach * flip * pole
            add_bone(bones, f"Drag {joint}.{side}", at, at + _UP, f"Swivel {upper}.{side}")


def _constrain(obj: bpy.types.Object, bone: str, kind: str, target: str = "", **settings: Any) -> None:
    constraint = obj.pose.bones[bone].constraints.new(kind)
    for name, value in (({"target": obj, "subtarget": target} if target else {}) | settings).items():
        setattr(constraint, name, value)


def _limit(obj: bpy.types.Object, bone: str, **ranges: tuple[float, float]) -> None:
    settings: dict[str, Any] = {"owner_space": "LOCAL"}
    for axis, (low, high) in ranges.items():
        settings |= {
            f"use_limit_{axis}": True,
            f"min_{axis}": math.radians(low),
            f"max_{axis}": math.radians(high),
        }
    _constrain(obj, bone, "LIMIT_ROTATION", **settings)


def _rig_spine(obj: bpy.types.Object) -> None:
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
    hinge.lock_ik_y = hinge.lock_ik_z = hinge.use_ik_limit_x = True
    hinge.ik_min_x, hinge.ik_max_x = map(math.radians, _HINGES[middle.partition(".")[0]])
    if is_leg:
        _constrain(obj, end, "COPY_ROTATION", handle)
        _limit(obj, end, x=(-50, 35), y=(-25, 25), z=(-35, 35))
    else:
        _constrain(obj, end, "COPY_ROTATION", handle, owner_space="LOCAL", target_space="LOCAL")
        _limit(obj, end, x=(-35, 35), y=(-90, 90), z=(-75, 75))


def _show(
    obj: bpy.types.Object, name: str, shape: bpy.types.Object, radius: float, color: tuple[float, ...]
) -> None:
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


def _shape(name: str, axes: tuple[int, ...]) -> bpy.types.Object:
    """A circle about each of some axes."""
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle: Array = np.c_[0 * turn, np.cos(turn), np.sin(turn)]
    edges = [(24 * ring + at, 24 * ring + (at + 1) % 24) for ring in range(len(axes)) for at in range(24)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.concatenate([np.roll(circle, axis, 1) for axis in axes]).tolist(), edges, [])
    return bpy.data.objects.new(name, mesh)


def doll_of(scene: bpy.types.Scene) -> bpy.types.Object | None:
    doll = scene.video_puppetry_search.doll
    return doll if doll and doll.type == "ARMATURE" and doll.name in scene.objects else None
