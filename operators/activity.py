"""The one modal operator, which runs an activity and gives it the keys and clicks."""

from collections import deque
from typing import Any

import bpy
from bpy.props import EnumProperty

from ..common.errors import PuppetryError, explained_failures
from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.core.activity import Activity, Steps
from ..video_puppetry.live.ui_state import Request, ui_state
from .base import BUSY, PuppetryOperator, logged

_KEYS = {
    "ESC": Request.STOP,
    "SPACE": Request.RECORD,
    "T": Request.TABLE,
    "X": Request.SWAP,
    "BACK_SPACE": Request.BACK,
}


class ActivityOperator(PuppetryOperator):
    """From a button it is modal. Called from a script, it returns when the work is done."""

    _activity: Activity
    # Blender keeps a grey button dead while the pointer stays on it, so it could not be pressed twice.
    is_grey_when_busy = False

    def steps(self, activity: Activity) -> Steps:
        """Read the operator's properties here: the steps may outlive it."""
        raise NotImplementedError

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        """Why it cannot run with nobody to press Esc, if it cannot."""
        return ""

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if Activity.running is not None:
            self.report({"ERROR"}, BUSY)
            return {"CANCELLED"}
        activity = self._activity = Activity()
        try:
            if not self.is_in_window and (reason := self.script_disabled_reason(context)):
                raise PuppetryError(reason)
            with logged(self.bl_idname), explained_failures():
                steps = self.steps(activity)
            if self.is_in_window:
                activity.start(steps, context.window)
                context.window_manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
            deque(activity.run_here(steps), maxlen=0)
        except PuppetryError as error:
            self.report({"ERROR"}, str(error))
        return self._result()

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self._activity.has_ended:  # by an undo
            return self._result() | {"PASS_THROUGH"}
        if event.type != "TIMER":
            is_taken = self._takes(context, event) or self._activity.view.exclusive
            return {"RUNNING_MODAL"} if is_taken else {"PASS_THROUGH"}
        try:
            if not self._activity.step():
                return self._result()
        except PuppetryError as error:
            self.report({"ERROR"}, str(error))
            return self._result()
        if self._activity.stale:
            self._activity.stale = False
            viewport.redraw()
        return {"PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        if hasattr(self, "_activity"):  # Blender also calls this when a dialog or file browser is closed
            self._activity.end()

    def _result(self) -> set[str]:
        """FINISHED makes the undo step, which work that failed half way needs as well."""
        if self._activity.outcome:
            self.report({"INFO"}, self._activity.outcome)
        for warning in self._activity.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"} if self._activity.changed_file or self._activity.has_worked else {"CANCELLED"}

    def _takes(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        activity = self._activity
        if activity.listener and activity.listener(context, event):
            return True
        if event.value != "PRESS":
            return False
        if event.ctrl or event.oskey:
            return event.type == "Z" and (activity.request(Request.BACK) or True)
        if event.type == "LEFTMOUSE" and activity.view.large:
            boxes = (
                viewport.picture_box(a, activity.view) for a in context.screen.areas if a.type == "VIEW_3D"
            )
            places = [
                place for box in boxes if box and (place := box.fractions(event.mouse_x, event.mouse_y))
            ]
            activity.clicks.extend(places)
            return bool(places)
        if event.is_repeat or event.type not in _KEYS:
            return False
        # Space is never passed on: it would start playback in the middle of a take.
        return activity.request(_KEYS[event.type]) or event.type == "SPACE"


class VIDEO_PUPPETRY_OT_request(bpy.types.Operator):
    bl_idname = "video_puppetry.request"
    bl_label = "Continue"
    bl_description = "Tell the running step what to do next"
    bl_options = {"INTERNAL"}

    request: EnumProperty(
        name="Request", description="What to ask for", items=[(r.name, r.name.title(), "") for r in Request]
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        request = Request[properties.request]
        running = ui_state().activity
        offers = running.offers if running else {}
        key = next(name for name, one in _KEYS.items() if one == request)
        return f"{offers.get(request, 'Continue')}. Its key is {key.replace('_', '').title()}"

    def execute(self, _context: bpy.types.Context) -> set[str]:
        taken = Activity.running is not None and Activity.running.request(Request[self.request])
        return {"FINISHED"} if taken else {"CANCELLED"}


class VIDEO_PUPPETRY_OT_dismiss(bpy.types.Operator):
    bl_idname = "video_puppetry.dismiss"
    bl_label = "Dismiss"
    bl_description = "Put this message away"
    bl_options = {"INTERNAL"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        ui_state().problem = ""
        return {"FINISHED"}


CLASSES = (VIDEO_PUPPETRY_OT_request, VIDEO_PUPPETRY_OT_dismiss)
