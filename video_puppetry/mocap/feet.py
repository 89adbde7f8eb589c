"""When feet are on the ground, and bending legs to keep them there."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ...common.arrays import Array
from ..curves import quaternions
from .clip import Clip
from .humanoid import Limb

_STILL = 0.35  # metres a second
_LETTING_GO = 0.05  # seconds


def planted(ankle: Array, frame_time: float, still: float = _STILL) -> Array:
    """From 0 to 1 for an ankle's (frames, 3) places in metres. It is 1 all through a contact."""
    if len(ankle) < 2:
        return np.ones(len(ankle))
    speed = np.linalg.norm(
        np.gradient(gaussian_filter1d(ankle, 0.02 / frame_time, axis=0), frame_time, axis=0), axis=1
    )
    is_low = ankle[:, 2] < minimum_filter1d(ankle[:, 2], max(round(2 / frame_time), 1)) + 0.12
    return 1 - eased_minimum(1.0 - ((speed < still) & is_low), frame_time)


def eased_minimum(values: Array, frame_time: float) -> Array:
    """A smooth curve that is nowhere above the values."""
    margin = _LETTING_GO / frame_time
    return gaussian_filter1d(minimum_filter1d(values, 2 * int(2 * margin + 0.5) + 1), margin, truncate=2)


def reaching(clip: Clip, limb: Limb, place: Array, turn: Array) -> Clip:
    """The clip with a limb bent so that its end has a place and a rotation, in the file's own space."""
    places, turns = clip.posed()
    upper, middle, end = (places[:, joint] for joint in limb)
    thigh = middle - upper
    shin = end - middle
    a, b, span = (np.linalg.norm(vector, axis=1) for vector in (thigh, shin, place - upper))
    hinge = np.cross(thigh, shin)
    # A straight knee has no plane of its own, so it borrows the one that it usually bends in.
    usual = quaternions.rotate(quaternions.inverse(turns[:, limb.upper]), hinge).sum(0)
    hinge = hinge + 0.02 * (a * b)[:, None] * quaternions.rotate(turns[:, limb.upper], unit(usual))
    now = (thigh * shin).sum(1)
    wanted = (span**2 - a**2 - b**2) / 2
    now, wanted = (np.arccos(np.clip(value / (a * b + 1e-12), -1, 1)) for value in (now, wanted))
    bend = quaternions.from_vectors(unit(hinge) * (wanted - now)[:, None])
    start = unit(thigh + quaternions.rotate(bend, shin))
    goal = unit(place - upper)
    swing = quaternions.normalised(np.c_[np.cross(start, goal), 1 + 1e-12 + (start * goal).sum(1)])
    both = quaternions.multiply(swing, bend)
    rotations = clip.rotations.copy()
    # For each joint: the change to its parent's rotation, and its own new rotation.
    changes = (
        (limb.upper, quaternions.IDENTITY, quaternions.multiply(swing, turns[:, limb.upper])),
        (limb.middle, swing, quaternions.multiply(both, turns[:, limb.middle])),
        (limb.end, both, turn),
    )
    for joint, change, own in changes:
        parent = quaternions.multiply(change, turns[:, clip.joints[joint].parent])
        rotations[:, joint] = quaternions.multiply(quaternions.inverse(parent), own)
    return replace(clip, rotations=rotations)


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
