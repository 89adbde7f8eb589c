"""Reading an armature's motion as Blender evaluates it, with its constraints, drivers and NLA."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work
from ...curves import quaternions
from ...curves.combining import DEFAULTS
from ...mocap.bone_names import TIP
from ...mocap.clip import Clip
from ..core.frame_rate import rate_of
from .flat_rig import is_flat, own_bases, own_matrices, placement_of
from .sampling_scene import sampling_scene
from .skeletons import bone_of, rest_clip, tip_of

# How many numbers each of a pose bone's own properties has.
_PROPERTY_SIZES = {name: len(default) for name, default in DEFAULTS.items()} | {"matrix_basis": 16}


class Samples(NamedTuple):
    """The poses of some bones over some frames, with the bones in the order in which they were asked for."""

    bones: Array  # (frames, bones, 4, 4) in the armature's space
    object_matrices: Array  # (frames, 4, 4) in the world
    keyed: dict[str, Array]  # the bones' own values, by property, if they were asked for

    @property
    def in_world(self) -> Array:
        """The bones' (frames, bones, 4, 4) matrices in the world."""
        return self.object_matrices[:, None] @ self.bones


def require_moving(obj: bpy.types.Object) -> None:
    """Raise if Blender would not evaluate an armature's pose."""
    if obj.hide_viewport or obj.data.pose_position == "REST":
        raise PuppetryError(
            f'"{obj.name}" is disabled in the viewport or in its rest position, so it cannot move'
        )


def sample(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Sequence[str], frames: Array, keyed: bool = False
) -> Work[Samples]:
    """Evaluate a rig on some frames, and return the named bones' poses. The scene's own frame stays.

    With `keyed`, the values of their transform properties are read too. A drawing's poses leave out
    its paper, its turning round and its automatic motion.
    """
    if not is_flat(obj):
        samples = yield from _evaluated(scene, obj, [name.removeprefix(TIP) for name in names], frames, keyed)
        return samples._replace(bones=_at_tips(obj, names, samples.bones))
    samples = yield from _evaluated(scene, obj, obj.pose.bones.keys(), frames, keyed=True)
    indices = [obj.pose.bones.find(name) for name in names]
    matrices = own_matrices(obj, samples.keyed["matrix_basis"])[:, indices]
    values = {name: all_values[:, indices] for name, all_values in samples.keyed.items()}
    return Samples(matrices, np.tile(np.eye(4), (len(frames), 1, 1)), values)


def _at_tips(obj: bpy.types.Object, names: Sequence[str], matrices: Array) -> Array:
    """Move the (frames, bones, 4, 4) matrices that stand for limbs' tips to those tips, in place."""
    for index, name in enumerate(names):
        if name.startswith(TIP):
            bone = bone_of(obj, name)
            matrices[:, index, :, 3] = (
                matrices[:, index] @ (bone.matrix_local.inverted() @ tip_of(bone)).to_4d()
            )
    return matrices


def _evaluated(
    scene: bpy.types.Scene, obj: bpy.types.Object, names: Sequence[str], frames: Array, keyed: bool
) -> Work[Samples]:
    require_moving(obj)
    sizes = {"matrix": 16} | (_PROPERTY_SIZES if keyed else {})
    values = {name: np.empty((len(frames), len(names), size)) for name, size in sizes.items()}
    object_matrices = np.empty((len(frames), 4, 4))
    with sampling_scene(scene, obj, names, len(frames)) as (temporary_scene, rig):
        bone_indices = [rig.pose.bones.find(name) for name in names]
        buffers = {name: np.empty((len(rig.pose.bones), size), np.float32) for name, size in sizes.items()}
        for index, frame in enumerate(frames.tolist()):
            temporary_scene.frame_set(frame)
            evaluated = rig.evaluated_get(temporary_scene.view_layers[0].depsgraph)
            object_matrices[index] = evaluated.matrix_world
            for name, buffer in buffers.items():
                evaluated.pose.bones.foreach_get(name, buffer.ravel())
                values[name][index] = buffer[bone_indices]
            yield index / len(frames)
    for name in values.keys() & {"matrix", "matrix_basis"}:  # Blender gives them column by column
        values[name] = values[name].reshape(len(frames), len(names), 4, 4).swapaxes(2, 3)
    return Samples(values.pop("matrix"), object_matrices, values)


def by_bone(names: Sequence[str], values: Array) -> dict[str, Array]:
    """Split (frames, bones, ...) values into a (frames, ...) array for each bone's name."""
    return dict(zip(names, values.swapaxes(0, 1), strict=True))


def rotations_of(matrices: Array) -> Array:
    """Return the (..., 4) quaternions of (..., 3, 3) or (..., 4, 4) matrices, ignoring their scale."""
    from scipy.spatial.transform import Rotation

    axes = matrices[..., :3, :3] / (np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True) + 1e-20)
    determinants = np.linalg.det(axes)[..., None, None]
    # A bone may be mirrored, or scaled away.
    axes = np.where(np.abs(determinants) < 1e-6, np.eye(3), axes * np.sign(determinants))
    return Rotation.from_matrix(axes.reshape(-1, 3, 3)).as_quat().reshape(*matrices.shape[:-2], 4)


def read_motion(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    frames: Array,
    with_object: bool = True,
    with_fingers: bool = False,
) -> Work[Clip]:
    """Return a rig's motion on some frames as a clip in the world, with or without the object's motion."""
    rest = rest_clip(obj, with_fingers)
    samples = yield from sample(scene, obj, [joint.name for joint in rest.joints], frames)
    posed = samples.in_world if with_object else np.array(placement_of(obj)) @ samples.bones
    return clip_of(obj, rest, posed, 1 / rate_of(scene))


def current_pose(obj: bpy.types.Object) -> Clip:
    """Return a rig's present pose as a clip of one frame, in the world."""
    rest = rest_clip(obj)
    if is_flat(obj):
        posed = own_matrices(obj, own_bases(obj)[None])[
            :, [obj.pose.bones.find(joint.name) for joint in rest.joints]
        ]
    else:
        names = [joint.name for joint in rest.joints]
        bones = [obj.pose.bones[name.removeprefix(TIP)] for name in names]
        posed = _at_tips(obj, names, np.array([[obj.matrix_world @ bone.matrix for bone in bones]]))
    return clip_of(obj, rest, posed, 1)


def clip_of(obj: bpy.types.Object, rest: Clip, posed: Array, frame_time: float) -> Clip:
    """Make a clip from the joints' (frames, joints, 4, 4) matrices in the world. `frame_time` is in seconds.

    Only roots, and joints that leave their rest offset, get travel.
    """
    world = np.array(placement_of(obj))
    names = [joint.name for joint in rest.joints]
    rest_rotations = rotations_of(world @ np.array([bone_of(obj, name).matrix_local for name in names]))
    turns = quaternions.multiply(rotations_of(posed), quaternions.inverse(rest_rotations))
    heads = posed[..., :3, 3]
    rotations = turns.copy()
    travel = {}
    size = np.ptp(heads[0], axis=0).max()
    for index, joint in enumerate(rest.joints):
        offsets = heads[:, index]
        if joint.parent >= 0:
            to_parent = quaternions.inverse(turns[:, joint.parent])
            rotations[:, index] = quaternions.multiply(to_parent, turns[:, index])
            offsets = quaternions.rotate(to_parent, offsets - heads[:, joint.parent])
        if joint.parent < 0 or np.abs(offsets - joint.offset).max() > 1e-4 * size:
            travel[index] = offsets
    return Clip(rest.joints, rotations, frame_time, travel, up="Z")
