"""Delivers pictures as a camera does: at their own pace, and dropped if nobody takes them in time."""

import threading
import time
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Self

from ..common.arrays import Array
from .footage import Footage

BACKLOG = 2  # pictures that may wait, so that one slow frame does not cost the next


@dataclass(frozen=True)
class CapturedFrame:
    """One BGR picture from a feed, with its number and its times."""

    index: int
    time: float  # seconds, by the source's clock
    picture: Array
    arrived: float  # by time.perf_counter


class Feed:
    """Reads footage in a thread and keeps its newest frames. A file is played in real time."""

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._waiting: deque[CapturedFrame] = deque(maxlen=BACKLOG)
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._ended = False
        self._error: Exception | None = None  # that ended the thread
        self.delivered = 0  # frames so far, including dropped ones
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(1)

    def next(self) -> CapturedFrame | None:
        """Wait for the next frame and return it, or None when there are no more."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._ended)
            if self._waiting:
                return self._waiting.popleft()
        if self._error:
            raise self._error
        return None

    def _run(self) -> None:
        """Queue each picture when it is due, until the footage ends or the feed is stopped."""
        is_camera = self._footage.is_camera
        began = None
        try:
            for index, (seconds, picture) in enumerate(self._footage.pictures()):
                if began is None:
                    began = time.perf_counter() - seconds
                due = began + seconds
                delay = 0 if is_camera else max(0, due - time.perf_counter())
                if self._stop.wait(delay):
                    break
                with self._changed:
                    arrived = time.perf_counter() if is_camera else due
                    self._waiting.append(CapturedFrame(index, seconds, picture, arrived))
                    self.delivered = index + 1
                    self._changed.notify()
        except Exception as error:  # `next` raises it, or it would look like the footage's end
            self._error = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()


def captured_frames(footage: Footage) -> Generator[CapturedFrame, None, None]:
    """Yield the footage's frames once, in real time. If a fault ended them, raise it afterwards."""
    with Feed(footage) as feed:
        yield from iter(feed.next, None)
    footage.raise_fault()


def endless_frames(footage: Footage) -> Generator[CapturedFrame, None, None]:
    """Yield frames for ever. A file plays over and over, and each time its index starts again at 0."""
    while True:
        yield from captured_frames(footage)
        time.sleep(1 / footage.rate)


class RateMeter:
    """Measures the frame rate over the last 30 frames."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=30)

    def tick(self) -> float:
        """Count one frame, and return the recent frames a second."""
        self._times.append(time.perf_counter())
        return (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-6)
