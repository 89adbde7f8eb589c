"""Placements: 3x3 homographies from a puppet's unit coordinates to frame pixels.

Unit coordinates have their origin at the drawing's centre, and its longest side is 2 long.
Points and similarities are complex numbers, x + iy with y down.
"""

import cmath
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array


def similarity(gain: complex, shift: complex = 0j) -> Array:
    """Return the 3x3 matrix that takes a point to gain * point + shift."""
    return np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag], [0, 0, 1.0]])


def transform(matrix: Array, points: Array) -> Array:
    """Apply a 3x3 homography to an array of complex points."""
    x = points.real
    y = points.imag
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    return (complex(a, d) * x + complex(b, e) * y + complex(c, f)) / (g * x + h * y + i)


def pixels_at(picture: Array, points: Array) -> Array:
    """Return a one-channel picture's values at the pixels nearest to some complex points."""
    index = (points.imag + 0.5).astype(int), (points.real + 0.5).astype(int)
    return picture.take(np.ravel_multi_index(index, picture.shape, mode="clip"))


def fit_similarity(source: Array, target: Array) -> tuple[complex, complex]:
    """Return the gain and shift that take complex points `source` to `target`, by least squares."""
    source_mean = source.mean()
    target_mean = target.mean()
    centred = source - source_mean
    gain = complex(np.vdot(centred, target) / np.vdot(centred, centred))
    return gain, complex(target_mean - gain * source_mean)


def centre_of(placement: Array) -> complex:
    """Return the frame pixel on which a placement puts the drawing's centre."""
    return complex(placement[0, 2], placement[1, 2]) / float(placement[2, 2])


def gain_of(placement: Array) -> complex:
    """Return a placement's gain at the centre. Its length is pixels a unit, and its angle the turn."""
    (a, b, x), (c, d, y), (g, h, _) = (placement / placement[2, 2]).tolist()
    return complex(a - x * g + d - y * h, c - y * g - b + x * h) / 2


@dataclass(frozen=True)
class Motion:
    """A puppet's velocity in the frame: of its centre, its size and its turn."""

    travel: complex = 0j  # pixels a second
    spin: complex = 0j  # growth (real) and turn in radians (imaginary) a second

    @staticmethod
    def between(before: Array, after: Array, seconds: float) -> "Motion":
        """Return the steady motion that leads from one placement to another in some seconds."""
        travel = centre_of(after) - centre_of(before)
        return Motion(travel / seconds, cmath.log(gain_of(after) / gain_of(before)) / seconds)

    def toward(self, other: "Motion", share: float) -> "Motion":
        """Blend toward another motion by `share`. A negative share extrapolates away from it."""
        travel = self.travel + share * (other.travel - self.travel)
        return Motion(travel, self.spin + share * (other.spin - self.spin))

    def carry(self, placement: Array, seconds: float) -> Array:
        """Return a placement after some seconds of this motion."""
        centre = centre_of(placement)
        gain = cmath.exp(self.spin * seconds)
        return similarity(gain, centre * (1 - gain) + self.travel * seconds) @ placement

    def speed(self, radius: float) -> float:
        """Return the pixels a second of a typical point of a puppet that is `radius` pixels a unit."""
        return abs(self.travel) + 0.6 * radius * abs(self.spin)


AT_REST = Motion()
