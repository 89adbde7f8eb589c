"""The worker's jobs with a microphone alone."""

import time

from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Status
from ..video_puppetry.live.recording_clock import RecordingClock
from ..video_puppetry.takes.journal import JournalWriter
from .connection import Connection
from .microphone import Microphone, list_microphones


def microphone_names(_job: jobs.ListMicrophones, _connection: Connection) -> list[str]:
    """Return the names of the microphones."""
    return sorted(list_microphones())


def record_voice(job: jobs.RecordVoice, connection: Connection) -> None:
    """Record a voice with no puppets. Its journal only says where in the film the voice belongs."""
    clock = RecordingClock()
    with Microphone(job.microphone) as microphone:
        while not (order := connection.command()):
            microphone.listen()
            time.sleep(0.01)
        start = time.perf_counter() + order.countdown
        clock.begin_at(start)
        microphone.record(order.voice, start)
        with JournalWriter(order.journal, (0, 0), {}, order.plan):
            while not microphone.has_ended:
                time.sleep(1 / 30)
                now = time.perf_counter()
                connection.status(Status(clock.phase(now), clock.take_time(now), voice=microphone.listen()))
