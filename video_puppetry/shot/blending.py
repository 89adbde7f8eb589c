"""Hiding a timeline's cuts by inertialisation: the difference across each is spread over nearby frames.

Unlike a cross-fade, that needs no frames beyond the cut, and never averages two different motions.
"""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from .body import smooth_step
from .timeline import Join, Timeline


class Spread(NamedTuple):
    """How a join's differences are spread."""

    frames: slice  # of the shot
    of_value: Array  # for each frame, the share of the jump in value that is added
    of_slope: Array  # and of the jump in the change per frame


def spread_of(join: Join) -> Spread:
    """Return the weights that take the jump and the kink out of a join."""
    times = np.arange(-join.before, join.after)
    shares: Array = smooth_step((times + join.before) / max(join.before + join.after, 1)) - (times >= 0)
    return Spread(slice(join.frame - join.before, join.frame + join.after), shares, times * shares)


def neighbours(frame: int, frames: range) -> tuple[int, int, int]:
    """Return the frames on each side of one, within its clip, and how far apart they are (at least 1)."""
    earlier = max(frame - 1, frames[0])
    later = min(frame + 1, frames[-1])
    return earlier, later, max(later - earlier, 1)


def slope_at(values: Array, frame: int, frames: range) -> Array:
    """Return the change per frame of (frames, ...) values at one frame of a clip."""
    earlier, later, distance = neighbours(frame, frames)
    return (values[later] - values[earlier]) / distance


def blended_values(values: Array, timeline: Timeline, keeps_speed: bool = True) -> Array:
    """Return the clips' (frames, ...) values as the shot plays them, with no jumps.

    With `keeps_speed` there are no kinks either, though a value may then overshoot.
    """
    result = values[timeline.sources].astype(float)
    for join in timeline.joins:
        spread = spread_of(join)
        result[spread.frames] += np.multiply.outer(
            spread.of_value, values[join.entering] - values[join.leaving]
        )
        if keeps_speed:
            entering_slope = slope_at(values, join.entering, join.entry.frames)
            kink = entering_slope - slope_at(values, join.leaving, join.leaving_frames)
            result[spread.frames] += np.multiply.outer(spread.of_slope, kink)
    return result


def blended_rotations(rotations: Array, timeline: Timeline) -> Array:
    """Return the clips' (frames, ..., 4) rotations as the shot plays them, with no jumps or kinks."""
    result = rotations[timeline.sources]
    for join in timeline.joins:
        hide_turn(result, rotations, join, rotations[join.leaving], rotations[join.entering])
    return result


def hide_turn(result: Array, rotations: Array, join: Join, leaving: Array, entering: Array) -> None:
    """Spread one join's change from `leaving` to `entering` over the shot's rotations, in place.

    The clips' own `rotations` give the speeds. Differences are in each joint's own space.
    """

    def spin_at(frame: int, frames: range) -> Array:
        earlier, later, distance = neighbours(frame, frames)
        return _turn_between(rotations[earlier], rotations[later]) / distance

    spread = spread_of(join)
    kink = spin_at(join.entering, join.entry.frames) - spin_at(join.leaving, join.leaving_frames)
    jump = _turn_between(leaving, entering)
    offsets = np.multiply.outer(spread.of_value, jump) + np.multiply.outer(spread.of_slope, kink)
    result[spread.frames] = quaternions.multiply(result[spread.frames], quaternions.from_vectors(offsets))


def _turn_between(first: Array, second: Array) -> Array:
    return quaternions.to_vectors(quaternions.multiply(quaternions.inverse(first), second))
