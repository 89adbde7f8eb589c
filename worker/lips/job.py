"""The worker's job of finding a voice's mouth cues."""

from ...common.errors import explained_failures
from ...common.progress import finish
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.sound.cues import Cue
from ..connection import Connection


def find_mouth_cues(job: jobs.FindMouthCues, connection: Connection) -> list[Cue]:
    """Return a voice's cues, and post the progress and any warning."""
    connection.status(Status(Phase.LISTENING))
    with explained_failures():
        from .listening import listen  # here, so that a library that does not load is explained

    work = listen(job.voice, job.words, job.is_english, job.rate)
    found = finish(work, lambda done: connection.status(Status(Phase.LISTENING, progress=done)))
    connection.warning = found.warning
    connection.status(Status(Phase.LISTENING, progress=1.0))
    return found.cues
