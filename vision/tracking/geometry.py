"""Placements: 3x3 homographies from a puppet's unit coordinates to frame pixels.

Unit coordinates have their origin at the character's centre, and its longest side is 2 long.
Points and similarities are complex numbers, x + iy with y down.
"""

import cmath
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array


def similarity(gain: complex, shift: complex = 0j) -> Array:
    return np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag], [0, 0, 1.0]])


def transform(matrix: Array, points: Array) -> Array:
    x = points.real
    y = points.imag
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    return (complex(a, d) * x + complex(b, e) * y + complex(c, f)) / (g * x + h * y + i)


def pixels_at(picture: Array, points: Array) -> Array:
    """The nearest ones."""
    index = (points.imag + 0.5).astype(int), (points.real + 0.5).astype(int)
    return picture.take(np.ravel_multi_index(index, picture.shape, mode="clip"))


def fit_similarity(source: Array, target: Array) -> tuple[complex, complex]:
    """The least-squares gain and shift."""
    source_mean = source.mean()
    target_mean = target.mean()
    centred = source - source_mean
    gain = complex(np.vdot(centred, target) / np.vdot(centred, centred))
    return gain, complex(target_mean - gain * source_mean)


def centre_of(placement: Array) -> complex:
    return complex(placement[0, 2], placement[1, 2]) / float(placement[2, 2])


def gain_of(placement: Array) -> complex:
    """Size in pixels a unit, and turn, at the centre."""
    (a, b, x), (c, d, y), (g, h, _) = (placement / placement[2, 2]).tolist()
    return complex(a - x * g + d - y * h, c - y * g - b + x * h) / 2


@dataclass(frozen=True)
class Motion:
    """A velocity, or a change of one."""

    travel: complex = 0j  # pixels a second
    spin: complex = 0j  # growth (real) and turn in radians (imaginary) a second

    @staticmethod
    def between(before: Array, after: Array, seconds: float) -> "Motion":
        travel = centre_of(after) - centre_of(before)
        return Motion(travel / seconds, cmath.log(gain_of(after) / gain_of(before)) / seconds)

    def toward(self, other: "Motion", share: float) -> "Motion":
        travel = self.travel + share * (other.travel - self.travel)
        return Motion(travel, self.spin + share * (other.spin - self.spin))

    def carry(self, placement: Array, seconds: float) -> Array:
        centre = centre_of(placement)
        gain = cmath.exp(self.spin * seconds)
        return similarity(gain, centre * (1 - gain) + self.travel * seconds) @ placement

    def speed(self, radius: float) -> float:
        """Pixels a second of a typical point of a puppet that is `radius` pixels a unit."""
        return abs(self.travel) + 0.6 * radius * abs(self.spin)


AT_REST = Motion()
