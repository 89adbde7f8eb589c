"""After a filter has changed a human's motion, putting the feet back where they were planted."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from . import feet
from .clip import Clip
from .humanoid import Humanoid, Limb, lineage


def replanted(clip: Clip, original: Clip, body: Humanoid, holds: list[Array] | None = None) -> Clip:
    """`holds` say for each leg how firmly it is held, from 0 to 1. By default, while it is low and slow."""
    joints = sorted({joint for leg in body.legs for joint in lineage(clip.parents, leg.end)})
    legs = [Limb(*map(joints.index, leg)) for leg in body.legs]
    lower = _replanted(clip.only(joints), original.only(joints), legs, holds)
    rotations = clip.rotations.copy()
    rotations[:, joints] = lower.rotations
    travel = {joints[joint]: values for joint, values in lower.travel.items()}
    return replace(clip, rotations=rotations, travel=clip.travel | travel)


def _replanted(clip: Clip, original: Clip, legs: list[Limb], holds: list[Array] | None) -> Clip:
    was, was_turned = original.posed()
    places = clip.posed()[0]
    holds = holds or [feet.planted(was[:, leg.end] @ clip.to_world.T, clip.frame_time) for leg in legs]
    # Hips that rise or sway too far would pull a planted foot off the ground, so they give way first.
    kept = np.ones(len(clip))
    for leg, hold in zip(legs, holds, strict=True):
        length = np.linalg.norm(np.diff(was[:, list(leg)], axis=1), axis=2).sum(1)
        before, after = (np.linalg.norm(p[:, leg.upper] - was[:, leg.end], axis=1) for p in (was, places))
        room = (np.maximum(0.995 * length, before) - before + 1e-9) / np.maximum(after - before, 1e-9)
        kept = np.minimum(kept, 1 - hold * (1 - np.minimum(room, 1)))
    clip = _trunk_between(original, clip, feet.eased_minimum(kept, clip.frame_time), legs)
    places, turns = clip.posed()
    for leg, hold in zip(legs, holds, strict=True):
        place = places[:, leg.end] + hold[:, None] * (was[:, leg.end] - places[:, leg.end])
        turn = quaternions.between(turns[:, leg.end], was_turned[:, leg.end], hold)
        clip = feet.reaching(clip, leg, place, turn)
    return clip


def _trunk_between(original: Clip, clip: Clip, share: Array, legs: list[Limb]) -> Clip:
    """The joints that carry the legs go only a share of the way from the original."""
    rotations = clip.rotations.copy()
    travel = dict(clip.travel)
    for joint in {joint for leg in legs for joint in lineage(clip.parents, leg.upper)[:-1]}:
        rotations[:, joint] = quaternions.between(original.rotations[:, joint], rotations[:, joint], share)
        if joint in travel:
            travel[joint] = original.travel[joint] + share[:, None] * (travel[joint] - original.travel[joint])
    return replace(clip, rotations=rotations, travel=travel)
