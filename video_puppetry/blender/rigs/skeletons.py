"""Armatures as skeletons: their rest pose and their humanoid bones."""

import re
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves import quaternions
from ...mocap.clip import Clip, Joint
from ...mocap.humanoid import ROLES, TYPICAL_LEG, Humanoid, find_humanoid, length_of

_RIGIFY_LIMB = re.compile(r"ORG-(thigh|shin|foot|toe|shoulder|upper_arm|forearm|hand)\.")


def is_rigify(obj: bpy.types.Object) -> bool:
    return all(name in obj.data.bones for name in ("torso", "ORG-hand.L", "ORG-foot.L", "hand_fk.L"))


def skeleton_bones(obj: bpy.types.Object) -> list[bpy.types.Bone]:
    """Parents first. Of a Rigify rig, only the trunk and limbs of its original skeleton."""
    found = []
    waiting = [bone for bone in reversed(obj.data.bones) if bone.parent is None]
    while waiting:
        found.append(bone := waiting.pop())
        waiting += reversed(bone.children)
    if not is_rigify(obj):
        return found
    spine = _rigify_spine(obj)
    return spine + [bone for bone in found if _RIGIFY_LIMB.match(bone.name)]


def _rigify_spine(obj: bpy.types.Object) -> list[bpy.types.Bone]:
    return sorted(
        (bone for bone in obj.data.bones if bone.name.startswith("ORG-spine")), key=lambda b: b.name
    )


def rest_clip(obj: bpy.types.Object) -> Clip:
    """One frame, in the world."""
    bones = skeleton_bones(obj)
    index = {bone.name: at for at, bone in enumerate(bones)}
    joints = []
    spine = len(_rigify_spine(obj)) if is_rigify(obj) else 0  # whose bones hang from controls
    for at, bone in enumerate(bones):
        above = bones[:at][-1:] if at < spine else bone.parent_recursive
        parent = next((one for one in above if one.name in index), None)
        head = obj.matrix_world @ bone.head_local
        offset = head - obj.matrix_world @ parent.head_local if parent else head
        joints.append(Joint(bone.name, index[parent.name] if parent else -1, offset[:]))
    return Clip(tuple(joints), np.tile(quaternions.IDENTITY, (1, len(joints), 1)), 1.0, up="Z")


def recognised_bones(obj: bpy.types.Object) -> list[str]:
    """A name for each of ROLES, or "" where none was found."""
    if is_rigify(obj):
        spine = [bone.name for bone in _rigify_spine(obj)]
        chest = next((b.name for b in obj.data.bones["ORG-hand.L"].parent_recursive if b.name in spine), "")
        limbs = (("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand"))
        ends = [f"ORG-{part}.{side}" for limb in limbs for side in "LR" for part in limb]
        return [*spine[:1], chest or "ORG-spine.003", *spine[-1:], *ends]
    rest = rest_clip(obj)
    names = [joint.name for joint in rest.joints]
    body = find_humanoid(names, rest.parents, rest.positions()[0]) if names else None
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


def humanoid_or_none(obj: bpy.types.Object) -> Humanoid | None:
    try:
        return humanoid_in(obj)
    except PuppetryError:
        return None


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
