"""Hiding the places where one stretch of mocap gives way to another, and returning to the keys."""

import itertools
from collections.abc import Collection

import numpy as np
from scipy.interpolate import CubicSpline

from ...common.arrays import Array

_FIT = 0.03  # seconds on each side of a join that are drawn toward a quadratic
_LONGEST_RETURN = 0.25  # seconds from a key, over which a change is undone


def fade(times: Array, join: float, reach: float) -> Array:
    """Return a weight that rises smoothly from 0, `reach` seconds before a join, to 1 as long after it."""
    x = np.clip((times - join) / (2 * reach) + 0.5, 0, 1)
    return x**3 * (10 + x * (6 * x - 15))


def smooth_join(values: Array, frame: float, frame_time: float) -> None:
    """Blend (frames, ...) values, in place, toward the best quadratic through the frames near a join."""
    reach = max(_FIT / frame_time, 2)  # frames
    first = max(int(np.ceil(frame - reach)), 0)
    stop = min(int(frame + reach) + 1, len(values))
    near = np.arange(first, stop)
    if len(near) > 3:
        powers = np.vander(near - frame, 3)
        original = values[near].reshape(len(near), -1)
        fitted = powers @ np.linalg.pinv(powers) @ original
        weights = np.cos(np.pi / 2 * (near - frame) / reach)[:, None] ** 2
        values[near] += (weights * (fitted - original)).reshape(values[near].shape)


def zero_at(keys: Collection[int], change: Array, frame_time: float) -> Array:
    """Return a (frames, ...) change that is 0 at the keys' frames.

    A smooth curve through its values there is subtracted, so that its quick detail is kept.
    """
    count = len(change)
    key_frames = sorted(key for key in set(keys) if 0 <= key < count)
    if not key_frames:
        return change
    step = max(round(_LONGEST_RETURN / frame_time), 1)  # frames
    knots = _knots(key_frames, count, step)
    values = (change[knots].T * np.isin(knots, key_frames)).T  # 0 at a knot that is not a key
    if len(knots) == 1:
        return change - values
    spline = CubicSpline(knots, values, bc_type="natural")
    curve = spline(np.clip(np.arange(count), knots[0], knots[-1]))
    for first, last in itertools.pairwise(knots.tolist()):
        if last - first > 3 * step:
            curve[first:last] = 0
    return change - curve


def _knots(key_frames: list[int], count: int, step: int) -> Array:
    """Return the keys' frames, and frames one and two steps into each long gap, to hold the curve at 0."""
    knots = set(key_frames)
    for first, last in itertools.pairwise([-3 * step - 1, *key_frames, count + 3 * step]):
        if last - first >= 3 * step:
            in_gap = (first + step, first + 2 * step, last - 2 * step, last - step)
            knots.update(frame for frame in in_gap if 0 <= frame < count)
    return np.array(sorted(knots))
