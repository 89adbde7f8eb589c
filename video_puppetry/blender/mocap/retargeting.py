"""Giving a character a clip's motion, as an action or as a strip."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, finish
from ...curves import quaternions
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...mocap.retarget import BodyMotion, RetargetOptions, retarget
from ..core import nla
from ..core.actions import assign_action, cycles, fcurves_of, new_action, set_action, slot_of
from ..core.frame_rate import rate_of
from ..rigs import skeletons
from ..rigs.control_keys import key_controls
from ..rigs.sampling import require_moving, rotations_of, sample

_BLEND_IN = 0.25  # seconds over which a strip takes over from the motion before it


def apply_clip(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    motion: Clip,
    actor: Humanoid,
    options: RetargetOptions,
    name: str,
    first_frame: int | None,
) -> Work[None]:
    """The clip is at the scene's rate. With no first frame it becomes a strip at the playhead.

    If the work is closed before its end, the character is as it was.
    """
    body = skeletons.humanoid_in(obj)
    as_strip = first_frame is None
    require_moving(obj)
    if not as_strip and obj.video_puppetry_texture.layers:
        raise PuppetryError(f'"{obj.name}" has texture layers. Bake them down first, or use As Strip')
    if obj.video_puppetry_mocap.original:
        raise PuppetryError(f'"{obj.name}" is being stylized. Press Apply or Remove on it first')
    frames = np.arange(len(motion)) + (scene.frame_current if first_frame is None else first_frame)
    rest = skeletons.rest_clip(obj)
    body_motion = _on_its_root(obj, retarget(motion, actor, rest, body, options))
    if as_strip:
        body_motion = _going_on_from(_legs_now(scene, obj, body), rest, body, body_motion)
    data = obj.animation_data_create()
    nla.leave_tweak_mode(obj)
    before = data.action
    slot = slot_of(data)
    with _keying(
        obj, f"{obj.name} {name}", None if as_strip or nla.active_action_combines(obj) else before
    ) as action:
        yield from key_controls(scene, obj, body, body_motion, frames)
    if as_strip:
        set_action(data, before, slot)
        _add_as_strip(scene, obj, action, name, frames)
    else:
        data.action_blend_type = "REPLACE"  # it is the whole motion, and not a fix
        data.action_extrapolation = (
            "NOTHING" if data.nla_tracks else "HOLD"
        )  # strips play before and after it
        for kept in filter(None, (before, action)):  # either may be unlinked to key the next
            kept.use_fake_user = True
    scene.frame_end = max(scene.frame_end, int(frames[-1]))
    scene.frame_set(scene.frame_current)


@contextmanager
def _keying(obj: bpy.types.Object, name: str, copied: bpy.types.Action | None) -> Iterator[bpy.types.Action]:
    """The rig plays only a new action, which goes again if the work does not end."""
    data = obj.animation_data
    poses = [bone.matrix_basis.copy() for bone in obj.pose.bones]
    before = data.action
    slot = slot_of(data)
    settings = (data.use_nla, data.action_blend_type)
    if copied:
        data.action = copied.copy()
    else:
        assign_action(obj, new_action(name, obj))
    action = data.action
    data.use_nla = False
    data.action_blend_type = "REPLACE"
    action.name = name
    try:
        yield action
    except BaseException:
        bpy.data.actions.remove(action)
        set_action(obj.animation_data, before, slot)
        for bone, pose in zip(obj.pose.bones, poses, strict=True):
            bone.matrix_basis = pose
        raise
    finally:
        obj.animation_data.use_nla, obj.animation_data.action_blend_type = settings


def _add_as_strip(
    scene: bpy.types.Scene, obj: bpy.types.Object, action: bpy.types.Action, name: str, frames: Array
) -> None:
    """It blends in from any motion before it, and out to any after it."""
    data = obj.animation_data
    loops = cycles(fcurves_of(obj))
    nla.keep_cycling(nla.push_down(obj), scene)
    has_motion = bool(data.nla_tracks)
    own_frames = skeletons.frames_of(scene, obj)
    follows_on = has_motion and frames[0] > own_frames[0]
    is_followed = has_motion and (own_frames[-1] > frames[-1] or loops)
    assign_action(obj, action)
    strip = nla.push_down(obj, name)
    data.use_nla = True
    holds = "HOLD_FORWARD" if has_motion else "HOLD"
    strip.extrapolation = "NOTHING" if is_followed else holds
    strip.blend_type = "REPLACE"
    blend = min(_BLEND_IN * rate_of(scene), len(frames) / 3)
    strip.blend_in = follows_on * blend
    strip.blend_out = is_followed * blend
    data.action_blend_type = "COMBINE"  # so that a new key is a fix, and hides nothing


def _on_its_root(obj: bpy.types.Object, body_motion: BodyMotion) -> BodyMotion:
    """A Rigify character is placed in a scene by its root bone."""
    if not (skeletons.is_rigify(obj) and (root := obj.pose.bones.get("root"))):
        return body_motion
    moved = np.array(obj.matrix_world @ root.matrix @ (obj.matrix_world @ root.bone.matrix_local).inverted())
    turns = {
        joint: quaternions.multiply(rotations_of(moved), own) for joint, own in body_motion.turns.items()
    }
    return BodyMotion(turns, body_motion.pelvis @ moved[:3, :3].T + moved[:3, 3])


def _legs_now(scene: bpy.types.Scene, obj: bpy.types.Object, body: Humanoid) -> Array:
    """Its left and right hip joints at the playhead, in the world."""
    names = [skeletons.skeleton_bones(obj)[leg.upper].name for leg in body.legs]
    return finish(sample(scene, obj, names, np.array([scene.frame_current]))).in_world[0, :, :3, 3]


def _going_on_from(hips: Array, rest: Clip, body: Humanoid, body_motion: BodyMotion) -> BodyMotion:
    """Moved and turned on the ground, so that it starts where the character is and faces as it does."""
    at_rest = rest.positions()[0, [leg.upper for leg in body.legs]]
    across = quaternions.rotate(body_motion.turns[body.hips][0], at_rest[0] - at_rest[1])
    turn = quaternions.from_vectors(
        np.array([0, 0, np.angle(complex(*(hips[0] - hips[1])[:2])) - np.angle(complex(*across[:2]))])
    )
    pelvis = quaternions.rotate(turn, body_motion.pelvis)
    pelvis[:, :2] += hips.mean(0)[:2] - pelvis[0, :2]
    turns = {joint: quaternions.multiply(turn, own) for joint, own in body_motion.turns.items()}
    return replace(body_motion, turns=turns, pelvis=pelvis)
