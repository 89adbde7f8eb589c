"""Bringing a performer's clip onto the keyed character's skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...common.errors import PuppetryError
from ..curves import quaternions
from ..curves.quaternions import usual
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid, length_of
from ..mocap.retarget import RetargetOptions, as_clip, retarget

SHORTEST = 0.5  # seconds


@dataclass(frozen=True)
class SourceClip:
    name: str
    clip: Clip  # with the keyed skeleton, at its own rate
    joints: frozenset[int]  # those that it has motion for
    bones: list[str]  # the performer's own, in lower case


def as_source(
    name: str,
    clip: Clip,
    actor: Humanoid | None,
    keyed: Clip,
    body: Humanoid | None,
    bone_map: Mapping[int, str],
) -> SourceClip:
    """`keyed` is in metres with Z up. The map gives some of its joints a bone of the clip, by name."""
    if clip.times[-1] < SHORTEST:
        raise PuppetryError(
            f"{name} lasts {clip.times[-1]:.2f} s, which is too short. A source needs {SHORTEST} s"
        )
    index = {joint.name.casefold(): at for at, joint in reversed(list(enumerate(clip.joints)))}
    clip = clip.in_world()
    pairs = {
        at: index[bone] for at, joint in enumerate(keyed.joints) if (bone := joint.name.casefold()) in index
    }
    is_twin = _is_same_skeleton(keyed, clip, pairs)
    rotations = np.tile(quaternions.IDENTITY, (len(clip), len(keyed.joints), 1))
    travel = {}
    mapped = {at: index[bone.casefold()] for at, bone in bone_map.items() if bone.casefold() in index}
    if is_twin:
        rotations[:, list(pairs)] = clip.rotations[:, list(pairs.values())]
        known = set(pairs)
        size = (
            length_of(body.legs[0], keyed.frames(slice(1)).positions())
            / length_of(actor.legs[0], clip.frames(slice(1)).positions())
            if actor and body
            else 1
        )
        travel = {ours: size * clip.travel[theirs] for ours, theirs in pairs.items() if theirs in clip.travel}
    elif actor and body:
        rest = _standing(keyed, body)
        body_motion = retarget(clip, actor, rest, body, RetargetOptions(lock_feet=False))
        carried = as_clip(rest, body, body_motion, clip.frame_time)
        rotations = carried.rotations
        travel = carried.travel
        known = set(body_motion.turns)
    else:
        mapped = pairs | mapped
        known = set()
    for ours, theirs in mapped.items():  # it moves as that bone does, about its own usual pose
        away = quaternions.multiply(
            quaternions.inverse(usual(clip.rotations[:, theirs])), clip.rotations[:, theirs]
        )
        rotations[:, ours] = quaternions.multiply(usual(keyed.rotations[:, ours]), away)
    if not (known := known | mapped.keys()):
        raise PuppetryError(
            f"{name} has no bones in common with the keyed character, and they are not both human"
        )
    return SourceClip(
        name,
        replace(keyed, rotations=rotations, frame_time=clip.frame_time, travel=travel),
        frozenset(known),
        sorted(index, key=index.__getitem__),
    )


def _is_same_skeleton(keyed: Clip, clip: Clip, pairs: Mapping[int, int]) -> bool:
    """It may have other proportions."""
    if len(pairs) < 0.9 * len(keyed.joints):
        return False
    below_roots = [(ours, theirs) for ours, theirs in pairs.items() if keyed.joints[ours].parent >= 0]
    ours, theirs = (
        np.reshape([one.joints[pair[at]].offset for pair in below_roots], (-1, 3))
        for at, one in enumerate((keyed, clip))
    )
    return bool((ours * feet.unit(theirs)).sum() >= 0.97 * np.linalg.norm(ours, axis=1).sum())


def _standing(keyed: Clip, body: Humanoid) -> Clip:
    """Its rest pose, or its first frame if the rest pose is not a standing human's."""
    rest = replace(keyed, rotations=np.tile(quaternions.IDENTITY, (1, len(keyed.joints), 1)), travel={})
    places = rest.positions()[0]
    stands = all(feet.unit(places[leg.upper] - places[leg.end])[2] > 0.8 for leg in body.legs)
    return rest if stands else keyed.frames(slice(1))
