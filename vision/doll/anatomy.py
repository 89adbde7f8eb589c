"""The doll's measurements, and which of some points in space fit them."""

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


class Mark(NamedTuple):
    """A joint that was seen."""

    place: Array
    sureness: Array  # 3 by 3: the inverse of its covariance
    worth: float  # about 1 for a whole ball, seen once


Marks = Sequence[Sequence[Mark]]  # by paint


class DollMeasurements(NamedTuple):
    bones: list[float]  # of LIMB_BONES
    widths: list[float]  # between the shoulders, and between the hips
    back: float  # from between the hips to between the shoulders
    neck: float  # from there to the middle of the head
    height: float  # from the ankles to the middle of the head
    up: list[float]  # in the left camera's space
    balls: list[float]  # the square millimetres that each paint shows


def gap(one: Mark, other: Mark) -> float:
    return math.dist(one.place, other.place)


def _middle(marks: Sequence[Mark]) -> Array:
    return sum((mark.place for mark in marks), np.zeros(3)) / len(marks)


def measure(marks: Marks) -> DollMeasurements:
    """From a doll that stands straight. The marks' worth is their area."""
    if missing := [name for paint, name in enumerate(PAINTS) if len(marks[paint]) < BALLS[paint]]:
        raise PuppetryError(f"Both cameras must see every joint, and miss a {', a '.join(missing)}")
    bones = []
    for near, far in LIMB_BONES:
        lengths = min(([*map(gap, marks[near], order)] for order in (marks[far], marks[far][::-1])), key=sum)
        if abs(lengths[0] - lengths[1]) > 0.1 * sum(lengths):
            raise PuppetryError(
                f"The two sides differ from {PAINTS[near]} to {PAINTS[far]}. Stand the doll straight"
            )
        bones.append(sum(lengths) / 2)
    head, neck, hips, ankles = (_middle(marks[paint]) for paint in (HEAD, SHOULDER, HIP, ANKLE))
    up = (head - ankles) / math.dist(head, ankles)
    widths = [gap(*marks[paint]) for paint in (SHOULDER, HIP)]
    balls = [max(mark.worth for mark in own) for own in marks]
    return DollMeasurements(
        bones,
        widths,
        math.dist(neck, hips),
        math.dist(head, neck),
        math.dist(head, ankles),
        up.tolist(),
        balls,
    )


def fitting(options: Sequence[Sequence[Sequence[Mark]]], build: DollMeasurements) -> list[Sequence[Mark]]:
    """For each paint, the option that goes best with the others'. An option is up to two marks."""
    chain = WRIST, ELBOW, SHOULDER, HIP, KNEE, ANKLE
    best = [(_own_cost(WRIST, one, build), [one]) for one in options[WRIST]]
    for before, paint in itertools.pairwise(chain):
        best = [
            min(
                (
                    (cost + own + _link_cost((before, paint), path[-1], one, build), [*path, one])
                    for cost, path in best
                ),
                key=lambda found: found[0],
            )
            for one, own in ((one, _own_cost(paint, one, build)) for one in options[paint])
        ]
    path = min(best, key=lambda found: found[0])[1]
    heads = [
        one
        for one in options[HEAD]
        if all(gap(head, mark) < 1.5 * build.neck + build.widths[0] / 2 for head in one for mark in path[2])
    ]
    return [*path[:3], max(heads, key=lambda one: sum(mark.worth for mark in one)), *path[3:]]


def _misfit(length: float, wanted: float, build: DollMeasurements, slack: float = 1) -> float:
    return min(((length - wanted) / (slack * _SLACK * build.height)) ** 2, 9)


def _own_cost(paint: int, marks: Sequence[Mark], build: DollMeasurements) -> float:
    cost = -sum(1.2 + 0.5 * min(mark.worth, 2) for mark in marks)
    if len(marks) == 2 and paint in (SHOULDER, HIP):
        cost += _misfit(gap(*marks), build.widths[paint == HIP], build)
    return cost + 9 * (len(marks) == 2 and gap(*marks) < 0.03 * build.height)


def _link_cost(
    paints: tuple[int, int], near: Sequence[Mark], far: Sequence[Mark], build: DollMeasurements
) -> float:
    if not (near and far):
        return 0.0
    if paints not in LIMB_BONES:  # a back bends and twists
        wanted = math.hypot(build.back, sum(build.widths) / 4)
        return sum(_misfit(gap(one, other), wanted, build, 3.5) for one in near for other in far) / (
            len(near) * len(far)
        )
    wanted = build.bones[LIMB_BONES.index(paints)]
    fewer, more = sorted((near, far), key=len)
    cost = min(
        sum(_misfit(gap(a, b), wanted, build) - 0.5 for a, b in zip(fewer, order, strict=False))
        for order in (more, more[::-1])
    )
    if len(more) == 1:  # they may be of different limbs
        return min(cost, 9 * (gap(near[0], far[0]) > 0.8 * build.height))
    return cost
