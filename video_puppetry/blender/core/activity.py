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
from . import updates, viewport

Steps: TypeAlias = Generator[None, None, None]

TICK = 1 / 60  # seconds between steps
_SLICE = 0.2  # seconds of long work between redraws
_ENDED = object()  # what `next` gives for steps that have run out

_log = logging.getLogger(__name__)


class Activity:
    """Runs a generator of steps, and holds what those steps and the user interface tell each other."""

    running: "Activity | None" = None  # the one that has started and not ended

    def __init__(self) -> None:
        self.view = ActivityView("Starting")
        self.clicks: deque[Point] = deque()  # on the large picture
        self.drags: deque[list[Point]] = deque()  # and the mouse's path in each drag on it
        self.has_window = False  # there is a person to ask
        # The listener sees each event first, and returns whether it has handled it.
        self.listener: Callable[[bpy.types.Context, bpy.types.Event], bool] | None = None
        self.changed_file = False
        self.counts_as_finished = False  # it counts as finished though the file is as it was
        self.was_stopped = False  # the steps have been told of a request to stop
        self.outcome = ""  # for the status bar
        self.warnings: list[str] = []
        self.needs_redraw = True
        self._scene_uid = bpy.context.scene.session_uid
        self._requests: set[Request] = set()
        self._steps: Steps | None = None
        self._timer: bpy.types.Timer | None = None

    @property
    def scene(self) -> bpy.types.Scene:
        """The scene that is being worked on. It is looked up each time, since undo may free it."""
        for scene in bpy.data.scenes:
            if scene.session_uid == self._scene_uid:
                return scene
        raise PuppetryError("The scene was deleted")

    @scene.setter
    def scene(self, scene: bpy.types.Scene) -> None:
        self._scene_uid = scene.session_uid

    @property
    def has_ended(self) -> bool:
        """Whether there are no steps to run, which is also so before `start`."""
        return self._steps is None

    def show(self, activity_view: ActivityView) -> None:
        """Change what the viewport and the panels show of this activity."""
        self.view = activity_view
        self.needs_redraw = True
        if Activity.running is self:
            ui_state().activity = activity_view

    def request(self, request: Request) -> bool:
        """Pass a request of the user's on to the steps if the view offers it, and return whether it does."""
        is_offered = request in self.view.offers
        if is_offered:
            self._requests.add(request)
        return is_offered

    def asked(self, request: Request) -> bool:
        """Return whether a request is waiting, and clear it, so that it is acted on only once."""
        was_asked = request in self._requests
        self._requests.discard(request)
        if was_asked and request == Request.STOP:
            self.was_stopped = True
        return was_asked

    def start(self, steps: Steps, window: bpy.types.Window | None = None) -> None:
        """Become the running activity. With a window, also add a timer that fires there at each tick."""
        self._steps = steps
        Activity.running = self
        ui_state().activity = self.view
        ui_state().problem = ""
        if window is not None:
            self.has_window = True
            self._timer = bpy.context.window_manager.event_timer_add(TICK, window=window)

    def step(self) -> bool:
        """Run one step, and return whether more are to come. An error ends the activity, and is raised."""
        is_running = False
        try:
            with self._failures_logged(), explained_failures():
                is_running = self._steps is not None and next(self._steps, _ENDED) is not _ENDED
        except PuppetryError as error:
            ui_state().problem = str(error)
            raise
        except ReferenceError as error:
            ui_state().problem = "Something that was being worked on has been deleted"
            raise PuppetryError(ui_state().problem) from error
        finally:
            if not is_running:
                self.end()
        if not is_running and self.changed_file:
            self._bake_if_stale()
        return is_running

    def _bake_if_stale(self) -> None:
        """Let Auto Bake catch up with the activity's changes, unless its scene has gone."""
        for scene in bpy.data.scenes:
            if scene.session_uid == self._scene_uid and scene.video_puppetry.is_stale:
                updates.changed(scene.video_puppetry)

    @contextmanager
    def _failures_logged(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            _log.warning("Failed at: %s", self.view.title, exc_info=True)
            raise

    def pace(self, title: str, work: Work[T]) -> Generator[None, None, T | None]:
        """Run long work a slice at a time while showing its progress. Return its result, or None after Esc.

        Other input waits, so the work may hold Blender's data.
        """
        with closing(work):
            redraw_time = time.monotonic() + _SLICE
            while not self.asked(Request.STOP):
                try:
                    progress = next(work)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if time.monotonic() > redraw_time:
                    self.show(ActivityView(title, progress=progress, exclusive=True))
                    yield
                    redraw_time = time.monotonic() + _SLICE
        return None

    def change(self, title: str, work: Work[str]) -> Steps:
        """Pace work that changes the file only if it finishes. The text that it returns is the outcome."""
        self.outcome = (yield from self.pace(title, work)) or ""
        self.changed_file = bool(self.outcome)

    def run_job(
        self, job: Job[Result], describe: Callable[[Worker[Result]], ActivityView]
    ) -> Generator[None, None, Result | None]:
        """Step a worker's job to its end while showing it, and return its result. After Esc that is None."""
        with Worker(job) as worker:
            shown_status = None
            while not (worker.finished or self.asked(Request.STOP)):
                worker.poll()
                view = describe(worker)
                if worker.status is not shown_status:  # drawing is what takes Blender's time
                    shown_status = worker.status
                    self.show(view)
                yield
        return worker.result

    def run_here(self, steps: Steps) -> Iterator[None]:
        """Run steps to their end, yielding after each. Scripts and the command line have no event loop."""
        self.start(steps)
        try:
            while self.step():
                yield
                time.sleep(TICK)
        finally:
            self.end()

    def end(self) -> None:
        """Close the steps, which runs their `finally` blocks, and remove the timer. It may be repeated."""
        steps = self._steps
        self._steps = None
        if steps is None:
            return
        Activity.running = None
        ui_state().activity = None
        if self._timer is not None:
            bpy.context.window_manager.event_timer_remove(self._timer)
        with suppress(ReferenceError):  # what it would put back has been deleted
            steps.close()
        _log.info("Ended. %s", " ".join([self.outcome, *self.warnings]))
        viewport.redraw()
