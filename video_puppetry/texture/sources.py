"""Bringing a performer's clip onto the keyed character's skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..curves import quaternions
from ..curves.quaternions import mean
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid, length_of
from ..retargeting.body_motion import as_clip
from ..retargeting.retarget import RetargetOptions, retarget

SHORTEST = 0.5  # seconds
_LEAST_SHARED = 0.9  # the share of the keyed joints that the same skeleton has by name
_LEAST_ALIGNED = 0.97  # the mean cosine between the same skeleton's bones at rest, weighted by length
_UPRIGHT = 0.8  # the least cosine between a standing leg and the vertical


@dataclass(frozen=True)
class SourceClip:
    """A performer's motion on the keyed character's skeleton, to take detail from."""

    name: str
    clip: Clip  # with the keyed skeleton, at the source's rate
    joints: frozenset[int]  # those that it has motion for
    bones: list[str]  # the names of the performer's bones, in lower case


def as_source(
    name: str,
    clip: Clip,
    actor: Humanoid | None,
    keyed: Clip,
    body: Humanoid | None,
    bone_map: Mapping[int, str],
) -> SourceClip:
    """Put a clip on the keyed skeleton: by copying if it is the same, by retargeting, or else by bone names.

    `actor` is the human in `clip`, and `body` the one in `keyed`, which is in metres with Z up.
    `bone_map` gives some keyed joints a bone of the clip, by name, whatever they would have had.
    """
    if clip.times[-1] < SHORTEST:
        raise PuppetryError(
            f"{name} lasts {clip.times[-1]:.2f} s, which is too short. A source needs {SHORTEST} s"
        )
    bones = {joint.name.casefold(): index for index, joint in reversed(list(enumerate(clip.joints)))}
    clip = clip.in_world()
    namesakes = _pairs(dict(enumerate(joint.name for joint in keyed.joints)), bones)
    mapped = _pairs(bone_map, bones)
    rotations = np.tile(quaternions.IDENTITY, (len(clip), len(keyed.joints), 1))
    travel = {}
    if _is_same_skeleton(keyed, clip, namesakes):
        rotations[:, list(namesakes)] = clip.rotations[:, list(namesakes.values())]
        scale = _leg_length(keyed, body) / _leg_length(clip, actor) if actor and body else 1
        travel = {
            joint: scale * clip.travel[bone] for joint, bone in namesakes.items() if bone in clip.travel
        }
        moving = set(namesakes)
    elif actor and body:
        rest = _standing(keyed, body)
        body_motion = retarget(clip, actor, rest, body, RetargetOptions(lock_feet=False))
        retargeted = as_clip(rest, body, body_motion, clip.frame_time)
        rotations = retargeted.rotations
        travel = retargeted.travel
        moving = set(body_motion.turns)
    else:
        mapped = namesakes | mapped
        moving = set()
    for joint, bone in mapped.items():
        rotations[:, joint] = _about_usual_pose(clip.rotations[:, bone], keyed.rotations[:, joint])
    moving = moving | mapped.keys()
    if not moving:
        raise PuppetryError(
            f"{name} has no bones in common with the keyed character, and they are not both human"
        )
    on_keyed_skeleton = replace(keyed, rotations=rotations, frame_time=clip.frame_time, travel=travel)
    return SourceClip(name, on_keyed_skeleton, frozenset(moving), sorted(bones, key=bones.__getitem__))


def _pairs(names: Mapping[int, str], bones: Mapping[str, int]) -> dict[int, int]:
    """Return, by keyed joint, the index of the source's bone that has the name given for it, if any has."""
    return {joint: bones[name.casefold()] for joint, name in names.items() if name.casefold() in bones}


def _leg_length(clip: Clip, body: Humanoid) -> float:
    """Return the metres from hip to ankle, along the left leg in the first frame."""
    return length_of(body.legs[0], clip.frames(slice(1)).positions())


def _about_usual_pose(source: Array, keyed: Array) -> Array:
    """Return (frames, 4) rotations that move about the mean of `keyed` as `source` does about its own."""
    from_usual = quaternions.multiply(quaternions.inverse(mean(source)), source)
    return quaternions.multiply(mean(keyed), from_usual)


def _is_same_skeleton(keyed: Clip, clip: Clip, pairs: Mapping[int, int]) -> bool:
    """Return whether nearly all bones have the same names and rest directions. Proportions may differ."""
    if len(pairs) < _LEAST_SHARED * len(keyed.joints):
        return False
    below_roots = [joint for joint in pairs if keyed.joints[joint].parent >= 0]
    keyed_offsets = np.reshape([keyed.joints[joint].offset for joint in below_roots], (-1, 3))
    source_offsets = np.reshape([clip.joints[pairs[joint]].offset for joint in below_roots], (-1, 3))
    aligned_length = (keyed_offsets * feet.unit(source_offsets)).sum()
    return bool(aligned_length >= _LEAST_ALIGNED * np.linalg.norm(keyed_offsets, axis=1).sum())


def _standing(keyed: Clip, body: Humanoid) -> Clip:
    """Return the rest pose as a clip of one frame, or the first frame if the rest pose does not stand."""
    rest = replace(keyed, rotations=np.tile(quaternions.IDENTITY, (1, len(keyed.joints), 1)), travel={})
    places = rest.positions()[0]
    stands = all(feet.unit(places[leg.upper] - places[leg.end])[2] > _UPRIGHT for leg in body.legs)
    return rest if stands else keyed.frames(slice(1))
