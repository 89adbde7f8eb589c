"""The child process, which does one job for Blender."""

import errno
import os
from pathlib import Path

from ..common.errors import PuppetryError
from .connection import Link


def serve(folder: Path) -> None:
    try:
        _serve(Link(folder))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        os._exit(errno.ENOSPC)  # there is no room even to say so


def _serve(link: Link) -> None:
    try:
        if link.job["job"] in ("index", "fetch"):  # which work without OpenCV
            from .library import run
        else:
            from .capture import run
        run(link)
        link.event("done")
    except PuppetryError as error:
        link.event("error", message=str(error))
    except OSError as error:
        link.event("error", message=f"Cannot write to the disk: {error.strerror}")
