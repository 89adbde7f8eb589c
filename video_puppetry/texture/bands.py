"""A Laplacian pyramid whose bands are set in hertz, so that they mean the same at any frame rate."""

from collections.abc import Sequence

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed

EDGES = (1, 2, 4, 8)  # hertz at which each band starts


def below(values: Array, hertz: float, frame_time: float) -> Array:
    """Half of a wave of that frequency is left. Smoothing the remainder again makes the edge steeper."""
    width = 0.25 / hertz / frame_time
    once = smoothed(values, width)
    return once + smoothed(values - once, width)


def with_gains(detail: Array, gains: Sequence[float], lowest: float, frame_time: float) -> Array:
    """`detail` is what lies above the edge `lowest`. There is a gain for each of EDGES."""
    first = EDGES.index(lowest)
    result = gains[first] * detail
    for band in range(first + 1, len(EDGES)):
        if step := gains[band] - gains[band - 1]:
            result = result + step * (detail - below(detail, EDGES[band], frame_time))
    return result


def split(rotations: Array, hertz: float, frame_time: float) -> tuple[Array, Array]:
    """The slow rotations, and the rest as vectors in each joint's own axes, whichever way the body faces."""
    slow = quaternions.normalised(below(quaternions.continuous(rotations), hertz, frame_time))
    return slow, quaternions.to_vectors(quaternions.multiply(quaternions.inverse(slow), rotations))
