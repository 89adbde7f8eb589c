"""Smoothing that does not bend a curve's ends."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...common.arrays import Array


def extrapolated(values: Array, frames: int) -> Array:
    """Extend (frames, ...) values by `frames` at each end, where they go on at the same slope."""
    padding = [(frames, frames)] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, padding, "reflect", reflect_type="odd")


def smoothed(values: Array, width: float) -> Array:
    """Smooth (frames, ...) values by a Gaussian whose standard deviation is `width` frames."""
    reach = int(4 * width) + 1
    return gaussian_filter1d(extrapolated(values, reach), width, axis=0)[reach:-reach]
