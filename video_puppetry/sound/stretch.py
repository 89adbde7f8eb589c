"""Changing a sound's pace and keeping its pitch, by overlapping grains where they fit best (WSOLA)."""

import numpy as np

from ...common.arrays import Array

_GRAIN = 0.04  # seconds
_SLACK = 0.008  # seconds by which a grain may be moved, either way, to fit


def stretched(samples: Array, rate: float, speed: float) -> Array:
    """Return (N, channels) samples at `rate` hertz, played `speed` times as fast at the same pitch."""
    hop = round(_GRAIN * rate / 2)
    slack = round(_SLACK * rate)
    length = round(len(samples) / speed)
    taper = np.hanning(2 * hop + 1)[:-1, None]
    source = np.pad(samples, ((hop + slack, round((3 + speed) * hop) + 2 * slack), (0, 0)))
    mono = source.mean(1)
    result = np.zeros((length + 3 * hop, samples.shape[1]), np.float32)
    grain_start = slack - hop
    for result_start in range(0, length + hop, hop):
        earliest = round(result_start * speed)
        # The best grain starts like the second half of the grain before, which it overlaps.
        overlap = mono[grain_start + hop : grain_start + 2 * hop]
        fit = np.correlate(mono[earliest : earliest + 2 * slack + hop], overlap)
        shift = int(fit.argmax()) if result_start and fit.max() > 0 else slack
        grain_start = earliest + shift
        result[result_start : result_start + 2 * hop] += taper * source[grain_start : grain_start + 2 * hop]
    return result[hop : hop + length]
