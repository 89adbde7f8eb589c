"""Smoothing that does not bend a curve's ends."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...common.arrays import Array


def carried_on(values: Array, frames: int) -> Array:
    """Longer at both ends, where it goes on at the same slope. Frames are along the first axis."""
    return np.pad(values, [(frames, frames)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")


def smoothed(values: Array, width: float) -> Array:
    """By a Gaussian whose deviation is `width` frames."""
    reach = int(4 * width) + 1
    return gaussian_filter1d(carried_on(values, reach), width, axis=0)[reach:-reach]
