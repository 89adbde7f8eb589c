"""Has pinned pieces, changes of drawing and shadows go with a bent drawing, by modifiers and constraints."""

from collections.abc import Mapping

import bpy

from ...film.part import Part
from ...film.sprites import Bones, Drawing
from ..rigs.flat_rig import MODIFIER, rig_of

_CONSTRAINT = "Follow Skeleton"


def follow_skeletons(parts: Mapping[str, Part], objects: Mapping[str, bpy.types.Object]) -> None:
    """Connect the objects of a film's parts, by key, to the armatures that bend or carry them."""
    rigs = {key: rig_of(objects[key]) for key, part in parts.items() if part.bent}
    for key, part in parts.items():
        if isinstance(part.sprite, Bones):
            rigs[part.parent] = objects[key]
            _copy_pose(objects[key], rigs[part.sprite.puppet])
    for key, part in parts.items():
        obj = objects[key]
        if obj.library or isinstance(part.sprite, Bones):
            continue
        shown = parts[part.shadow_of or key]
        carrier = parts[shown.parent].bent if shown.parent else None
        is_worn = isinstance(shown.sprite, Drawing)
        if part.sprite is not None and obj.type == "MESH":
            _bend(obj, rigs.get(part.parent if is_worn else key))
        if carrier and not is_worn:
            _carry(obj, rigs.get(part.parent), carrier.bone_at(shown.rest.place))
        else:
            _carry(obj, None, "")


def _bend(obj: bpy.types.Object, rig: bpy.types.Object | None) -> None:
    """Have an armature deform an effect's object, or with None have none do so."""
    modifier = obj.modifiers.get(MODIFIER)
    if rig is None and modifier:
        obj.modifiers.remove(modifier)
    elif rig and not (modifier and modifier.object == rig):
        (modifier or obj.modifiers.new(MODIFIER, "ARMATURE")).object = rig


def _carry(obj: bpy.types.Object, rig: bpy.types.Object | None, bone: str) -> None:
    """Have an object move as a bone moves the drawing under it, or with no rig have it stay."""
    constraint = obj.constraints.get(_CONSTRAINT)
    if rig is None:
        if constraint:
            obj.constraints.remove(constraint)
        return
    if constraint is None:
        constraint = obj.constraints.new("ARMATURE")
        constraint.name = _CONSTRAINT
    target = constraint.targets[0] if constraint.targets else constraint.targets.new()
    if (target.target, target.subtarget) != (rig, bone):
        target.target = rig
        target.subtarget = bone


def _copy_pose(copy: bpy.types.Object, rig: bpy.types.Object | None) -> None:
    """Have a shadow's armature take the pose of its puppet's, in its own space."""
    if rig is None:
        return
    if copy.pose is None or copy.pose.bones.keys() != rig.pose.bones.keys():
        bpy.context.view_layer.update()  # which gives an armature its pose bones
    for bone in copy.pose.bones if copy.pose else ():
        if bone.bone.use_deform:
            constraint = bone.constraints.get(_CONSTRAINT) or bone.constraints.new("COPY_TRANSFORMS")
            if constraint.target != rig:
                constraint.name = _CONSTRAINT
                constraint.target = rig
                constraint.subtarget = bone.name
                constraint.target_space = constraint.owner_space = "POSE"
