"""Frames of axes and rotations that are made from directions."""

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.feet import unit

MIRROR = np.diag([-1.0, 1, 1])
UP = np.array([0, 0, 1.0])


def frame_of(along: Array, across: Array) -> Array:
    """Return (..., 3, 3) axes whose columns are across, the third axis, and along.

    For a trunk those are left, back and up.
    """
    z = unit(along)
    y = unit(np.cross(z, across))
    return np.stack([np.cross(y, z), y, z], axis=-1)


def shortest_turn(start: Array, goal: Array, half_turn_axis: Array) -> Array:
    """Return the (4,) rotation from one direction to another. If they are opposite, it is about an axis."""
    cosine = unit(start) @ unit(goal)
    if cosine < -0.999:
        return np.append(unit(half_turn_axis), 0)
    return quaternions.normalised(np.append(np.cross(unit(start), unit(goal)), 1 + cosine))


def roll_of(turn: Array, base: Array, axis: Array) -> Array:
    """Return the (frames,) radians by which a joint rolls against another, about a (3,) direction at rest."""
    relative = quaternions.multiply(quaternions.inverse(base), turn)
    roll = 2 * np.arctan2(relative[:, :3] @ axis, relative[:, 3])
    return (roll + np.pi) % (2 * np.pi) - np.pi
