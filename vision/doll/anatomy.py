"""The doll's measurements, and which of some points in space fit them. Lengths are in millimetres."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .paints import ANKLE, BALLS, ELBOW, HEAD, HIP, KNEE, PAINTS, SHOULDER, WRIST

LIMB_BONES = ((WRIST, ELBOW), (ELBOW, SHOULDER), (HIP, KNEE), (KNEE, ANKLE))
_SLACK = 0.035  # of the doll's height, by which a bone's length may be off
_WORST_MISFIT = 9  # the cost of a length that is off by three times the slack, or more


class Mark(NamedTuple):
    """A joint that was seen, as a point in space."""

    place: Array  # (3,)
    sureness: Array  # 3 by 3: the inverse of its covariance
    worth: float  # about 1 for a whole ball, seen once


Marks = Sequence[Sequence[Mark]]  # by paint


class DollMeasurements(NamedTuple):
    """The lengths of one doll in millimetres, and which way is up when it stands."""

    bones: list[float]  # of LIMB_BONES
    widths: list[float]  # between the shoulders, and between the hips
    back: float  # from between the hips to between the shoulders
    neck: float  # from there to the middle of the head
    height: float  # from the ankles to the middle of the head
    up: list[float]  # in the left camera's space
    balls: list[float]  # the square millimetres that each paint shows


def gap(mark: Mark, other: Mark) -> float:
    """Return the distance between two marks, in millimetres."""
    return math.dist(mark.place, other.place)


def _middle(marks: Sequence[Mark]) -> Array:
    return sum((mark.place for mark in marks), np.zeros(3)) / len(marks)


def measure(marks: Marks) -> DollMeasurements:
    """Measure a doll that stands straight, from marks whose worth is their area in square millimetres."""
    if missing := [name for paint, name in enumerate(PAINTS) if len(marks[paint]) < BALLS[paint]]:
        raise PuppetryError(f"Both cameras must see every joint, and miss a {', a '.join(missing)}")
    bones = []
    for near, far in LIMB_BONES:
        in_order = list(map(gap, marks[near], marks[far]))
        crossed = list(map(gap, marks[near], marks[far][::-1]))
        lengths = min(in_order, crossed, key=sum)
        if abs(lengths[0] - lengths[1]) > 0.1 * sum(lengths):
            raise PuppetryError(
                f"The two sides differ from {PAINTS[near]} to {PAINTS[far]}. Stand the doll straight"
            )
        bones.append(sum(lengths) / 2)
    head = _middle(marks[HEAD])
    neck = _middle(marks[SHOULDER])
    hips = _middle(marks[HIP])
    ankles = _middle(marks[ANKLE])
    height = math.dist(head, ankles)
    up = (head - ankles) / height
    return DollMeasurements(
        bones=bones,
        widths=[gap(*marks[SHOULDER]), gap(*marks[HIP])],
        back=math.dist(neck, hips),
        neck=math.dist(head, neck),
        height=height,
        up=up.tolist(),
        balls=[max(mark.worth for mark in paint_marks) for paint_marks in marks],
    )


def best_fitting(
    options: Sequence[Sequence[Sequence[Mark]]], measurements: DollMeasurements
) -> list[Sequence[Mark]]:
    """Choose for each paint the option, of up to two marks, that makes the best skeleton with the others.

    Dynamic programming runs along the body from the wrists to the ankles. The head is chosen last.
    """
    chain = WRIST, ELBOW, SHOULDER, HIP, KNEE, ANKLE
    # For each option of the latest paint: the cost of the cheapest path to it, and that path.
    best = [(_option_cost(WRIST, option, measurements), [option]) for option in options[WRIST]]
    for before, paint in itertools.pairwise(chain):
        extended = []
        for option in options[paint]:
            option_cost = _option_cost(paint, option, measurements)
            candidates = []
            for cost, path in best:
                bone_cost = _bone_cost((before, paint), path[-1], option, measurements)
                candidates.append((cost + option_cost + bone_cost, [*path, option]))
            extended.append(min(candidates, key=lambda candidate: candidate[0]))
        best = extended
    _, path = min(best, key=lambda candidate: candidate[0])
    wrists, elbows, shoulders, hips, knees, ankles = path
    reach = 1.5 * measurements.neck + measurements.widths[0] / 2
    head_options = [
        option
        for option in options[HEAD]
        if all(gap(head, shoulder) < reach for head in option for shoulder in shoulders)
    ]
    heads = max(head_options, key=lambda option: sum(mark.worth for mark in option))
    return [wrists, elbows, shoulders, heads, hips, knees, ankles]


def _misfit(length: float, wanted: float, measurements: DollMeasurements, slack: float = 1) -> float:
    """Return the cost of a length that should be `wanted`: its squared error in slacks, up to a limit."""
    return min(((length - wanted) / (slack * _SLACK * measurements.height)) ** 2, _WORST_MISFIT)


def _option_cost(paint: int, marks: Sequence[Mark], measurements: DollMeasurements) -> float:
    """Return the cost of one paint's marks alone. Each lowers it, and a pair wrongly spaced raises it."""
    cost = -sum(1.2 + 0.5 * min(mark.worth, 2) for mark in marks)
    if len(marks) != 2:
        return cost
    width = gap(*marks)
    if paint == SHOULDER:
        cost += _misfit(width, measurements.widths[0], measurements)
    elif paint == HIP:
        cost += _misfit(width, measurements.widths[1], measurements)
    if width < 0.03 * measurements.height:  # too close to be two balls
        cost += _WORST_MISFIT
    return cost


def _bone_cost(
    paints: tuple[int, int], near: Sequence[Mark], far: Sequence[Mark], measurements: DollMeasurements
) -> float:
    """Return the cost of joining the marks of two neighbouring paints, by how well the distances fit."""
    if not (near and far):
        return 0.0
    if paints not in LIMB_BONES:  # a back bends and twists
        wanted = math.hypot(measurements.back, sum(measurements.widths) / 4)
        misfits = [_misfit(gap(shoulder, hip), wanted, measurements, 3.5) for shoulder in near for hip in far]
        return sum(misfits) / len(misfits)
    wanted = measurements.bones[LIMB_BONES.index(paints)]
    fewer, more = sorted((near, far), key=len)
    cost = min(
        sum(_misfit(gap(a, b), wanted, measurements) - 0.5 for a, b in zip(fewer, order, strict=False))
        for order in (more, more[::-1])
    )
    if len(more) == 1:  # they may be of different limbs
        is_out_of_reach = gap(near[0], far[0]) > 0.8 * measurements.height
        return min(cost, _WORST_MISFIT if is_out_of_reach else 0)
    return cost
