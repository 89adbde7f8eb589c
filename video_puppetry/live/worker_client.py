"""Blender's end of the capture process.

Commands go down its standard input, whose closing tells it that Blender has gone. Everything
comes back through files, because a pipe cannot be read without blocking on Windows, a socket
needs the firewall's leave, and Blender allows no threads.
"""

import contextlib
import errno
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from ...common.arrays import Array
from ...common.errors import PuppetryError
from . import messages
from .mailbox import Mailbox
from .messages import Status

PACKAGE_FOLDER = Path(__file__).resolve().parents[2]
LIBRARIES = ("cv2", "cv2_enumerate_cameras", "numpy", "scipy", "sounddevice", "cffi")
# Loads the package from its folder, whatever that is called, without exposing the folders beside it.
_BOOT = """
import importlib.util, runpy, sys
spec = importlib.util.spec_from_file_location("puppetry", sys.argv.pop(1))
sys.modules["puppetry"] = importlib.util.module_from_spec(spec)
runpy.run_module("puppetry", run_name="__main__")
"""


class Worker:
    """A running job. Leaving its `with` block always ends the process."""

    def __init__(self, job: Mapping[str, Any], files: Mapping[str, bytes] | None = None) -> None:
        self.status = Status()
        self.finished = False
        self.picture: Array | None = None  # the latest
        self.is_fresh = True  # the last poll brought a picture, or there has been none yet
        self._heard_at = time.monotonic()
        self._unread = b""
        with contextlib.ExitStack() as stack:
            self.folder = Path(tempfile.mkdtemp(prefix="video-puppetry-"))
            stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            for name, data in {**(files or {}), messages.JOB_FILE: json.dumps(job).encode()}.items():
                (self.folder / name).write_bytes(data)
            self._statuses = Mailbox(self.folder / messages.STATUS_FILE, 1 << 17)
            stack.callback(self._statuses.close)
            self._pictures = Mailbox(self.folder / messages.PICTURE_FILE, 3 * messages.LARGEST_PICTURE**2 + 8)
            stack.callback(self._pictures.close)
            self._events = stack.enter_context((self.folder / messages.EVENTS_FILE).open("w+b", buffering=0))
            self.process = stack.enter_context(_start(self.folder))
            stack.callback(self.process.kill)
            self._opened = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def send(self, command: str, **details: Any) -> None:
        assert self.process.stdin is not None
        with contextlib.suppress(OSError):  # if it has died, the next poll says so
            self.process.stdin.write(json.dumps({"command": command, **details}).encode() + b"\n")

    def poll(self, patience: float = 45.0) -> list[dict[str, Any]]:
        """Catch up, and return new events. Raises if the job failed, died or fell silent."""
        has_exited = self.process.poll() is not None
        if (message := self._statuses.collect()) is not None:
            self.status = Status.decode(message)
            self._heard_at = time.monotonic()
        if (message := self._pictures.collect()) is not None:
            self.picture = messages.decode_picture(message)
        self.is_fresh = message is not None or self.picture is None
        *lines, self._unread = (self._unread + self._events.read()).split(b"\n")
        events = [json.loads(line) for line in lines]
        for event in events:
            if event["event"] == "error":
                raise PuppetryError(event["message"])
            self.finished |= event["event"] == "done"
        if has_exited and not self.finished:
            raise PuppetryError(f"The helper process stopped unexpectedly ({self._last_words()})")
        if time.monotonic() - self._heard_at > patience and not self.finished:
            raise PuppetryError(
                f"No picture came for {patience:.0f} s. Check the camera, and that Blender may use it"
            )
        return events

    def _last_words(self) -> str:
        if self.process.returncode == errno.ENOSPC:
            return "the disk is full"
        lines = (self.folder / messages.LOG_FILE).read_text("utf-8", "replace").strip().splitlines()
        code = self.process.returncode
        return "it was killed" if code < 0 else lines[-1] if lines else f"exit code {code}"


def _start(folder: Path) -> subprocess.Popen[bytes]:
    with (folder / messages.LOG_FILE).open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-s", "-P", "-c", _BOOT, PACKAGE_FOLDER / "__init__.py", "worker", folder],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            bufsize=0,
            env=os.environ | {"PYTHONPATH": _library_path()},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _library_path() -> str:
    """Where this process gets its libraries: an extension's wheels are not on a plain Python's path."""
    specs = (importlib.util.find_spec(name) for name in LIBRARIES)
    # A package's origin is its __init__.py, one folder deeper than a plain module's.
    folders = {
        str(Path(spec.origin).parents[bool(spec.submodule_search_locations)]): None
        for spec in specs
        if spec and spec.origin
    }
    return os.pathsep.join(folders)
