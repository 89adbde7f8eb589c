"""Mel cepstra, which describe the shape of a sound's spectrum, as the speech model measures them."""

import functools

import numpy as np
from scipy.fft import dct

from ...common.arrays import Array
from .voice_file import SAMPLE_RATE

ORDERS = 13
_STEP = 160  # samples from one window to the next
_WINDOW = 410  # samples
_TRANSFORM = 512  # samples
_PRE_EMPHASIS = 0.97
_BAND = (130, 6800)  # hertz
_FILTERS = 25
_FLOOR = 1e-4  # of a filter's mean power, so that digital silence is like a quiet room


def power_spectra(samples: Array) -> Array:
    """Return the (windows, frequencies) powers of mono samples at SAMPLE_RATE, a hundred windows a second."""
    emphasized = np.pad(samples[1:] - _PRE_EMPHASIS * samples[:-1], (0, _WINDOW))
    windows = np.lib.stride_tricks.sliding_window_view(emphasized, _WINDOW)[::_STEP]
    return np.abs(np.fft.rfft(windows * np.hamming(_WINDOW), _TRANSFORM)) ** 2


def cepstra_of(spectra: Array, warp: float = 1.0) -> Array:
    """Return (windows, ORDERS) cepstra less their mean, as if each frequency were divided by `warp`."""
    powers = spectra @ _mel_filters(warp)
    cepstra = dct(np.log(powers + _FLOOR * powers.mean(0) + 1e-20), norm="ortho")[:, :ORDERS]
    return cepstra - cepstra.mean(0)


def louder_half(cepstra: Array) -> Array:
    """Return whether each window is among the louder half, which in speech is mostly vowels."""
    return cepstra[:, 0] >= np.median(cepstra[:, 0])


@functools.cache
def _mel_filters(warp: float) -> Array:
    """Return (frequencies, filters) triangles, which lie `warp` times as high as the model's."""
    edges = np.geomspace(_BAND[0] + 700, _BAND[1] + 700, _FILTERS + 2) - 700  # even steps of mel
    highest = 0.99 * SAMPLE_RATE / 2
    if edges[-1] * warp > highest:  # the top ones are squeezed in
        knee = 0.75 * highest
        edges = np.interp(edges, [0, knee / warp, edges[-1]], [0, knee, highest])
    else:
        edges = edges * warp
    hertz = np.fft.rfftfreq(_TRANSFORM, 1 / SAMPLE_RATE)
    triangles = np.array([np.interp(hertz, edges[at : at + 3], [0, 1, 0]) for at in range(_FILTERS)]).T
    return triangles / triangles.sum(0)
