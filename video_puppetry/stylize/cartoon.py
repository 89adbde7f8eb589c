"""The Cartoon Animation Filter (Wang et al. 2006).

Taking a smoothed acceleration away from a motion adds anticipation and follow-through.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...vision.records import Array
from ..mocap import feet, quaternions
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid

WIDTH = 0.07  # seconds
_SLACK = np.radians(12)  # how far a joint may go past the range that the performer used


def exaggerated(values: Array, strength: float, frame_time: float) -> Array:
    """Any values, with frames along the first axis."""
    width = WIDTH / frame_time
    reach = int(4 * width) + 2
    # Carried on in a straight line, so that the ends have no acceleration and stay as they are.
    longer = np.pad(
        values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="reflect", reflect_type="odd"
    )
    bend = np.diff(gaussian_filter1d(longer, width, axis=0), 2, axis=0)[reach - 1 : reach - 1 + len(values)]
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
        rotations[:, joint] = _within_range(
            rotations[:, joint], before[:, joint], 0 if joint in hinges else _SLACK
        )
    return _replanted(replace(clip, rotations=rotations, travel=travel), clip, body)


def _within_range(rotations: Array, original: Array, slack: float) -> Array:
    """The performer's own range is the joint's limit, so a knee never bends backwards on any skeleton."""
    usual = quaternions.normalised(original.mean(0) + 1e-9 * original[0])
    was, now = (
        quaternions.to_vectors(quaternions.multiply(quaternions.inverse(usual), q))
        for q in (original, rotations)
    )
    limited = np.clip(now, was.min(0) - slack, was.max(0) + slack)
    return quaternions.multiply(usual, quaternions.from_vectors(limited))


def _replanted(clip: Clip, original: Clip, body: Humanoid) -> Clip:
    (was, was_turned), (places, turns) = original.posed(), clip.posed()
    holds = [feet.planted(was[:, leg.end] @ clip.to_world.T, clip.frame_time)[:, None] for leg in body.legs]
    # Hips that rise or sway too far would pull a planted foot off the ground, so they give way first.
    kept = np.ones(len(clip))
    for leg, hold in zip(body.legs, holds, strict=True):
        length = np.linalg.norm(np.diff(was[:, list(leg)], axis=1), axis=2).sum(1)
        before, after = (np.linalg.norm(p[:, leg.upper] - was[:, leg.end], axis=1) for p in (was, places))
        room = (np.maximum(0.995 * length, before) - before) / np.maximum(after - before, 1e-9)
        kept = np.minimum(kept, 1 - hold[:, 0] * (1 - np.minimum(room, 1)))
    clip = _trunk_between(original, clip, feet.eased_minimum(kept, clip.frame_time), body)
    places, turns = clip.posed()
    for leg, hold in zip(body.legs, holds, strict=True):
        place = places[:, leg.end] + hold * (was[:, leg.end] - places[:, leg.end])
        clip = feet.reaching(
            clip, leg, place, quaternions.between(turns[:, leg.end], was_turned[:, leg.end], hold[:, 0])
        )
    return clip


def _trunk_between(original: Clip, clip: Clip, share: Array, body: Humanoid) -> Clip:
    """The joints that carry the legs go only a share of the way from the original."""
    rotations, travel, carriers = clip.rotations.copy(), dict(clip.travel), set()
    for leg in body.legs:
        joint = leg.upper
        while (joint := clip.joints[joint].parent) >= 0:
            carriers.add(joint)
    for joint in carriers:
        rotations[:, joint] = quaternions.between(original.rotations[:, joint], rotations[:, joint], share)
        if joint in travel:
            travel[joint] = original.travel[joint] + share[:, None] * (travel[joint] - original.travel[joint])
    return replace(clip, rotations=rotations, travel=travel)
