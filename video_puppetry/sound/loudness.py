"""From a voice to how far a mouth is open."""

import numpy as np

from ...common.arrays import Array

LEVEL_RATE = 100  # levels a second
WINDOW = 0.03  # seconds
_VOWELS = 250, 3500  # hertz; hum and rumble lie below, and hiss above
_SILENCE = -100.0  # decibels
_FAINTEST_SPEECH = -62.0
_LEAST_OPENING = 0.25  # a mouth that opens at all opens visibly


def levels(samples: Array, rate: float) -> Array:
    """Decibels of the speech band in mono samples."""
    width = round(WINDOW * rate)
    starts = np.round(np.arange(max(1, int(len(samples) / rate * LEVEL_RATE))) * rate / LEVEL_RATE).astype(
        int
    )
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (width // 2, width)), width)
    hertz = np.fft.rfftfreq(width, 1 / rate)
    taper = np.hanning(width) / width
    band = (hertz >= _VOWELS[0]) & (hertz <= _VOWELS[1])
    batches = np.array_split(starts, 1 + len(starts) // 2000)
    power = np.concatenate(
        [(np.abs(np.fft.rfft(windows[batch] * taper)[:, band]) ** 2).sum(1) for batch in batches]
    )
    return np.maximum(10 * np.log10(power + 1e-30), _SILENCE)


def openness(decibels: Array, threshold: float = 0.5) -> Array:
    """From 0 to 1, measured between the recording's own quiet and its own speech."""
    sounding = decibels[decibels > _SILENCE]
    if len(sounding) == 0:
        return np.zeros(len(decibels))
    quiet = np.percentile(sounding, 5)
    if len(sounding) < 0.95 * len(
        decibels
    ):  # its pauses were cut to silence, so what is left may be all voice
        quiet = min(quiet, sounding.max() - 30)
    speech = decibels[decibels > max(quiet + 12, _FAINTEST_SPEECH)]
    if len(speech) == 0:
        return np.zeros(len(decibels))
    loud = np.percentile(speech, 90)
    shut = loud - (1 - threshold) * 2 * 0.6 * min(loud - quiet, 40)
    share = np.clip((decibels - shut) / max(loud - shut, 1e-3), 0, 1)
    return np.where(share > 0, _LEAST_OPENING + (1 - _LEAST_OPENING) * share**1.5, 0)
