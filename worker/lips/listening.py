"""Finding the mouth cues of a sound file."""

import math
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import PuppetryError
from ...common.progress import Work, scaled_progress
from ...video_puppetry.sound.cue_fitting import Phone, fit_cues
from ...video_puppetry.sound.cues import Cue
from ...video_puppetry.sound.loudness import LEVEL_RATE
from ...video_puppetry.sound.utterances import find_utterances
from .other_sounds import spoken_phones, with_cries
from .recognizer import Method, Recognizer
from .script import Script
from .voice_file import VoiceFile

LONGEST_TEXT = 200_000  # characters; an hour of speech has about 55,000
_MEASURING = 0.02  # its share of the work
_LEAST_MISMATCH = 0.1  # the share of the speech that must stray from the typed words to be worth a warning


@dataclass(frozen=True)
class LipSync:
    """What was found in a voice."""

    cues: list[Cue]
    seconds: float  # the sound's length
    warning: str


@dataclass(frozen=True)
class _Utterance:
    """A stretch of sound between pauses."""

    start: float  # seconds
    seconds: float
    phones: list[Phone] | None  # timed from its start. Music and noise have None
    method: Method


def listen(path: Path, words: str, is_english: bool, rate: float) -> Work[LipSync]:
    """Find a voice's cues, on the frames of a film at `rate`. `words` is what it says, or empty."""
    if len(words) > LONGEST_TEXT:
        raise PuppetryError(f"The text is too long for lip sync: it is over {LONGEST_TEXT:,} characters")
    if not 0 < rate < math.inf:
        raise PuppetryError(f"Lip sync needs a frame rate above 0, and not {rate:g}")
    voice = VoiceFile(path)
    decibels = yield from scaled_progress(voice.measure(), 0, _MEASURING)
    script = Script(words)
    is_scripted = is_english and bool(script.words)
    recognizer = Recognizer(is_english, script)
    spans = list(find_utterances(decibels))
    utterances = []
    for (start, end), samples in zip(spans, voice.stretches(spans), strict=True):
        heard, method = recognizer.hear(samples)
        if method == Method.SCRIPT:
            phones: list[Phone] | None = with_cries(samples, heard)
        else:
            phones = spoken_phones(samples, heard, are_from_words=method == Method.ENGLISH)
        utterances.append(_Utterance(start / LEVEL_RATE, (end - start) / LEVEL_RATE, phones, method))
        yield _MEASURING + (1 - _MEASURING) * end / len(decibels)
    timed = [
        Phone(utterance.start + phone.start, utterance.start + phone.end, phone.name)
        for utterance in utterances
        for phone in utterance.phones or ()
    ]
    warnings = [_music_warning(utterances)] if timed else ["No speech was heard, so the mouth stays shut"]
    if timed and is_scripted:
        warnings.append(_mismatch_warning(utterances))
    elif timed and words.strip():
        warnings.append("The typed words were not used, since only English words can be")
    if voice.is_damaged:
        warnings.append("The file is damaged in places, so the mouth may be out of step after them")
    return LipSync(fit_cues(timed, rate), voice.seconds, ". ".join(filter(None, warnings)))


def _music_warning(utterances: list[_Utterance]) -> str:
    left_out = [utterance for utterance in utterances if utterance.phones is None]
    if not left_out:
        return ""
    return f"The mouth stays shut for {_extent(left_out)}, which sounded like music or noise"


def _mismatch_warning(utterances: list[_Utterance]) -> str:
    spoken = [utterance for utterance in utterances if utterance.phones]
    strayed = [utterance for utterance in spoken if utterance.method != Method.SCRIPT]
    if len(strayed) == len(spoken):
        return "The typed words do not match the speech, so they were not used"
    if _length(strayed) < _LEAST_MISMATCH * _length(spoken):
        return ""
    return f"The typed words do not match the speech for {_extent(strayed)}, and were not used there"


def _length(utterances: list[_Utterance]) -> float:
    return sum(utterance.seconds for utterance in utterances)


def _extent(utterances: list[_Utterance]) -> str:
    """Describe how long some utterances last in all, and where the first is."""
    minutes, seconds = divmod(int(utterances[0].start), 60)
    return f"{max(_length(utterances), 1):.0f} s, first at {minutes}:{seconds:02}"
