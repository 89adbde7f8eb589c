"""The capture process's end of its link with Blender."""

import json
import os
import shutil
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..common.arrays import Array
from ..video_puppetry.live import messages
from ..video_puppetry.live.mailbox import Mailbox
from ..video_puppetry.live.messages import Status


class Connection:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.job: dict[str, Any] = json.loads((folder / messages.JOB_FILE).read_bytes())
        self._statuses = Mailbox(folder / messages.STATUS_FILE)
        self._pictures = Mailbox(folder / messages.PICTURE_FILE)
        self._commands: SimpleQueue[dict[str, Any]] = SimpleQueue()
        # On Windows, a thread that waits on standard input can stall libraries as they load.
        commands = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=self._listen, args=(commands,), daemon=True).start()

    def command(self) -> dict[str, Any] | None:
        return None if self._commands.empty() else self._commands.get()

    def status(self, status: Status) -> None:
        self._statuses.post(status.encode())

    def picture(self, picture: Array) -> None:
        self._pictures.post(messages.encode_picture(picture))

    def event(self, event: str, **details: Any) -> None:
        with (self.folder / messages.EVENTS_FILE).open("ab") as file:
            file.write(json.dumps({"event": event, **details}).encode() + b"\n")

    def _listen(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as lines:
            for line in lines:
                self._commands.put(json.loads(line))
        # Blender has died. The journal is already on disk, and the camera must be let go.
        shutil.rmtree(self.folder, ignore_errors=True)
        os._exit(0)
