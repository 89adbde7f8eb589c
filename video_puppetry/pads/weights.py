"""A character's weights: how much of each pose shows.

They come in three passes, and are named by pass and pose, such as "body: Shrug". One that is left out is 0.
A pass that is performed always has its own name as a weight of 1. What the body's weights lack of 1 is idle.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

Weights: TypeAlias = dict[str, float]

BODY, FACE, HEAD = PASSES = "body", "face", "head"
TURNS = ("head: Yaw", "head: Pitch", "head: Roll")  # radians
IDLE = ""  # the pose that a body has when no other has weight


class Spot(NamedTuple):
    """Where a pose lies among others."""

    name: str
    place: tuple[float, ...]
    sticky: float = 0.0  # the radius within which it is held
    label: str = ""


def weight_name(kind: str, pose: str) -> str:
    return f"{kind}: {pose}"


def pass_of(name: str) -> str:
    return name.partition(":")[0]


def between_nearest(spots: Sequence[Spot], point: Sequence[float]) -> Weights:
    """The two nearest poses, by where the point falls on the line between them."""
    if not spots:
        return {IDLE: 1.0}
    near, *others = sorted(spots, key=lambda spot: math.dist(spot.place, point))[:2]
    if math.dist(near.place, point) <= near.sticky or not others:
        return {near.name: 1.0}
    far = others[0]
    length = math.dist(near.place, far.place)
    along = sum((p - a) * (b - a) for p, a, b in zip(point, near.place, far.place, strict=True)) / (
        length or 1
    )
    share = min(max((along - near.sticky) / max(length - near.sticky - far.sticky, 1e-9), 0), 1)
    return {near.name: 1 - share, far.name: share}


def settled(weights: Mapping[str, float], wanted: Mapping[str, float], most: float) -> Weights:
    """No weight falls by more than `most`, and others rise by only what is freed. So no pose can jump."""
    result = {}
    freed = 0.0
    lacking = {}
    for name in weights.keys() | wanted.keys():
        now = weights.get(name, 0.0)
        goal = wanted.get(name, 0.0)
        result[name] = max(goal, now - most) if now > goal else now
        freed += now - result[name]
        lacking[name] = max(goal - now, 0.0)
    share = freed / (sum(lacking.values()) or 1)
    return {name: value for name, own in result.items() if (value := own + share * lacking[name]) > 1e-12}


def laid_over(under: Mapping[str, float], over: Mapping[str, float]) -> Weights:
    """Each pass that is performed over replaces the one under it."""
    return {name: value for name, value in under.items() if pass_of(name) not in over} | dict(over)
