"""Putting a human's feet back where they were planted, after a filter has changed the motion."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from . import feet
from .clip import Clip
from .humanoid import Humanoid, Limb, lineage

_LONGEST_REACH = 0.995  # of a leg's length, so that the knee does not lock


def replanted(clip: Clip, original: Clip, body: Humanoid, holds: list[Array] | None = None) -> Clip:
    """Return the clip with each planted foot where it is in `original`.

    `holds` has a (frames,) array for each leg: how firmly its foot is held, from 0 to 1.
    By default a foot is held while it is low and slow.
    """
    joints = sorted({joint for leg in body.legs for joint in lineage(clip.parents, leg.end)})
    legs = [Limb(*map(joints.index, leg)) for leg in body.legs]
    lower_body = _replanted_legs(clip.only(joints), original.only(joints), legs, holds)
    rotations = clip.rotations.copy()
    rotations[:, joints] = lower_body.rotations
    travel = {joints[joint]: values for joint, values in lower_body.travel.items()}
    return replace(clip, rotations=rotations, travel=clip.travel | travel)


def _replanted_legs(clip: Clip, original: Clip, legs: list[Limb], holds: list[Array] | None) -> Clip:
    """Do the work of `replanted` on clips that have only the legs and their ancestors."""
    original_places, original_turns = original.posed()
    if not holds:
        holds = [
            feet.contact_weights(original_places[:, leg.end] @ clip.to_world.T, clip.frame_time)
            for leg in legs
        ]
    # Hips that rise or sway too far would pull a planted foot off the ground, so they give way first.
    places, _ = clip.posed()
    share = _reachable_share(original_places, places, legs, holds)
    clip = _trunk_between(original, clip, feet.eased_minimum(share, clip.frame_time), legs)
    places, turns = clip.posed()
    for leg, hold in zip(legs, holds, strict=True):
        place = places[:, leg.end] + hold[:, None] * (original_places[:, leg.end] - places[:, leg.end])
        turn = quaternions.nlerp(turns[:, leg.end], original_turns[:, leg.end], hold)
        clip = feet.reaching(clip, leg, place, turn)
    return clip


def _reachable_share(original_places: Array, places: Array, legs: list[Limb], holds: list[Array]) -> Array:
    """Return, for each frame, the share of the hips' change that leaves every held foot within reach."""
    share = np.ones(len(places))
    for leg, hold in zip(legs, holds, strict=True):
        length = np.linalg.norm(np.diff(original_places[:, list(leg)], axis=1), axis=2).sum(1)
        ankle = original_places[:, leg.end]
        original_span = np.linalg.norm(original_places[:, leg.upper] - ankle, axis=1)
        span = np.linalg.norm(places[:, leg.upper] - ankle, axis=1)
        slack = np.maximum(_LONGEST_REACH * length, original_span) - original_span + 1e-9
        stretch = np.maximum(span - original_span, 1e-9)
        reachable = np.minimum(slack / stretch, 1)
        share = np.minimum(share, 1 - hold * (1 - reachable))
    return share


def _trunk_between(original: Clip, clip: Clip, share: Array, legs: list[Limb]) -> Clip:
    """Return the clip with the joints above the legs only a (frames,) share of the way from `original`."""
    rotations = clip.rotations.copy()
    travel = dict(clip.travel)
    trunk = {joint for leg in legs for joint in lineage(clip.parents, leg.upper)[:-1]}
    for joint in trunk:
        rotations[:, joint] = quaternions.nlerp(original.rotations[:, joint], rotations[:, joint], share)
        if joint in travel:
            travel[joint] = original.travel[joint] + share[:, None] * (travel[joint] - original.travel[joint])
    return replace(clip, rotations=rotations, travel=travel)
