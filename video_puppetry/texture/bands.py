"""A Laplacian pyramid whose bands are set in hertz, so that they mean the same at any frame rate."""

from collections.abc import Sequence

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed

EDGES = (1, 2, 4, 8)  # hertz at which each band starts


def below(values: Array, hertz: float, frame_time: float) -> Array:
    """Low-pass filter (frames, ...) values, so that half of a wave of `hertz` is left."""
    width = 0.25 / hertz / frame_time  # frames
    smooth = smoothed(values, width)
    # Adding back the smoothed remainder makes the edge steeper.
    return smooth + smoothed(values - smooth, width)


def with_gains(detail: Array, gains: Sequence[float], lowest: float, frame_time: float) -> Array:
    """Scale each band of `detail`, the motion above the edge `lowest`. There is a gain for each of EDGES."""
    first = EDGES.index(lowest)
    result = gains[first] * detail
    for band in range(first + 1, len(EDGES)):
        gain_step = gains[band] - gains[band - 1]
        if gain_step:
            above_edge = detail - below(detail, EDGES[band], frame_time)
            result = result + gain_step * above_edge
    return result


def split(rotations: Array, hertz: float, frame_time: float) -> tuple[Array, Array]:
    """Split (frames, joints, 4) rotations into those below `hertz`, and (frames, joints, 3) of detail.

    The detail is rotation vectors in each joint's own axes, so it is the same whichever way the body faces.
    """
    slow = quaternions.normalised(below(quaternions.continuous(rotations), hertz, frame_time))
    detail = quaternions.to_vectors(quaternions.multiply(quaternions.inverse(slow), rotations))
    return slow, detail
