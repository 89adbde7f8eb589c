"""The worker's end of its connection with Blender."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..common.arrays import Array
from ..video_puppetry.live import messages
from ..video_puppetry.live.mailbox import Mailbox
from ..video_puppetry.live.messages import Status


class Connection:
    """Takes Blender's commands, and sends it statuses, pictures and events."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # the job's own, which Blender deletes afterwards
        self.abandon: Callable[[], object] = lambda: None  # deletes what the job has written elsewhere
        self.warning = ""  # it goes with every status that has none of its own
        self._statuses = Mailbox(folder / messages.STATUS_FILE)
        self._pictures = Mailbox(folder / messages.PICTURE_FILE)
        self._writing = threading.Lock()  # held while a file in the folder is written
        self._commands: SimpleQueue[bytes] = SimpleQueue()
        # On Windows, a thread that waits on standard input can stall libraries as they load.
        commands = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=self._listen, args=(commands,), daemon=True).start()

    def command(self) -> Any:
        """Return Blender's next command, or None if there is none yet."""
        return None if self._commands.empty() else messages.decode_line(self._commands.get())

    def status(self, status: Status) -> None:
        """Post how the job stands, which also shows that it has not stalled."""
        with self._writing:
            self._statuses.post(messages.encode(replace(status, warning=status.warning or self.warning)))

    def picture(self, picture: Array) -> None:
        """Post a BGR picture with sides of at most LARGEST_PICTURE."""
        with self._writing:
            self._pictures.post(messages.encode_picture(picture))

    def event(self, event: object) -> None:
        """Send something that Blender must not miss."""
        with self._writing, (self.folder / messages.EVENTS_FILE).open("ab") as file:
            file.write(messages.encode_line(event))

    def _listen(self, descriptor: int) -> None:
        """Queue Blender's commands as they come, and end the worker when Blender's end of the pipe closes."""
        with os.fdopen(descriptor, "rb", buffering=0) as lines:
            for line in lines:
                self._commands.put(line)
        # Blender has died. The journal is already on disk, and the camera must be let go.
        with self._writing:
            self._statuses.close()  # Windows cannot delete a mapped file
            self._pictures.close()
            shutil.rmtree(self.folder, ignore_errors=True)
            with contextlib.suppress(OSError):
                self.abandon()
            os._exit(0)
