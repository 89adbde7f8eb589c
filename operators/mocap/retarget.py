"""Putting one armature's motion on another, and the table of a humanoid's bones."""

import bpy

from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import locked_reason, make_editable
from ...video_puppetry.blender.rigs import skeletons
from ...video_puppetry.mocap import humanoid
from ..activity import ActivityOperator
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
        make_editable(context.object)
        for role, bone in zip(humanoid.MAIN_ROLES, skeletons.recognised_bones(context.object), strict=True):
            entry = table.get(role) or table.add()  # an override cannot remove those of its library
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
        if not is_usable:
            return "Choose a character under Onto first"
        return locked_reason(target)

    def steps(self, activity: Activity) -> Steps:
        from ...video_puppetry.blender.mocap.retargeting import retarget_object

        return activity.change("Retargeting", retarget_object(bpy.context.scene, bpy.context.object))


CLASSES = (VIDEO_PUPPETRY_OT_recognize_bones, VIDEO_PUPPETRY_OT_retarget)
