"""Shares the processor between the thread that follows puppets and the one that searches for them."""

import contextlib
import math
import os
import sys
import threading
import time
from collections.abc import Iterator

import cv2
import numpy as np

_thread_state = threading.local()


class FramePriority:
    """Makes the searching thread wait while a frame is running late, since they share one interpreter."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._deadline = math.inf

    @contextlib.contextmanager
    def claimed(self, deadline: float) -> Iterator[None]:
        """Mark the work on one frame, which is late after `deadline`, by time.perf_counter."""
        with self._lock:
            self._deadline = deadline
            try:
                yield
            finally:
                self._deadline = math.inf

    def wait(self) -> None:
        """Block until the current frame is done, if it is late."""
        if time.perf_counter() > self._deadline:
            with self._lock:
                pass


def pause_for_late_frame() -> None:
    """In the searching thread, wait for a late frame; in others, do nothing. Call it between steps."""
    priority = getattr(_thread_state, "priority", None)
    if priority is not None:
        priority.wait()


def tune_process() -> None:
    """Set up OpenCV, the interpreter and the allocator for a process whose job is tracking."""
    cv2.setNumThreads(1)  # the tracker has its own, and Blender needs a core too
    sys.setswitchinterval(0.001)  # a frame must not wait long for the thread that searches
    # After freeing a large block, glibc reuses smaller ones. Fresh pages cost a quarter of SIFT's time.
    np.empty(30_000_000, np.uint8)


def lower_thread_priority(priority: FramePriority) -> None:
    """Make the calling thread wait for late frames. On Linux, which allows it, also raise its niceness."""
    _thread_state.priority = priority
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
