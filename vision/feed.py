"""Pictures as a camera gives them: at their own pace, and gone if nobody takes them in time."""

import threading
import time
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Self

from ..common.arrays import Array
from .sources import Footage

BACKLOG = 2  # pictures that may wait, so that one slow frame does not cost the next


@dataclass(frozen=True)
class CapturedFrame:
    index: int
    time: float  # seconds, by the source's clock
    picture: Array
    arrived: float  # by time.perf_counter


class Feed:
    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._waiting: deque[CapturedFrame] = deque(maxlen=BACKLOG)
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._ended = False
        self.delivered = 0
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(1)

    def next(self) -> CapturedFrame | None:
        """Wait for a picture. None when there are no more."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._ended)
            return self._waiting.popleft() if self._waiting else None

    def _run(self) -> None:
        began = None
        try:
            for index, (at, picture) in enumerate(self._footage.pictures()):
                began = time.perf_counter() - at if began is None else began
                if self._stop.wait(
                    0 if self._footage.is_camera else max(0, began + at - time.perf_counter())
                ):
                    break
                with self._changed:
                    arrived = time.perf_counter() if self._footage.is_camera else began + at
                    self._waiting.append(CapturedFrame(index, at, picture, arrived))
                    self.delivered = index + 1
                    self._changed.notify()
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()


def captured_frames(footage: Footage) -> Generator[CapturedFrame, None, None]:
    """Once through. Raises at the end if the footage was at fault."""
    with Feed(footage) as feed:
        yield from iter(feed.next, None)
    footage.raise_fault()


def endless_frames(footage: Footage) -> Generator[CapturedFrame, None, None]:
    """A file plays over and over, and each time its index starts again at 0."""
    while True:
        yield from captured_frames(footage)
        time.sleep(1 / footage.rate)


class RateMeter:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=30)

    def tick(self) -> float:
        """Count one frame, and return the recent frames a second."""
        self._times.append(time.perf_counter())
        return (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-6)
