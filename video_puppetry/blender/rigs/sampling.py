"""What an armature does, with its constraints, drivers and NLA."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work
from ...curves import quaternions
from ...curves.combining import DEFAULTS
from ...mocap.clip import Clip
from ..core.frame_rate import rate_of
from .sampling_scene import sampling_scene
from .skeletons import rest_clip

_PROPERTIES = {name: len(default) for name, default in DEFAULTS.items()} | {"matrix_basis": 16}


class Samples(NamedTuple):
    """Frames are the first axis, and the bones that were asked for the second."""

    bones: Array  # 4 by 4, in the armature's space
    own: Array  # (frames, 4, 4) of the object, in the world
    keyed: dict[str, Array]  # the bones' own values, by property, if they were asked for

    @property
    def in_world(self) -> Array:
        return self.own[:, None] @ self.bones


def require_moving(obj: bpy.types.Object) -> None:
    if obj.hide_viewport or obj.data.pose_position == "REST":
        raise PuppetryError(
            f'"{obj.name}" is disabled in the viewport or in its rest position, so it cannot move'
        )


def sample(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Sequence[str], frames: Array, keyed: bool = False
) -> Work[Samples]:
    require_moving(obj)
    sizes = {"matrix": 16} | (_PROPERTIES if keyed else {})
    values = {name: np.empty((len(frames), len(names), size)) for name, size in sizes.items()}
    own = np.empty((len(frames), 4, 4))
    with sampling_scene(scene, obj, names, len(frames)) as (stage, rig):
        wanted = [rig.pose.bones.find(name) for name in names]
        every = {name: np.empty((len(rig.pose.bones), size), np.float32) for name, size in sizes.items()}
        for index, frame in enumerate(frames.tolist()):
            stage.frame_set(frame)
            evaluated = rig.evaluated_get(stage.view_layers[0].depsgraph)
            own[index] = evaluated.matrix_world
            for name, buffer in every.items():
                evaluated.pose.bones.foreach_get(name, buffer.ravel())
                values[name][index] = buffer[wanted]
            yield index / len(frames)
    for name in values.keys() & {"matrix", "matrix_basis"}:
        values[name] = values[name].reshape(len(frames), len(names), 4, 4).swapaxes(2, 3)
    return Samples(values.pop("matrix"), own, values)


def rotations_of(matrices: Array) -> Array:
    from scipy.spatial.transform import Rotation

    axes = matrices[..., :3, :3] / (np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True) + 1e-20)
    signs = np.linalg.det(axes)[..., None, None]
    # A bone may be mirrored, or scaled away.
    axes = np.where(np.abs(signs) < 1e-6, np.eye(3), axes * np.sign(signs))
    return Rotation.from_matrix(axes.reshape(-1, 3, 3)).as_quat().reshape(*matrices.shape[:-2], 4)


def read_motion(
    scene: bpy.types.Scene, obj: bpy.types.Object, frames: Array, with_object: bool = True
) -> Work[Clip]:
    """With or without the object's own motion."""
    rest = rest_clip(obj)
    samples = yield from sample(scene, obj, [joint.name for joint in rest.joints], frames)
    posed = samples.in_world if with_object else np.array(obj.matrix_world) @ samples.bones
    return clip_of(obj, rest, posed, 1 / rate_of(scene))


def current_pose(obj: bpy.types.Object) -> Clip:
    rest = rest_clip(obj)
    posed = np.array([[obj.matrix_world @ obj.pose.bones[joint.name].matrix for joint in rest.joints]])
    return clip_of(obj, rest, posed, 1)


def clip_of(obj: bpy.types.Object, rest: Clip, posed: Array, frame_time: float) -> Clip:
    """From its joints' (frames, joints, 4, 4) in the world."""
    still = np.array(obj.matrix_world)
    names = [joint.name for joint in rest.joints]
    at_rest = rotations_of(still @ np.array([obj.data.bones[name].matrix_local for name in names]))
    turns = quaternions.multiply(rotations_of(posed), quaternions.inverse(at_rest))
    heads = posed[..., :3, 3]
    rotations = turns.copy()
    travel = {}
    size = np.ptp(heads[0], axis=0).max()
    for index, joint in enumerate(rest.joints):
        offsets = heads[:, index]
        if joint.parent >= 0:
            undone = quaternions.inverse(turns[:, joint.parent])
            rotations[:, index] = quaternions.multiply(undone, turns[:, index])
            offsets = quaternions.rotate(undone, offsets - heads[:, joint.parent])
        if joint.parent < 0 or np.abs(offsets - joint.offset).max() > 1e-4 * size:
            travel[index] = offsets
    return Clip(rest.joints, rotations, frame_time, travel, up="Z")
