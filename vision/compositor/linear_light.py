"""Converts between sRGB bytes and linear light, in which Blender blends and averages.

Pixels are (rows, columns, RGBA). Linear ones are premultiplied float32, from 0 to WHITE.
"""

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.srgb import linear_of, srgb_of

WHITE = 65535


_TO_LINEAR = (WHITE * linear_of(np.arange(256) / 255)).astype(np.float32)
_TO_SRGB = (255 * srgb_of((np.arange(WHITE + 1) + 0.5) / WHITE)).round().astype(np.uint8)
_TO_SHARE = np.arange(256, dtype=np.float32) / 255


def srgb_bytes(color: tuple[float, float, float]) -> Array:
    """Return the RGBA bytes of an opaque color that is given as linear RGB from 0 to 1."""
    return _TO_SRGB[(WHITE * np.clip((*color, 1), 0, 1)).astype(int)]


def on_all_channels(values: Array) -> Array:
    """Repeat (rows, columns) values for R, G, B and A. NumPy is slow to broadcast along so short an axis."""
    return cv2.merge([values] * 4)


def opaque_to_linear(pixels: Array) -> Array:
    """Convert sRGB bytes whose alpha is 255."""
    return cv2.LUT(pixels, _TO_LINEAR)


def opaque_to_srgb(linear: Array) -> Array:
    """Undo `opaque_to_linear`."""
    return _TO_SRGB.take(linear.astype(np.intp), mode="clip")


def to_linear(pixels: Array) -> Array:
    """Convert sRGB bytes with straight alpha."""
    linear = opaque_to_linear(pixels)
    linear[..., 3] = WHITE
    linear *= on_all_channels(cv2.LUT(cv2.extractChannel(pixels, 3), _TO_SHARE))
    return linear


def to_srgb(linear: Array) -> Array:
    """Undo `to_linear`."""
    alpha = cv2.extractChannel(linear, 3)
    pixels = opaque_to_srgb(linear * on_all_channels(WHITE / np.maximum(alpha, 1, dtype=np.float32)))
    pixels[..., 3] = cv2.convertScaleAbs(alpha, alpha=255 / WHITE)
    return pixels
