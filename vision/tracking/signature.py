"""Tiny polar pictures of drawings, to compare whole casts quickly at any turn."""

import math

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink

# The size of a signature, in radii and in angles.
_RINGS = 12
_SPOKES = 48


def signature_of(grey: Array, matte: Array) -> bytes:
    """Return the signature of the drawing in a grey photo."""
    grey = shrink(grey, 256)
    matte = resize_like(matte, grey)
    moments = cv2.moments(matte)
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    radius = max(math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]), 1.0)
    darkness = (300 - grey.astype(np.float32)) * matte / 300
    blurred = cv2.GaussianBlur(darkness, (0, 0), radius / 12)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    return cv2.warpPolar(blurred, (_RINGS, _SPOKES), centre, 2 * radius, flags).astype(np.uint8).tobytes()


def spectrum_of(signature: bytes) -> Array:
    """Return a normalised signature's Fourier transform round each ring, with rings weighted by area."""
    polar = np.frombuffer(signature, np.uint8).reshape(_SPOKES, _RINGS).astype(float)
    polar = (polar - polar.mean()) * np.sqrt(np.arange(_RINGS) + 0.5)
    return np.fft.rfft(polar / (np.linalg.norm(polar) + 1e-9), axis=0)


def best_turn(spectrum: Array, other: Array) -> tuple[float, complex]:
    """Return two drawings' highest correlation at any turn, and that turn of `other`, as a gain."""
    correlations = np.fft.irfft((spectrum * other.conj()).sum(1))
    return float(correlations.max()), complex(np.exp(2j * np.pi * correlations.argmax() / _SPOKES))
