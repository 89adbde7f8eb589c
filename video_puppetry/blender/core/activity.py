"""Work that takes a while, which a modal operator or a script steps.

An activity is a generator. It does a little at each step and keeps no reference to Blender data
across a yield, since undo may free any of it. Whatever ends it, be that Esc, an error, loading
a file or disabling the add-on, it leaves through its own `finally` blocks.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeAlias

import bpy

from ....common.arrays import Point
from ....common.errors import PuppetryError, explained_failures
from ....common.progress import T, Work
from ...live.jobs import Job, Result
from ...live.ui_state import ActivityView, Request, ui_state
from ...live.worker_client import Worker
from . import viewport

Steps: TypeAlias = Generator[None, None, None]


TICK = 1 / 60


_SLICE = 0.2  # seconds of long work between pictures

_log = logging.getLogger(__name__)


class Activity:
    running: "Activity | None" = None

    def __init__(self) -> None:
        self.view = ActivityView("Starting")
        self.clicks: deque[Point] = deque()  # on the large picture
        # It sees each event first, and returns whether it has taken it.
        self.listener: Callable[[bpy.types.Context, bpy.types.Event], bool] | None = None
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
            with self._failures_logged(), explained_failures():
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

    @contextmanager
    def _failures_logged(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            _log.warning("Failed at: %s", self.view.title, exc_info=True)
            raise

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
        _log.info("Ended. %s", " ".join([self.outcome, *self.warnings]))
        viewport.redraw()
