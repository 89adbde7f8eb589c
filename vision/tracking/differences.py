"""Where two look-alikes differ, and which of them a frame shows in those places.

Both are compared in small windows. A window counts for the drawing that matches it if the other does not,
so one that is under a hand or blurred away counts for neither.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...common.arrays import Array
from .align import Fit
from .frame import Frame
from .geometry import gain_of, transform
from .model import SHARP, Model, Smear

SIDE = 11  # samples along a window
MOST_WINDOWS = 40  # for a pair of drawings
# Two photos differ in a window whose mismatch is this many times their usual one, kept within these limits.
_UNUSUAL = 10
_LEAST_MISMATCH = 0.05, 0.14
_LEAST_STRENGTH = 1.5  # of all the windows together. Two photos of one drawing may differ by less
_SPACING = 0.012  # units between samples. A window may also shift by this much, since paper bends
_BLANK_WEIGHT = 0.25  # of a window in which a drawing has no lines, as a hand or a blur has none


@dataclass(frozen=True)
class Differences:
    """The K windows in which a puppet's drawing differs most from a look-alike's."""

    centres: Array  # (K,) in the puppet's units
    mismatches: Array  # (K,) between the two photos
    strengths: Array  # (K,) from 0 to 1
    is_widespread: bool  # as between copies by hand. Then one's fit does not say exactly where the other lies


_NO_DIFFERENCES = Differences(np.zeros(0, complex), np.zeros(0), np.zeros(0), False)


class Votes(NamedTuple):
    """The share of their differences in which a frame shows each of two look-alikes."""

    own: float
    rival: float


class Comparison(NamedTuple):
    """How K windows of a frame compare with one puppet."""

    mismatches: Array  # (K,) from 0 for the same to about 1
    trust: Array  # (K,) from 0 to 1: how far a match can be believed
    weights: Array  # (K,)

    def at(self, rows: Array) -> "Comparison":
        """Return the comparison of some of the windows."""
        return Comparison(self.mismatches[rows], self.trust[rows], self.weights[rows])

    def share(self, differences: Differences, rival_mismatches: Array) -> float:
        """Return the share of some differences in which the puppet matches, and much better than a rival."""
        is_close = np.clip((0.4 - self.mismatches) / 0.2, 0, 1)
        is_closer = np.clip((rival_mismatches / (self.mismatches + 0.012) - 1.6) / 1.2, 0, 1)
        weights = self.weights * differences.strengths
        return float((is_close * is_closer * self.trust) @ weights / (weights.sum() + 0.2))


def find_differences(model: Model, other: Model, to_other: Array, resolution: float) -> Differences:
    """Compare two photos at `resolution` pixels a unit. `to_other` takes the first's units to the other's."""
    spacing = _spacing(resolution)
    stride = 0.4 * SIDE * spacing
    across = np.arange(model.low.real, model.high.real + stride, stride)
    down = np.arange(model.low.imag, model.high.imag + stride, stride)
    centres = (across + 1j * down[:, None]).ravel()
    # Past the paper's edge lies the table in a photo, but anything in a frame.
    corners = centres[:, None] + 0.7 * SIDE * spacing * np.array(
        [1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j, 1, -1, 1j, -1j]
    )
    is_inside = (model.on_sheet(corners) & other.on_sheet(transform(to_other, corners))).all(1)
    centres = centres[is_inside & model.on_paper(centres) & other.on_paper(transform(to_other, centres))]
    if len(centres) == 0:
        return _NO_DIFFERENCES
    points = _windows(centres, spacing)
    own = _sample_photo(model, points, np.eye(3), resolution)
    others = _sample_photo(other, points, to_other, resolution / abs(gain_of(to_other)))
    own_contrasts = own.std((1, 2))
    other_contrasts = others.std((1, 2))
    usual = float(np.percentile(own_contrasts, 85))
    has_lines = own_contrasts > 0.5 * usual
    if not has_lines.any():
        return _NO_DIFFERENCES
    gain = float(np.median(own_contrasts[has_lines] / (other_contrasts[has_lines] + 0.1)))
    floor = _noise_floor(usual)
    mismatches = np.minimum(
        _mismatches(own, others, np.full(len(own), gain), floor),
        _mismatches(gain * others, own, np.ones(len(own)), floor),
    )
    contrasts = np.maximum(own_contrasts, gain * other_contrasts)
    least = np.clip(_UNUSUAL * np.percentile(mismatches[has_lines], 60), *_LEAST_MISMATCH)
    differs = (mismatches > least) & (contrasts > 1.5 * floor)
    strengths = differs * np.minimum(0.3 * mismatches / least, 1) * np.minimum(contrasts / (4 * floor), 1)
    if strengths.sum() < _LEAST_STRENGTH:
        return _NO_DIFFERENCES
    ranked = np.argsort(-strengths * contrasts, kind="stable")[: np.count_nonzero(differs)]
    chosen = ranked[: 2 * MOST_WINDOWS : 2] if len(ranked) > 2 * MOST_WINDOWS else ranked[:MOST_WINDOWS]
    is_widespread = bool(len(ranked) > 0.2 * np.count_nonzero(contrasts > 1.5 * floor))
    return Differences(centres[chosen], mismatches[chosen], strengths[chosen], is_widespread)


def vote(differences: Differences, own: Comparison, rival: Comparison) -> Votes:
    """Count the windows that show each of two look-alikes, given the frame's comparison with each."""
    return Votes(own.share(differences, rival.mismatches), rival.share(differences, own.mismatches))


def compare(frame: Frame, level: int, places: Array, model: Model, placement: Array, fit: Fit) -> Comparison:
    """Compare windows of one level of a frame with a placed puppet. `places` are their centres in pixels.

    `fit` is the puppet's or a look-alike's, and tells which parts of the sheet show.
    """
    count = len(places)
    is_matched = fit.matches > 0.5
    if not is_matched.any():
        return Comparison(np.ones(count), np.zeros(count), np.ones(count))
    distances = np.abs(places.astype(np.complex64)[:, None] - fit.places.astype(np.complex64))
    # The nearest patch that matches gives the light on each window.
    references, nearest = np.unique(distances[:, is_matched].argmin(1), return_inverse=True)
    resolution = fit.radius / 2**level
    points = _windows(np.r_[places, fit.places[is_matched][references]], fit.radius * _spacing(resolution))
    smear = fit.smear.within(fit.to_units @ placement)
    drawn = _sample_photo(model, points, np.linalg.inv(placement), abs(gain_of(placement)) / 2**level, smear)
    seen = _sample(frame.level(level), points * 0.5**level)
    light = (seen.mean((1, 2)) + 8) / (drawn.mean((1, 2)) + 8)
    near_light = light[count:][nearest]
    seen_contrasts = seen[count:].std((1, 2))
    gains = near_light * np.median(seen_contrasts / (light[count:] * drawn[count:].std((1, 2)) + 0.1))
    floor = _noise_floor(float(np.median(seen_contrasts)))
    mismatches = _mismatches(seen[:count], drawn[:count], gains, floor)
    # Blank paper is believed only in its own tone, and among parts that show.
    has_lines = np.clip(gains * drawn[:count, 2:-2, 2:-2].std((1, 2)) / floor - 0.8, 0, 1)
    in_tone = np.clip((0.18 - np.abs(np.log(light[:count] / near_light))) / 0.08, 0, 1)
    nearness = np.exp(-np.minimum((distances / (0.3 * fit.radius)) ** 2, 20))
    in_the_open = np.clip((nearness @ fit.matches / nearness.sum(1) - 0.5) / 0.25, 0, 1)
    width, height = frame.size
    in_view = (places.real > 0) & (places.real < width) & (places.imag > 0) & (places.imag < height)
    trust = in_view * np.maximum(has_lines, in_tone * in_the_open)
    return Comparison(mismatches, trust, np.maximum(has_lines, _BLANK_WEIGHT))


def _mismatches(seen: Array, drawn: Array, gains: Array, floor: float) -> Array:
    """Return how unlike K pairs of windows are at their best shift, from 0 for the same to about 1.

    `gains` is the contrast that is expected of `seen`, against `drawn`. Contrast under `floor` is noise.
    """
    count = len(seen)
    target = seen[:, 1:-1, 1:-1].reshape(count, -1, 1)
    target = target - target.mean(1, keepdims=True)
    shifted = sliding_window_view(drawn, (1, SIDE, SIDE)).reshape(count, 9, -1)
    shifted = shifted - shifted.mean(2, keepdims=True)
    seen_energy = (target**2).sum(1)
    drawn_energy = np.einsum("ksp,ksp->ks", shifted, shifted)
    product = (shifted @ target)[..., 0]
    gain = np.clip(product / (drawn_energy + 1e-3), 0.65 * gains[:, None], 1.5 * gains[:, None])
    energy = seen_energy + gain**2 * drawn_energy
    return ((energy - 2 * gain * product) / (energy + 2 * (SIDE * floor) ** 2)).min(1)


def _noise_floor(usual_contrast: float) -> float:
    """Return the contrast under which a window is blank, given that of a drawing's lines, in grey levels."""
    return min(max(0.16 * usual_contrast, 1.5), 5.0)


def _spacing(resolution: float) -> float:
    """Return the units between a window's samples, at some pixels a unit."""
    return max(_SPACING, 0.6 / resolution)


def _windows(centres: Array, spacing: float) -> Array:
    """Return the points of a square window round each centre, with a border of one sample."""
    steps = spacing * (np.arange(SIDE + 2) - (SIDE + 1) / 2)
    return centres.astype(np.complex64)[:, None, None] + (steps + 1j * steps[:, None]).astype(np.complex64)


def _sample_photo(
    model: Model, points: Array, to_units: Array, resolution: float, smear: Smear = SHARP
) -> Array:
    """Return a puppet's grey photo at some windows' points, as a frame would show it."""
    look = model.look(resolution)
    places = cv2.perspectiveTransform(_as_pairs(points), look.to_pixels @ to_units)
    values = cv2.remap(look.smeared(smear), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(points.shape)


def _sample(picture: Array, points: Array) -> Array:
    """Return a grey picture's values at some windows' points."""
    values = cv2.remap(picture, _as_pairs(points), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(points.shape).astype(np.float32)


def _as_pairs(points: Array) -> Array:
    """Return K windows' complex points as OpenCV takes them: (K, samples, 2)."""
    return points.view(np.float32).reshape(len(points), -1, 2)
