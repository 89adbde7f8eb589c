"""Measuring a voice's loudness, and from that how far a mouth is open."""

import numpy as np

from ...common.arrays import Array

LEVEL_RATE = 100  # levels a second
WINDOW = 0.03  # seconds
_SPEECH_BAND = (250, 3500)  # hertz; hum and rumble lie below, and hiss above
_SILENCE = -100.0  # decibels
_FAINTEST_SPEECH = -62.0  # decibels
_SPEECH_ABOVE_QUIET = 12  # decibels
_LEAST_OPENING = 0.25  # a mouth that opens at all opens visibly
_BATCH = 2000  # windows transformed at once, which bounds the memory used


def levels(samples: Array, rate: float) -> Array:
    """Return the decibels of the speech band, LEVEL_RATE times a second, in mono samples at `rate` hertz."""
    width = round(WINDOW * rate)
    count = max(1, int(len(samples) / rate * LEVEL_RATE))
    starts = np.round(np.arange(count) * rate / LEVEL_RATE).astype(int)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (width // 2, width)), width)
    hertz = np.fft.rfftfreq(width, 1 / rate)
    taper = np.hanning(width) / width
    in_band = (hertz >= _SPEECH_BAND[0]) & (hertz <= _SPEECH_BAND[1])
    powers = []
    for batch in np.array_split(starts, 1 + len(starts) // _BATCH):
        spectra = np.fft.rfft(windows[batch] * taper)[:, in_band]
        powers.append((np.abs(spectra) ** 2).sum(1))
    return np.maximum(10 * np.log10(np.concatenate(powers) + 1e-30), _SILENCE)


def voice_levels(samples: Array, rate: float) -> dict[int, Array]:
    """Return the `levels` of the channels of (N, channels) samples that may hold a voice, by channel.

    A steady channel, such as timecode or hiss, would hide the pauses. It counts only if all are steady.
    """
    by_channel = {channel: levels(values, rate) for channel, values in enumerate(samples.T)}
    varying = {
        channel: decibels
        for channel, decibels in by_channel.items()
        if decibels.max() > max(np.percentile(decibels, 5) + _SPEECH_ABOVE_QUIET, _FAINTEST_SPEECH)
    }
    return varying or by_channel


def is_silent(decibels: Array) -> bool:
    """Return whether levels are pure silence, as a muted microphone gives. A quiet room is far above it."""
    return bool(decibels.max() <= _SILENCE)


def openness(decibels: Array, threshold: float = 0.5) -> Array:
    """Return how far the mouth is open at each level, from 0 to 1.

    It is measured between the recording's own quiet and its own speech. A higher `threshold`, from 0 to 1,
    needs a louder sound to open the mouth.
    """
    sounding = decibels[decibels > _SILENCE]
    if len(sounding) == 0:
        return np.zeros(len(decibels))
    quiet = np.percentile(sounding, 5)
    if len(sounding) < 0.95 * len(decibels):
        # Its pauses were cut to silence, so what is left may be all voice.
        quiet = min(quiet, sounding.max() - 30)
    speech = decibels[decibels > max(quiet + _SPEECH_ABOVE_QUIET, _FAINTEST_SPEECH)]
    if len(speech) == 0:
        return np.zeros(len(decibels))
    loud = np.percentile(speech, 90)
    dynamic_range = min(loud - quiet, 40)
    shut = loud - (1 - threshold) * 2 * 0.6 * dynamic_range  # by default, 0.6 of the range below loud
    share = np.clip((decibels - shut) / max(loud - shut, 1e-3), 0, 1)
    return np.where(share > 0, _LEAST_OPENING + (1 - _LEAST_OPENING) * share**1.5, 0)
