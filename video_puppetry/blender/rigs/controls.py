"""Which of a rig's bones an animator keys to move each joint of its body."""

from collections.abc import Collection
from typing import NamedTuple

import bpy

from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid, lineage
from . import skeletons

PELVIS = " pelvis"
JOINT = " joint"
# Each optional role, with the level and the names of its controls. Rigify's versions name a toe differently.
_RIGIFY_OPTIONAL = (
    ("Head", 2, ("head",)),
    ("Collar L", 2, ("shoulder.L",)),
    ("Toe L", 6, ("toe.L", "toe_fk.L", "toe_ik.L")),
    ("Collar R", 2, ("shoulder.R",)),
    ("Toe R", 6, ("toe.R", "toe_fk.R", "toe_ik.R")),
)


class Control(NamedTuple):
    bone: str
    level: int  # it is carried only by controls of lower levels
    joint: int  # of the rig's clips, whose turn it takes
    anchor: str = ""  # if it is moved too, what it keeps its place beside: an FK bone, PELVIS or its JOINT
    steers: tuple[str, ...] = ()  # if it aims an IK limb: the three FK bones, and the solved middle one


def controls_of(obj: bpy.types.Object, body: Humanoid | None, joints: Collection[int]) -> list[Control]:
    rest = skeletons.rest_clip(obj)
    if body is not None and skeletons.is_rigify(obj):
        found = _rigify_controls(body)
        return [one for one in found if one.joint in joints and one.bone in obj.pose.bones]
    carrier = body.carrier(rest.parents) if body else 0
    handles, solved = _ik_handles(obj, body, rest) if body else ([], set())
    own = [
        Control(
            rest.joints[joint].name,
            sum(above in joints for above in lineage(rest.parents, joint)[:-1]),
            joint,
            PELVIS * (joint == carrier),
        )
        for joint in joints
        if joint not in solved and all(rest.joints[joint].name != handle.bone for handle in handles)
    ]
    return own + [handle for handle in handles if handle.joint in joints]


def _ik_handles(obj: bpy.types.Object, body: Humanoid, rest: Clip) -> tuple[list[Control], set[int]]:
    """The bones that limbs reach for and point at, and the joints that follow from those."""
    handles = []
    solved = set[int]()
    last = len(rest.joints)
    for limb in (*body.legs, *body.arms):
        middle, end = (obj.pose.bones[rest.joints[joint].name] for joint in limb[1:])
        for solver in (*middle.constraints, *end.constraints):
            if solver.type == "IK" and solver.enabled and solver.influence > 0.5 and solver.target == obj:
                handles.append(Control(solver.subtarget, last, limb.end, JOINT))
                if solver.pole_target == obj:
                    handles.append(Control(solver.pole_subtarget, last + 1, limb.upper, JOINT))
                is_turned = any(one.type in ("COPY_ROTATION", "COPY_TRANSFORMS") for one in end.constraints)
                solved.update(limb if is_turned else limb[:2])
    return [handle for handle in handles if handle.bone in obj.pose.bones], solved


def _rigify_controls(body: Humanoid) -> list[Control]:
    """Both the FK and the IK controls, so that the rig's switches can stay as they are."""
    controls = [Control("torso", 0, body.hips, PELVIS), Control("chest", 1, body.chest)]
    for role, level, bones in _RIGIFY_OPTIONAL:
        if role in body.roles:
            controls += [Control(bone, level, body.roles[role]) for bone in bones]
    for (upper, middle, end), limbs in (
        (("thigh", "shin", "foot"), body.legs),
        (("upper_arm", "forearm", "hand"), body.arms),
    ):
        for side, limb in zip("LR", limbs, strict=True):
            fk = [f"{part}_fk.{side}" for part in (upper, middle, end)]
            steers = (*fk, f"MCH-{middle}_ik.{side}")
            controls += [Control(*one) for one in zip(fk, (3, 4, 5), limb, strict=True)]
            controls += [
                Control(f"{end}_ik.{side}", 5, limb.end, fk[2]),
                Control(f"{upper}_ik.{side}", 6, limb.upper, "", steers),
                Control(f"{upper}_ik_target.{side}", 6, limb.upper, fk[1], steers),
            ]
    return controls
