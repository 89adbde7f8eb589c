"""The bones of an exported rig that have lost their constraints: IK targets, poles and copies of limbs."""

import re
from collections.abc import Collection

import bpy
import numpy as np

from ...mocap.bone_names import TIP, labels_of
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid, descendants, length_of, lineage
from .controls import JOINT, Control

_SAME_PLACE = 0.02  # of a leg's length
_NEAR = 0.4  # the same, for a bone whose name says that it is a target
_TARGET = "ik|ctrl|control|target"
_POLE = "pole|knee|elbow|orient"


def game_controls(
    obj: bpy.types.Object, body: Humanoid, rest: Clip, skinned: Collection[str]
) -> list[Control]:
    """Return a control for each bone outside the limbs that should go with one of their joints."""
    parents = rest.parents
    names = [joint.name for joint in rest.joints]
    labels = labels_of(tuple(names))
    places = rest.positions()[0]
    leg_length = length_of(body.legs[0], places[None])
    limbs = *body.legs, *body.arms
    trunk = {joint for end in body.joints for joint in lineage(parents, end)}
    on_body = {
        joint for top in (*(limb.upper for limb in limbs), body.chest) for joint in descendants(parents, top)
    }
    free = [
        joint
        for joint, name in enumerate(names)
        if not (
            joint in trunk or joint in on_body or name.startswith(TIP) or obj.pose.bones[name].constraints
        )
    ]
    followed: dict[int, int] = {}
    for joint in free:
        is_skinned = names[joint] in skinned
        leaders = [one for limb in limbs for one in (limb if is_skinned else limb[2:])]
        distances = np.linalg.norm(places[leaders] - places[joint], axis=1) / leg_length
        to_middles = np.linalg.norm(places[[limb.middle for limb in limbs]] - places[joint], axis=1)
        is_target = (
            not is_skinned and bool(re.search(_TARGET, labels[joint].part)) and bool(labels[joint].side)
        )
        if not is_skinned and labels[joint].side and re.search(_POLE, labels[joint].part):
            followed[joint] = limbs[int(to_middles.argmin())].upper
        elif distances.min() < (_NEAR if is_target else _SAME_PLACE):
            followed[joint] = leaders[int(distances.argmin())]
    controls = []
    for joint, leader in followed.items():
        above = [followed[one] for one in lineage(parents, joint)[:-1] if one in followed]
        if above[-1:] != [leader]:  # otherwise it is carried there already
            controls.append(Control(names[joint], len(names) + 2 + len(above), leader, JOINT))
    return controls
