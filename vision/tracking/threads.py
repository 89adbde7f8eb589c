"""Settings for a process whose job is tracking."""

import contextlib
import math
import os
import sys
import threading
import time
from collections.abc import Iterator

import cv2
import numpy as np

_own = threading.local()


class RightOfWay:
    """Threads share one interpreter, so a frame that is running late makes the searching thread wait."""

    def __init__(self) -> None:
        self._free = threading.Lock()
        self._from = math.inf

    @contextlib.contextmanager
    def claimed(self, start: float) -> Iterator[None]:
        """From a moment by time.perf_counter."""
        with self._free:
            self._from = start
            try:
                yield
            finally:
                self._from = math.inf

    def wait(self) -> None:
        if time.perf_counter() > self._from:
            with self._free:
                pass


def let_frames_pass() -> None:
    """Call it between the steps of work that the searching thread may be doing."""
    if (way := getattr(_own, "way", None)) is not None:
        way.wait()


def tune_process() -> None:
    cv2.setNumThreads(1)  # the tracker has its own, and Blender needs a core too
    sys.setswitchinterval(0.001)  # a frame must not wait long for the thread that searches
    # After freeing a large block, glibc reuses smaller ones. Fresh pages cost a quarter of SIFT's time.
    np.empty(30_000_000, np.uint8)


def give_way(way: RightOfWay) -> None:
    """Let other threads have the cores first. Only Linux gives a thread a priority of its own this way."""
    _own.way = way
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
