"""A live performance in the capture process: rehearse, count down, record."""

import itertools
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace

from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.takes.journal import JournalWriter
from ..vision.feed import CapturedFrame, RateMeter, captured_frames, endless_frames
from ..vision.inset import draw_inset
from ..vision.kept_footage import KeptFootageWriter
from ..vision.records import TrackedFrame
from ..vision.sources import Footage, open_footage
from ..vision.tracking.live import LiveTracker
from ..vision.tracking.model import Model
from .capture import models_of, names_of
from .connection import Connection
from .microphone import Microphone

SETTLING = 0.7  # seconds that the tracker is given to find the puppets before any take


def perform(job: jobs.PerformPuppets, connection: Connection) -> None:
    """Rehearse until Blender orders a recording, and then record."""
    footage = open_footage(job.source)
    models = models_of(job.puppets, connection)
    with nullcontext() if job.microphone is None else Microphone(job.microphone) as microphone:
        PuppetRecorder(connection, footage, models, names_of(job.puppets), microphone).run()


class PuppetRecorder:
    def __init__(
        self,
        connection: Connection,
        footage: Footage,
        models: Mapping[str, Model],
        names: dict[str, str],
        microphone: Microphone | None,
    ) -> None:
        self._names = names
        self._microphone = microphone
        self._connection = connection
        self._footage = footage
        self._models = models
        self._tracker = LiveTracker(models)
        self._meter = RateMeter()

    def run(self) -> None:
        """Returns when a file has been recorded to its end. With a camera, Blender kills the process."""
        with self._tracker, closing(endless_frames(self._footage)) as stream:
            order, last = self._rehearse(stream)
            if self._footage.is_camera:
                self._record(stream, max(last.time + order.countdown, SETTLING), order)
                return
            stream.close()
            self._tracker.restart()
            wait = max(order.countdown, SETTLING)
            self._record(
                itertools.chain(self._first_picture_for(wait), captured_frames(self._footage)), 0.0, order
            )

    def _rehearse(self, stream: Iterator[CapturedFrame]) -> tuple[jobs.StartRecording, CapturedFrame]:
        for frame in stream:
            if frame.index == 0:
                self._tracker.restart()
            self._show(frame, Phase.REHEARSING, self._tracker.step(frame.picture, frame.time, frame.arrived))
            if order := self._connection.command():
                return order, frame
        raise AssertionError("the stream is endless")

    def _first_picture_for(self, seconds: float) -> Iterator[CapturedFrame]:
        """A file waits at its start during the countdown, as a performer would."""
        picture = self._footage.first_picture()
        starts = time.perf_counter() + seconds
        while (now := time.perf_counter()) < starts - 0.02:
            yield CapturedFrame(0, now - starts, picture, now)
            time.sleep(0.03)

    def _record(self, stream: Iterator[CapturedFrame], start: float, order: jobs.StartRecording) -> None:
        for frame in stream:
            if frame.time >= start:
                break
            sample = self._tracker.step(frame.picture, frame.time, frame.arrived)
            self._show(frame, Phase.COUNTDOWN, replace(sample, time=frame.time - start))
        start = frame.time
        size = (frame.picture.shape[1], frame.picture.shape[0])
        with ExitStack() as files:
            journal = files.enter_context(JournalWriter(order.journal, size, self._names, order.plan))
            if self._microphone:
                self._microphone.record(order.voice, frame.arrived)
            kept_footage = (
                files.enter_context(KeptFootageWriter(order.kept_footage)) if order.kept_footage else None
            )
            for recorded in itertools.chain([frame], stream):
                sample = replace(
                    self._tracker.step(recorded.picture, recorded.time, recorded.arrived),
                    time=recorded.time - start,
                )
                self._show(recorded, Phase.RECORDING, sample)
                journal.add(sample)
                if kept_footage:
                    kept_footage.add(sample.time, recorded.picture)

    def _show(self, frame: CapturedFrame, phase: Phase, sample: TrackedFrame) -> None:
        size = frame.picture.shape[1], frame.picture.shape[0]
        voice = self._microphone.listen() if self._microphone else 0.0
        self._connection.status(
            Status(phase, sample.time, size, self._meter.tick(), poses=sample.poses, voice=voice)
        )
        if frame.index % 2 == 0:
            self._connection.picture(draw_inset(frame.picture, sample.poses, self._models))
