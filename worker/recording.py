"""A live performance in the capture process: rehearse, count down, record."""

import itertools
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.takes.journal import JournalWriter
from ..video_puppetry.takes.plan import Plan
from ..vision.feed import RateMeter, Shot, endless_shots, shots
from ..vision.inset import draw_inset
from ..vision.kept_footage import ReelWriter
from ..vision.records import Sample
from ..vision.sources import Footage
from ..vision.tracking.live import LiveTracker
from ..vision.tracking.model import Model
from .connection import Link
from .microphone import Microphone

SETTLING = 0.7  # seconds that the tracker is given to find the puppets before any take


class Performance:
    def __init__(
        self, link: Link, footage: Footage, models: Mapping[str, Model], microphone: Microphone | None
    ) -> None:
        self._microphone = microphone
        self._link, self._footage, self._models = link, footage, models
        self._tracker = LiveTracker(models)
        self._meter = RateMeter()

    def run(self) -> None:
        """Returns when a file has been recorded to its end. With a camera, Blender kills the process."""
        with self._tracker, closing(endless_shots(self._footage)) as stream:
            order, last = self._rehearse(stream)
            if self._footage.is_camera:
                self._record(stream, max(last.time + order["countdown"], SETTLING), order)
                return
            stream.close()
            self._tracker.restart()
            wait = max(order["countdown"], SETTLING)
            self._record(itertools.chain(self._first_picture_for(wait), shots(self._footage)), 0.0, order)

    def _rehearse(self, stream: Iterator[Shot]) -> tuple[dict[str, Any], Shot]:
        for shot in stream:
            if shot.index == 0:
                self._tracker.restart()
            self._show(shot, Phase.REHEARSING, self._tracker.step(shot.picture, shot.time, shot.arrived))
            if order := self._link.command():
                return order, shot
        raise AssertionError("the stream is endless")

    def _first_picture_for(self, seconds: float) -> Iterator[Shot]:
        """A file waits at its start during the countdown, as a performer would."""
        picture, starts = self._footage.first_picture(), time.perf_counter() + seconds
        while (now := time.perf_counter()) < starts - 0.02:
            yield Shot(0, now - starts, picture, now)
            time.sleep(0.03)

    def _record(self, stream: Iterator[Shot], start: float, order: Mapping[str, Any]) -> None:
        for shot in stream:
            if shot.time >= start:
                break
            sample = self._tracker.step(shot.picture, shot.time, shot.arrived)
            self._show(shot, Phase.COUNTDOWN, replace(sample, time=shot.time - start))
        start, size = shot.time, (shot.picture.shape[1], shot.picture.shape[0])
        with ExitStack() as files:
            journal = files.enter_context(
                JournalWriter(Path(order["journal"]), size, self._link.job["names"], Plan(**order["plan"]))
            )
            if self._microphone:
                self._microphone.record(Path(order["voice"]), shot.arrived)
            reel = files.enter_context(ReelWriter(Path(order["reel"]))) if order["reel"] else None
            for recorded in itertools.chain([shot], stream):
                sample = replace(
                    self._tracker.step(recorded.picture, recorded.time, recorded.arrived),
                    time=recorded.time - start,
                )
                self._show(recorded, Phase.RECORDING, sample)
                journal.add(sample)
                if reel:
                    reel.add(sample.time, recorded.picture)

    def _show(self, shot: Shot, phase: Phase, sample: Sample) -> None:
        size = shot.picture.shape[1], shot.picture.shape[0]
        voice = self._microphone.listen() if self._microphone else 0.0
        self._link.status(
            Status(phase, sample.time, size, self._meter.tick(), poses=sample.poses, voice=voice)
        )
        if shot.index % 2 == 0:
            self._link.picture(draw_inset(shot.picture, sample.poses, self._models))


def record_voice(link: Link, microphone: Microphone) -> None:
    """A performance with no puppets. Its journal only says where in the film the voice belongs."""
    while not (order := link.command()):
        microphone.listen()
        time.sleep(0.01)
    starts = time.perf_counter() + order["countdown"]
    microphone.record(Path(order["voice"]), starts)
    with JournalWriter(Path(order["journal"]), (0, 0), {}, Plan(**order["plan"])):
        while not microphone.has_ended:
            time.sleep(1 / 30)
            at = time.perf_counter() - starts
            link.status(Status(Phase.COUNTDOWN if at < 0 else Phase.RECORDING, at, voice=microphone.listen()))
