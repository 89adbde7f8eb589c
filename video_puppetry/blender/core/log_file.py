"""The add-on's log: a file for each run of Blender in the user folder, which outlasts a crash.

Every module logs to `logging.getLogger(__name__)`. The worker's records are passed on to the same file.
"""

import contextlib
import logging
import os
import time
from logging.handlers import RotatingFileHandler
from pathlib import Path

from .folders import ADDON, user_folder

_KEPT_FILES = 6
_LARGEST_FILE = 500_000  # bytes
_FORMAT = "%(asctime)s %(levelname)s %(module)s: %(message)s"


class _LogFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # a full disk must not stop the work that is being logged
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """Drop a line that cannot be written."""


def start() -> None:
    """Send the add-on's records to a new file, and its errors to the console too."""
    for path in log_files()[:-_KEPT_FILES]:
        with contextlib.suppress(OSError):  # another Blender has it open
            path.unlink()
    path = user_folder("logs") / f"{time.strftime('%Y-%m-%d %H%M%S')} {os.getpid()}.log"
    file = _LogFile(path, "a", _LARGEST_FILE, 1, "utf-8", delay=True, errors="backslashreplace")
    file.setFormatter(logging.Formatter(_FORMAT))
    console = logging.StreamHandler()
    console.setLevel(logging.ERROR)
    logger = logging.getLogger(ADDON)
    logger.handlers = [file, console]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def stop() -> None:
    """Close the file."""
    logger = logging.getLogger(ADDON)
    for handler in logger.handlers:
        with contextlib.suppress(OSError):
            handler.close()
    logger.handlers = []


def log_files() -> list[Path]:
    """Return the logs of this run and of earlier ones, from the oldest to the newest."""
    # A run's older half is NAME.log.1.
    return sorted(
        user_folder("logs").glob("*.log*"), key=lambda path: (path.name.split(".")[0], -len(path.name))
    )
