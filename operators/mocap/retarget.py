"""Putting one armature's motion on another, and the table of a humanoid's bones."""

import bpy

from ...common.progress import Work, scaled_progress
from ...video_puppetry.blender.rigs import sampling, skeletons
from ...video_puppetry.mocap import humanoid
from ..activity import Activity, ActivityOperator, Steps
from ..base import PuppetryOperator, no_armature_reason


class VIDEO_PUPPETRY_OT_recognize_bones(PuppetryOperator):
    bl_idname = "video_puppetry.recognize_bones"
    bl_label = "Recognize Bones"
    bl_description = "Fill the table from the bones' names and places, so that you can check and correct it"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_armature_reason(context)

    def act(self, context: bpy.types.Context) -> None:
        table = context.object.video_puppetry_mocap.bones
        table.clear()
        for role, bone in zip(humanoid.MAIN_ROLES, skeletons.recognised_bones(context.object), strict=True):
            entry = table.add()
            entry.name = role
            entry.bone = bone


class VIDEO_PUPPETRY_OT_retarget(ActivityOperator):
    bl_idname = "video_puppetry.retarget"
    bl_label = "Retarget"
    bl_description = (
        "Key this armature's motion on the chosen character. Its other keys, such as fingers, are kept"
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if reason := no_armature_reason(context):
            return reason
        target = context.object.video_puppetry_mocap.target
        is_usable = (
            target
            and target.type == "ARMATURE"
            and target != context.object
            and target.name in context.scene.objects
        )
        return "" if is_usable else "Choose a character under Onto first"

    def steps(self, activity: Activity) -> Steps:
        return activity.change("Retargeting", _retargeted(bpy.context.scene, bpy.context.object))


def _retargeted(scene: bpy.types.Scene, source: bpy.types.Object) -> Work[str]:
    from ...video_puppetry.blender.mocap.retargeting import apply_clip
    from ...video_puppetry.mocap.retarget import RetargetOptions

    settings = source.video_puppetry_mocap
    frames = skeletons.frames_of(scene, source)
    target = settings.target
    options = RetargetOptions(settings.in_place, settings.mirror, settings.lock_feet)
    actor = skeletons.humanoid_in(source)
    motion = skeletons.at_human_size(
        (yield from scaled_progress(sampling.read_motion(scene, source, frames), 0, 0.1)), actor
    )
    start = None if settings.as_strip else int(frames[0])
    yield from scaled_progress(apply_clip(scene, target, motion, actor, options, source.name, start), 0.1, 1)
    return f'"{target.name}" has {len(frames)} frames of "{source.name}"'


CLASSES = (VIDEO_PUPPETRY_OT_recognize_bones, VIDEO_PUPPETRY_OT_retarget)
