"""The arithmetic of an NLA strip that is set to Combine. Values have a row for each frame."""

import numpy as np

from ...common.arrays import Array
from . import quaternions
from .rotation_modes import rotations_in

# What a transform's channel is taken to be when nothing in the NLA keys it.
DEFAULTS = {
    "location": (0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 0.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}


def kind_of(path: str) -> str:
    """Return the property at the end of a data path, such as "location"."""
    return path.rpartition(".")[2]


def difference(path: str, base: Array, result: Array) -> Array:
    """Return the (frames, channels) values that a Combine strip must hold to turn `base` into `result`."""
    if kind_of(path) == "rotation_quaternion":
        before = rotations_in("QUATERNION", base)
        after = rotations_in("QUATERNION", result)
        turn = quaternions.multiply(quaternions.inverse(before), after)
        # A strip's influence scales the angle, so it must be the short way round.
        shortest = turn * np.where(turn[:, 3:] < 0, -1, 1)
        return np.roll(quaternions.continuous(shortest), 1, axis=1)
    if kind_of(path) == "scale":
        return np.divide(result, base, out=np.ones_like(base), where=np.abs(base) > 1e-9)
    return result - base


def combined(path: str, base: Array, change: Array) -> Array:
    """Return the (frames, channels) values that a Combine strip holding `change` gives over `base`."""
    if kind_of(path) == "rotation_quaternion":
        turn = quaternions.multiply(rotations_in("QUATERNION", base), rotations_in("QUATERNION", change))
        return np.roll(turn, 1, axis=1)
    if kind_of(path) == "scale":
        return base * change
    return base + change
