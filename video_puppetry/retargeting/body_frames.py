"""A frame of axes for each part of a body, from its own geometry: along the limb, and across its hinge.

Matching two bodies' frames needs no agreement on rest pose, bone roll or axes.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid, Limb
from .axes import frame_of
from .fingers import thumb_side

# The sine of a limb's mean bend below which it is too straight to show its hinge.
_LEAST_KNEE_BEND = 0.2
_LEAST_ELBOW_BEND = 0.12
_LEAST_KNUCKLE_SPREAD = 0.5  # the sine between the forearm and the line across the knuckles
_RAISED_HEEL = 0.03  # metres
_LEAST_HEAD_TRACE = 2.4  # of the rotation between the head's frame and the chest's: about 45 degrees


def planted_weights(ankle: Array, frame_time: float) -> Array:
    """Return (frames,) weights for a mean that favours the frames where a foot is flat. None is 0."""
    planted = feet.contact_weights(ankle, frame_time)
    heights = ankle[planted > 0.5, 2]
    # A dancer may stand on her toes for half of a clip.
    raised = ankle[:, 2] - (np.percentile(heights, 10) if len(heights) else ankle[:, 2])
    return planted * np.exp(-((raised / _RAISED_HEEL) ** 2)) + 0.001


def _usual_direction(rotations: Array, vectors: Array, weights: Array | None = None) -> Array:
    """Return the (3,) mean of world directions, in the space of a joint with (frames, 3, 3) rotations."""
    world_vectors = np.broadcast_to(vectors, (len(rotations), 3))
    return np.average(np.einsum("nij,ni->nj", rotations, world_vectors), 0, weights)


def body_frames(clip: Clip, body: Humanoid, places: Array) -> dict[int, Array]:
    """Return each main joint's frame of axes in the world, as (frames, 3, 3) by joint."""
    axes = clip.to_world / clip.metres
    _, turns = clip.posed()
    rotations = {
        joint: axes @ Rotation.from_quat(np.array(turns[:, joint])).as_matrix() @ axes.T
        for joint in body.joints
    }
    frames = _trunk_frames(body, places, rotations)
    backward = frames[body.hips][..., 1]
    forward = -frames[body.chest][..., 1]
    for leg in body.legs:
        frames |= _leg_frames(leg, places, rotations, backward, clip.frame_time)
    for arm in body.arms:
        frames |= _arm_frames(arm, places, rotations, forward, thumb_side(clip, arm) @ axes.T)
    return frames


def _trunk_frames(body: Humanoid, places: Array, rotations: dict[int, Array]) -> dict[int, Array]:
    """Return the frames of the hips, the chest and the head. Each is fixed in its joint's own space."""
    up = places[:, [arm.upper for arm in body.arms]].mean(1) - body.pelvis(places)
    local_frames = {}
    for joint, (left, right) in ((body.hips, body.legs), (body.chest, body.arms)):
        across = places[:, left.upper] - places[:, right.upper]
        local_frames[joint] = frame_of(
            _usual_direction(rotations[joint], up), _usual_direction(rotations[joint], across)
        )
    if body.head is not None:
        local_chest = local_frames[body.chest]
        chest = rotations[body.chest] @ local_chest
        head = rotations[body.head]
        usual_head = frame_of(_usual_direction(head, chest[..., 2]), _usual_direction(head, chest[..., 0]))
        # A head that is held very far from the chest's line on average has a rest pose that is not a human's.
        is_in_line = np.trace(usual_head.T @ local_chest) > _LEAST_HEAD_TRACE
        local_frames[body.head] = local_chest if is_in_line else usual_head
    return {joint: rotations[joint] @ frame for joint, frame in local_frames.items()}


class _LimbAxes(NamedTuple):
    """The directions of a limb. All but `local_hinge` are (frames, 3) in the world."""

    upper: Array  # along the upper bone
    lower: Array  # along the lower bone
    local_hinge: Array  # (3,) the usual axis of the knee or elbow, in the upper joint's space
    steady_hinge: Array  # that axis, as the upper joint carries it
    across: Array  # the axis about which the limb really bends, which nears the steady one as it straightens


def _limb_axes(
    limb: Limb, places: Array, upper_rotations: Array, bends_to: Array, least_bend: float
) -> _LimbAxes:
    """Measure a limb. One that hardly bends is taken to bend towards the (frames, 3) direction `bends_to`."""
    upper, lower = feet.unit(np.diff(places[:, list(limb)], axis=1)).swapaxes(0, 1)
    bend = np.cross(upper, lower)
    local_hinge = _usual_direction(upper_rotations, bend)
    if np.linalg.norm(local_hinge) < least_bend:
        local_hinge = _usual_direction(upper_rotations, np.cross(upper, bends_to))
    steady_hinge = upper_rotations @ feet.unit(local_hinge)
    across = steady_hinge
    if len(places) > 1:
        sign = np.sign((bend * steady_hinge).sum(1, keepdims=True))  # -1 where it bends the wrong way
        across = bend * sign + 0.1 * steady_hinge
    return _LimbAxes(upper, lower, local_hinge, steady_hinge, across)


def _leg_frames(
    leg: Limb, places: Array, rotations: dict[int, Array], backward: Array, frame_time: float
) -> dict[int, Array]:
    """Return the frames of a thigh, a shin and a foot. The foot is taken to be flat when it is planted."""
    axes = _limb_axes(leg, places, rotations[leg.upper], backward, _LEAST_KNEE_BEND)
    weights = planted_weights(places[:, leg.end], frame_time)
    foot = rotations[leg.end]
    local_up = _usual_direction(foot, np.array([0, 0, 1.0]), weights)
    local_across = _usual_direction(foot, axes.steady_hinge, weights)
    return {
        leg.upper: frame_of(axes.upper, axes.across),
        leg.middle: frame_of(axes.lower, axes.across),
        leg.end: foot @ frame_of(local_up, local_across),
    }


def _arm_frames(
    arm: Limb, places: Array, rotations: dict[int, Array], forward: Array, local_thumb: Array
) -> dict[int, Array]:
    """Return the frames of an upper arm, a forearm and a hand. At rest, the wrist is straight.

    Unless the knuckles show otherwise, by `local_thumb`, the thumb is on the side that the elbow bends to.
    """
    axes = _limb_axes(arm, places, rotations[arm.upper], forward, _LEAST_ELBOW_BEND)
    local_along = _usual_direction(rotations[arm.middle], axes.lower)
    local_across = np.cross(local_along, local_thumb)
    if np.linalg.norm(local_across) < _LEAST_KNUCKLE_SPREAD:
        local_across = axes.local_hinge
    return {
        arm.upper: frame_of(axes.upper, axes.across),
        arm.middle: frame_of(axes.lower, axes.across),
        arm.end: rotations[arm.end] @ frame_of(local_along, local_across),
    }
