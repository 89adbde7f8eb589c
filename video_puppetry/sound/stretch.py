"""Changing a sound's pace and keeping its pitch, by overlapping grains where they fit best (WSOLA)."""

import numpy as np

from ...common.arrays import Array

# seconds
_GRAIN = 0.04
_SLACK = 0.008


def stretched(samples: Array, rate: float, speed: float) -> Array:
    """(N, channels) samples, played `speed` times as fast."""
    hop = round(_GRAIN * rate / 2)
    slack = round(_SLACK * rate)
    length = round(len(samples) / speed)
    taper = np.hanning(2 * hop + 1)[:-1, None]
    source = np.pad(samples, ((hop + slack, round((3 + speed) * hop) + 2 * slack), (0, 0)))
    mono = source.mean(1)
    result = np.zeros((length + 3 * hop, samples.shape[1]), np.float32)
    taken = slack - hop
    for at in range(0, length + hop, hop):
        earliest = round(at * speed)
        natural = mono[taken + hop : taken + 2 * hop]
        fit = np.correlate(mono[earliest : earliest + 2 * slack + hop], natural)
        taken = earliest + (int(fit.argmax()) if at and fit.max() > 0 else slack)
        result[at : at + 2 * hop] += taper * source[taken : taken + 2 * hop]
    return result[hop : hop + length]
