"""The worker's jobs with a microphone alone."""

import time

from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.takes.journal import JournalWriter
from .connection import Connection
from .microphone import Microphone, list_microphones


def microphone_names(_job: jobs.ListMicrophones, _connection: Connection) -> list[str]:
    """Return the names of the microphones."""
    return sorted(list_microphones())


def record_voice(job: jobs.RecordVoice, connection: Connection) -> None:
    """Record a voice with no puppets. Its journal only says where in the film the voice belongs."""
    with Microphone(job.microphone) as microphone:
        while not (order := connection.command()):
            microphone.listen()
            time.sleep(0.01)
        starts = time.perf_counter() + order.countdown
        microphone.record(order.voice, starts)
        with JournalWriter(order.journal, (0, 0), {}, order.plan):
            while not microphone.has_ended:
                time.sleep(1 / 30)
                at = time.perf_counter() - starts
                connection.status(
                    Status(Phase.COUNTDOWN if at < 0 else Phase.RECORDING, at, voice=microphone.listen())
                )
