"""Making the clips and the poses that effects store. Importing this loads SciPy."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.names import readable
from ....common.progress import Work
from ...bending.figure import HIPS_BONE, FlatPose
from ...bending.stored_motion import StoredMotion
from ...curves.rotation_modes import wrapped
from ...mocap import files
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...retargeting.retarget import RetargetOptions
from ..core.frame_rate import rate_of
from ..core.linked_data import make_editable
from ..rigs import flat_rig, skeletons
from ..rigs.sampling import read_motion
from .onto_drawing import body_bones, drawing_pose

_LONGEST = 120  # seconds. Every bake reads the whole of a stored clip
_LEAST_CHANGE = 1e-3  # radians or metres from rest


def clip_in_file(scene: bpy.types.Scene, obj: bpy.types.Object, path: Path, notes: list[str]) -> StoredMotion:
    """Return a BVH or an AMC file's motion, fitted to a puppet. What is odd about it goes into `notes`."""
    rig = _rig_of(obj)
    clip = files.read_clip(path, notes)
    actor = files.humanoid_of(clip)
    if actor is None:
        raise PuppetryError(
            f"No human skeleton was found in {path.name}. Import it, and choose its bones under Mocap > Bones"
        )
    clip = clip.frames(slice(1 if clip.starts_with_t_pose() else 0, None))
    _check_length(path.name, clip.times[-1])
    frame_time = 1 / rate_of(scene)
    resampled = replace(clip.sampled(np.arange(0, clip.times[-1] + 1e-6, frame_time)), frame_time=frame_time)
    return _fitted(obj, rig, readable(path.stem), resampled, actor)


def clip_on_armature(
    scene: bpy.types.Scene, obj: bpy.types.Object, source: bpy.types.Object
) -> Work[StoredMotion]:
    """Return the motion of a human's armature, fitted to a puppet."""
    rig = _rig_of(obj)
    frames = skeletons.frames_of(scene, source)
    _check_length(f'"{source.name}"', len(frames) / rate_of(scene))
    actor = skeletons.humanoid_in(source)
    clip = yield from read_motion(scene, source, frames)
    return _fitted(obj, rig, source.name, clip, actor)


def take_pose(scene: bpy.types.Scene, obj: bpy.types.Object) -> StoredMotion:
    """Return the pose that a puppet is in, and put the puppet back at rest or on its own keys."""
    rig = _rig_of(obj)
    figure = flat_rig.figure_of(rig)
    pose = flat_rig.present_pose(rig, figure)
    is_moved = np.abs(wrapped(pose.turns[0])) > _LEAST_CHANGE
    is_moved[HIPS_BONE] |= abs(pose.move[0]) > _LEAST_CHANGE
    if not is_moved.any():
        raise PuppetryError(f'"{obj.name}" is at rest. Pose it with Cast > Skeleton > Pose first')
    for limb in (*figure.arms, *figure.legs):  # a limb is posed as a whole
        is_moved[list(limb)] = is_moved[list(limb)].any()
    make_editable(rig)
    at_rest = replace(FlatPose.at_rest(1, len(figure.names)), flip=pose.flip, shift=pose.shift)
    flat_rig.set_channels(rig, flat_rig.pose_channels(rig, figure, at_rest, range(len(figure.names))))
    scene.frame_set(scene.frame_current)
    travel = flat_rig.present_pose(rig, figure).move.real  # that its own keys have given it by this frame
    turns = {figure.names[bone]: pose.turns[:, bone] for bone in np.flatnonzero(is_moved)}
    return StoredMotion("The pose", obj.video_puppetry.id, 1 / rate_of(scene), turns, pose.move - travel)


def _rig_of(obj: bpy.types.Object) -> bpy.types.Object:
    rig = flat_rig.rig_of(obj)
    if rig is None:
        raise PuppetryError(f'"{obj.name}" has no skeleton. Add one under Cast')
    return rig


def _check_length(name: str, seconds: float) -> None:
    if seconds > _LONGEST:
        raise PuppetryError(
            f"{name} lasts {seconds:.0f} s, and an effect's clip may last {_LONGEST} s. Choose a shorter one"
        )


def _fitted(
    obj: bpy.types.Object, rig: bpy.types.Object, name: str, clip: Clip, actor: Humanoid
) -> StoredMotion:
    """Return a human's clip as a puppet plays it in place."""
    if len(clip) < 2:
        raise PuppetryError(f'"{name}" has only one frame. Choose a clip that moves')
    figure = flat_rig.figure_of(rig)
    pose = drawing_pose(rig, skeletons.at_human_size(clip, actor), actor, RetargetOptions(in_place=True))
    turns = {figure.names[bone]: pose.turns[:, bone] for bone in body_bones(figure)}
    return StoredMotion(name, obj.video_puppetry.id, clip.frame_time, turns, pose.move)
