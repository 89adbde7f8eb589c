"""A tree of empties as mocap, which is how Blender imports an FBX or glTF animation that has no skin."""

from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work
from ...curves import quaternions
from ...mocap.clip import Clip, Joint
from ...mocap.humanoid import REQUIRED_ROLES
from ..core.frame_rate import rate_of
from . import skeletons
from .sampling import rotations_of


def is_tree(obj: bpy.types.Object | None) -> bool:
    """Return whether an object is one of a tree of empties that is large enough to be a body."""
    return bool(obj and obj.type == "EMPTY" and len(tree_of(obj)) >= len(REQUIRED_ROLES))


def tree_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Return all the empties of the tree that one is in, parents first."""
    while obj.parent and obj.parent.type == "EMPTY":
        obj = obj.parent
    tree = [obj]
    for member in tree:
        tree += [child for child in member.children if child.type == "EMPTY"]
    return tree


def frames_of(scene: bpy.types.Scene, tree: list[bpy.types.Object]) -> Array:
    """Return the frames on which any of a tree is animated."""
    spans = [skeletons.frames_of(scene, obj) for obj in tree if obj.animation_data]
    if not spans:
        raise PuppetryError(f'Nothing in the tree of "{tree[0].name}" is animated')
    return np.arange(min(span[0] for span in spans), max(span[-1] for span in spans) + 1)


def read_tree(scene: bpy.types.Scene, tree: list[bpy.types.Object], frames: Array) -> Work[Clip]:
    """Return a tree's motion in the world. As in a BVH, its rest pose is that with no rotations."""
    matrices = np.empty((len(frames), len(tree), 4, 4))
    current = scene.frame_current
    try:
        for index, frame in enumerate(frames.tolist()):
            scene.frame_set(frame)
            matrices[index] = [obj.matrix_world for obj in tree]
            yield index / len(frames)
    finally:
        scene.frame_set(current)
    turns = rotations_of(matrices)
    rotations = turns.copy()
    offsets = matrices[..., :3, 3].copy()
    parents = [tree.index(obj.parent) if index else -1 for index, obj in enumerate(tree)]
    to_parent = quaternions.inverse(turns[:, parents[1:]])
    rotations[:, 1:] = quaternions.multiply(to_parent, turns[:, 1:])
    offsets[:, 1:] = quaternions.rotate(to_parent, offsets[:, 1:] - offsets[:, parents[1:]])
    joints = tuple(
        Joint(obj.name, parent, tuple(offsets[0, index]))
        for index, (obj, parent) in enumerate(zip(tree, parents, strict=True))
    )
    clip = Clip(joints, quaternions.continuous(rotations), 1 / rate_of(scene), up="Z")
    return replace(clip, travel=dict(enumerate(offsets.swapaxes(0, 1))))
