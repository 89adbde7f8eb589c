"""Putting one armature's motion on another."""

import bpy

from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import locked_reason
from ...video_puppetry.blender.rigs.object_trees import is_tree
from ..activity import ActivityOperator
from ..base import no_armature_reason


class VIDEO_PUPPETRY_OT_retarget(ActivityOperator):
    bl_idname = "video_puppetry.retarget"
    bl_label = "Retarget"
    bl_description = "Key this armature's motion on the chosen character. Keys on its other bones are kept"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if not is_tree(context.object) and (reason := no_armature_reason(context)):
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


CLASSES = (VIDEO_PUPPETRY_OT_retarget,)
