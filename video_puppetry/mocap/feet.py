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
_SPEED_SMOOTHING = 0.02  # seconds
_GROUND_WINDOW = 2  # seconds in which an ankle's lowest point is taken for the ground
_NEAR_GROUND = 0.12  # metres


def contact_weights(ankle: Array, frame_time: float, still: float = _STILL) -> Array:
    """Return how firmly a foot is planted in each frame, from 0 to 1. It is 1 all through a contact.

    `ankle` is (frames, 3) in metres, with Z up. In a contact it is low, and under `still` metres a second.
    """
    if len(ankle) < 2:
        return np.ones(len(ankle))
    smooth = gaussian_filter1d(ankle, _SPEED_SMOOTHING / frame_time, axis=0)
    speed = np.linalg.norm(np.gradient(smooth, frame_time, axis=0), axis=1)
    ground = minimum_filter1d(ankle[:, 2], max(round(_GROUND_WINDOW / frame_time), 1))
    is_in_contact = (speed < still) & (ankle[:, 2] < ground + _NEAR_GROUND)
    return 1 - eased_minimum(1.0 - is_in_contact, frame_time)


def eased_minimum(values: Array, frame_time: float) -> Array:
    """Return a smooth curve that is nowhere above the (frames,) values."""
    deviation = _LETTING_GO / frame_time  # frames
    window = 2 * int(2 * deviation + 0.5) + 1  # as wide as the Gaussian
    return gaussian_filter1d(minimum_filter1d(values, window), deviation, truncate=2)


def reaching(clip: Clip, limb: Limb, place: Array, turn: Array) -> Clip:
    """Return the clip with a limb bent, by two-bone IK, so that its end has a place and a rotation.

    They are (frames, 3) and (frames, 4), in the file's own space.
    """
    places, turns = clip.posed()
    thigh = places[:, limb.middle] - places[:, limb.upper]
    shin = places[:, limb.end] - places[:, limb.middle]
    to_goal = place - places[:, limb.upper]
    bend = _knee_bend(thigh, shin, np.linalg.norm(to_goal, axis=1), turns[:, limb.upper])
    # The bent limb has the right length, so the shortest swing takes its end to the goal.
    start = unit(thigh + quaternions.rotate(bend, shin))
    goal = unit(to_goal)
    swing = quaternions.normalised(np.c_[np.cross(start, goal), 1 + 1e-12 + (start * goal).sum(1)])
    swing_and_bend = quaternions.multiply(swing, bend)
    rotations = clip.rotations.copy()
    # For each joint: the change to its parent's rotation, and its own new rotation.
    changes = (
        (limb.upper, quaternions.IDENTITY, quaternions.multiply(swing, turns[:, limb.upper])),
        (limb.middle, swing, quaternions.multiply(swing_and_bend, turns[:, limb.middle])),
        (limb.end, swing_and_bend, turn),
    )
    for joint, parent_change, new_turn in changes:
        parent_turn = quaternions.multiply(parent_change, turns[:, clip.joints[joint].parent])
        rotations[:, joint] = quaternions.multiply(quaternions.inverse(parent_turn), new_turn)
    return replace(clip, rotations=rotations)


def _knee_bend(thigh: Array, shin: Array, span: Array, thigh_turn: Array) -> Array:
    """Return the (frames, 4) rotation of the shin that puts the ankle at a distance `span` from the hip."""
    thigh_length = np.linalg.norm(thigh, axis=1)
    shin_length = np.linalg.norm(shin, axis=1)
    length_product = thigh_length * shin_length
    hinge = np.cross(thigh, shin)
    # A straight knee has no plane of its own, so it borrows the one that it usually bends in.
    usual_hinge = unit(quaternions.rotate(quaternions.inverse(thigh_turn), hinge).sum(0))
    hinge = hinge + 0.02 * length_product[:, None] * quaternions.rotate(thigh_turn, usual_hinge)

    def angle_of(dot_product: Array) -> Array:
        return np.arccos(np.clip(dot_product / (length_product + 1e-12), -1, 1))

    angle = angle_of((thigh * shin).sum(1))
    wanted_angle = angle_of((span**2 - thigh_length**2 - shin_length**2) / 2)  # by the law of cosines
    return quaternions.from_vectors(unit(hinge) * (wanted_angle - angle)[:, None])


def unit(vectors: Array) -> Array:
    """Scale vectors along the last axis to length 1. A zero vector stays zero."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
