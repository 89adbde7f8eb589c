"""The child process, which does one job for Blender."""

import errno
import os
from pathlib import Path

from ..common.errors import PuppetryError
from .connection import Connection


def serve(folder: Path) -> None:
    try:
        _serve(Connection(folder))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        os._exit(errno.ENOSPC)  # there is no room even to say so


def _serve(connection: Connection) -> None:
    try:
        if connection.job["job"] in ("index", "fetch"):  # which work without OpenCV
            from .library import run
        else:
            from .capture import run
        run(connection)
        connection.event("done")
    except PuppetryError as error:
        connection.event("error", message=str(error))
    except OSError as error:
        connection.event("error", message=f"Cannot write to the disk: {error.strerror}")
