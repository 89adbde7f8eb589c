"""The rigs that are performed on the pose pads."""

import json
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ...curves.rotation_modes import property_of
from ...link.packets import MOST_POSES
from ...mocap.humanoid import CHEST, HEAD
from ...pads.pad_map import WORDS, Bin, Column, Face, PadMap, place_of
from ...pads.pose_blending import PoseSet, TurnedBone, Values
from ...pads.weights import BODY, FACE, Spot, weight_name
from ..core.actions import bone_in
from ..core.ids import new_id
from ..core.pose_values import SHAPE, changed_values, values_now
from ..core.versions import FORMAT, require_readable
from ..rigs import skeletons
from .base_motion import base_channels, rebased
from .properties import FACE_KEYS

_SWAY = np.radians(4)  # at full noise
_LONGEST_WEIGHT = 56  # bytes; the name of a property may have 63
_FREE_PLACES = (
    "center",
    *list(WORDS)[:6],
    "up-up",
    "up left",
    "up right",
    "down left",
    "down right",
    "down-down",
)


def characters_of(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """By id, from left to right."""
    listed = (column.rig for column in scene.video_puppetry_pads.columns)
    return {rig.video_puppetry_character.id: rig for rig in listed if rig and rig.name in scene.objects}


def add_character(scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
    """Its pose now is its idle one, unless it has been a character before."""
    settings = scene.video_puppetry_pads
    own = rig.video_puppetry_character
    if rig in characters_of(scene).values():
        raise PuppetryError(f'"{rig.name}" is on the pads already')
    if not own.id:
        own.format = FORMAT
        own.idle = json.dumps(values_now(rig))
        own.bins.add().name = "Bin 1"
        own.head = "head" if skeletons.is_rigify(rig) else _head_of(rig)
    if not own.id or own.id in characters_of(scene):  # a duplicate is another character
        own.id = new_id()
        own.weights = None
    settings.columns.add().rig = rig
    settings.active_column = len(settings.columns) - 1


def _head_of(rig: bpy.types.Object) -> str:
    return skeletons.recognised_bones(rig, [HEAD])[0] or next(
        (one.name for one in rig.data.bones if one.name.lower().endswith("head")), ""
    )


def poses_of(rig: bpy.types.Object) -> Iterator[Any]:
    own = rig.video_puppetry_character
    yield from (pose for one in own.bins for pose in one.poses)
    yield from own.faces


def idle_of(rig: bpy.types.Object) -> dict[str, list[float]]:
    """Channels that the rig has gained since are as they are now, and those that it has lost are left out."""
    require_readable(rig)
    stored = json.loads(rig.video_puppetry_character.idle)
    return {path: stored.get(path, values) for path, values in values_now(rig).items()}


def lost_bones(rig: bpy.types.Object) -> list[str]:
    """Those that its poses move, and that have been renamed or deleted."""
    paths = (path for pose in poses_of(rig) for path in json.loads(pose.values) if path.startswith("pose."))
    return sorted({name for name in map(bone_in, paths) if name not in rig.pose.bones})


def set_idle(rig: bpy.types.Object) -> None:
    """Body poses keep the channels that they took from the old idle pose. Keyed ones idle as they play."""
    old = idle_of(rig)
    keyed = {path for path, _ in base_channels(rig, rig)}
    new = {path: old[path] if path in keyed else values for path, values in values_now(rig).items()}
    for pose in (pose for one in rig.video_puppetry_character.bins for pose in one.poses):
        pose.values = json.dumps(changed_values(old | json.loads(pose.values), new))
    rig.video_puppetry_character.idle = json.dumps(new)


def add_pose(rig: bpy.types.Object, name: str, values: Values, is_face: bool) -> Any:
    """To its faces, or to its chosen bin. It takes a free key or a free place."""
    own = rig.video_puppetry_character
    taken = {pose.weight for pose in poses_of(rig)}
    if len(taken) >= MOST_POSES:
        raise PuppetryError(f"A character may have {MOST_POSES} poses")
    if not is_face and own.bin is None:
        raise PuppetryError("Add a bin first")
    stem = weight_name(FACE if is_face else BODY, name).encode()[:_LONGEST_WEIGHT].decode(errors="ignore")
    poses = own.faces if is_face else own.bin.poses
    keys = {face.key for face in own.faces}
    places = {pose.place[:] for pose in poses}
    pose = poses.add()
    pose.name = name
    pose.values = json.dumps(values)
    pose.weight = next(
        one for one in (stem, *(f"{stem} {n}" for n in range(2, MOST_POSES + 2))) if one not in taken
    )
    if is_face:
        own.active_face = len(poses) - 1
        pose.key = next((key for key in FACE_KEYS if key not in keys), FACE_KEYS[0])
        pose["role"] = (
            2
            if "blink" in name.lower()
            else int(any(word in name.lower() for word in ("jaw", "open", "talk")))
        )
    else:
        own.bin.active_pose = len(poses) - 1
        pose.place = next((place for place in map(place_of, _FREE_PLACES) if place not in places), (0, 0, 0))
    return pose


def pad_map_of(scene: bpy.types.Scene) -> PadMap:
    settings = scene.video_puppetry_pads
    columns = []
    profile = settings.profiles.get(settings.profile)
    calibrated = json.loads(profile.wrists) if profile else {}
    for key, rig in characters_of(scene).items():
        own = rig.video_puppetry_character
        known = {"", *(pose.weight for pose in poses_of(rig))}
        bins = [
            Bin(one.name, [Spot(pose.weight, pose.place[:], pose.sticky, pose.name) for pose in one.poses])
            for one in own.bins
        ]
        faces = [Face(face.weight, face.key, face.role != "EXPRESSION", face.name) for face in own.faces]
        wrists = [
            Spot(name, tuple(place)) for name, place in calibrated.get(key, {}).items() if name in known
        ]
        columns.append(Column(key, rig.name, bins, faces, wrists))
    return PadMap(columns)


def pose_set_of(rig: bpy.types.Object) -> PoseSet:
    """It has only the channels that something moves, so the animator's keys on others still play."""
    own = rig.video_puppetry_character
    idle = idle_of(rig)
    poses = {pose.weight: json.loads(pose.values) for pose in poses_of(rig)}
    turned_bones = list(_turned_bones(rig))
    moved = {path for values in poses.values() for path in changed_values(values, idle)} | {
        one.path for one in turned_bones
    }
    blinks = [face.weight for face in own.faces if face.role == "BLINK"]
    return PoseSet(
        rig.name,
        {path: values for path, values in idle.items() if path in moved},
        poses,
        turned_bones,
        blinks,
    )


def _turned_bones(rig: bpy.types.Object) -> Iterator[TurnedBone]:
    own = rig.video_puppetry_character
    chest = (
        ""
        if not own.noise
        else "chest"
        if skeletons.is_rigify(rig)
        else skeletons.recognised_bones(rig, [CHEST])[0]
    )
    upright = np.array(rig.matrix_world.to_quaternion().to_matrix())
    # An armature from FBX lies on its back in its own space, and is stood up by its object.
    to_rig = np.eye(3) if abs(upright[2, 2]) > 0.5 else np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    for name, share in ((own.head, 1), (chest, 0.4)):
        if bone := rig.pose.bones.get(name):
            axes = np.array(bone.bone.matrix_local)[:3, :3].T @ to_rig
            yield TurnedBone(
                bone.path_from_id(property_of(bone.rotation_mode)),
                bone.rotation_mode,
                axes,
                share * _SWAY * own.noise,
                share == 1,
            )


def current_pose(rig: bpy.types.Object, is_face: bool) -> dict[str, list[float]]:
    """Return how a rig differs from its idle pose, by data path. A body pose leaves shape keys to faces."""
    idle = idle_of(rig)
    values = changed_values(rebased(bpy.context.scene, rig, values_now(rig), idle, onto_idle=True), idle)
    if is_face and not values:
        raise PuppetryError("The character is in its idle pose. Move its face's bones or shape keys first")
    return {path: own for path, own in values.items() if is_face or not path.startswith(SHAPE)}
