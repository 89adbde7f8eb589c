"""The child process's jobs for the mocap library: indexing it and fetching it."""

from pathlib import Path

from ..common.progress import Work, finish
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.search.download import DamagedArchiveError, download, fetch_descriptions, unpack
from ..video_puppetry.search.index import read_index
from ..video_puppetry.search.indexing import list_library, update
from .connection import Connection
from .pool import parallel_map


def run(connection: Connection) -> None:
    folder = Path(connection.job["folder"])
    if connection.job["job"] == "fetch":
        _fetch(connection, folder)
    else:
        path = Path(connection.job["index"])
        _report(
            connection,
            Phase.INDEXING,
            update(read_index(path, folder), list_library(folder), path, parallel_map),
        )


def _report(connection: Connection, phase: Phase, work: Work[object]) -> None:
    finish(work, lambda done: connection.status(Status(phase, progress=done)))


def _fetch(connection: Connection, folder: Path) -> None:
    """The job has either an `address` or the user's own `zip`."""
    archive = Path(connection.job["zip"] or folder / ".download.zip")
    if not connection.job["zip"] and not archive.exists():
        _report(connection, Phase.DOWNLOADING, download(connection.job["address"], archive))
    try:
        _report(connection, Phase.UNPACKING, unpack(archive, folder))
    except DamagedArchiveError:
        if not connection.job["zip"]:
            archive.unlink()  # so that the next try fetches it anew
        raise
    if not connection.job["zip"]:
        archive.unlink()
    if not (connection.job["descriptions"] and fetch_descriptions(connection.job["descriptions"], folder)):
        connection.event("undescribed")
