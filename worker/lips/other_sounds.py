"""Sounds that are not words: music and noise, which leave the mouth shut, and cries, which open it."""

import numpy as np
from scipy.ndimage import find_objects, label, maximum_filter1d, uniform_filter1d

from ...common.arrays import Array
from ...video_puppetry.sound.cue_fitting import Phone
from ...video_puppetry.sound.loudness import LEVEL_RATE, levels
from .cepstra import cepstra_of, louder_half, power_spectra
from .voice_file import SAMPLE_RATE

_BACKGROUND = 0.1  # of the power of the loudest syllable
_LONGEST_CRY = 250  # windows of 10 ms. A shorter sound cannot be told from a word by how it changes
# Articulation is how much the spectrum's broad shape changes at the pace of syllables. Speech has 3 to 7.
_LEAST_ARTICULATION = 1.0  # even of one vowel
_SPEECH_ARTICULATION = 2.6  # of a sentence, even in noise
_ENGLISH_EVIDENCE = 15  # articulation times the phones a second of the words that were found
_SHORTEST_CRY = 0.2  # seconds
_CRY_BELOW_PEAK = 10  # decibels
_PITCHES = (70, 700)  # hertz
_LEAST_PERIODICITY = 0.5


def spoken_phones(samples: Array, phones: list[Phone], are_from_words: bool) -> list[Phone] | None:
    """Return what a mouth should say of an utterance's phones, or None if it is all music or noise.

    Its loud part is judged apart from the rest, which may be the music behind a few words.
    """
    cepstra = cepstra_of(power_spectra(samples))
    powers = uniform_filter1d(10 ** (levels(samples, SAMPLE_RATE) / 10), LEVEL_RATE // 4)
    loud = maximum_filter1d(powers > _BACKGROUND * powers.max(), LEVEL_RATE // 2)
    loud = np.pad(loud, (0, len(cepstra)), "edge")[: len(cepstra)]
    in_front = [phone for phone in phones if loud[int(phone.start * LEVEL_RATE)]]
    if not _is_speech(cepstra, loud, len(in_front), are_from_words):
        return with_cries(samples, []) if loud.sum() <= _LONGEST_CRY else None
    behind = ~loud
    if behind.sum() > _LONGEST_CRY and not _is_speech(
        cepstra, behind, len(phones) - len(in_front), are_from_words
    ):
        return with_cries(samples, in_front)
    return with_cries(samples, phones)


def _is_speech(cepstra: Array, part: Array, phone_count: int, are_from_words: bool) -> bool:
    """Return whether the windows that `part` marks change as those of speech do."""
    shapes = cepstra[:, 1:5]
    changes = uniform_filter1d(shapes, 5, axis=0) - uniform_filter1d(shapes, 31, axis=0)
    articulation = float(np.linalg.norm(changes[part][louder_half(cepstra[part])], axis=1).mean())
    if part.sum() <= _LONGEST_CRY:
        return articulation >= _LEAST_ARTICULATION
    if are_from_words:
        return bool(articulation * phone_count * LEVEL_RATE / part.sum() >= _ENGLISH_EVIDENCE)
    return articulation >= _SPEECH_ARTICULATION


def with_cries(samples: Array, phones: list[Phone]) -> list[Phone]:
    """Return phones with an open vowel wherever none was found in a loud sound that has a pitch."""
    decibels = levels(samples, SAMPLE_RATE)
    unexplained = decibels > decibels.max() - _CRY_BELOW_PEAK
    for phone in phones:
        unexplained[int(phone.start * LEVEL_RATE) : int(phone.end * LEVEL_RATE) + 1] = False
    stretches = [
        (found.start / LEVEL_RATE, found.stop / LEVEL_RATE)
        for (found,) in find_objects(label(unexplained)[0])
    ]
    cries = [
        Phone(start, end, "AH")
        for start, end in stretches
        if end - start >= _SHORTEST_CRY and _has_pitch(samples, (start + end) / 2)
    ]
    return sorted(phones + cries)


def _has_pitch(samples: Array, seconds: float) -> bool:
    """Return whether a sound repeats at a voice's pitch, in the twentieth of a second from a moment on."""
    window = np.diff(samples[round(seconds * SAMPLE_RATE) :][: SAMPLE_RATE // 20])
    likeness = np.correlate(window, window, "full")[len(window) - 1 :]
    periods = slice(SAMPLE_RATE // _PITCHES[1], SAMPLE_RATE // _PITCHES[0])
    return bool(likeness[periods].max() > _LEAST_PERIODICITY * likeness[0])
