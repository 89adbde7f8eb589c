"""Fits a person to a medial axis: the head, then the legs, and then the arms."""

import itertools

import numpy as np

from ...common.arrays import Array
from ..skeleton_records import Skeleton
from . import presets
from .branches import Branch, arm_joints, branches_from, capped, leg_joints, straight_joints
from .medial_axis import SIZE, MedialAxis, along
from .presets import Joints

_LARGEST_HEAD = 0.12 * SIZE  # radius. A wider disc is no more likely to be the head
_HIGHEST_FOOT = 0.7  # of the way down
_SHORTEST_LEG = 0.05 * SIZE
_SHORTEST_ARM = 0.065 * SIZE
_LOWEST_HIPS = 0.55  # of the way from the shoulders to the feet. Hips that seem lower are under a skirt
_WEAKEST_ARM = 0.035  # by `_arm_score`


def find_person(axis: MedialAxis) -> Skeleton | None:
    """Return a person's skeleton, with the limbs that were not found unused. With no pair, return None."""
    head = _head_node(axis)
    found_legs = _find_legs(axis, head)
    if found_legs:
        pelvis, legs = found_legs
    else:
        pelvis = _node_near(axis, axis.in_bounds(0.5, 0.62))
        legs = []
    spine = axis.path(head, pelvis)
    neck = _neck_node(axis, spine)
    arms = _find_arms(axis, spine, legs, neck)
    if not legs and len(arms) < 2:
        return None
    head_point = complex(axis.points[head])
    shoulders = np.mean([arm.points[0] for arm in arms]) if arms else complex(along(axis.points[spine], 0.4))
    leg_pair = _leg_pair(axis, pelvis, legs, shoulders)
    hips = (leg_pair[0][0] + leg_pair[1][0]) / 2
    middle = complex(axis.points[spine][np.abs(axis.points[spine].imag - shoulders.imag).argmin()])
    neck_point = (
        complex(middle.real, shoulders.imag - 0.05 * SIZE) if neck is None else complex(axis.points[neck])
    )
    neck_point = complex(neck_point.real, min(neck_point.imag, hips.imag - 0.05 * SIZE))
    crown = complex(head_point.real, min(head_point.imag - axis.radii[head], neck_point.imag - 0.05 * SIZE))
    arm_pair, is_arm_found = _arm_pair(axis, arms, complex((neck_point + hips).real / 2, shoulders.imag))
    skeleton = presets.person(hips, neck_point, crown, leg_pair, arm_pair)
    for index, is_found in enumerate((bool(legs), bool(legs), *is_arm_found), 2):
        skeleton = skeleton.with_chain(index, is_used=is_found)
    return skeleton


def default_person(axis: MedialAxis) -> Skeleton:
    """Return a person of usual proportions that fills a silhouette's bounds."""
    at = axis.in_bounds
    legs = [straight_joints(at(0.5 + 0.12 * side, 0.6), at(0.5 + 0.16 * side, 0.98)) for side in (1, -1)]
    arms = [straight_joints(at(0.5 + 0.2 * side, 0.38), at(0.5 + 0.46 * side, 0.58)) for side in (1, -1)]
    return presets.person(at(0.5, 0.6), at(0.5, 0.32), at(0.5, 0.02), legs, arms)


def _node_near(axis: MedialAxis, point: complex) -> int:
    """Return the node on the middle line that is nearest to a point's height."""
    offsets = axis.points - point
    return int((axis.radii - 2 * np.abs(offsets.imag) - 0.3 * np.abs(offsets.real)).argmax())


def _head_node(axis: MedialAxis) -> int:
    """Return the centre of a disc that is high, wide and over the body."""
    middle = np.median(axis.points.real)
    scores = (
        2.2 * np.minimum(axis.radii, _LARGEST_HEAD)
        - axis.points.imag
        - 0.4 * np.abs(axis.points.real - middle)
    )
    node = int(scores.argmax())
    while True:  # a large head's centre is further in
        is_near = np.abs(axis.points - axis.points[node]) <= 3
        widest = int(np.where(is_near, axis.radii, 0).argmax())
        if axis.radii[widest] < axis.radii[node] + 1.5:
            return node
        node = widest


def _find_legs(axis: MedialAxis, head: int) -> tuple[int, list[Branch]] | None:
    """Return the pelvis's node, and the two lowest long branches, from the left leg to the right."""
    low_tips = [tip for tip in axis.tips if axis.lowness(axis.points[tip]) > _HIGHEST_FOOT]
    best = None
    best_score = 0.0
    for tips in itertools.combinations(low_tips, 2):
        pelvis = axis.fork(head, *tips)
        legs = branches_from(axis, axis.path(head, pelvis), list(tips), 0.9 * axis.radii[pelvis])
        if min(leg.length for leg in legs) < _SHORTEST_LEG:
            continue
        starts = [axis.lowness(leg.points[0]) for leg in legs]
        score = sum(axis.lowness(leg.points[-1]) + 1.5 * capped(leg.length, 0.2) for leg in legs)
        score -= 0.7 * abs(starts[0] - starts[1])
        stance = np.mean([leg.points[0].real for leg in legs])
        score -= 1.5 * abs(stance - axis.points.real.mean()) / SIZE  # a body stands between its legs
        if score > best_score:
            best_score = score
            best = pelvis, sorted(legs, key=lambda leg: -leg.points.real.mean())
    return best


def _neck_node(axis: MedialAxis, spine: Array) -> int | None:
    """Return the narrow place under the head, or None if the head runs into the body."""
    radii = axis.radii[spine]
    is_narrow = radii < 0.8 * np.maximum.accumulate(radii)
    if not is_narrow.any():
        return None
    first = int(is_narrow.argmax())
    if axis.lowness(axis.points[spine[first]]) > 0.62:
        return None
    stretch = radii[first : first + round(1.1 * radii[:first].max()) + 1]
    return int(spine[first + np.argmax(stretch <= 1.02 * stretch.min() + 0.3)])


def _find_arms(axis: MedialAxis, spine: Array, legs: list[Branch], neck: int | None) -> list[Branch]:
    """Return the two branches that are most like arms, or fewer if there are no more."""
    branches = branches_from(axis, spine, axis.tips)
    hips_height = np.mean([leg.points[0].imag for leg in legs]) if legs else np.inf
    scored = [
        (score, branch)
        for branch in branches
        if branch.length > _SHORTEST_ARM
        and branch.points[0].imag < hips_height
        and not any(branch.overlaps(leg) for leg in legs)
        and (score := _arm_score(axis, branch, spine, neck)) > _WEAKEST_ARM
    ]
    choices = [(score, [branch]) for score, branch in scored]
    for (one_score, one), (other_score, other) in itertools.combinations(scored, 2):
        if not one.overlaps(other):
            unevenness = abs((one.points[0] - other.points[0]).imag) / SIZE
            is_one_sided = _side_of(axis, spine, one) == _side_of(axis, spine, other)
            choices.append((one_score + other_score - 0.45 * unevenness - 0.07 * is_one_sided, [one, other]))
    return max(choices, key=lambda choice: choice[0], default=(0, []))[1]


def _arm_score(axis: MedialAxis, branch: Branch, spine: Array, neck: int | None) -> float:
    """Return how like an arm a branch is: long, thin, and from the upper body. Hair is from the head."""
    start = complex(branch.points[0])
    score = capped(branch.length, 0.25) + 0.05 * branch.length / SIZE
    score *= min(branch.length / (3 * branch.radius), 1)
    score *= np.exp(-0.5 * (max(abs(axis.lowness(start) - 0.42) - 0.12, 0) / 0.14) ** 2)
    has_trunk = neck is not None and (axis.points[spine[-1]] - axis.points[neck]).imag > 0.06 * SIZE
    if neck is not None and has_trunk and start.imag < axis.points[neck].imag - 0.04 * SIZE:
        score *= 0.25
    return float(score)


def _side_of(axis: MedialAxis, spine: Array, branch: Branch) -> bool:
    """Return whether a branch is on the picture's right of the spine."""
    nearest = axis.points[spine][np.abs(axis.points[spine] - branch.points[0]).argmin()]
    return bool(branch.points.real.mean() > nearest.real)


def _leg_pair(axis: MedialAxis, pelvis: int, legs: list[Branch], shoulders: complex) -> list[Joints]:
    """Return the joints of the left and the right leg. With no branches, they stand side by side."""
    floor = axis.in_bounds(0, 1).imag
    if not legs:
        middle = complex(axis.points[pelvis])
        hips = [middle + 0.45 * side * axis.radii[pelvis] for side in (1, -1)]
        return [straight_joints(hip, complex(hip.real, floor)) for hip in hips]
    usual_height = shoulders.imag + _LOWEST_HIPS * (floor - shoulders.imag)
    joints = []
    for leg in legs:
        rise = min(leg.points[0].imag - usual_height, 0.5 * (axis.radii[pelvis] - leg.radius), 0.05 * SIZE)
        joints.append(leg_joints(leg, max(rise, 0)))
    return joints


def _arm_pair(axis: MedialAxis, arms: list[Branch], chest: complex) -> tuple[list[Joints], list[bool]]:
    """Return the joints of the left and the right arm, and whether each was found."""
    joints = [arm_joints(arm) for arm in sorted(arms, key=lambda arm: -arm.points.real.mean())]
    if len(joints) == 2:
        return joints, [True, True]
    if joints:
        mirrored = tuple(2 * chest.real - joint.conjugate() for joint in joints[0])
        is_left = np.mean(joints[0]).real > chest.real
        return ([joints[0], mirrored], [True, False]) if is_left else ([mirrored, joints[0]], [False, True])
    # They may be drawn against the body, so they hang just inside its sides.
    row = axis.points.real[np.abs(axis.points.imag - chest.imag - 0.1 * SIZE) < 1]
    sides = (row.max(), row.min()) if len(row) else (chest.real,) * 2
    shoulders = [chest + 0.8 * (side - chest.real) for side in sides]
    hanging = [straight_joints(start, start + 0.3j * SIZE) for start in shoulders]
    return hanging, [False, False]
