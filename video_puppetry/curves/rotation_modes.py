"""Converting between rotations and the values of Blender's rotation modes, with a row for each frame.

*Rotations* are (frames, 4) quaternions as x, y, z, w. *Values* are what Blender's property holds for a
`rotation_mode`: w, x, y, z, or an angle and an axis, or Euler X, Y, Z. Angles are radians.
"""

import numpy as np

from ...common.arrays import Array
from . import quaternions


def property_of(mode: str) -> str:
    """Return the name of the property that holds the rotation in a rotation mode."""
    if mode == "QUATERNION":
        return "rotation_quaternion"
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle"
    return "rotation_euler"


def rotations_in(mode: str, values: Array) -> Array:
    """Return the rotations that a mode's values stand for."""
    if mode == "QUATERNION":
        return quaternions.normalised(np.roll(values, -1, axis=1) + 1e-12 * quaternions.IDENTITY)
    if mode == "AXIS_ANGLE":
        axis = values[:, 1:] / (np.linalg.norm(values[:, 1:], axis=1, keepdims=True) + 1e-12)
        return quaternions.from_vectors(axis * values[:, :1])
    outermost_first = mode[::-1]
    columns = ["XYZ".index(axis) for axis in outermost_first]
    return quaternions.from_eulers(outermost_first, values[:, columns])


def values_in(mode: str, rotations: Array) -> Array:
    """Return a mode's values for some rotations, without jumps from one frame to the next."""
    rotations = quaternions.continuous(rotations)
    if mode == "QUATERNION":
        return np.roll(rotations, 1, axis=1)
    if mode == "AXIS_ANGLE":
        sine = np.linalg.norm(rotations[:, :3], axis=1, keepdims=True)
        axis = np.where(sine > 1e-9, rotations[:, :3] / np.maximum(sine, 1e-9), (0, 1, 0))
        return np.c_[2 * np.arctan2(sine, rotations[:, 3:]), axis]
    angles = quaternions.to_eulers(rotations, mode[::-1])
    return np.stack([angles[axis] for axis in "XYZ"], 1)


def values_near(mode: str, rotations: Array, near: Array) -> Array:
    """Return a mode's values for some rotations, each written as close as it can be to its row of `near`."""
    values = values_in(mode, rotations)
    if mode == "QUATERNION":
        return values * np.where((values * near).sum(1, keepdims=True) < 0, -1, 1)
    if mode == "AXIS_ANGLE":
        values = values * np.where((values * near)[:, 1:].sum(1, keepdims=True) < 0, -1, 1)
        return np.c_[near[:, 0] + wrapped(values[:, 0] - near[:, 0]), values[:, 1:]]
    # Every rotation has a second set of Euler angles.
    alternate = values * [-1 if axis == mode[1] else 1 for axis in "XYZ"] + np.pi
    offset = wrapped(values - near)
    alternate_offset = wrapped(alternate - near)
    is_nearer = np.abs(offset).sum(1) <= np.abs(alternate_offset).sum(1)
    return near + np.where(is_nearer[:, None], offset, alternate_offset)


def starting_near(mode: str, values: Array, start: Array) -> Array:
    """Return values for the same rotations, written so that a blend from `start` takes the short way."""
    if mode == "QUATERNION":
        return values if values[0] @ start >= 0 else -values
    if mode == "AXIS_ANGLE":
        return values
    whole_turns = (start + wrapped(values[0] - start) - values[0]).round(9)
    return values + whole_turns


def wrapped(angles: Array) -> Array:
    """Return angles brought between -pi and pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi
