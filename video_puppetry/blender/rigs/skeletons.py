"""Armatures as skeletons: their rest pose and their humanoid bones."""

import re
from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves import quaternions
from ...mocap.clip import Clip, Joint
from ...mocap.humanoid import (
    CHEST,
    HEAD,
    HIPS,
    LIMB_ROLES,
    MAIN_ROLES,
    REQUIRED_ROLES,
    TYPICAL_LEG,
    Humanoid,
    find_humanoid,
    length_of,
    with_details,
)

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


def recognised_bones(obj: bpy.types.Object, roles: Sequence[str] = MAIN_ROLES) -> list[str]:
    """Return the name of the bone that is recognised for each of the roles, or "" where none is."""
    bones = _rigify_roles(obj) if is_rigify(obj) else _found_roles(obj)
    return [bones.get(role, "") for role in roles]


def _rigify_roles(obj: bpy.types.Object) -> dict[str, str]:
    spine = [bone.name for bone in _rigify_spine(obj)]
    above_hand = [bone.name for bone in obj.data.bones["ORG-hand.L"].parent_recursive]
    bones = {role: f"ORG-{role[:-2].lower().replace(' ', '_')}.{role[-1]}" for role in LIMB_ROLES}
    bones[CHEST] = next((name for name in above_hand if name in spine), "ORG-spine.003")
    if spine:
        bones |= {HIPS: spine[0], HEAD: spine[-1]}
    return bones


def _found_roles(obj: bpy.types.Object) -> dict[str, str]:
    rest = rest_clip(obj)
    names = [joint.name for joint in rest.joints]
    body = find_humanoid(names, rest.parents, rest.positions()[0]) if names else None
    return {role: names[joint] for role, joint in body.roles.items() if joint >= 0} if body else {}


def humanoid_in(obj: bpy.types.Object) -> Humanoid:
    """Return a rig's body, by its table of bones if it has one. The joints are those of `rest_clip`.

    The table is read by the roles' names, so one that was saved with fewer roles still works.
    """
    table = {entry.name: entry.bone for entry in obj.video_puppetry_mocap.bones}
    table = table or dict(zip(MAIN_ROLES, recognised_bones(obj), strict=True))
    rest = rest_clip(obj)
    names = [joint.name for joint in rest.joints]
    roles = {role: names.index(bone) for role, bone in table.items() if bone in names}
    if missing := [role for role in REQUIRED_ROLES if role not in roles]:
        raise PuppetryError(
            f'No bone of "{obj.name}" was found for its {missing[0]}. Choose one under Mocap > Bones'
        )
    if len({roles[role] for role in LIMB_ROLES}) < len(LIMB_ROLES):
        raise PuppetryError(f'One bone of "{obj.name}" is chosen twice under Mocap > Bones')
    return with_details(Humanoid(roles), names, rest.parents)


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
