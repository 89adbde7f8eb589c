"""Slow in and slow out, and the cartoon filter, on any animated object."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import nla, nla_stack
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import locked_reason, make_editable
from ...video_puppetry.blender.core.performance_strip import is_baked
from ...video_puppetry.blender.mocap import moment_markers
from ...video_puppetry.blender.puppets import cast
from ..activity import ActivityOperator
from ..base import PuppetryOperator, enum_description


class _OnStylized(PuppetryOperator):
    """The base of operators that need the active object to be stylized."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if context.object and context.object.video_puppetry_mocap.original:
            return locked_reason(context.object)
        return "Stylize an object first"


class VIDEO_PUPPETRY_OT_stylize(ActivityOperator):
    bl_idname = "video_puppetry.stylize"
    bl_label = "Stylize"
    bl_description = "Find the key moments of this object's action or clips, and slow into and out of them"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        obj = context.object
        if obj and (reason := locked_reason(obj)):
            return reason
        if obj and obj.video_puppetry_mocap.original:
            return ""
        if obj and cast.is_puppet(obj) and is_baked(obj):
            return "Its keys come from takes. A paper puppet is stylized under Cast > Motion"
        animation = obj.animation_data if obj else None
        if not (animation and (animation.action or nla.tracks_of(obj))):
            return "Select an object that has an action"
        has_action = nla.strip_named(obj, nla_stack.OWN_MOTION) or (animation.action and not is_baked(obj))
        if not has_action and obj.type != "ARMATURE":
            return "Its motion is in strips. Only an armature's can be stylized together"
        return ""

    def steps(self, activity: Activity) -> Steps:
        from ...video_puppetry.blender.mocap import stylize

        work = stylize.stylize_object(activity.scene, bpy.context.object)
        return activity.change("Finding key moments", work)


class VIDEO_PUPPETRY_OT_use_markers(_OnStylized):
    bl_idname = "video_puppetry.use_markers"
    bl_label = "Use Markers"
    bl_description = "Show this object's markers, and follow them after you have moved or deleted some"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap import stylize

        moment_markers.show(context.scene, context.object)
        stylize.restyle(context.scene, context.object)


class VIDEO_PUPPETRY_OT_add_moment(_OnStylized):
    bl_idname = "video_puppetry.add_moment"
    bl_label = "Add Marker"
    bl_description = "Mark the current frame of the original motion"

    kind: EnumProperty(
        name="Kind",
        description="What to mark it as",
        items=(
            ("Key", "Key", "Slow down round it"),
            ("Pin", "Pin", "Keep it on this frame, without slowing"),
            ("Protect", "Protect", "Between two of these, play the motion as it is"),
        ),
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return enum_description(properties, "kind")

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap import stylize

        moment_markers.show(context.scene, context.object)
        context.scene.timeline_markers.new(self.kind, frame=context.scene.frame_current)
        stylize.restyle(context.scene, context.object)


class VIDEO_PUPPETRY_OT_share_warp(_OnStylized):
    bl_idname = "video_puppetry.share_warp"
    bl_label = "Share with Selected"
    bl_description = "Give the selected props, and shape keys, the active object's timing"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap import stylize

        for other in context.selected_objects:
            make_editable(other)
        shared = [stylize.share(context.scene, context.object, other) for other in context.selected_objects]
        if not any(shared):
            raise PuppetryError("Also select an object that has an action of its own, or keyed shape keys")


class VIDEO_PUPPETRY_OT_apply_style(_OnStylized):
    bl_idname = "video_puppetry.apply_style"
    bl_label = "Apply"
    bl_description = "Key the result into a new action. The original stays in the file"
    bl_options = {"REGISTER", "UNDO"}

    tolerance: FloatProperty(
        name="Key Tolerance",
        description="Leave out keys while no channel strays by more",
        min=0,
        soft_max=0.02,
        precision=4,
        step=0.1,
    )

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap import stylize

        stylize.apply(context.scene, context.object, self.tolerance)


class VIDEO_PUPPETRY_OT_remove_style(_OnStylized):
    bl_idname = "video_puppetry.remove_style"
    bl_label = "Remove"
    bl_description = "Go back to the original action"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap import stylize

        stylize.stop(context.scene, context.object)


CLASSES = (
    VIDEO_PUPPETRY_OT_stylize,
    VIDEO_PUPPETRY_OT_use_markers,
    VIDEO_PUPPETRY_OT_add_moment,
    VIDEO_PUPPETRY_OT_share_warp,
    VIDEO_PUPPETRY_OT_apply_style,
    VIDEO_PUPPETRY_OT_remove_style,
)
