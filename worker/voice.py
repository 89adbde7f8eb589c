"""The worker's jobs with a microphone alone."""

import time
from contextlib import ExitStack

from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Phase, Status
from ..video_puppetry.live.recording_clock import RecordingClock
from ..video_puppetry.live.take_commands import StartVoice
from ..video_puppetry.takes.journal import JournalWriter
from .connection import Connection
from .microphone import Microphone, list_microphones


def microphone_names(_job: jobs.ListMicrophones, _connection: Connection) -> list[str]:
    """Return the names of the microphones."""
    return sorted(list_microphones())


def record_voice(job: jobs.RecordVoice, connection: Connection) -> None:
    """Record a voice alone. Its journal only says where it goes, unless Blender writes that."""
    clock = RecordingClock()
    with Microphone(job.microphone) as microphone, ExitStack() as files:
        while not (order := connection.command()):
            connection.status(Status(Phase.REHEARSING, voice=microphone.listen()))
            time.sleep(1 / 30)
        if isinstance(order, StartVoice):
            start = order.start
        else:
            start = time.perf_counter() + order.countdown
            files.enter_context(JournalWriter(order.journal, (0, 0), {}, order.plan))
        clock.begin_at(start)
        microphone.record(order.voice, start)
        while not microphone.has_ended:
            time.sleep(1 / 30)
            now = time.perf_counter()
            connection.status(Status(clock.phase(now), clock.take_time(now), voice=microphone.listen()))
