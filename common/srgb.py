"""The sRGB curve, for values from 0 to 1."""

import numpy as np

from .arrays import Array


def linear_of(srgb: Array) -> Array:
    """Convert sRGB values to linear light."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb_of(linear: Array) -> Array:
    """Convert linear light to sRGB values."""
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
