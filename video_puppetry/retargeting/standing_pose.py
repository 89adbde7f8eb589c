"""Standing a skeleton up whose rest pose lies down, or has all its bones along one axis."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid, lineage
from .axes import UP, frame_of, shortest_turn

_UPRIGHT = 0.5  # the least cosine between the vertical and a trunk, or a leg, that stands
_LEFT = np.array([1.0, 0, 0])
_TO_TOES = np.array([0, -0.9, -0.42])


def is_standing(rest: Array, body: Humanoid) -> bool:
    """Return whether a body stands upright in its (joints, 3) places at rest."""
    trunk = rest[body.chest] - body.pelvis(rest[None])[0]
    legs = [rest[leg.upper] - rest[leg.end] for leg in body.legs]
    shoulders = rest[[arm.upper for arm in body.arms]].mean(0) - rest[body.chest]
    return bool(all(unit(way)[2] > _UPRIGHT for way in (trunk + shoulders, *legs)))


def stood_up(target: Clip, body: Humanoid) -> tuple[Clip, Array]:
    """Return the skeleton at rest in a T-pose on the floor, and the (joints, 4) turns that make it so."""
    rest = target.positions()[0]
    parents = target.parents
    trunk = rest[[arm.upper for arm in body.arms]].mean(0) - body.pelvis(rest[None])[0]
    upright = Rotation.from_matrix(
        frame_of(trunk, rest[body.legs[0].upper] - rest[body.legs[1].upper]).T
    ).as_quat()
    aims: dict[int, tuple[int, Array]] = {}  # for each joint: the next one, and the way to it
    for limb, way in zip((*body.legs, *body.arms), (-UP, -UP, _LEFT, -_LEFT), strict=True):
        chain = lineage(parents, limb.end)
        first = (
            limb.upper if limb in body.legs else body.roles.get(f"Collar {'LR'[int(way[0] < 0)]}", limb.upper)
        )
        chain = chain[chain.index(first) :]
        aims |= {joint: (after, way) for joint, after in pairwise(chain)}
    for side, leg in zip("LR", body.legs, strict=True):
        if (toe := body.roles.get(f"Toe {side}")) is not None:
            aims[leg.end] = toe, _TO_TOES
    turns = np.tile(upright, (len(parents) + 1, 1))  # the last is what a root hangs from
    joints = []
    for index, joint in enumerate(target.joints):
        turns[index] = turns[joint.parent]
        if index in aims and (way := rest[aims[index][0]] - rest[index]).any():
            swing = shortest_turn(quaternions.rotate(turns[index], way), aims[index][1], _LEFT)
            turns[index] = quaternions.multiply(swing, turns[index])
        offset = (
            joint.offset
            if joint.parent < 0
            else quaternions.rotate(turns[joint.parent], np.array(joint.offset))
        )
        joints.append(joint._replace(offset=tuple(offset)))
    lowest = replace(target, joints=tuple(joints)).positions()[0, :, 2].min()
    joints = [
        one._replace(offset=tuple(one.offset - lowest * UP)) if one.parent < 0 else one for one in joints
    ]
    return replace(target, joints=tuple(joints)), turns[:-1]
