"""The worker's job of a live performance with paper: rehearse, count down, record."""

import itertools
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace

from ..common.arrays import Size
from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.live.recording_clock import RecordingClock
from ..video_puppetry.live.take_commands import SetKeys
from ..video_puppetry.takes.controls import Controls
from ..video_puppetry.takes.journal import JournalWriter
from ..vision.feed import CapturedFrame, RateMeter, captured_frames, endless_frames
from ..vision.inset import draw_inset
from ..vision.kept_footage import KeptFootageWriter
from ..vision.records import TrackedFrame
from ..vision.sources import open_footage
from ..vision.tracking.live import LiveTracker
from .capture import models_of, names_of
from .connection import Connection
from .microphone import Microphone

SETTLING = 0.7  # seconds that the tracker is given to find the puppets before any take


def perform(job: jobs.PerformPuppets, connection: Connection) -> None:
    """Rehearse until Blender orders a recording, and then record."""
    recorder = PuppetRecorder(job, connection)
    with nullcontext() if job.microphone is None else Microphone(job.microphone) as microphone:
        recorder.run(microphone)


class PuppetRecorder:
    """Tracks each frame, shows it to Blender, and journals it once the take has begun."""

    def __init__(self, job: jobs.PerformPuppets, connection: Connection) -> None:
        self._connection = connection
        self._names = names_of(job.puppets)
        self._footage = open_footage(job.source)
        self._models = models_of(job.puppets, connection)
        self._tracker = LiveTracker(self._models)
        self._microphone: Microphone | None = None
        self._meter = RateMeter()
        self._clock = RecordingClock()  # it goes by the frames' own times
        self._order: jobs.StartRecording | None = None
        self._keys: Controls = {}
        self._coming_keys: deque[tuple[float, Controls]] = deque()  # each with when it is due

    def run(self, microphone: Microphone | None) -> None:
        """Rehearse, then record a file to its end, or a camera until Blender ends the worker."""
        self._microphone = microphone
        with self._tracker, closing(endless_frames(self._footage)) as frames:
            order, last_frame = self._rehearse(frames)
            if self._footage.is_camera:
                self._clock.begin_at(max(last_frame.time + order.countdown, SETTLING))
                self._record(frames, order)
                return
            frames.close()
            self._tracker.restart()
            self._clock.begin_at(0.0)
            waiting = self._first_picture_for(max(order.countdown, SETTLING))
            self._record(itertools.chain(waiting, captured_frames(self._footage)), order)

    def _rehearse(self, frames: Iterator[CapturedFrame]) -> tuple[jobs.StartRecording, CapturedFrame]:
        """Track until Blender orders a recording, and return that order and the last frame."""
        for frame in frames:
            if frame.index == 0:
                self._tracker.restart()
            self._track(frame)
            if self._order:
                return self._order, frame
        raise AssertionError("the stream is endless")

    def _first_picture_for(self, seconds: float) -> Iterator[CapturedFrame]:
        """Yield a file's first picture through the countdown, as a performer would wait."""
        picture = self._footage.first_picture()
        start = time.perf_counter() + seconds
        while (now := time.perf_counter()) < start - 0.02:
            yield CapturedFrame(0, now - start, picture, now)
            time.sleep(0.03)

    def _record(self, frames: Iterator[CapturedFrame], order: jobs.StartRecording) -> None:
        """Track through the countdown, and then write each frame to the take's files."""
        for first in frames:
            if self._clock.phase(first.time) == Phase.RECORDING:
                break
            self._track(first)
        self._clock.begin_at(first.time)  # so that the take's first frame is at 0
        with ExitStack() as files:
            journal = files.enter_context(
                JournalWriter(order.journal, _size_of(first), self._names, order.plan)
            )
            if self._microphone:
                self._microphone.record(order.voice, first.arrived)
            kept_footage = None
            if order.kept_footage:
                kept_footage = files.enter_context(KeptFootageWriter(order.kept_footage))
            for frame in itertools.chain([first], frames):
                tracked = self._track(frame)
                journal.add(tracked)
                if kept_footage:
                    kept_footage.add(tracked.time, frame.picture)

    def _track(self, frame: CapturedFrame) -> TrackedFrame:
        """Find the puppets in a frame and tell Blender. The result's time is the take's."""
        tracked = self._tracker.step(frame.picture, frame.time, frame.arrived)
        self._follow_commands()
        tracked = replace(tracked, time=self._clock.take_time(frame.time), controls=self._keys)
        voice = self._microphone.listen() if self._microphone else 0.0
        phase = self._clock.phase(frame.time)
        self._connection.warning = self._footage.camera_warning
        self._connection.status(
            Status(phase, tracked.time, _size_of(frame), self._meter.tick(), poses=tracked.poses, voice=voice)
        )
        if frame.index % 2 == 0:
            self._connection.picture(draw_inset(frame.picture, tracked.poses, self._models))
        return tracked

    def _follow_commands(self) -> None:
        """Take in Blender's commands. The keys change once a frame at most, so that no tap is lost."""
        now = time.perf_counter()
        while command := self._connection.command():
            if isinstance(command, SetKeys):
                # The take is played earlier by the camera's latency, which the keyboard does not have.
                latency = self._order.plan.latency if self._order else 0.0
                self._coming_keys.append((now + latency, command.controls))
            else:
                self._order = command
        if self._coming_keys and self._coming_keys[0][0] <= now:
            _, self._keys = self._coming_keys.popleft()


def _size_of(frame: CapturedFrame) -> Size:
    return frame.picture.shape[1], frame.picture.shape[0]
