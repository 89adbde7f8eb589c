"""Sharing the roll of a limb among its twist bones, so that a wrist or a shoulder does not pinch."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.bone_names import labels_of
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid, descendants, lineage
from .axes import roll_of
from .body_motion import BodyMotion

_FULL_ROLL = np.radians(120)  # beyond this the share falls to 0, so that nothing jumps at half a turn
_LEAST_SHARE = 0.35
_MOST_SHARE = 0.85


def with_twist_shared(
    motion: BodyMotion, target: Clip, body: Humanoid, driven: Collection[int]
) -> BodyMotion:
    """Return a motion with a turn for each twist bone, but for those that the rig drives by itself.

    A lower bone rolls toward its hand or foot, and an upper one rolls less near the trunk.
    """
    parents = target.parents
    rest = target.positions()[0]
    labels = labels_of(tuple(joint.name for joint in target.joints))
    turns = dict(motion.turns)
    for limb in (*body.legs, *body.arms):
        for start, end in ((limb.upper, limb.middle), (limb.middle, limb.end)):
            in_line = lineage(parents, end)[len(lineage(parents, start)) : -1]
            beside = [one for one in descendants(parents, start) if labels[one].is_twist]
            joints = {*in_line, *beside} - {start, *descendants(parents, end), *driven}
            span = rest[end] - rest[start]
            axis = unit(span)
            is_upper = start == limb.upper
            own = motion.turns[start]
            neighbour = motion.turns.get(parents[start], own) if is_upper else motion.turns[end]
            roll = _limited(roll_of(neighbour, own, axis))
            for joint in joints:
                along = float((rest[joint] - rest[start]) @ span / (span @ span))
                share = np.clip(1 - along if is_upper else along, _LEAST_SHARE, _MOST_SHARE)
                is_on_axis = np.linalg.norm(
                    np.cross(rest[joint] - rest[start], axis)
                ) < 0.02 * np.linalg.norm(span)
                if joint in in_line and (is_upper or not is_on_axis):
                    share = 0  # it carries the next joint, which must stay where it is
                turns[joint] = _rolled(own, axis, share * roll)
            if is_upper and any(labels[joint].is_twist and joint in joints for joint in in_line):
                turns[start] = _rolled(own, axis, 0.6 * roll)
    return replace(motion, turns=turns)


def _limited(roll: Array) -> Array:
    return np.sign(roll) * np.interp(np.abs(roll), (0, _FULL_ROLL, np.pi), (0, _FULL_ROLL, 0))


def _rolled(turn: Array, axis: Array, radians: Array) -> Array:
    return quaternions.multiply(turn, quaternions.from_vectors(np.outer(radians, axis)))
