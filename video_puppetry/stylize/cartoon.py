"""The Cartoon Animation Filter (Wang et al. 2006).

Taking a smoothed acceleration away from a motion adds anticipation and follow-through.
"""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import carried_on, smoothed
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid
from ..mocap.replanting import replanted

WIDTH = 0.07  # seconds
_SLACK = np.radians(12)  # how far a joint may go past the range that the performer used


def exaggerated(values: Array, strength: float, frame_time: float) -> Array:
    """Any values, with frames along the first axis."""
    width = WIDTH / frame_time
    bend = np.diff(carried_on(smoothed(values, width), 1), 2, axis=0)
    return values - strength * width**2 * bend


def cartoon(clip: Clip, strength: float, body: Humanoid | None) -> Clip:
    if strength == 0 or len(clip) < 3:
        return clip
    before = quaternions.continuous(clip.rotations)
    rotations = quaternions.normalised(exaggerated(before, strength, clip.frame_time))
    travel = {joint: exaggerated(values, strength, clip.frame_time) for joint, values in clip.travel.items()}
    if body is None:
        return replace(clip, rotations=rotations, travel=travel)
    hinges = {limb.middle for limb in (*body.arms, *body.legs)}
    for joint in range(body.hips + 1, len(clip.joints)):
        rotations[:, joint] = within_range(rotations[:, joint], before[:, joint], joint in hinges)
    return replanted(replace(clip, rotations=rotations, travel=travel), clip, body)


def within_range(rotations: Array, original: Array, is_hinge: bool) -> Array:
    """The performer's own range is the joint's limit, so a knee never bends backwards on any skeleton."""
    slack = 0 if is_hinge else _SLACK
    usual = quaternions.usual(original)
    was, now = (
        quaternions.to_vectors(quaternions.multiply(quaternions.inverse(usual), q))
        for q in (original, rotations)
    )
    was = np.ascontiguousarray(was.T)
    limited = np.clip(now, was.min(1) - slack, was.max(1) + slack)
    return quaternions.multiply(usual, quaternions.from_vectors(limited))
