"""The child process's jobs for the mocap library: indexing it and fetching it."""

from pathlib import Path

from ..common.progress import Work, finish
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.search.download import DamagedArchiveError, download, fetch_descriptions, unpack
from ..video_puppetry.search.index import read_index
from ..video_puppetry.search.indexing import list_library, update
from .connection import Link
from .pool import spread


def run(link: Link) -> None:
    folder = Path(link.job["folder"])
    if link.job["job"] == "fetch":
        _fetch(link, folder)
    else:
        path = Path(link.job["index"])
        _report(link, Phase.INDEXING, update(read_index(path, folder), list_library(folder), path, spread))


def _report(link: Link, phase: Phase, work: Work[object]) -> None:
    finish(work, lambda done: link.status(Status(phase, progress=done)))


def _fetch(link: Link, folder: Path) -> None:
    """The job has either an `address` or the user's own `zip`."""
    archive = Path(link.job["zip"] or folder / ".download.zip")
    if not link.job["zip"] and not archive.exists():
        _report(link, Phase.DOWNLOADING, download(link.job["address"], archive))
    try:
        _report(link, Phase.UNPACKING, unpack(archive, folder))
    except DamagedArchiveError:
        if not link.job["zip"]:
            archive.unlink()  # so that the next try fetches it anew
        raise
    if not link.job["zip"]:
        archive.unlink()
    if not (link.job["descriptions"] and fetch_descriptions(link.job["descriptions"], folder)):
        link.event("undescribed")
