"""Which of a rig's bones an animator keys to move each joint of its body."""

from collections.abc import Collection
from typing import NamedTuple

import bpy

from ...mocap.bone_names import TIP
from ...mocap.clip import Clip
from ...mocap.humanoid import Humanoid, lineage
from . import skeletons

# Anchors that are not bones. The leading space keeps them apart from bones' names.
PELVIS = " pelvis"  # the point between the hip joints
JOINT = " joint"  # the control's own joint
# Each optional role, with the level and the names of its controls. Rigify's versions name a toe differently.
_RIGIFY_OPTIONAL = (
    ("Head", 2, ("head",)),
    ("Collar L", 2, ("shoulder.L",)),
    ("Toe L", 6, ("toe.L", "toe_fk.L", "toe_ik.L")),
    ("Collar R", 2, ("shoulder.R",)),
    ("Toe R", 6, ("toe.R", "toe_fk.R", "toe_ik.R")),
)


class Control(NamedTuple):
    """A bone that is keyed to move one joint."""

    bone: str
    level: int  # it is carried only by controls of lower levels
    joint: int  # of the rig's clips, whose turn it takes
    anchor: str = ""  # if it is moved too, what it keeps its place beside: an FK bone, PELVIS or its JOINT
    steers: tuple[str, ...] = ()  # if it aims an IK limb: the three FK bones, and the solved middle one


def controls_of(obj: bpy.types.Object, body: Humanoid | None, joints: Collection[int]) -> list[Control]:
    """Return the controls that move some joints, which are indices into the rig's `rest_clip`.

    Outside Rigify a joint's control is its own bone, unless an IK solver moves that.
    """
    rest = skeletons.rest_clip(obj)
    if body is not None and skeletons.is_rigify(obj):
        return [
            control
            for control in _rigify_controls(body)
            if control.joint in joints and control.bone in obj.pose.bones
        ]
    carrier = body.carrier(rest.parents) if body else 0
    handles, solved_joints = _ik_handles(obj, body, rest) if body else ([], set())
    handle_bones = {handle.bone for handle in handles}
    loose = skeletons.loose_bones(obj)
    controls = []
    for joint in joints:
        name = rest.joints[joint].name
        if joint in solved_joints or name in handle_bones or name.startswith(TIP):
            continue
        ancestors = lineage(rest.parents, joint)[:-1]
        level = sum(ancestor in joints for ancestor in ancestors)
        anchor = PELVIS if joint == carrier else JOINT if name in loose else ""
        controls.append(Control(name, level, joint, anchor))
    return controls + [handle for handle in handles if handle.joint in joints]


def _ik_handles(obj: bpy.types.Object, body: Humanoid, rest: Clip) -> tuple[list[Control], set[int]]:
    """Return the controls that are the limbs' IK targets and poles, and the joints that follow from those."""
    handles = []
    solved_joints = set[int]()
    level = len(rest.joints)  # higher than that of any joint
    for limb in (*body.legs, *body.arms):
        middle = obj.pose.bones[rest.joints[limb.middle].name]
        end = obj.pose.bones[rest.joints[limb.end].name.removeprefix(TIP)]
        for solver in dict.fromkeys((*middle.constraints, *end.constraints)):
            if solver.type == "IK" and solver.enabled and solver.influence > 0.5 and solver.target == obj:
                handles.append(Control(solver.subtarget, level, limb.end, JOINT))
                if solver.pole_target == obj:
                    handles.append(Control(solver.pole_subtarget, level + 1, limb.upper, JOINT))
                end_follows = any(
                    constraint.type in ("COPY_ROTATION", "COPY_TRANSFORMS") for constraint in end.constraints
                )
                solved_joints.update(limb if end_follows else limb[:2])
    return [handle for handle in handles if handle.bone in obj.pose.bones], solved_joints


def _rigify_controls(body: Humanoid) -> list[Control]:
    """Return both the FK and the IK controls, so that the rig's switches can stay as they are."""
    controls = [Control("torso", 0, body.hips, PELVIS), Control("chest", 1, body.chest)]
    for role, level, bones in _RIGIFY_OPTIONAL:
        if role in body.roles:
            controls += [Control(bone, level, body.roles[role]) for bone in bones]
    for (upper, middle, end), limbs in (
        (("thigh", "shin", "foot"), body.legs),
        (("upper_arm", "forearm", "hand"), body.arms),
    ):
        for side, limb in zip("LR", limbs, strict=True):
            upper_fk = f"{upper}_fk.{side}"
            middle_fk = f"{middle}_fk.{side}"
            end_fk = f"{end}_fk.{side}"
            steers = (upper_fk, middle_fk, end_fk, f"MCH-{middle}_ik.{side}")
            controls += [
                Control(upper_fk, 3, limb.upper),
                Control(middle_fk, 4, limb.middle),
                Control(end_fk, 5, limb.end),
                Control(f"{end}_ik.{side}", 5, limb.end, end_fk),
                Control(f"{upper}_ik.{side}", 6, limb.upper, "", steers),
                Control(f"{upper}_ik_target.{side}", 6, limb.upper, middle_fk, steers),
            ]
    return controls
