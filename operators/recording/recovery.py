"""Recovering a take after a crash."""

import bpy
from bpy.props import StringProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live.ui_state import ui_state
from ..base import PuppetryOperator


def _unsaved_take(take_id: str) -> str:
    """Return the id of the unsaved take that is asked for: the latest, if `take_id` is empty."""
    journals.find_unsaved()
    for unsaved in ui_state().unsaved:
        if take_id in ("", unsaved.id):
            return unsaved.id
    raise PuppetryError("There is no such unsaved take")


class VIDEO_PUPPETRY_OT_recover_take(PuppetryOperator):
    bl_idname = "video_puppetry.recover_take"
    bl_label = "Recover Take"
    bl_description = (
        "Key this take, which never reached a saved file. Puppets that are missing come back with it"
    )

    take: StringProperty(name="Take", description="Its ID. Empty for the latest", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        try:
            take_id = _unsaved_take(self.take)
            journals.require_performers(context.scene, take_id)
            outcome = journals.keep_take(context.scene, take_id)
            self.report({"INFO"}, outcome)
            if warning := journals.silence_warning(context.scene, take_id):
                self.report({"WARNING"}, warning)
        finally:
            journals.find_unsaved()
        if cast.puppets_of(context.scene):
            viewport.reveal_puppets(context.screen)


class VIDEO_PUPPETRY_OT_discard_take(PuppetryOperator):
    bl_idname = "video_puppetry.discard_take"
    bl_label = "Discard Unsaved Take"
    bl_description = "Delete this unsaved take for good"
    bl_options = set()

    take: StringProperty(name="Take", description="Its ID. Empty for the latest", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, _context: bpy.types.Context) -> None:
        take_id = _unsaved_take(self.take)
        journals.discard(take_id)
        journals.discard_footage(take_id)
        journals.find_unsaved()


CLASSES = (
    VIDEO_PUPPETRY_OT_recover_take,
    VIDEO_PUPPETRY_OT_discard_take,
)
