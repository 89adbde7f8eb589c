"""Fits a four-legged animal, seen from the side, to a medial axis."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..skeleton_records import HIPS, Chain, ChainKind, Skeleton
from . import presets
from .branches import Branch, branches_from, leg_joints, straight_joints
from .medial_axis import SIZE, MedialAxis, along

_HIGHEST_FOOT = 0.8  # of the way down
_SHORTEST_LEG = 0.04 * SIZE
_SHORTEST_TAIL = 0.06 * SIZE
_THICK = 0.6  # of the widest radius. The body and the head are at least as thick


def find_animal(axis: MedialAxis) -> Skeleton | None:
    """Return an animal's skeleton, with the legs that were not found unused. With under two, return None."""
    thick = np.flatnonzero(axis.radii > _THICK * axis.radii.max())
    ends = [int(thick[(side * axis.points.real + axis.radii)[thick].argmax()]) for side in (-1, 1)]
    trunk = axis.path(*ends)
    branches = sorted(branches_from(axis, trunk, axis.tips), key=lambda branch: -branch.length)
    legs: list[Branch] = []
    for branch in branches:
        drop = (branch.points[-1] - branch.points[0]).imag
        is_leg = axis.lowness(branch.points[-1]) > _HIGHEST_FOOT and drop > _SHORTEST_LEG
        if is_leg and len(legs) < 4 and not any(branch.overlaps(leg) for leg in legs):
            legs.append(branch)
    if len(legs) < 2:
        return None
    facing = _facing(axis, legs)
    legs.sort(key=lambda leg: facing * leg.points.real.mean())
    hind_count = (
        2 if len(legs) == 4 else 1 + int(np.diff([facing * leg.points.real.mean() for leg in legs]).argmax())
    )
    hind, fore = ([_leg_joints(leg) for leg in pair] for pair in (legs[:hind_count], legs[hind_count:]))
    hips, shoulders = (_over(axis, trunk, sum(leg[0] for leg in pair) / len(pair)) for pair in (hind, fore))
    upper_front = (
        facing * axis.points.real - 0.5 * axis.points.imag + 2.2 * np.minimum(axis.radii, 0.16 * SIZE)
    )
    head = complex(axis.points[upper_front.argmax()])
    radius = float(axis.radii[upper_front.argmax()])
    to_head = head - (shoulders + hips) / 2
    neck = head - min(1.1 * radius / abs(to_head), 0.6) * to_head
    nose = head + 0.8 * radius * facing
    skeleton = presets.animal(hips, neck, nose, (hind * 2)[:2], (fore * 2)[:2])
    skeleton = skeleton.with_chain(3, is_used=len(hind) > 1).with_chain(5, is_used=len(fore) > 1)
    tails = (
        branch
        for branch in branches
        if branch.length > max(_SHORTEST_TAIL, 3 * branch.radius)
        and facing * (branch.points[0] - hips).real < 0
        and not any(branch.overlaps(leg) for leg in legs)
    )
    tail = next(tails, None)
    return replace(skeleton, facing=facing, chains=(*skeleton.chains, *([_tail_chain(tail)] if tail else [])))


def default_animal(axis: MedialAxis) -> Skeleton:
    """Return an animal of usual proportions that fills a silhouette's bounds, and faces right."""
    at = axis.in_bounds
    legs = [straight_joints(at(across, 0.6), at(across, 0.98)) for across in (0.18, 0.32, 0.58, 0.72)]
    return presets.animal(at(0.25, 0.45), at(0.7, 0.4), at(0.96, 0.25), legs[:2], legs[2:])


def _leg_joints(leg: Branch) -> presets.Joints:
    """Return a leg's joints. The axis of a stubby one ends in a corner, so that is taken to be straight."""
    if leg.length > 6 * leg.radius:
        return leg_joints(leg)
    ankle = complex(along(leg.points, 0.65))
    return straight_joints(
        complex(leg.points[0]), complex(ankle.real, max(leg.points.imag.max(), ankle.imag + 1))
    )


def _facing(axis: MedialAxis, legs: list[Branch]) -> int:
    """Return 1 if the head is on the right, and -1 if not. It is the end that is high and reaches out."""
    starts = [leg.points[0].real for leg in legs]
    middle = (min(starts) + max(starts)) / 2
    heights = axis.in_bounds(0, 1).imag - axis.points.imag
    return 1 if np.sum((axis.points.real - middle) * heights**2 * np.sqrt(axis.radii)) >= 0 else -1


def _over(axis: MedialAxis, trunk: Array, point: complex) -> complex:
    """Return the place at the trunk's height over a point."""
    nearest = axis.points[trunk][np.abs(axis.points[trunk].real - point.real).argmin()]
    return complex(point.real, (nearest.imag + point.imag) / 2)


def _tail_chain(branch: Branch) -> Chain:
    joints = tuple(along(branch.points, np.linspace(0, 1, 4)).tolist())
    return Chain(
        "Tail", ChainKind.EXTRA, HIPS, presets.numbered_bones("Tail", 3), joints, layer=-5, is_loose=True
    )
