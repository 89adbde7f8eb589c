"""Checking a character that has just been keyed for a tear, a reversed facing, lost travel or stiff limbs."""

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work
from ...mocap.bone_names import TIP
from ...mocap.feet import unit
from ...mocap.humanoid import ARM_ROLES, LEG_ROLES, Humanoid, length_of
from ...mocap.recognition import is_facing_backward
from ...retargeting.body_motion import BodyMotion, as_clip
from ..rigs import skeletons
from ..rigs.rig_skin import RigSkin
from ..rigs.sampling import sample

_CHECKED_FRAMES = 12
_TEAR = 0.3  # of a leg's length, by which an edge grows
_LOST = 0.25  # of a leg's length, by which the hips miss their place
_STIFF = np.radians(20)


def faults_of(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    skin: RigSkin,
    motion: BodyMotion,
    frames: Array,
) -> Work[list[str]]:
    """Return what is wrong with a rig as Blender plays it, against the motion that it was keyed for."""
    rest = skeletons.rest_clip(obj)
    names = [joint.name for joint in rest.joints]
    bone_names = obj.data.bones.keys() if len(skin.points) else []
    checked = np.unique(np.linspace(0, len(frames) - 1, _CHECKED_FRAMES).astype(int))
    samples = yield from sample(scene, obj, [*names, *bone_names], frames[checked])
    places = (np.array(obj.matrix_world) @ samples.bones[:, : len(names)])[..., :3, 3]
    wanted = as_clip(rest, body, motion, 1).positions()[checked]
    leg_length = length_of(body.legs[0], wanted)
    faults = []
    if np.linalg.norm(body.pelvis(places) - body.pelvis(wanted), axis=1).max() > _LOST * leg_length:
        faults.append(
            f'"{obj.name}" does not travel as the source does. A constraint or a driver holds its hips'
        )
    for roles, limb in zip((*LEG_ROLES, *ARM_ROLES), (*body.legs, *body.arms), strict=True):
        played, meant = (unit(np.diff(one[:, list(limb)], axis=1)) for one in (places, wanted))
        misses = np.arccos(np.clip((played * meant).sum(2), -1, 1)).mean(0)
        if misses.max() > _STIFF:
            bone = names[limb[int(misses.argmax())]].removeprefix(TIP)
            role = roles[int(misses.argmax())]
            faults.append(
                f'The {role} of "{obj.name}" does not follow the source. Turn off what holds "{bone}"'
            )
    joint_of = {name: joint for joint, name in enumerate(names)}
    surface = skin.on_joints(obj, joint_of, body.joints)
    if surface and is_facing_backward(body, rest.parents, rest.positions()[0], surface):
        faults.append(f'"{obj.name}" seems to face backward. Exchange left and right under Mocap > Bones')
    if bone := _torn_bone(obj, skin, samples.bones[:, len(names) :], _TEAR * leg_length):
        faults.append(f'The skin of "{obj.name}" tears at "{bone}". Check that bone under Mocap > Bones')
    return faults


def _torn_bone(obj: bpy.types.Object, skin: RigSkin, poses: Array, limit: float) -> str:
    """Return the bone at the edge that grows most, if that is by more than some metres, or else ""."""
    if not len(skin.edges):
        return ""
    to_world = np.array(obj.matrix_world)[:3, :3].T

    def lengths(points: Array) -> Array:
        return np.linalg.norm((points[skin.edges[:, 0]] - points[skin.edges[:, 1]]) @ to_world, axis=1)

    growth = np.max([lengths(skin.posed(obj, pose)) for pose in poses], axis=0) - lengths(skin.points)
    if growth.max() <= limit:
        return ""
    ends = (obj.data.bones[int(skin.bones[point, 0])] for point in skin.edges[growth.argmax()])
    return str(min(ends, key=lambda bone: len(bone.parent_recursive)).name)
