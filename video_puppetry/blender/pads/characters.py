"""The rigs that are performed on the pose pads."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ...curves.rotation_modes import property_of
from ...link.packets import MOST_POSES
from ...live.runtime_state import StatePart, state_part
from ...mocap.humanoid import CHEST, HEAD
from ...pads.pad_map import WORDS, Bin, Column, Face, PadMap, place_of
from ...pads.pose_blending import PoseSet, TurnedBone, Values
from ...pads.weights import BODY, FACE, Spot, weight_name
from ..core import linked_data, nla_stack
from ..core.actions import bone_in
from ..core.ids import new_id
from ..core.performance_strip import is_baked
from ..core.pose_values import SHAPE, changed_values, current_values, shape_keys_of, shaped_objects
from ..core.versions import FORMAT, require_readable
from ..rigs import skeletons
from ..rigs.flat_rig import is_flat
from .base_motion import base_channels, rebased
from .properties import FACE_KEYS

_SWAY = np.radians(4)  # of the head, at full noise
_CHEST_SHARE = 0.4  # of the head's sway
# The stored numbers of a face's roles.
_EXPRESSION = 0
_MOUTH = 1
_BLINK = 2
_LONGEST_WEIGHT = 56  # bytes; the name of a property may have 63
# Where new poses go in a bin, in order.
_FREE_PLACES = (
    "center",
    *list(WORDS)[:6],  # one step along each axis
    "up-up",
    "up left",
    "up right",
    "down left",
    "down right",
    "down-down",
)


class _ParsedPoses(StatePart):
    """The cache of the poses that were read last. Every take and every bake reads them all."""

    def __init__(self) -> None:
        self.parse = lru_cache(maxsize=2 * MOST_POSES)(json.loads)


def characters_of(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Return the rigs that are on the pads, by character's id, from left to right."""
    rigs = (column.rig for column in scene.video_puppetry_pads.columns)
    return {rig.video_puppetry_character.id: rig for rig in rigs if rig and rig.name in scene.objects}


def add_character(scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
    """Put a rig on the pads. Its current pose becomes its idle one, unless it has been a character before.

    A performance that came with it, from another file or from its original, stays as its own motion.
    """
    settings = scene.video_puppetry_pads
    character = rig.video_puppetry_character
    if rig in characters_of(scene).values():
        raise PuppetryError(f'"{rig.name}" is on the pads already')
    for other in rig.users_scene:
        if rig in characters_of(other).values():
            raise PuppetryError(
                f'"{rig.name}" is on the pads in the scene "{other.name}". Perform it there, or duplicate it'
            )
    make_performable(rig)
    if not character.id:
        character.format = FORMAT
        character.idle = json.dumps(current_values(rig))
        character.bins.add().name = "Bin 1"
        character.head = "head" if skeletons.is_rigify(rig) else _head_of(rig)
    if not character.id or character.id in characters_of(scene):  # a duplicate is another character
        character.id = new_id()
    if character.weights and not _has_takes(scene, character.id):
        character.weights = None
        for block in (rig, *shape_keys_of(rig)):
            nla_stack.keep_performance(block)
    settings.columns.add().rig = rig
    settings.active_column = len(settings.columns) - 1


def make_performable(rig: bpy.types.Object) -> None:
    """Have the file keep keys on a rig and on its shape keys, or raise if it cannot."""
    linked_data.make_editable(rig)
    for obj in shaped_objects(rig):
        linked_data.override_data(obj)


def has_lost_face(rig: bpy.types.Object) -> bool:
    """Return whether a performed character has shape keys that are linked, and so hold none of its keys."""
    return is_baked(rig) and any(obj.data.library and not obj.library for obj in shaped_objects(rig))


def _has_takes(scene: bpy.types.Scene, character_id: str) -> bool:
    return any(character_id in take.called.split() for take in scene.video_puppetry.takes)


def _head_of(rig: bpy.types.Object) -> str:
    """Return the name of a rig's head bone, or "" if none is recognised or named like one."""
    named_like_head = (bone.name for bone in rig.data.bones if bone.name.lower().endswith("head"))
    return skeletons.recognised_bones(rig, [HEAD])[0] or next(named_like_head, "")


def poses_of(rig: bpy.types.Object) -> Iterator[Any]:
    """Yield a character's stored poses: those of each bin, and then its faces."""
    character = rig.video_puppetry_character
    for pose_bin in character.bins:
        yield from pose_bin.poses
    yield from character.faces


def _stored_poses(rig: bpy.types.Object) -> dict[str, Values]:
    """Return a character's poses by weight's name. Their values are cached, and must not be changed."""
    parse = state_part(_ParsedPoses).parse
    return {pose.weight: parse(pose.values) for pose in poses_of(rig)}


def idle_of(rig: bpy.types.Object) -> dict[str, list[float]]:
    """Return a character's idle pose, by data path.

    Channels that the rig has gained since have their current values, and those that it has lost are left out.
    """
    require_readable(rig)
    stored = json.loads(rig.video_puppetry_character.idle)
    return {path: stored.get(path, values) for path, values in current_values(rig).items()}


def lost_bones(rig: bpy.types.Object) -> list[str]:
    """Return the names of the bones that a character's poses move, and that have been renamed or deleted."""
    paths = set[str]().union(*_stored_poses(rig).values())
    names = {bone_in(path) for path in paths if path.startswith("pose.")}
    return sorted(name for name in names if name not in rig.pose.bones)


def set_idle(rig: bpy.types.Object) -> None:
    """Make a character's current pose its idle one.

    Body poses keep the values that they took from the old idle pose. Keyed channels keep their idle values.
    """
    character = rig.video_puppetry_character
    old_idle = idle_of(rig)
    keyed_paths = {path for path, _ in base_channels(rig, rig)}
    new_idle = {
        path: old_idle[path] if path in keyed_paths else values
        for path, values in current_values(rig).items()
    }
    for pose_bin in character.bins:
        for pose in pose_bin.poses:
            whole_pose = old_idle | json.loads(pose.values)
            pose.values = json.dumps(changed_values(whole_pose, new_idle))
    character.idle = json.dumps(new_idle)


def add_pose(rig: bpy.types.Object, name: str, values: Values, is_face: bool) -> Any:
    """Add a pose to a character's faces on a free key, or to its chosen bin in a free place. Return it."""
    character = rig.video_puppetry_character
    taken_weights = {pose.weight for pose in poses_of(rig)}
    if len(taken_weights) >= MOST_POSES:
        raise PuppetryError(f"A character may have {MOST_POSES} poses")
    if not is_face and character.bin is None:
        raise PuppetryError("Add a bin first")
    weight = _unused_weight(name, is_face, taken_weights)
    poses = character.faces if is_face else character.bin.poses
    taken_keys = {face.key for face in character.faces}
    taken_places = {pose.place[:] for pose in poses}
    pose = poses.add()
    pose.name = name
    pose.values = json.dumps(values)
    pose.weight = weight
    linked_data.make_editable(rig)  # on an override it numbers a name that is taken
    if is_face:
        character.active_face = len(poses) - 1
        pose.key = next((key for key in FACE_KEYS if key not in taken_keys), FACE_KEYS[0])
        pose["role"] = _guessed_role(name)  # set as an item, so that its update function does not bake
    else:
        character.bin.active_pose = len(poses) - 1
        places = map(place_of, _FREE_PLACES)
        pose.place = next((place for place in places if place not in taken_places), (0, 0, 0))
    return pose


def _unused_weight(pose_name: str, is_face: bool, taken: set[str]) -> str:
    """Return a name for a new pose's weight that is not taken, and is short enough for a custom property."""
    full_name = weight_name(FACE if is_face else BODY, pose_name)
    stem = full_name.encode()[:_LONGEST_WEIGHT].decode(errors="ignore")
    numbered = (f"{stem} {number}" for number in range(2, MOST_POSES + 2))
    return next(name for name in (stem, *numbered) if name not in taken)


def _guessed_role(face_name: str) -> int:
    """Return the number of the role that a face's name suggests."""
    name = face_name.lower()
    if "blink" in name:
        return _BLINK
    if any(word in name for word in ("jaw", "open", "talk")):
        return _MOUTH
    return _EXPRESSION


def pad_map_of(scene: bpy.types.Scene) -> PadMap:
    """Return the scene's pad map: a column for each character, with the chosen performer's calibration."""
    settings = scene.video_puppetry_pads
    columns = []
    profile = settings.profiles.get(settings.profile)
    calibration = json.loads(profile.wrists) if profile else {}
    for character_id, rig in characters_of(scene).items():
        character = rig.video_puppetry_character
        bins = []
        for pose_bin in character.bins:
            spots = [Spot(pose.weight, pose.place[:], pose.sticky, pose.name) for pose in pose_bin.poses]
            bins.append(Bin(pose_bin.name, spots))
        faces = [
            Face(face.weight, face.key, face.role != "EXPRESSION", face.name) for face in character.faces
        ]
        weight_names = {"", *(pose.weight for pose in poses_of(rig))}  # "" is the idle pose
        wrist_places = calibration.get(character_id, {})
        wrists = [Spot(name, tuple(place)) for name, place in wrist_places.items() if name in weight_names]
        columns.append(Column(character_id, rig.name, bins, faces, wrists))
    return PadMap(columns)


def pose_set_of(rig: bpy.types.Object) -> PoseSet:
    """Return a character's pose set. It has only the channels that move, so keys on the others still play."""
    idle = idle_of(rig)
    poses = _stored_poses(rig)
    turned_bones = list(_turned_bones(rig))
    moved_paths = {bone.path for bone in turned_bones}
    for values in poses.values():
        moved_paths.update(changed_values({path: values[path] for path in values.keys() - moved_paths}, idle))
    moved_idle = {path: values for path, values in idle.items() if path in moved_paths}
    blinks = [face.weight for face in rig.video_puppetry_character.faces if face.role == "BLINK"]
    return PoseSet(rig.name, moved_idle, poses, turned_bones, blinks)


def _turned_bones(rig: bpy.types.Object) -> Iterator[TurnedBone]:
    """Yield the bones that turn on top of the poses: the head, and with idle noise the chest."""
    character = rig.video_puppetry_character
    if not character.noise:
        chest = ""
    elif skeletons.is_rigify(rig):
        chest = "chest"
    else:
        chest = skeletons.recognised_bones(rig, [CHEST])[0]
    object_rotation = np.array(rig.matrix_world.to_quaternion().to_matrix())
    # An armature from FBX lies on its back in its own space, and is stood up by its object.
    is_z_up = abs(object_rotation[2, 2]) > 0.5
    to_rig = np.eye(3) if is_z_up else np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    for name, share, is_head in ((character.head, 1, True), (chest, _CHEST_SHARE, False)):
        if bone := rig.pose.bones.get(name):
            axes = np.array(bone.bone.matrix_local)[:3, :3].T @ to_rig
            if is_flat(rig):  # a drawing can only tilt
                axes = np.outer([0, 0, 1], [0, -1, 0])
            yield TurnedBone(
                path=bone.path_from_id(property_of(bone.rotation_mode)),
                mode=bone.rotation_mode,
                axes=axes,
                sway=share * _SWAY * character.noise,
                is_head=is_head,
            )


def current_pose(rig: bpy.types.Object, is_face: bool) -> dict[str, list[float]]:
    """Return how a rig differs from its idle pose, by data path. A body pose leaves shape keys to faces.

    On a rig that has a motion of its own, the pose is what the user has changed on top of that.
    If they have changed nothing, it is the pose that the motion has on this frame.
    """
    idle = idle_of(rig)
    as_seen = current_values(rig)
    on_idle = rebased(bpy.context.scene, rig, as_seen, idle, onto_idle=True)
    for posed in (on_idle, as_seen):
        changed = changed_values(posed, idle)
        if values := {path: changed[path] for path in changed if is_face or not path.startswith(SHAPE)}:
            return values
    if is_face:
        raise PuppetryError("The character is in its idle pose. Move its face's bones or shape keys first")
    return {}
