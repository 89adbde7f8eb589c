"""Finding the mouth cues of a sound file."""

from dataclasses import dataclass
from pathlib import Path

from ...common.progress import Work, scaled_progress
from ...video_puppetry.sound.cue_fitting import Phone, fit_cues
from ...video_puppetry.sound.cues import Cue
from ...video_puppetry.sound.loudness import LEVEL_RATE
from ...video_puppetry.sound.utterances import find_utterances
from .recognizer import Recognizer
from .voice_file import VoiceFile

_MEASURING = 0.02  # its share of the work


@dataclass(frozen=True)
class LipSync:
    """What was found in a voice."""

    cues: list[Cue]
    seconds: float  # the sound's length
    warning: str


def listen(path: Path, words: str, is_english: bool, rate: float) -> Work[LipSync]:
    """Find a voice's cues, on the frames of a film at `rate`. `words` is what it says, or empty."""
    voice = VoiceFile(path)
    decibels = yield from scaled_progress(voice.measure(), 0, _MEASURING)
    spans = list(find_utterances(decibels))
    recognizer = Recognizer(is_english)
    phones: list[Phone] = []
    for (start, end), samples in zip(spans, voice.stretches(spans), strict=True):
        offset = start / LEVEL_RATE
        phones += [
            Phone(offset + one.start, offset + one.end, one.name) for one in recognizer.phones(samples)
        ]
        yield _MEASURING + (1 - _MEASURING) * end / len(decibels)
    warning = "" if phones else "No speech was heard, so the mouth stays shut"
    return LipSync(fit_cues(phones, rate), voice.seconds, warning)
