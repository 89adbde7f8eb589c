"""Judging which way is up in a mocap file, from how its human stands and where the floor is."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .clip import TO_Z_UP
from .humanoid import Humanoid

USUAL_AXES = ("Y", "Z")
# What an axis must score beyond Y's to be chosen. Most files have Y up, and nearly all others Z.
_HANDICAPS = {"Y": 0.0, "Z": 0.3}
_UNUSUAL_HANDICAP = 0.5
# Heights in leg lengths.
_DEEPEST = -0.15  # that a joint on the floor may be
_ON_FLOOR = 0.3
_ON_FURNITURE = 1.0
_LEVEL = 0.15  # the standard deviation of the height of what bears the weight


class UpAxis(NamedTuple):
    """The axis that is judged to be up, and what the user should know of that."""

    name: str  # one of TO_Z_UP
    doubt: str = ""  # it follows the file's name in a warning


def judge_up_axis(places: Array, rest: Array, body: Humanoid) -> UpAxis:
    """Return the up axis, from (frames, joints, 3) places and (1, joints, 3) rest places in leg lengths.

    Legs point down the axis. Someone who lies down shows it by the floor, which stays level and near 0.
    """
    heights = {axis: places @ matrix[2] for axis, matrix in TO_Z_UP.items()}
    rest_axis = max(TO_Z_UP, key=lambda axis: _uprightness(rest @ TO_Z_UP[axis][2], body))
    best = max(TO_Z_UP, key=lambda axis: _score(heights[axis], body) - _handicap(axis, rest_axis))
    is_certain = best in ("Y", rest_axis) or _is_borne(heights[best][:, body.joints], _ON_FLOOR)
    if not is_certain and rest_axis in USUAL_AXES and _is_off_its_feet(heights[rest_axis], body, best):
        best = rest_axis
    advice = "If that is wrong, set Up when you import it"
    if best not in USUAL_AXES:
        return UpAxis(best, f"seems to have {best} as its up axis, and is read so. {advice}")
    if _uprightness(heights[best], body) < 0.2:
        return UpAxis(best, f"is read with {best} up, so its figure lies down or is upside down. {advice}")
    return UpAxis(best)


def _handicap(axis: str, rest_axis: str) -> float:
    return _HANDICAPS.get(axis, _HANDICAPS["Z"] if axis == rest_axis else _UNUSUAL_HANDICAP)


def _uprightness(heights: Array, body: Humanoid) -> float:
    """Return how far the hips are above the ankles on average: 1 for standing, and -1 for upside down."""
    return float(np.mean([heights[:, leg.upper] - heights[:, leg.end] for leg in body.legs]))


def _score(heights: Array, body: Humanoid) -> float:
    """Return how well (frames, joints) heights fit someone who stands on a level floor at 0."""
    lowest = heights[:, body.joints].min(1)
    floor_unevenness = min(2 * lowest.std(), 0.6)
    floor_offset = min(abs(np.median(lowest)), 0.3)
    return float(_uprightness(heights, body) - floor_unevenness - floor_offset)


def _is_borne(heights: Array, highest: float) -> bool:
    """Return whether the lowest of some joints stays on a level between the floor and `highest`."""
    lowest = heights.min(1)
    return bool(_DEEPEST < np.median(lowest) < highest and lowest.std() < _LEVEL)


def _is_off_its_feet(heights: Array, body: Humanoid, leg_axis: str) -> bool:
    """Return whether heights fit a handstand, or someone who lies with the legs along `leg_axis`."""
    if _uprightness(heights, body) < -0.5:
        is_above_floor = _is_borne(heights[:, body.joints], _ON_FLOOR)
        return is_above_floor and _is_borne(heights[:, [arm.end for arm in body.arms]], _ON_FLOOR)
    return _is_borne(heights[:, body.joints], _ON_FLOOR if leg_axis in USUAL_AXES else _ON_FURNITURE)
