"""Hiding the places where one stretch of mocap gives way to another, and returning to the keys."""

import itertools
from collections.abc import Collection

import numpy as np
from scipy.interpolate import CubicSpline

from ...common.arrays import Array

_FIT = 0.03  # seconds on each side of a join that are drawn toward a quadratic
_LONGEST_RETURN = 0.25  # seconds from a key, over which a change is undone


def fade(times: Array, join: float, reach: float) -> Array:
    """From 0 to 1, smoothly, within some seconds of a join."""
    x = np.clip((times - join) / (2 * reach) + 0.5, 0, 1)
    return x**3 * (10 + x * (6 * x - 15))


def smooth_join(values: Array, frame: float, frame_time: float) -> None:
    """Blend, in place, toward the best quadratic through the frames near a join."""
    reach = max(_FIT / frame_time, 2)
    near = np.arange(max(int(np.ceil(frame - reach)), 0), min(int(frame + reach) + 1, len(values)))
    if len(near) > 3:
        powers = np.vander(near - frame, 3)
        own = values[near].reshape(len(near), -1)
        weights = np.cos(np.pi / 2 * (near - frame) / reach)[:, None] ** 2
        values[near] += (weights * (powers @ np.linalg.pinv(powers) @ own - own)).reshape(values[near].shape)


def zero_at(keys: Collection[int], change: Array, frame_time: float) -> Array:
    """The change, less a smooth curve through its values at the keys. So its quick detail is kept."""
    if not (frames := sorted(key for key in set(keys) if 0 <= key < len(change))):
        return change
    step = max(round(_LONGEST_RETURN / frame_time), 1)
    knots = set(frames)
    # Far from any key the curve is held at 0.
    for first, last in itertools.pairwise([-3 * step - 1, *frames, len(change) + 3 * step]):
        if last - first >= 3 * step:
            knots |= {
                at
                for at in (first + step, first + 2 * step, last - 2 * step, last - step)
                if 0 <= at < len(change)
            }
    at = np.array(sorted(knots))
    values = (change[at].T * np.isin(at, frames)).T
    if len(at) == 1:
        return change - values
    curve = CubicSpline(at, values, bc_type="natural")(np.clip(np.arange(len(change)), at[0], at[-1]))
    for first, last in itertools.pairwise(at.tolist()):
        if last - first > 3 * step:
            curve[first:last] = 0
    return change - curve
