"""Reading a performer, working out how a character's body follows it, and keying that."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work
from ...curves import quaternions
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...mocap.retarget import BodyMotion, RetargetOptions, retarget
from ..rigs import skeletons
from ..rigs.control_keys import key_controls
from ..rigs.sampling import read_motion, rotations_of


class SourceMotion(NamedTuple):
    """A performer's motion, at a human's size and the scene's rate."""

    clip: Clip
    actor: Humanoid
    frames: Array  # of the scene


def options_of(settings: Any) -> RetargetOptions:
    """Return the options in an object's mocap settings."""
    return RetargetOptions(settings.in_place, settings.mirror, settings.lock_feet, settings.loop)


def read_source(scene: bpy.types.Scene, source: bpy.types.Object) -> Work[SourceMotion]:
    """Return the whole motion of an armature."""
    frames = skeletons.frames_of(scene, source)
    actor = skeletons.humanoid_in(source)
    motion = yield from read_motion(scene, source, frames)
    return SourceMotion(skeletons.at_human_size(motion, actor), actor, frames)


def body_motion_for(
    obj: bpy.types.Object, body: Humanoid, motion: Clip, actor: Humanoid, options: RetargetOptions
) -> BodyMotion:
    """Return how a character moves for a clip, from where it rests."""
    return _moved_by_root(obj, retarget(motion, actor, skeletons.rest_clip(obj), body, options))


def key_body(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    body_motion: BodyMotion,
    frames: Array,
    options: RetargetOptions,
) -> Work[None]:
    """Key a body motion on some frames of a character's active action."""
    yield from key_controls(scene, obj, body, body_motion, frames)


def _moved_by_root(obj: bpy.types.Object, body_motion: BodyMotion) -> BodyMotion:
    """Return a motion moved as a Rigify character's root bone is, since that bone places it in a scene."""
    root = obj.pose.bones.get("root") if skeletons.is_rigify(obj) else None
    if root is None:
        return body_motion
    root_posed = obj.matrix_world @ root.matrix
    root_at_rest = obj.matrix_world @ root.bone.matrix_local
    offset = np.array(root_posed @ root_at_rest.inverted())
    rotation = rotations_of(offset)
    turns = {joint: quaternions.multiply(rotation, turn) for joint, turn in body_motion.turns.items()}
    return BodyMotion(turns, body_motion.pelvis @ offset[:3, :3].T + offset[:3, 3])
