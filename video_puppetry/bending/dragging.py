"""Posing a figure by dragging its joints. Hands and feet have IK, and feet stay when the hips move."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...vision.skeleton_records import ChainKind
from .figure import HIPS_BONE, Figure, FlatLimb, FlatPose

_STRAIGHT = 0.2  # radians. A limb that bends less may go on to bend either way


class Grip(NamedTuple):
    """A place by which a figure is dragged."""

    bone: int
    is_tail: bool  # the end of the bone, and not its start


def grips_of(figure: Figure) -> list[Grip]:
    """Return the hips, and the end of each bone that is in use."""
    chains = (chain for chain in figure.skeleton.chains if chain.is_used)
    names = (name for chain in chains for name in chain.bones[chain.kind == ChainKind.TRUNK :])
    return [Grip(HIPS_BONE, False), *(Grip(figure.names.index(name), True) for name in names)]


def place_of(figure: Figure, pose: FlatPose, grip: Grip) -> complex:
    """Return where a grip is in a pose of one frame, before any flip."""
    heads, turns = figure.posed(pose)
    return complex(
        heads[0, grip.bone] + grip.is_tail * figure.spans[grip.bone] * np.exp(1j * turns[0, grip.bone])
    )


def dragged(figure: Figure, pose: FlatPose, grip: Grip, goal: complex) -> FlatPose:
    """Return a pose of one frame with a grip taken as near as it can go to a point."""
    heads, _ = figure.posed(pose)
    if not grip.is_tail:
        moved = replace(pose, move=pose.move + goal - heads[0, HIPS_BONE])
        for leg in figure.legs:
            moved = figure.stepping(moved, leg, heads[:, leg.end], _bend_side(figure, pose, leg))
        return moved
    for limb in (*figure.legs, *figure.arms):
        if grip.bone == limb.middle:
            reach = figure.stepping if limb in figure.legs else figure.reaching
            return reach(pose, limb, np.array([goal]), _bend_side(figure, pose, limb))
    start = heads[0, grip.bone]
    return pose.turned(grip.bone, np.angle([(goal - start) * np.conj(place_of(figure, pose, grip) - start)]))


def _bend_side(figure: Figure, pose: FlatPose, limb: FlatLimb) -> float:
    """Return the sign of a limb's bend, or of its natural one if it is straight."""
    bend = np.sin(pose.turns[0, limb.middle] + figure.drawn_bend(limb))
    if abs(bend) > _STRAIGHT:
        return float(np.sign(bend))
    return natural_side(figure, limb)


def natural_side(figure: Figure, limb: FlatLimb) -> float:
    """Return the sign of the way that an elbow or a knee bends by nature."""
    if limb in figure.legs:
        return figure.knee_side(limb)
    return figure.skeleton.facing or (1 if limb == figure.arms[0] else -1)
