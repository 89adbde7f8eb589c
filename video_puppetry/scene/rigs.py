"""Armatures as clips: their rest pose, their evaluated motion, and their humanoid bones."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...vision.records import Array, PuppetryError
from ..mocap import quaternions
from ..mocap.clip import Clip, Joint
from ..mocap.humanoid import ROLES, TYPICAL_LEG, Humanoid, find_humanoid, length_of
from .timeline import rate_of


def is_rigify(obj: bpy.types.Object) -> bool:
    return all(name in obj.data.bones for name in ("torso", "ORG-hand.L", "ORG-foot.L", "hand_fk.L"))


def skeleton_bones(obj: bpy.types.Object) -> list[bpy.types.Bone]:
    """Parents first. Of a Rigify rig, only the bones of its original skeleton."""
    found, waiting = [], [bone for bone in reversed(obj.data.bones) if bone.parent is None]
    while waiting:
        found.append(bone := waiting.pop())
        waiting += reversed(bone.children)
    return [bone for bone in found if bone.name.startswith("ORG-")] if is_rigify(obj) else found


def rest_clip(obj: bpy.types.Object) -> Clip:
    """One frame, in the world."""
    bones = skeleton_bones(obj)
    index, joints = {bone.name: at for at, bone in enumerate(bones)}, []
    for bone in bones:
        parent = next((one for one in bone.parent_recursive if one.name in index), None)
        head = obj.matrix_world @ bone.head_local
        offset = head - obj.matrix_world @ parent.head_local if parent else head
        joints.append(Joint(bone.name, index[parent.name] if parent else -1, offset[:]))
    return Clip(tuple(joints), np.tile(quaternions.IDENTITY, (1, len(joints), 1)), 1.0, up="Z")


def recognised_bones(obj: bpy.types.Object) -> list[str]:
    """A name for each of ROLES, or "" where none was found."""
    if is_rigify(obj):
        spine = sorted(bone.name for bone in obj.data.bones if bone.name.startswith("ORG-spine"))
        chest = next((b.name for b in obj.data.bones["ORG-hand.L"].parent_recursive if b.name in spine), "")
        limbs = (("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand"))
        ends = [f"ORG-{part}.{side}" for limb in limbs for side in "LR" for part in limb]
        return [*spine[:1], chest or "ORG-spine.003", *spine[-1:], *ends]
    rest = rest_clip(obj)
    names = [joint.name for joint in rest.joints]
    body = (
        find_humanoid(names, [joint.parent for joint in rest.joints], rest.positions()[0]) if names else None
    )
    return [names[joint] if joint >= 0 else "" for joint in body.joints] if body else [""] * len(ROLES)


def humanoid_in(obj: bpy.types.Object) -> Humanoid:
    """By its table, if it has one. The joints are those of its clips."""
    table = [entry.bone for entry in obj.video_puppetry_mocap.bones] or recognised_bones(obj)
    index = {bone.name: at for at, bone in enumerate(skeleton_bones(obj))}
    if missing := [
        role for role, name in zip(ROLES, table, strict=True) if name not in index and role != "Head"
    ]:
        raise PuppetryError(
            f'No bone of "{obj.name}" was found for its {missing[0]}. Choose one under Mocap > Bones'
        )
    body = Humanoid.of([index.get(name, -1) for name in table])
    if len(set(table[3:])) < len(table[3:]):
        raise PuppetryError(f'One bone of "{obj.name}" is chosen twice under Mocap > Bones')
    return body


def require_moving(obj: bpy.types.Object) -> None:
    if obj.hide_viewport or obj.data.pose_position == "REST":
        raise PuppetryError(
            f'"{obj.name}" is disabled in the viewport or in its rest position, so it cannot move'
        )


def sample_matrices(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Sequence[str], frames: Array
) -> tuple[Array, Array]:
    """Bones' evaluated (frames, bones, 4, 4) in the armature's space, and the object's in the world."""
    require_moving(obj)
    wanted, every = (
        [obj.pose.bones.find(name) for name in names],
        np.empty((len(obj.pose.bones), 4, 4), np.float32),
    )
    bones, own, now = (
        np.empty((len(frames), len(names), 4, 4)),
        np.empty((len(frames), 4, 4)),
        scene.frame_current,
    )
    try:
        for index, frame in enumerate(frames.tolist()):
            scene.frame_set(frame)
            obj.pose.bones.foreach_get("matrix", every.ravel())
            bones[index], own[index] = every[wanted].swapaxes(1, 2), obj.matrix_world
    finally:
        scene.frame_set(now)
    return bones, own


def rotations_of(matrices: Array) -> Array:
    from scipy.spatial.transform import Rotation

    axes = matrices[..., :3, :3] / (np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True) + 1e-20)
    signs = np.linalg.det(axes)[..., None, None]
    axes = np.where(
        np.abs(signs) < 1e-6, np.eye(3), axes * np.sign(signs)
    )  # a bone may be mirrored, or scaled away
    return Rotation.from_matrix(axes.reshape(-1, 3, 3)).as_quat().reshape(*matrices.shape[:-2], 4)


def read_motion(
    scene: bpy.types.Scene, obj: bpy.types.Object, frames: Array, with_object: bool = True
) -> Clip:
    """What the armature does, with its constraints and NLA, and with or without the object's own motion."""
    rest, still = rest_clip(obj), np.array(obj.matrix_world)
    names = [joint.name for joint in rest.joints]
    bones, own = sample_matrices(scene, obj, names, frames)
    posed = (own[:, None] if with_object else still) @ bones
    at_rest = rotations_of(still @ np.array([obj.data.bones[name].matrix_local for name in names]))
    turns, heads = quaternions.multiply(rotations_of(posed), quaternions.inverse(at_rest)), posed[..., :3, 3]
    rotations, travel, size = turns.copy(), {}, np.ptp(heads[0], axis=0).max()
    for index, joint in enumerate(rest.joints):
        offsets = heads[:, index]
        if joint.parent >= 0:
            undone = quaternions.inverse(turns[:, joint.parent])
            rotations[:, index] = quaternions.multiply(undone, turns[:, index])
            offsets = quaternions.rotate(undone, offsets - heads[:, joint.parent])
        if joint.parent < 0 or np.abs(offsets - joint.offset).max() > 1e-4 * size:
            travel[index] = offsets
    return Clip(rest.joints, rotations, 1 / rate_of(scene), travel, up="Z")


def at_human_size(clip: Clip, body: Humanoid) -> Clip:
    """Speeds and heights are judged in metres, whatever size the rig has in the scene."""
    return replace(clip, metres=TYPICAL_LEG / length_of(body.legs[0], clip.frames(slice(1)).posed()[0]))


def frames_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> Array:
    """Those of its action and its strips, or with neither, the scene's."""
    data = obj.animation_data
    ranges = [data.action.frame_range[:]] if data and data.action else []
    tracks = [track for track in data.nla_tracks if not track.mute] if data and data.use_nla else []
    ranges += [(strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips]
    firsts, lasts = zip(*ranges or [(scene.frame_start, scene.frame_end)], strict=True)
    return np.arange(round(min(firsts)), round(max(lasts)) + 1)
