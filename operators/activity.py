"""Work that takes a while, and the one modal operator that runs it.

An activity is a generator. It does a little at each step and keeps no reference to Blender data
across a yield, since undo may free any of it. Whatever ends it, be that Esc, an error, loading
a file or disabling the add-on, it leaves through its own `finally` blocks.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import bpy
from bpy.props import EnumProperty

from ..common.arrays import Point
from ..common.errors import PuppetryError
from ..common.progress import T, Work
from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.puppets import joint_editor
from ..video_puppetry.live.jobs import Job, Result
from ..video_puppetry.live.ui_state import ActivityView, Request, ui_state
from ..video_puppetry.live.worker_client import Worker
from .base import BUSY, PuppetryOperator, explained_failures

if TYPE_CHECKING:
    from ..video_puppetry.blender.puppets.joint_editor import Pointer

Steps: TypeAlias = Generator[None, None, None]

TICK = 1 / 60
_SLICE = 0.2  # seconds of long work between pictures
_KEYS = {
    "ESC": Request.STOP,
    "SPACE": Request.RECORD,
    "T": Request.TABLE,
    "X": Request.SWAP,
    "BACK_SPACE": Request.BACK,
}


class Activity:
    running: "Activity | None" = None

    def __init__(self) -> None:
        self.view = ActivityView("Starting")
        self.clicks: deque[Point] = deque()  # on the large picture
        self.pointers: deque[Pointer] = deque()  # on the stage
        self.listener: Callable[[bpy.types.Context, bpy.types.Event], bool] | None = (
            None  # it may take events
        )
        self.changed_file = False
        self.has_worked = False  # it counts as finished though the file is as it was
        self.was_stopped = False
        self.outcome = ""  # for the status bar
        self.warnings: list[str] = []
        self.stale = True  # the viewport needs drawing
        self._scene = bpy.context.scene.session_uid
        self._requests: set[Request] = set()
        self._steps: Steps | None = None
        self._timer: bpy.types.Timer | None = None

    @property
    def scene(self) -> bpy.types.Scene:
        for scene in bpy.data.scenes:
            if scene.session_uid == self._scene:
                return scene
        raise PuppetryError("The scene was deleted")

    @scene.setter
    def scene(self, scene: bpy.types.Scene) -> None:
        self._scene = scene.session_uid

    @property
    def has_ended(self) -> bool:
        return self._steps is None

    def show(self, activity_view: ActivityView) -> None:
        self.view = activity_view
        self.stale = True
        if Activity.running is self:
            ui_state().activity = activity_view

    def request(self, request: Request) -> bool:
        if offered := request in self.view.offers:
            self._requests.add(request)
        return offered

    def asked(self, request: Request) -> bool:
        """True once for each time that it was requested."""
        was_asked = request in self._requests
        self._requests.discard(request)
        self.was_stopped |= was_asked and request == Request.STOP
        return was_asked

    def start(self, steps: Steps, window: bpy.types.Window | None = None) -> None:
        self._steps = steps
        Activity.running = self
        ui_state().activity = self.view
        ui_state().problem = ""
        if window is not None:
            self._timer = bpy.context.window_manager.event_timer_add(TICK, window=window)

    def step(self) -> bool:
        """False once it has ended."""
        going = False
        try:
            with explained_failures():
                going = self._steps is not None and next(self._steps, self) is not self
        except PuppetryError as error:
            ui_state().problem = str(error)
            raise
        except ReferenceError as error:
            ui_state().problem = "Something that was being worked on has been deleted"
            raise PuppetryError(ui_state().problem) from error
        finally:
            if not going:
                self.end()
        return going

    def pace(self, title: str, work: Work[T]) -> Generator[None, None, T | None]:
        """Steps that show its progress. If Esc cancels it, they return None.

        Other input waits, so the work may hold Blender's data.
        """
        with closing(work):
            due = time.monotonic() + _SLICE
            while not self.asked(Request.STOP):
                try:
                    done = next(work)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if time.monotonic() > due:
                    self.show(ActivityView(title, progress=done, exclusive=True))
                    yield
                    due = time.monotonic() + _SLICE
        return None

    def change(self, title: str, work: Work[str]) -> Steps:
        """Pace work that changes the file only if it ends, and then returns what to tell the user."""
        self.outcome = (yield from self.pace(title, work)) or ""
        self.changed_file = bool(self.outcome)

    def run_job(
        self, job: Job[Result], describe: Callable[[Worker[Result]], ActivityView]
    ) -> Generator[None, None, Result | None]:
        """Step a worker's job to its end while showing it, and return its result. After Esc that is None."""
        with Worker(job) as worker:
            shown = None
            while not (worker.finished or self.asked(Request.STOP)):
                worker.poll()
                view = describe(worker)
                if worker.status is not shown:  # drawing is what takes Blender's time
                    shown = worker.status
                    self.show(view)
                yield
        return worker.result

    def run_here(self, steps: Steps) -> Iterator[None]:
        """For scripts and the command line, which have no event loop."""
        self.start(steps)
        try:
            while self.step():
                yield
                time.sleep(TICK)
        finally:
            self.end()

    def end(self) -> None:
        steps = self._steps
        self._steps = None
        if steps is None:
            return
        Activity.running = ui_state().activity = None
        if self._timer is not None:
            bpy.context.window_manager.event_timer_remove(self._timer)
        with suppress(ReferenceError):  # what it would put back has been deleted
            steps.close()
        viewport.redraw()


class ActivityOperator(PuppetryOperator):
    """From a button it is modal. Called from a script, it returns when the work is done."""

    _activity: Activity
    _is_dragging = False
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
        if self.is_in_window:
            activity.start(self.steps(activity), context.window)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        try:
            if reason := self.script_disabled_reason(context):
                raise PuppetryError(reason)
            deque(activity.run_here(self.steps(activity)), maxlen=0)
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
        if activity.view.takes_pointer and event.type in ("LEFTMOUSE", "MOUSEMOVE"):
            return self._takes_pointer(context.screen, event)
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

    def _takes_pointer(self, screen: bpy.types.Screen, event: bpy.types.Event) -> bool:
        action = (
            joint_editor.PointerAction.MOVE
            if event.type == "MOUSEMOVE"
            else joint_editor.PointerAction.RELEASE
            if event.value == "RELEASE"
            else joint_editor.PointerAction.PRESS
        )
        if action != joint_editor.PointerAction.PRESS and not self._is_dragging:
            return False
        x = event.mouse_x
        y = event.mouse_y
        unit = bpy.context.preferences.system.ui_scale
        point = viewport.stage_point(screen, x, y, self._is_dragging)
        beside = viewport.stage_point(screen, x + 10 * unit, y, True)
        if point is None or beside is None:
            return False
        self._is_dragging = action != joint_editor.PointerAction.RELEASE
        self._activity.pointers.append(
            joint_editor.Pointer(action, point, abs(beside - point), event.shift, event.ctrl or event.oskey)
        )
        return True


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
