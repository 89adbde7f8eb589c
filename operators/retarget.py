"""Putting one armature's motion on another, and the table of a humanoid's bones."""

import bpy

from ..video_puppetry.mocap.humanoid import ROLES
from ..video_puppetry.scene import nla, rigs
from ..video_puppetry.scene.actions import assign_action, new_action
from .base import PuppetryOperator


def armature_obstacle(context: bpy.types.Context) -> str:
    return "" if context.object and context.object.type == "ARMATURE" else "Select an armature first"


class VIDEO_PUPPETRY_OT_recognize_bones(PuppetryOperator):
    bl_idname = "video_puppetry.recognize_bones"
    bl_label = "Recognize Bones"
    bl_description = "Fill the table from the bones' names and places, so that you can check and correct it"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return armature_obstacle(context)

    def act(self, context: bpy.types.Context) -> None:
        table = context.object.video_puppetry_mocap.bones
        table.clear()
        for role, bone in zip(ROLES, rigs.recognised_bones(context.object), strict=True):
            entry = table.add()
            entry.name, entry.bone = role, bone


class VIDEO_PUPPETRY_OT_retarget(PuppetryOperator):
    bl_idname = "video_puppetry.retarget"
    bl_label = "Retarget"
    bl_description = (
        "Key this armature's motion on the chosen character. Its other keys, such as fingers, are kept"
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := armature_obstacle(context):
            return reason
        target = context.object.video_puppetry_mocap.target
        is_usable = (
            target
            and target.type == "ARMATURE"
            and target != context.object
            and target.name in context.scene.objects
        )
        return "" if is_usable else "Choose a character under Onto first"

    def act(self, context: bpy.types.Context) -> None:
        from ..video_puppetry.mocap.retarget import Options, retarget
        from ..video_puppetry.scene.driving import drive

        scene, source = context.scene, context.object
        settings, frames = source.video_puppetry_mocap, rigs.frames_of(scene, source)
        target, options = settings.target, Options(settings.in_place, settings.mirror, settings.lock_feet)
        actor, body = rigs.humanoid_in(source), rigs.humanoid_in(target)
        rigs.require_moving(target)
        motion = rigs.at_human_size(rigs.read_motion(scene, source, frames), actor)
        carriage = retarget(motion, actor, rigs.rest_clip(target), body, options)
        _give_action(target, f"{target.name} {source.name}", settings.as_strip)
        data = target.animation_data
        used_nla, data.use_nla = data.use_nla, False
        try:
            frames = frames + (scene.frame_current - frames[0]) * settings.as_strip
            drive(scene, target, body, carriage, frames)
        finally:
            data.use_nla = used_nla or settings.as_strip
        if settings.as_strip:
            nla.push_down(target, source.name).extrapolation = "HOLD_FORWARD"
        scene.frame_end = max(scene.frame_end, int(frames[-1]))
        self.report({"INFO"}, f'"{target.name}" has {len(frames)} frames of "{source.name}"')


def _give_action(obj: bpy.types.Object, name: str, as_strip: bool) -> None:
    """The one that it had goes under the strip, or else is copied and kept in the file."""
    nla.leave_tweak_mode(obj)
    if as_strip:
        nla.push_down(obj)
    if obj.animation_data and (before := obj.animation_data.action):
        obj.animation_data.action = before.copy()
        obj.animation_data.action.name, before.use_fake_user = name, True
    else:
        assign_action(obj, new_action(name, obj))


CLASSES = (VIDEO_PUPPETRY_OT_recognize_bones, VIDEO_PUPPETRY_OT_retarget)
