"""Settings for a process whose job is tracking."""

import contextlib
import os
import sys
import threading

import cv2
import numpy as np


def tune_process() -> None:
    cv2.setNumThreads(1)  # the tracker has its own, and Blender needs a core too
    sys.setswitchinterval(0.001)  # a frame must not wait long for the thread that searches
    # After freeing a large block, glibc reuses smaller ones. Fresh pages cost a quarter of SIFT's time.
    np.empty(30_000_000, np.uint8)


def give_way() -> None:
    """Let other threads have the cores first. Only Linux gives a thread a priority of its own this way."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
