"""Synthesised sound (CC0): voices that babble in no language, and thunder."""

from pathlib import Path

import numpy as np
from scipy.signal import butter, iirpeak, lfilter

from puppetry.common.arrays import Array
from puppetry.video_puppetry.sound.wav import WavWriter

RATE = 22050
_FORMANTS = {"a": (800, 1300), "e": (520, 1900), "i": (330, 2400), "o": (500, 900), "u": (350, 750)}


def babble(line: str, pitch: float, syllable: float) -> Array:
    """A syllable for each vowel, and a pause for each space. A question rises."""
    parts = []
    for index, letter in enumerate(line):
        time = np.arange(round(syllable * RATE)) / RATE
        if letter not in _FORMANTS:
            parts.append(np.zeros(len(time)))
            continue
        tune = pitch * (
            1 + 0.12 * np.sin(2.1 * index) + (0.5 if line[index + 1 :] == "?" else -0.1) * time / syllable
        )
        buzz = np.cumsum(tune / RATE) % 1 - 0.5
        vowel = sum(lfilter(*iirpeak(formant, 5, RATE), buzz) for formant in _FORMANTS[letter])
        parts.append(
            0.5 * vowel / np.abs(vowel).max() * np.sin(np.pi * np.minimum(1.2 * time / syllable, 1)) ** 0.7
        )
    return np.concatenate(parts)


def thunder() -> Array:
    time = np.arange(round(1.8 * RATE)) / RATE
    rumble = lfilter(*butter(2, 220, fs=RATE), np.random.default_rng(1).normal(size=len(time)))
    return (
        0.8
        * rumble
        / np.abs(rumble).max()
        * np.minimum(30 * time, 1)
        * np.exp(-2 * time)
        * (1 + 0.4 * np.sin(23 * time))
    )


def save(path: Path, samples: Array) -> str:
    with WavWriter(path, RATE) as wav:
        wav.add(samples)
    return str(path)
