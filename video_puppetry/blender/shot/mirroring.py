"""Exchanging left and right in a rig's keyed values, whatever its bones' names and rolls."""

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ....common.arrays import Array
from ...curves.combining import kind_of
from ...curves.rotation_modes import rotations_in, values_in
from ...mocap.feet import unit
from ...mocap.humanoid import Humanoid, mirrored_role
from ..core.actions import bone_in
from ..rigs import skeletons
from ..rigs.channel_values import ChannelValues, owner_of, present_value, rotation_path
from ..rigs.sampling import rotations_of

_NEARLY_AN_AXIS = 0.98  # the cosine within which the line through the hips is taken to be an axis
_NEAR = 0.3  # of a bone's distance from its parent: how near its mirror image its counterpart must be


def mirrored_values(obj: bpy.types.Object, body: Humanoid | None, values: ChannelValues) -> ChannelValues:
    """Return a rig's values for the mirror image of a motion. A bone with no counterpart keeps its own."""
    names = [joint.name for joint in skeletons.rest_clip(obj).joints]
    mirror = _mirror_matrix(obj, body, names)
    pairs = _pairs(obj, body, names, mirror)
    corrections = _corrections(obj, body, names, mirror)
    result = {}
    for path, columns in values.items():
        owner = owner_of(obj, path)
        name = bone_in(path)
        if owner == obj:
            result[path] = _mirrored_object(obj, path, values, mirror)
        elif name not in pairs:
            result[path] = columns
        elif owner is None:
            own_start, other_start = (obj.pose.bones[one].path_from_id() for one in (name, pairs[name]))
            other_path = path.replace(own_start, other_start, 1)
            result[path if present_value(obj, other_path) is None else other_path] = columns
        else:
            result |= _mirrored_bone(owner, obj.pose.bones[pairs[name]], path, columns, mirror, corrections)
    return result


def _mirror_matrix(obj: bpy.types.Object, body: Humanoid | None, names: list[str]) -> Array:
    """Return the (3, 3) reflection from the rig's left to its right, in its own space."""
    across = np.array([1.0, 0, 0])
    if body:
        left, right = (obj.data.bones[names[leg.upper]].head_local for leg in body.legs)
        across = unit(np.array(left - right))
    if np.abs(across).max() > _NEARLY_AN_AXIS:
        across = np.eye(3)[np.abs(across).argmax()]
    return np.eye(3) - 2 * np.outer(across, across)


def _pairs(obj: bpy.types.Object, body: Humanoid | None, names: list[str], mirror: Array) -> dict[str, str]:
    """Return each bone's counterpart by its role, its name or its place. A middle bone is its own."""
    bones = obj.data.bones
    roles = body.roles if body else {}
    pairs = {names[joint]: names[roles.get(mirrored_role(role), joint)] for role, joint in roles.items()}
    for bone in sorted(bones, key=lambda bone: len(bone.parent_recursive)):
        flipped = bpy.utils.flip_name(bone.name)
        if bone.name in pairs:
            continue
        if flipped != bone.name and flipped in bones:
            pairs[bone.name] = flipped
        elif other := _counterpart_by_place(bone, pairs, mirror):
            pairs[bone.name] = other
    return {name: other for name, other in pairs.items() if pairs.get(other) == name}


def _counterpart_by_place(bone: bpy.types.Bone, pairs: dict[str, str], mirror: Array) -> str:
    """Return the bone that hangs from the parent's counterpart where this one's image does, or ""."""
    bones = bone.id_data.bones
    if bone.parent and bone.parent.name not in pairs:
        return ""
    parent = bones[pairs[bone.parent.name]] if bone.parent else None

    def offset_of(one: bpy.types.Bone) -> Array:
        return np.array(one.head_local - one.parent.head_local if one.parent else one.head_local)

    def distance_of(one: bpy.types.Bone) -> float:
        return float(np.linalg.norm(offset_of(one) - mirror @ offset_of(bone)))

    candidates = [one for one in bones if one.parent == parent]
    nearest = min(candidates, key=lambda one: (round(distance_of(one), 5), one != bone), default=None)
    is_near = nearest and distance_of(nearest) <= _NEAR * np.linalg.norm(offset_of(bone)) + 1e-5
    return str(nearest.name) if nearest and (is_near or nearest == bone) else ""


def _corrections(
    obj: bpy.types.Object, body: Humanoid | None, names: list[str], mirror: Array
) -> dict[str, Array]:
    """Return, by bone, the (3, 3) turn that lays it along its counterpart's image in a lopsided rest pose."""
    places = skeletons.rest_clip(obj).positions()[0] @ np.linalg.inv(np.array(obj.matrix_world)[:3, :3]).T
    corrections = {names[leg.end]: np.eye(3) for leg in body.legs} if body else {}  # both rest flat
    for left, right in (body.legs, body.arms) if body else ():
        for limb, other in ((left, right), (right, left)):
            own_ways, other_ways = (unit(np.diff(places[list(one)], axis=0)) for one in (limb, other))
            for joint, own, image in zip(limb, own_ways, other_ways @ mirror, strict=False):
                swing = Rotation.from_quat([*np.cross(own, image), 1 + 1e-9 + own @ image])
                corrections[names[joint]] = swing.as_matrix()
    for bone in sorted(obj.data.bones, key=lambda bone: len(bone.parent_recursive)):
        corrections.setdefault(bone.name, corrections[bone.parent.name] if bone.parent else np.eye(3))
    return corrections


def _rest_axes(bone: bpy.types.PoseBone | None) -> Array:
    return np.array(bone.bone.matrix_local)[:3, :3] if bone else np.eye(3)


def _mirrored_bone(
    bone: bpy.types.PoseBone,
    other: bpy.types.PoseBone,
    path: str,
    columns: Array,
    mirror: Array,
    corrections: dict[str, Array],
) -> ChannelValues:
    """Return the values that one of a bone's transform properties gives its counterpart."""
    undone = corrections[other.parent.name].T if other.parent else np.eye(3)
    to_other = _rest_axes(other).T @ undone @ mirror @ _rest_axes(bone)
    if path == rotation_path(bone):
        matrices = Rotation.from_quat(rotations_in(bone.rotation_mode, columns)).as_matrix()
        from_other = _rest_axes(bone).T @ mirror @ corrections[other.name] @ _rest_axes(other)
        rotations = rotations_of(to_other @ matrices @ from_other)
        return {rotation_path(other): values_in(other.rotation_mode, rotations)}
    if kind_of(path) == "location":
        own_axes, other_axes = (
            _rest_axes(one if one.bone.use_local_location else one.parent) for one in (bone, other)
        )
        return {other.path_from_id("location"): columns @ (other_axes.T @ undone @ mirror @ own_axes).T}
    if kind_of(path) == "scale":
        return {other.path_from_id("scale"): columns[:, np.abs(to_other).argmax(1)]}
    return {}  # a rotation in a mode that the bone does not use


def _mirrored_object(obj: bpy.types.Object, path: str, values: ChannelValues, mirror: Array) -> Array:
    """Return one of the object's own transform properties, mirrored about where it starts."""
    turns = values.get(rotation_path(obj), np.array([present_value(obj, rotation_path(obj))]))
    matrices = Rotation.from_quat(rotations_in(obj.rotation_mode, turns)).as_matrix()
    outer_mirror = matrices[0] @ mirror @ matrices[0].T
    if path == "location":
        return values[path][0] + (values[path] - values[path][0]) @ outer_mirror.T
    if path == rotation_path(obj):
        return values_in(obj.rotation_mode, rotations_of(outer_mirror @ matrices @ mirror))
    return values[path]
