"""Dividing a voice at its pauses into stretches that are short enough to recognize one at a time."""

from collections.abc import Iterator

import numpy as np

from ...common.arrays import Array
from .loudness import LEVEL_RATE

LONGEST_UTTERANCE = 12 * LEVEL_RATE  # levels, as are the next three
_SHORTEST_PAUSE = 60
_MARGIN = 25  # of quiet that is kept on each side, where soft consonants lie
_SHORTEST_SOUND = 5
_FAINTEST = -95.0  # decibels
_ABOVE_QUIET = 7  # decibels
_BELOW_LOUDEST = 50  # decibels
_SPEECH_RANGE = 40  # decibels from the loudest vowel to the softest consonant


def sounding(decibels: Array) -> Array:
    """Return whether each level stands out from the quiet of its recording. A steady sound never does."""
    audible = decibels[decibels > _FAINTEST]
    if len(audible) == 0:
        return np.zeros(len(decibels), bool)
    quiet = np.percentile(audible, 5)
    if len(audible) < 0.95 * len(decibels):  # its pauses are silent, so what is left may be all voice
        quiet = min(quiet, decibels.max() - _SPEECH_RANGE)
    return decibels > max(quiet + _ABOVE_QUIET, decibels.max() - _BELOW_LOUDEST, _FAINTEST)


def find_utterances(decibels: Array) -> Iterator[tuple[int, int]]:
    """Yield the first level and the end of each stretch that may hold speech, in order, without overlap."""
    loud = np.flatnonzero(sounding(decibels))
    for stretch in np.split(loud, np.flatnonzero(np.diff(loud) > _SHORTEST_PAUSE) + 1):
        if len(stretch) < _SHORTEST_SOUND:
            continue
        start = max(int(stretch[0]) - _MARGIN, 0)
        end = min(int(stretch[-1]) + _MARGIN, len(decibels))
        while end - start > LONGEST_UTTERANCE:
            earliest = start + LONGEST_UTTERANCE // 4
            latest = min(start + LONGEST_UTTERANCE, end - LONGEST_UTTERANCE // 4)
            cut = earliest + _quietest(decibels[earliest:latest])
            yield start, cut
            start = cut
        yield start, end


def _quietest(decibels: Array) -> int:
    """Return the middle of the quietest fifth of a second, which is longer than the gap before a P or a T."""
    width = LEVEL_RATE // 5
    return int(np.convolve(decibels, np.hanning(width), "valid").argmin()) + width // 2
