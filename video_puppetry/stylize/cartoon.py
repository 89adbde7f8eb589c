"""The Cartoon Animation Filter (Wang et al. 2006).

Subtracting a smoothed acceleration from a motion adds anticipation and follow-through.
"""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import extrapolated, smoothed
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid
from ..mocap.replanting import replanted

WIDTH = 0.07  # seconds: the deviation of the Gaussian that smooths the acceleration
_SLACK = np.radians(12)  # how far a joint may go past the range that the performer used


def exaggerated(values: Array, strength: float, frame_time: float) -> Array:
    """Return values of shape (frames, ...) with anticipation and follow-through added."""
    width = WIDTH / frame_time  # frames
    acceleration = np.diff(extrapolated(smoothed(values, width), 1), 2, axis=0)
    return values - strength * width**2 * acceleration


def cartoon(clip: Clip, strength: float, body: Humanoid | None) -> Clip:
    """Return the clip exaggerated. A human's joints stay within their range, and its feet stay planted."""
    if strength == 0 or len(clip) < 3:
        return clip
    original = quaternions.continuous(clip.rotations)
    rotations = quaternions.normalised(exaggerated(original, strength, clip.frame_time))
    travel = {joint: exaggerated(values, strength, clip.frame_time) for joint, values in clip.travel.items()}
    if body is None:
        return replace(clip, rotations=rotations, travel=travel)
    hinges = {limb.middle for limb in (*body.arms, *body.legs)}
    for joint in range(body.hips + 1, len(clip.joints)):
        rotations[:, joint] = within_range(rotations[:, joint], original[:, joint], joint in hinges)
    return replanted(replace(clip, rotations=rotations, travel=travel), clip, body)


def within_range(rotations: Array, original: Array, is_hinge: bool) -> Array:
    """Clamp a joint's (frames, 4) rotations to the range of its original ones, with slack unless a hinge.

    The performer's own range is the limit, so that a knee never bends backwards on any skeleton.
    """
    slack = 0 if is_hinge else _SLACK
    mean = quaternions.mean(original)
    to_mean = quaternions.inverse(mean)
    original_vectors = quaternions.to_vectors(quaternions.multiply(to_mean, original))
    vectors = quaternions.to_vectors(quaternions.multiply(to_mean, rotations))
    by_axis = np.ascontiguousarray(original_vectors.T)
    limited = np.clip(vectors, by_axis.min(1) - slack, by_axis.max(1) + slack)
    return quaternions.multiply(mean, quaternions.from_vectors(limited))
