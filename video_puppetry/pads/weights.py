"""A character's weights: how much of each pose shows.

They come in three passes, and are named by pass and pose, such as "body: Shrug". One that is left out is 0.
A pass that is performed always has its own name as a weight of 1. What the body's weights lack of 1 is idle.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

Weights: TypeAlias = dict[str, float]

BODY = "body"
FACE = "face"
HEAD = "head"
PASSES = (BODY, FACE, HEAD)
TURNS = ("head: Yaw", "head: Pitch", "head: Roll")  # radians
IDLE = ""  # the pose that a body has when no other has weight


class Spot(NamedTuple):
    """Where a pose lies among others."""

    name: str  # of its weight
    place: tuple[float, ...]  # steps from its bin's centre, or the points of two wrists
    sticky: float = 0.0  # the radius within which it shows alone
    label: str = ""


def weight_name(kind: str, pose: str) -> str:
    """Return the name of a pose's weight in the pass `kind`, such as "body: Shrug"."""
    return f"{kind}: {pose}"


def pass_of(name: str) -> str:
    """Return the pass that a weight's name belongs to, such as "body"."""
    return name.partition(":")[0]


def between_nearest(spots: Sequence[Spot], point: Sequence[float]) -> Weights:
    """Return weights for the two poses nearest a point, by where it falls on the line between them."""
    if not spots:
        return {IDLE: 1.0}
    near, *others = sorted(spots, key=lambda spot: math.dist(spot.place, point))[:2]
    if math.dist(near.place, point) <= near.sticky or not others:
        return {near.name: 1.0}
    far = others[0]
    length = math.dist(near.place, far.place)
    dot_product = sum((p - a) * (b - a) for p, a, b in zip(point, near.place, far.place, strict=True))
    along = dot_product / (length or 1)
    blending_length = max(length - near.sticky - far.sticky, 1e-9)
    share = min(max((along - near.sticky) / blending_length, 0), 1)
    return {near.name: 1 - share, far.name: share}


def settled(weights: Mapping[str, float], wanted: Mapping[str, float], most: float) -> Weights:
    """Return the weights moved one step toward `wanted`, without those that reach 0.

    No weight falls by more than `most`, and others rise by only what is freed, so no pose can jump.
    """
    lowered = {}
    freed = 0.0
    lacking = {}
    for name in weights.keys() | wanted.keys():
        current = weights.get(name, 0.0)
        goal = wanted.get(name, 0.0)
        lowered[name] = max(goal, current - most) if current > goal else current
        freed += current - lowered[name]
        lacking[name] = max(goal - current, 0.0)
    share = freed / (sum(lacking.values()) or 1)
    result = {}
    for name, weight in lowered.items():
        raised = weight + share * lacking[name]
        if raised > 1e-12:
            result[name] = raised
    return result


def laid_over(under: Mapping[str, float], over: Mapping[str, float]) -> Weights:
    """Layer two sets of weights. Each pass that `over` performs replaces that pass of `under`."""
    kept = {name: value for name, value in under.items() if pass_of(name) not in over}
    return kept | dict(over)
