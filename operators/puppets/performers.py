"""What a performance of puppets comes from: the worker, which tracks paper and hears voices, or the mouse."""

import time
from dataclasses import replace

import bpy

from ...video_puppetry.blender import journals
from ...video_puppetry.blender.film.live_preview import ShownFrame
from ...video_puppetry.blender.mouse_puppets import MousePuppets
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.live.recording_clock import RecordingClock
from ...video_puppetry.live.take_commands import SetKeys, StartVoice
from ...video_puppetry.live.ui_state import ActivityView
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.takes.controls import Controls
from ...video_puppetry.takes.journal import JournalWriter
from ...video_puppetry.takes.plan import Plan
from ...vision.records import TrackedFrame
from ..recording.shared import Recording, recording_view
from .mouse import HELP, PuppetMouse


class WorkerPerformer:
    """Paper under a camera, or a voice alone. The worker keeps the clock and writes the journal."""

    is_dragging = False

    def __init__(self, opened: Recording, job: jobs.Job[None]) -> None:
        self._take_id = opened.take_id
        self._worker = opened.stack.enter_context(Worker(job))
        puppets = job.puppets if isinstance(job, jobs.PerformPuppets) else {}
        self._names = {puppet_id: pictures.name for puppet_id, pictures in puppets.items()}
        self._status: Status | None = None
        self._keys: Controls = {}  # as the worker has them

    @property
    def is_finished(self) -> bool:
        """Whether a file has been recorded to its end."""
        return self._worker.finished

    def handle_event(self, _context: bpy.types.Context, _event: bpy.types.Event) -> bool:
        """Leave the mouse to Blender."""
        return False

    def order(self, scene: bpy.types.Scene, plan: Plan) -> None:
        """Tell the worker to count down and record, and where to write the take."""
        settings = scene.video_puppetry
        kept_footage = journals.footage_path(self._take_id) if settings.keep_footage else None
        journal = journals.journal_path(self._take_id)
        voice = journals.voice_path(self._take_id)
        self._worker.send(jobs.StartRecording(settings.countdown, plan, journal, voice, kept_footage))

    def poll(self) -> Status | None:
        """Return the worker's status, or None if there is no new one."""
        self._worker.poll()
        if self._worker.status is self._status:
            return None
        self._status = self._worker.status
        return self._status

    def step(
        self, _scene: bpy.types.Scene, status: Status, _shown: ShownFrame | None, keys: Controls
    ) -> tuple[Status, Controls]:
        """Have the keys journalled with the paper, and return what to show."""
        if keys != self._keys:
            self._keys = keys
            self._worker.send(SetKeys(keys))
        return status, keys

    def view(self, status: Status, is_ordered: bool, has_voice: bool) -> ActivityView:
        """Return what the viewport and the sidebar show."""
        return recording_view(status, self._names, self._worker.picture, is_ordered, has_voice)


class MousePerformer:
    """The mouse or a pen. Blender's own process keeps the clock and writes the journal.

    It holds no Blender data, since undo may free that.
    """

    is_finished = False

    def __init__(self, scene: bpy.types.Scene, opened: Recording) -> None:
        settings = scene.video_puppetry
        self._opened = opened
        self._puppets = MousePuppets(scene)
        self._mouse = PuppetMouse(self._puppets.gestures)
        self._size = scene.render.resolution_x, scene.render.resolution_y  # so a take has the film's shape
        self._moved = TrackedFrame(0, {})  # as the mouse had the puppets last
        self._clock = RecordingClock()
        self._stepped_at = time.perf_counter()
        self._has_stepped = False  # only then is there a stage to find the puppets on
        self._voice: Worker[None] | None = None
        if settings.use_microphone:
            self._voice = opened.stack.enter_context(Worker(jobs.RecordVoice(settings.microphone)))
        self._plan: Plan | None = None  # once the recording is ordered
        self._countdown = 0
        self._journal: JournalWriter | None = None

    @property
    def is_dragging(self) -> bool:
        """Whether the button is down on the stage."""
        return self._mouse.is_dragging

    def handle_event(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Note a use of the mouse, and return whether to keep it from Blender."""
        return self._mouse.handle_event(context, event)

    def order(self, scene: bpy.types.Scene, plan: Plan) -> None:
        """Count down and record as soon as the microphone is open, and keep a copy of the puppets."""
        armed = (obj for puppet_id, obj in cast.puppets_of(scene).items() if puppet_id in plan.channels)
        journals.save_puppets(self._opened.take_id, armed)
        self._plan = plan
        self._countdown = scene.video_puppetry.countdown

    def poll(self) -> Status:
        """Return the phase and the time of this tick, and how loud any microphone is."""
        heard = Status(Phase.REHEARSING)
        if self._voice:
            self._voice.poll()
            heard = self._voice.status
        if heard.phase == Phase.STARTING:
            return replace(heard, warning=heard.warning or "Opening the microphone...")
        now = time.perf_counter()
        if self._plan and self._has_stepped and not self._clock.is_ordered:
            self._clock.begin_at(now + self._countdown)
            if self._voice:
                self._voice.send(StartVoice(now + self._countdown, journals.voice_path(self._opened.take_id)))
        return replace(heard, phase=self._clock.phase(now), time=self._clock.take_time(now), size=self._size)

    def step(
        self, scene: bpy.types.Scene, status: Status, shown: ShownFrame | None, keys: Controls
    ) -> tuple[Status, Controls]:
        """Move the puppets, journal them with the keys, and return what to show."""
        now = time.perf_counter()
        seconds = now - self._stepped_at
        self._stepped_at = now
        self._has_stepped = True
        is_recording = status.phase == Phase.RECORDING
        if shown is not None:  # nothing is shown yet just after a bake
            self._mouse.hold_arrows(seconds)
            self._moved = self._puppets.step(scene, shown, self._size, seconds, is_recording)
        frame = replace(self._moved, time=status.time, controls=self._moved.controls | keys)
        if is_recording:
            self._record(scene, frame)
        return replace(status, poses=frame.poses), frame.controls

    def _record(self, scene: bpy.types.Scene, frame: TrackedFrame) -> None:
        """Add a frame to the journal. The first one opens it, and counts as the take's very start."""
        if self._journal is None:
            assert self._plan is not None
            names = {puppet_id: obj.name for puppet_id, obj in cast.puppets_of(scene).items()}
            path = journals.journal_path(self._opened.take_id)
            writer = JournalWriter(path, self._size, names, self._plan)
            self._journal = self._opened.stack.enter_context(writer)
            frame = replace(frame, time=0.0)
        self._journal.add(frame)

    def view(self, status: Status, is_ordered: bool, has_voice: bool) -> ActivityView:
        """Return what the viewport and the sidebar show."""
        view = recording_view(status, {}, None, is_ordered, has_voice)
        if status.phase == Phase.STARTING:
            return view
        title = "\n".join(filter(None, [view.title, self._puppets.note]))
        hint = f"{HELP}\n{view.hint}"
        return replace(view, title=title, hint=hint, pins=self._puppets.dots, labels=self._puppets.labels)
