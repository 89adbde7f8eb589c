"""Baking, and fixing a bake by hand."""

import bpy
from bpy.props import IntProperty

from ...video_puppetry.blender import baking
from ...video_puppetry.blender.core import nla
from ...video_puppetry.blender.core.performance_strip import baked_strip, is_baked
from ...video_puppetry.blender.film import fixes, timeline
from ...video_puppetry.blender.puppets import cast
from ..base import PuppetryOperator


class EditsFilm(PuppetryOperator):
    """The base of operators that change the film. They mark it for baking, as a change of setting does."""

    def execute(self, context: bpy.types.Context) -> set[str]:
        result = super().execute(context)
        if result == {"FINISHED"}:
            baking.settings_changed(context.scene)
        return result


class VIDEO_PUPPETRY_OT_bake(PuppetryOperator):
    bl_idname = "video_puppetry.bake"
    bl_label = "Bake"
    bl_description = "Make the film's keys and sound anew from its takes and settings. Your fixes are kept"

    def act(self, context: bpy.types.Context) -> None:
        for note in baking.bake(context.scene):
            self.report({"WARNING"}, note)


class VIDEO_PUPPETRY_OT_move_film(PuppetryOperator):
    bl_idname = "video_puppetry.move_film"
    bl_label = "Move Film to Start"
    bl_description = (
        "Move the takes, the sound and the puppets' own keys, so that the film begins on the Start frame. "
        "A rig's own action stays where it is"
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return "" if timeline.start_warning(context.scene) else "The film begins on the Start frame already"

    def act(self, context: bpy.types.Context) -> None:
        for note in baking.move_to_start(context.scene):
            self.report({"WARNING"}, note)


def _baked_selection(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Return the selected puppets that have baked keys. With nothing selected, the cast's choice counts."""
    chosen = context.selected_objects or filter(None, [cast.active_puppet(context.scene)])
    return [obj for obj in chosen if cast.is_puppet(obj) and is_baked(obj)]


class _OnBakedPuppets:
    """A mixin for operators that need a puppet with baked keys."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return "" if _baked_selection(context) else "Select a puppet that has been performed"


class VIDEO_PUPPETRY_OT_key_fix(_OnBakedPuppets, EditsFilm):
    bl_idname = "video_puppetry.key_fix"
    bl_label = "Key Fix"
    bl_description = (
        "Move, turn or scale a puppet on this frame, then press this to key the change on top of its takes"
    )
    bl_options = {"REGISTER", "UNDO"}

    ease: IntProperty(name="Ease", description="Frames over which the fix fades in and out", default=8, min=1)

    def act(self, context: bpy.types.Context) -> None:
        frame = context.scene.frame_current
        spans = timeline.baked_spans(context.scene) or [timeline.span_of(context.scene)]
        span = timeline.span_at(spans, frame)
        for obj in _baked_selection(context):
            fixes.key_fix(obj, frame, self.ease, span)


class VIDEO_PUPPETRY_OT_edit_keys(_OnBakedPuppets, PuppetryOperator):
    bl_idname = "video_puppetry.edit_keys"
    bl_label = "Edit Keys"
    bl_description = (
        "Show the baked curves in the Graph Editor, or go back to the fixes. "
        "Edits to them last until the puppet's motion is baked differently"
    )

    def act(self, context: bpy.types.Context) -> None:
        for obj in _baked_selection(context):
            if obj.animation_data.use_tweak_mode:
                nla.leave_tweak_mode(obj)
            else:
                _, strip = baked_strip(obj)
                nla.tweak(obj, strip)


CLASSES = (
    VIDEO_PUPPETRY_OT_bake,
    VIDEO_PUPPETRY_OT_move_film,
    VIDEO_PUPPETRY_OT_key_fix,
    VIDEO_PUPPETRY_OT_edit_keys,
)
