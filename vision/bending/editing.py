"""Changes to a skeleton: moving, adding and removing joints, and reordering its chains."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..skeleton_records import Chain, ChainKind, Skeleton
from .medial_axis import along, arc_lengths
from .presets import numbered_bones

MOST_CHAINS = 32
MOST_BONES = 12  # in one chain
_BONE_LENGTH = 0.1  # of the drawing's size, in a new chain
_SHORTEST_BONE = 0.008


class JointIndex(NamedTuple):
    """One joint of a skeleton."""

    chain: int
    joint: int


def joint_at(skeleton: Skeleton, point: complex, reach: float) -> JointIndex | None:
    """Return the joint that is nearest to a point, if one is in reach."""
    distances = {
        JointIndex(chain_index, joint_index): abs(joint - point)
        for chain_index, chain in enumerate(skeleton.chains)
        for joint_index, joint in enumerate(chain.joints)
    }
    nearest = min(distances, key=distances.__getitem__)
    return nearest if distances[nearest] <= reach else None


def with_joint_at(skeleton: Skeleton, joint: JointIndex, point: complex, size: float) -> Skeleton:
    """Return the skeleton with a joint moved, and its chain in use. The neck moves as one joint."""
    old = skeleton.chains[joint.chain].joints[joint.joint]
    is_central = skeleton.chains[joint.chain].kind in (ChainKind.TRUNK, ChainKind.HEAD)
    moved = skeleton
    for index, chain in enumerate(skeleton.chains):
        shares_neck = is_central and chain.kind in (ChainKind.TRUNK, ChainKind.HEAD)
        joints = tuple(
            point if (index, number) == joint or (shares_neck and abs(place - old) < 1e-4 * size) else place
            for number, place in enumerate(chain.joints)
        )
        if joints != chain.joints:
            if np.abs(np.diff(joints)).min() < _SHORTEST_BONE * size:  # a bone must have a direction
                return skeleton
            moved = moved.with_chain(index, joints=joints, is_used=True)
    return moved


def with_new_chain(skeleton: Skeleton, stroke: Array, size: float) -> Skeleton:
    """Return the skeleton with a loose chain along a stroke. It hangs from the nearest bone."""
    if len(skeleton.chains) >= MOST_CHAINS:
        raise PuppetryError(f"A skeleton may have {MOST_CHAINS} chains")
    length = arc_lengths(stroke)[-1]
    count = int(np.clip(round(length / (_BONE_LENGTH * size)), 2, MOST_BONES // 2))
    joints = along(stroke, np.linspace(0, 1, count + 1))
    if np.abs(np.diff(joints)).min() < _SHORTEST_BONE * size:
        raise PuppetryError("Draw a longer line along the tail, the ear or the wing")
    if _nearest_bone(skeleton, joints[-1])[0] < _nearest_bone(skeleton, joints[0])[0] - 0.1 * size:
        joints = joints[::-1]
    taken = {chain.name for chain in skeleton.chains}
    name = next(name for number in itertools.count(1) if (name := f"Chain {number}") not in taken)
    parent = _nearest_bone(skeleton, joints[0])[1]
    layer = min(chain.layer for chain in skeleton.chains) - 1
    chain = Chain(
        name,
        ChainKind.EXTRA,
        parent,
        numbered_bones(name, count),
        tuple(joints.tolist()),
        layer,
        is_loose=True,
    )
    return replace(skeleton, chains=(*skeleton.chains, chain))


def with_new_joint(skeleton: Skeleton, point: complex, reach: float) -> Skeleton:
    """Return the skeleton with a joint at a point, if that is on the bone of an extra chain."""
    distance, bone = _nearest_bone(skeleton, point)
    index = skeleton.chain_of(bone)
    chain = skeleton.chains[index]
    if distance > reach:
        return skeleton
    if chain.kind != ChainKind.EXTRA or len(chain.bones) >= MOST_BONES:
        raise PuppetryError(f"{chain.name} has all the joints that it can have")
    after = chain.bones.index(bone) + 1
    name = next(name for name in numbered_bones(chain.name, MOST_BONES + 1) if name not in chain.bones)
    bones = (*chain.bones[:after], name, *chain.bones[after:])
    return skeleton.with_chain(
        index, bones=bones, joints=(*chain.joints[:after], point, *chain.joints[after:])
    )


def without_joint(skeleton: Skeleton, joint: JointIndex) -> Skeleton:
    """Return the skeleton without a joint of an extra chain. Any other chain goes out of use as a whole."""
    chain = skeleton.chains[joint.chain]
    if chain.kind == ChainKind.TRUNK:
        raise PuppetryError("The body's joints can be moved, but not removed")
    if chain.kind != ChainKind.EXTRA:
        return skeleton.with_chain(joint.chain, is_used=False)
    lost = chain.bones[min(joint.joint, len(chain.bones) - 1)]
    bones = tuple(bone for bone in chain.bones if bone != lost)
    joints = chain.joints[: joint.joint] + chain.joints[joint.joint + 1 :]
    heir = bones[max(chain.bones.index(lost) - 1, 0)] if bones else chain.parent
    chains = skeleton.with_chain(joint.chain, bones=bones, joints=joints).chains
    kept = (replace(one, parent=heir) if one.parent == lost else one for one in chains if one.bones)
    return replace(skeleton, chains=tuple(kept))


def restacked(skeleton: Skeleton, index: int, step: int) -> Skeleton:
    """Return the skeleton with a chain one place further to the front, or with a step of -1 to the back."""
    order = sorted(range(len(skeleton.chains)), key=lambda other: skeleton.chains[other].layer)
    place = order.index(index)
    order.insert(max(place + step, 0), order.pop(place))
    layers = (order.index(other) - order.index(0) for other in range(len(order)))
    chains = (replace(chain, layer=layer) for chain, layer in zip(skeleton.chains, layers, strict=True))
    return replace(skeleton, chains=tuple(chains))


def turned_to(skeleton: Skeleton, facing: int) -> Skeleton:
    """Return the skeleton facing another way. Seen from the side, a person's far arm goes behind the body."""
    skeleton = replace(skeleton, facing=facing)
    arms = [index for index, chain in enumerate(skeleton.chains) if chain.kind == ChainKind.ARM]
    for index, far_facing in zip(arms, (1, -1), strict=False):
        step = -1 if facing == far_facing else 1
        while skeleton.chains[index].layer * step < 0:
            skeleton = restacked(skeleton, index, step)
    return skeleton


def _nearest_bone(skeleton: Skeleton, point: complex) -> tuple[float, str]:
    """Return the distance from a point to the nearest bone that is in use, and that bone's name."""
    distances = []
    for name, _, start, end in skeleton.bones():
        if skeleton.chains[skeleton.chain_of(name)].is_used:
            share = np.clip(((point - start) / (end - start)).real, 0, 1)
            distances.append((float(abs(start + share * (end - start) - point)), name))
    return min(distances)
