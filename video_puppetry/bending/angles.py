"""Follows a direction in the plane with one bone, within its range and without sudden turns."""

import itertools

import numpy as np

from ...common.arrays import Array
from ..curves.rotation_modes import wrapped

FASTEST_TURN = np.radians(36)  # in one frame
_STEP = np.radians(3)
_STIFFNESS = 0.06  # the cost of a turn of one radian in a frame at 24 a second, against a miss of one


def following(wanted: Array, parent_turns: Array, low: float, high: float, frame_time: float) -> Array:
    """Return a bone's (frames,) turns against its parent, from `low` to `high` radians.

    `wanted` has its whole turns as complex numbers, which are short where they mean little, as when the
    performer's bone points at the viewer. The way through the frames that misses least is taken.
    """
    angles = np.linspace(low, high, int((high - low) / _STEP) + 2)
    local = wanted * np.exp(-1j * parent_turns)
    misses = 2 * (np.abs(local)[:, None] - (local[:, None] * np.exp(-1j * angles)).real)
    changes = angles[:, None] - angles  # to each angle from each
    stiffness = _STIFFNESS / (24 * frame_time) ** 2
    costs = misses[0]
    sources = np.zeros(misses.shape, np.int16)
    for frame, parent_change in enumerate(np.diff(parent_turns).tolist(), 1):
        whole_changes = changes + parent_change
        excess = np.maximum(np.maximum(np.abs(changes), np.abs(whole_changes)) - FASTEST_TURN, 0)
        options = costs + stiffness * whole_changes**2 + 1000 * excess
        sources[frame] = options.argmin(1)
        costs = options.min(1) + misses[frame]
    path = [int(costs.argmin())]
    for choices in sources[:0:-1]:
        path.append(int(choices[path[-1]]))
    coarse = angles[path[::-1]]
    return np.clip(coarse + np.clip(wrapped(np.angle(local) - coarse), -_STEP, _STEP), low, high)


def eased_into(turns: Array, low: Array | float, high: Array | float) -> Array:
    """Return turns that slow as they near the ends of a range round 0, and so never stop dead there."""
    limit = np.maximum(np.where(turns < 0, -low, high), 1e-6)
    shares = np.abs(turns) / limit
    eased = np.where(shares < 0.6, shares, 0.6 + 0.4 * np.tanh((shares - 0.6) / 0.4))
    return np.sign(turns) * eased * limit


def without_jumps(turns: Array, is_fixed: Array) -> Array:
    """Return (frames,) turns that change by little more than FASTEST_TURN a frame, unless fixed."""
    limited = turns.tolist()
    most = FASTEST_TURN + 2 * _STEP
    frames = list(range(len(limited)))
    for order in (frames, frames[::-1]):
        for before, frame in itertools.pairwise(order):
            if not is_fixed[frame]:
                limited[frame] = min(max(limited[frame], limited[before] - most), limited[before] + most)
    return np.array(limited)
