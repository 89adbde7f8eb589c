"""The one modal operator, which runs an activity and gives it the keys and clicks."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ..common.arrays import Point
from ..common.errors import PuppetryError, explained_failures
from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.core.activity import Activity, Steps
from ..video_puppetry.live.ui_state import ActivityView, Request, ui_state
from .base import BUSY, PuppetryOperator, logged
from .picture_drag import PictureDrag

_KEYS = {
    "ESC": Request.STOP,
    "SPACE": Request.RECORD,
    "T": Request.TABLE,
    "X": Request.SWAP,
    "M": Request.MERGE,
    "DEL": Request.DELETE,
    "BACK_SPACE": Request.BACK,
}


class ActivityOperator(PuppetryOperator):
    """Runs an activity: modally from a button, or to its end when a script calls it."""

    _activity: Activity
    _drag: PictureDrag
    # Blender keeps a grey button dead while the pointer stays on it, so it could not be pressed twice.
    is_grey_when_busy = False

    def steps(self, activity: Activity) -> Steps:
        """Return the activity's generator. Read the operator's properties here: the steps may outlive it."""
        raise NotImplementedError

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        """Return why it cannot run with nobody to press Esc, or an empty string if it can."""
        return ""

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if Activity.running is not None:
            self.report({"ERROR"}, BUSY)
            return {"CANCELLED"}
        activity = self._activity = Activity()
        self._drag = PictureDrag(activity)
        try:
            if not self.is_in_window and (reason := self.script_disabled_reason(context)):
                raise PuppetryError(reason)
            with logged(self.bl_idname), explained_failures():
                self.prepare_scene(context)
                steps = self.steps(activity)
            if self.is_in_window:
                activity.start(steps, context.window)
                context.window_manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
            for _ in activity.run_here(steps):
                pass
        except PuppetryError as error:
            self.report({"ERROR"}, str(error))
        return self._result()

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self._activity.has_ended:  # by an undo
            return self._result() | {"PASS_THROUGH"}
        if event.type != "TIMER":
            is_taken = self._handle_event(context, event) or self._activity.view.exclusive
            return {"RUNNING_MODAL"} if is_taken else {"PASS_THROUGH"}
        try:
            if not self._activity.step():
                return self._result()
        except PuppetryError as error:
            self.report({"ERROR"}, str(error))
            return self._result()
        if self._activity.needs_redraw:
            self._activity.needs_redraw = False
            viewport.redraw()
        return {"PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        if hasattr(self, "_activity"):  # Blender also calls this when a dialog or file browser is closed
            self._activity.end()

    def _result(self) -> set[str]:
        """Report the activity's outcome and warnings, and return the operator's result.

        FINISHED makes the undo step, which work that failed half way needs as well.
        """
        if self._activity.outcome:
            self.report({"INFO"}, self._activity.outcome)
        for warning in self._activity.warnings:
            self.report({"WARNING"}, warning)
        return (
            {"FINISHED"}
            if self._activity.changed_file or self._activity.counts_as_finished
            else {"CANCELLED"}
        )

    def _handle_event(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Give a key or a click to the activity, and return whether to keep it from Blender."""
        activity = self._activity
        if activity.listener and activity.listener(context, event):
            return True
        if activity.view.drag and self._drag.handle_event(context, event):
            return True
        if event.value != "PRESS" or (activity.view.in_background and event.type != "ESC"):
            return False
        if event.ctrl or event.oskey:
            if event.type != "Z":
                return False
            activity.request(Request.BACK)
            return True  # even with no step to go back by, so that Blender does not undo
        if event.type == "LEFTMOUSE" and activity.view.large and not activity.view.drag:
            clicks = _clicks_on_picture(context, event, activity.view)
            activity.clicks.extend(clicks)
            return bool(clicks)
        if event.is_repeat or event.type not in _KEYS:
            return False
        is_offered = activity.request(_KEYS[event.type])
        # Space is never passed on: it would start playback in the middle of a take.
        return is_offered or event.type == "SPACE"


def _clicks_on_picture(context: bpy.types.Context, event: bpy.types.Event, view: ActivityView) -> list[Point]:
    """Return where a click falls on each viewport's picture, in fractions from the picture's top left."""
    clicks = []
    for area in context.screen.areas:
        if area.type != "VIEW_3D":
            continue
        box = viewport.picture_box(area, view)
        if box and (click := box.fractions(event.mouse_x, event.mouse_y)):
            clicks.append(click)
    return clicks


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
        key = next(name for name, key_request in _KEYS.items() if key_request == request)
        return f"{offers.get(request, 'Continue')}. Its key is {key.replace('_', '').title()}"

    def execute(self, _context: bpy.types.Context) -> set[str]:
        is_offered = Activity.running is not None and Activity.running.request(Request[self.request])
        return {"FINISHED"} if is_offered else {"CANCELLED"}


class VIDEO_PUPPETRY_OT_dismiss(bpy.types.Operator):
    bl_idname = "video_puppetry.dismiss"
    bl_label = "Dismiss"
    bl_description = "Put this message away"
    bl_options = {"INTERNAL"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        ui_state().problem = ""
        return {"FINISHED"}


CLASSES = (VIDEO_PUPPETRY_OT_request, VIDEO_PUPPETRY_OT_dismiss)
