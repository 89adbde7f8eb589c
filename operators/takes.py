"""Going back to a take, removing one, and recovering one after a crash."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..video_puppetry.live.snapshot import now
from ..video_puppetry.scene import takes, viewport
from ..vision.records import PuppetryError
from . import journals
from .base import PuppetryOperator


class _OnTake:
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry
        return "" if settings.active_take < len(settings.takes) else "Record a take first"


class VIDEO_PUPPETRY_OT_use_take(_OnTake, PuppetryOperator):
    bl_idname = "video_puppetry.use_take"
    bl_label = "Use Take"
    bl_description = "Put the chosen take back on its puppets"

    key_again: BoolProperty(
        name="Key Again", description="Make the keys anew from the samples", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        if properties.key_again:
            return "Key the take anew, as after a change of frame rate. Your edits to its keys are replaced"
        return "Put the chosen take back on its puppets, with any edits that you made to its keys"

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        if not takes.use_take(context.scene, settings.takes[settings.active_take], self.key_again):
            raise PuppetryError("None of this take's puppets is in the cast any more")


class VIDEO_PUPPETRY_OT_remove_take(_OnTake, PuppetryOperator):
    bl_idname = "video_puppetry.remove_take"
    bl_label = "Remove Take"
    bl_description = "Delete the chosen take and its footage. Keys that are on a puppet now stay there"

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        journals.discard(settings.takes[settings.active_take].id)
        journals.discard_footage(settings.takes[settings.active_take].id)
        takes.remove_take(context.scene, settings.active_take)


def _unsaved_take(take_id: str) -> str:
    journals.find_unsaved()
    for unsaved in now.unsaved:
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
            self.report({"INFO"}, journals.keep_take(context.scene, _unsaved_take(self.take)))
        finally:
            journals.find_unsaved()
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
    VIDEO_PUPPETRY_OT_use_take,
    VIDEO_PUPPETRY_OT_remove_take,
    VIDEO_PUPPETRY_OT_recover_take,
    VIDEO_PUPPETRY_OT_discard_take,
)
