"""Finding the fingers of a hand in a skeleton, by their names or their order."""

import re
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..mocap.bone_names import TIP, labels_of
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Limb, descendants, lineage

THUMB = "thumb"
NAMES = (THUMB, "index", "middle", "ring", "pinky")
_PATTERNS = dict(
    zip(NAMES, ("thumb", "index|pointer", "mid", "ring", "pinky|pinkie|little|small"), strict=True)
)
_TIPS = "(end|leaf|nub|tip)$"
_NO_FINGER = "slot|prop|weapon|socket|attach|^ik|ik$|ctrl|control|target"


class Finger(NamedTuple):
    """A finger at rest, in its clip's own space."""

    joints: list[int]  # from the knuckle outward
    segments: Array  # (joints + 1, 3): from the wrist to the knuckle, and then along each joint's bone


def palm_of(clip: Clip, arm: Limb) -> int:
    """Return the joint that an arm's fingers hang from, which with no hand is the forearm."""
    return arm.middle if clip.joints[arm.end].name.startswith(TIP) else arm.end


def fingers_of(clip: Clip, arm: Limb) -> dict[str, Finger]:
    """Return a hand's fingers by name, or none if it has no thumb and finger that can both bend."""
    parents = clip.parents
    labels = labels_of(tuple(joint.name for joint in clip.joints))
    palm = palm_of(clip, arm)
    places: dict[int, Array] = {}  # from the palm
    for joint in descendants(parents, palm):
        places[joint] = places[parents[joint]] + clip.joints[joint].offset if joint != palm else np.zeros(3)
    depth = len(lineage(parents, palm))
    paths = [lineage(parents, joint)[depth:] for joint in places if joint not in parents]
    # MakeHuman's spacers only lead to the next joint.
    paths = [[joint for joint in path if not clip.joints[joint].name.startswith("__")] for path in paths]
    found: list[tuple[str, Finger]] = []
    for path in sorted(paths, key=len, reverse=True):
        words = " ".join(labels[joint].part for joint in path)
        name = next((name for name, pattern in _PATTERNS.items() if re.search(pattern, words)), "")
        finger = _finger(clip, path, places, [labels[joint].part for joint in path])
        is_prop = not name and any(re.search(_NO_FINGER, word) for word in words.split())
        if (
            finger
            and not is_prop
            and not any(
                finger.joints[-1] in other.joints or finger.joints[0] in other.joints for _, other in found
            )
        ):
            found.append((name, finger))
    return _named(found, places) if len(found) > 1 else {}


def thumb_side(clip: Clip, arm: Limb) -> Array:
    """Return the direction across the knuckles toward the thumb at rest, or zeros if too few show it."""
    knuckles = [finger.segments[0] for name, finger in fingers_of(clip, arm).items() if name != THUMB]
    is_told = len(knuckles) > 1 and palm_of(clip, arm) == arm.end
    return unit(knuckles[0] - knuckles[-1]) if is_told else np.zeros(3)


def _finger(clip: Clip, path: list[int], places: dict[int, Array], parts: list[str]) -> Finger | None:
    """Return the finger on a path from the palm, without its metacarpal and its tip, if it can bend."""
    points = [places[joint] for joint in path]
    if path and (tip := clip.joints[path[-1]].tip):
        points.append(points[-1] + tip)
    count = len(path) - bool(path and re.search(_TIPS, parts[-1]))
    first = 0
    if count > 2 and "thumb" not in parts[0]:
        is_in_palm = count > 3 and np.linalg.norm(points[0]) < np.linalg.norm(points[1] - points[0])
        first = int(is_in_palm or bool(re.search("palm|carp", parts[0])))
    joints = path[first : min(count, first + 3)]
    segments = list(np.diff([np.zeros(3), *points[first : first + len(joints) + 1]], axis=0))
    if len(joints) < 2 or min(map(np.linalg.norm, segments[: len(joints)])) < 1e-9:
        return None
    if len(segments) == len(joints) or not segments[-1].any():  # the last bone is taken to be straight
        segments = [*segments[: len(joints)], segments[len(joints) - 1]]
    return Finger(joints, np.array(segments))


def _named(found: list[tuple[str, Finger]], places: dict[int, Array]) -> dict[str, Finger]:
    """Name the fingers whose bones do not: the thumb starts nearest to the wrist, and the rest follow it."""
    named = {name: finger for name, finger in reversed(found) if name}
    unnamed = sorted(
        (finger for name, finger in found if not name), key=lambda one: float(np.linalg.norm(one.segments[0]))
    )
    if THUMB not in named and len(unnamed) < 2:
        return {}
    if THUMB not in named:
        named[THUMB] = unnamed.pop(0)
    thumb_knuckle = places[named[THUMB].joints[1]]
    unnamed.sort(key=lambda finger: float(np.linalg.norm(places[finger.joints[0]] - thumb_knuckle)))
    named |= dict(zip([name for name in NAMES if name not in named], unnamed, strict=False))
    return {name: named[name] for name in NAMES if name in named}
