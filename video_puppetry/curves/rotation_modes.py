"""Rotations as the values of Blender's rotation modes, a row for each frame."""

import numpy as np

from ...common.arrays import Array
from . import quaternions


def property_of(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        mode, "rotation_euler"
    )


def rotations_in(mode: str, values: Array) -> Array:
    if mode == "QUATERNION":
        return quaternions.normalised(np.roll(values, -1, axis=1) + 1e-12 * quaternions.IDENTITY)
    if mode == "AXIS_ANGLE":
        axis = values[:, 1:] / (np.linalg.norm(values[:, 1:], axis=1, keepdims=True) + 1e-12)
        return quaternions.from_vectors(axis * values[:, :1])
    return quaternions.from_eulers(mode[::-1], values[:, ["XYZ".index(axis) for axis in mode[::-1]]])


def values_in(mode: str, rotations: Array) -> Array:
    """Without snaps."""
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
    """Of the ways to write each rotation, the one that is nearest to other values."""
    values = values_in(mode, rotations)
    if mode == "QUATERNION":
        return values * np.where((values * near).sum(1, keepdims=True) < 0, -1, 1)
    if mode == "AXIS_ANGLE":
        values = values * np.where((values * near)[:, 1:].sum(1, keepdims=True) < 0, -1, 1)
        return np.c_[near[:, 0] + wrapped(values[:, 0] - near[:, 0]), values[:, 1:]]
    other = values * [-1 if axis == mode[1] else 1 for axis in "XYZ"] + np.pi
    one = wrapped(values - near)
    two = wrapped(other - near)
    return near + np.where((np.abs(one).sum(1) <= np.abs(two).sum(1))[:, None], one, two)


def starting_near(mode: str, values: Array, start: Array) -> Array:
    """The same rotations, written so that blending in from other values takes the short way."""
    if mode == "QUATERNION":
        return values if values[0] @ start >= 0 else -values
    if mode == "AXIS_ANGLE":
        return values
    return values + (start + wrapped(values[0] - start) - values[0]).round(9)


def wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi
