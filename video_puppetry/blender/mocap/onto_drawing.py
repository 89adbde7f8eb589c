"""Giving a drawing a clip's motion. Importing this loads SciPy."""

from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import finish
from ....vision.skeleton_records import ChainKind
from ...bending.cycles import continuing, one_cycle
from ...bending.figure import Figure, FlatPose
from ...bending.performer import performer_of
from ...bending.projection import project
from ...curves import quaternions
from ...curves.keys import Keys
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid
from ...retargeting.retarget import RetargetOptions
from ..core.actions import fcurves_of, replace_keys
from ..rigs import flat_rig, skeletons
from ..rigs.flat_mesh import bent_mesh_of
from ..rigs.sampling import sample


def drawing_pose(rig: bpy.types.Object, motion: Clip, actor: Humanoid, options: RetargetOptions) -> FlatPose:
    """Return a drawing's poses for a human's clip. Mirrored, it sets off the other way."""
    mesh = bent_mesh_of(rig)
    if not mesh.figure.legs:
        raise PuppetryError(f'"{rig.name}" has no legs for mocap. Give it the Person or the Animal skeleton')
    pose = project(performer_of(motion, actor, options.mirror), mesh, options, -1 if options.mirror else 1)
    if options.mirror and mesh.figure.skeleton.facing:
        pose = replace(pose, flip=-pose.flip, shift=-pose.shift)
    if not options.loop:
        return pose
    cycle = one_cycle(mesh.figure, pose, motion.frame_time)
    if options.in_place:
        cycle = replace(
            cycle, move=cycle.move - np.linspace(0, (cycle.move[-1] - cycle.move[0]).real, len(cycle))
        )
    return replace(cycle, flip=cycle.flip * pose.flip[0], shift=cycle.shift * pose.flip[0])


def from_frame(scene: bpy.types.Scene, rig: bpy.types.Object, pose: FlatPose, frame: int) -> FlatPose:
    """Return a motion that starts where a drawing stands on a frame."""
    figure = flat_rig.figure_of(rig)
    samples = finish(sample(scene, rig, rig.pose.bones.keys(), np.array([frame]), keyed=True))
    before = flat_rig.pose_from(rig, figure, samples.keyed["matrix_basis"])
    is_at_rest = not before.turns.any()
    return continuing(pose, replace(before, flip=before.flip * pose.flip[0]) if is_at_rest else before)


def key_drawing(rig: bpy.types.Object, pose: FlatPose, frames: Array, loops: bool) -> None:
    """Key a pose on some frames of a drawing's active action. Keys on its tails and ears stay."""
    figure = flat_rig.figure_of(rig)
    channels = flat_rig.pose_channels(rig, figure, pose, body_bones(figure))
    replace_keys(rig, {channel: Keys(frames, values) for channel, values in channels.items()})
    for curve in fcurves_of(rig):
        if (curve.data_path, curve.array_index) not in channels:
            continue
        for modifier in [modifier for modifier in curve.modifiers if modifier.type == "CYCLES"]:
            curve.modifiers.remove(modifier)
        if loops:
            cycles = curve.modifiers.new("CYCLES")
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def on_drawing(rig: bpy.types.Object, motion: Clip, actor: Humanoid) -> Clip:
    """Return a human's clip as one of a drawing's own skeleton."""
    figure = flat_rig.figure_of(rig)
    pose = drawing_pose(rig, motion, actor, RetargetOptions(lock_feet=False))
    rest = skeletons.rest_clip(rig)
    joints = [[joint.name for joint in rest.joints].index(name) for name in figure.names]
    turns = np.zeros((len(pose), len(rest.joints)))
    turns[:, joints] = pose.turns
    travel = {
        joints[0]: np.c_[pose.move.real, np.zeros(len(pose)), pose.move.imag] + rest.joints[joints[0]].offset
    }
    rotations = quaternions.from_vectors(turns[..., None] * [0, -1, 0])
    return replace(rest, rotations=rotations, frame_time=motion.frame_time, travel=travel)


def body_bones(figure: Figure) -> list[int]:
    """Return the indices of the bones that mocap moves: all but those of tails, ears and the like."""
    chains = (chain for chain in figure.skeleton.chains if chain.kind != ChainKind.EXTRA)
    return [figure.names.index(name) for chain in chains for name in chain.bones]
