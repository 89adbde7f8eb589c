"""Giving a character a clip's motion, as an action or as a strip."""

from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work, finish, scaled_progress
from ...curves import quaternions
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...retargeting.retarget import BodyMotion, RetargetOptions
from ..core import nla, nla_stack
from ..core.actions import fcurves_of, has_cycles
from ..core.frame_rate import rate_of
from ..core.nla_stack import Layer
from ..rigs import skeletons
from ..rigs.flat_rig import is_flat
from ..rigs.sampling import require_moving, sample
from .body_keys import body_motion_for, key_body, options_of, read_source
from .onto_drawing import drawing_pose, from_playhead, key_drawing

_BLEND_IN = 0.25  # seconds over which a strip takes over from the motion before it


def retarget_object(scene: bpy.types.Scene, source: bpy.types.Object) -> Work[str]:
    """Give an armature's motion to the target that its settings name, and return what to tell the user."""
    settings = source.video_puppetry_mocap
    target = settings.target
    options = options_of(settings)
    motion, actor, frames = yield from scaled_progress(read_source(scene, source), 0, 0.1)
    start = None if settings.as_strip else int(frames[0])
    yield from scaled_progress(apply_clip(scene, target, motion, actor, options, source.name, start), 0.1, 1)
    return f'"{target.name}" has {len(frames)} frames of "{source.name}"'


def apply_clip(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    motion: Clip,
    actor: Humanoid,
    options: RetargetOptions,
    name: str,
    first_frame: int | None,
) -> Work[None]:
    """Key a clip on a character: as its action from a first frame, or with none as a strip at the playhead.

    The clip is at the scene's rate. If the work is closed before its end, the character is as it was.
    """
    body = None if is_flat(obj) else skeletons.humanoid_in(obj)
    require_moving(obj)
    as_strip = first_frame is None
    frames = np.arange(len(motion)) + (scene.frame_current if first_frame is None else first_frame)
    with nla_stack.editing(scene, obj, Layer.CLIP if as_strip else Layer.ACTION):
        keying = nla_stack.keying_alone(obj, f"{obj.name} {name}", keeps_keys=not as_strip)
        if body is None:
            pose = drawing_pose(obj, motion, actor, options)
            pose = from_playhead(scene, obj, pose) if as_strip else pose
            with keying as (action, slot):
                key_drawing(obj, pose, frames[: len(pose)], options.loop)
        else:
            body_motion = _body_motion(scene, obj, body, motion, actor, options, as_strip)
            with keying as (action, slot):
                yield from key_body(scene, obj, body, body_motion, frames, options)
        if as_strip:
            _add_as_strip(scene, obj, action, name, frames)
        else:
            nla_stack.set_whole_motion(obj, action, slot)
        scene.frame_end = max(scene.frame_end, int(frames[-1]))
        scene.frame_set(scene.frame_current)


def _body_motion(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    body: Humanoid,
    motion: Clip,
    actor: Humanoid,
    options: RetargetOptions,
    starts_at_playhead: bool,
) -> BodyMotion:
    """Return how a character moves for a clip: from where it rests, or from where it is at the playhead."""
    rest = skeletons.rest_clip(obj)
    body_motion = body_motion_for(obj, body, motion, actor, options)
    if not starts_at_playhead:
        return body_motion
    return _continuing_from(_hips_at_playhead(scene, obj, body), rest, body, body_motion)


def _add_as_strip(
    scene: bpy.types.Scene, obj: bpy.types.Object, action: bpy.types.Action, name: str, frames: Array
) -> None:
    """Add a strip that blends in from any motion before it, and out to any motion after it."""
    loops = has_cycles(fcurves_of(obj))
    nla.keep_cycling(nla_stack.push_down(obj), scene)
    has_motion = bool(nla.tracks_of(obj))
    other_frames = skeletons.frames_of(scene, obj)
    follows_on = has_motion and frames[0] > other_frames[0]
    is_followed = has_motion and (other_frames[-1] > frames[-1] or loops)
    blend = min(_BLEND_IN * rate_of(scene), len(frames) / 3)
    nla_stack.add_clip(obj, action, name, blend if follows_on else 0, blend if is_followed else 0)
    nla.keep_cycling(nla.tracks_of(obj)[-1].strips[0], scene, only_later=True)


def _hips_at_playhead(scene: bpy.types.Scene, obj: bpy.types.Object, body: Humanoid) -> Array:
    """Return the (2, 3) places of a character's left and right hip joints at the playhead, in the world."""
    names = [skeletons.skeleton_bones(obj)[leg.upper].name for leg in body.legs]
    samples = finish(sample(scene, obj, names, np.array([scene.frame_current])))
    return samples.in_world[0, :, :3, 3]


def _continuing_from(hips: Array, rest: Clip, body: Humanoid, body_motion: BodyMotion) -> BodyMotion:
    """Return a motion moved and turned on the ground, to start at (2, 3) `hips` and face as they do."""
    rest_hips = rest.positions()[0, [leg.upper for leg in body.legs]]
    motion_across = quaternions.rotate(body_motion.turns[body.hips][0], rest_hips[0] - rest_hips[1])
    character_across = hips[0] - hips[1]
    angle = np.angle(complex(*character_across[:2])) - np.angle(complex(*motion_across[:2]))
    rotation = quaternions.from_vectors(np.array([0, 0, angle]))
    pelvis = quaternions.rotate(rotation, body_motion.pelvis)
    pelvis[:, :2] += hips.mean(0)[:2] - pelvis[0, :2]
    turns = {joint: quaternions.multiply(rotation, turn) for joint, turn in body_motion.turns.items()}
    return replace(body_motion, turns=turns, pelvis=pelvis)
