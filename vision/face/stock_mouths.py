"""Draws the stock mouths and eyelids, in pencil, marker or clean lines, with a drawing's own ink.

Points are x + iy in the units of `mouth_cells`.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from ..face_records import Mood, MouthStyle
from .mouth_cells import ORIGIN, SIDE, UNIT


class Pen(NamedTuple):
    """How a set is drawn."""

    style: MouthStyle
    ink: tuple[int, ...]  # BGR
    stroke: float  # in units


class _Lips(NamedTuple):
    """An open mouth, in units."""

    half_width: float
    above: float  # how far the upper lip rises
    below: float
    roundness: float  # 1 for an ellipse, and 0 for sharp corners
    upper_teeth: float = 0.0  # their height
    lower_teeth: float = 0.0
    tongue: float = 0.0


_OPEN = {
    "B": _Lips(1.0, 0.12, 0.3, 0.45, upper_teeth=0.22, lower_teeth=0.3),
    "C": _Lips(0.92, 0.14, 0.52, 0.55, upper_teeth=0.19, tongue=0.2),
    "D": _Lips(0.88, 0.2, 0.92, 0.8, upper_teeth=0.2, tongue=0.42),
    "E": _Lips(0.58, 0.24, 0.62, 1.0, tongue=0.26),
    "F": _Lips(0.29, 0.18, 0.38, 1.0),
    "G": _Lips(0.85, 0.14, 0.16, 0.4, upper_teeth=0.5),
    "H": _Lips(0.85, 0.16, 0.68, 0.65, upper_teeth=0.16),
}
_SMILES = {Mood.HAPPY: 0.36, Mood.SAD: -0.34}  # how far the corners are above the middle
_STROKES = {MouthStyle.PENCIL: (0.05, 0.12), MouthStyle.MARKER: (0.12, 0.24), MouthStyle.CLEAN: (0.07, 0.2)}
_TEETH = np.array([250, 250, 250])  # BGR
_THROAT = np.array([48, 30, 88])
_TONGUE = np.array([128, 118, 226])
_ACROSS = -np.cos(np.linspace(0, np.pi, 49))  # from -1 to 1, and closer together at the corners


def stock_mouth(shape: str, mood: Mood, pen: Pen) -> Array:
    """Return one of Rhubarb's shapes as a BGRA cell."""
    sheet = _Sheet(pen, shape)
    smile = _SMILES[mood]
    if shape == "X":
        line = _lip_line(1, smile)
        sheet.line(line)
        for corner, neighbour in (line[[0, 8]], line[[-1, -9]]) if mood == Mood.HAPPY else ():
            across = 1j * (corner - neighbour) / abs(corner - neighbour)
            sheet.line(corner + 0.1 * across * _ACROSS, 0.75)
    elif shape == "A":
        sheet.line(_lip_line(0.86, 0.45 * smile), 1.2)
        sheet.line(0.24 * _ACROSS + 1j * (0.24 + pen.stroke + 0.2 * smile - 0.05 * _ACROSS**2), 0.6)
    else:
        _draw_open(sheet, shape, smile, pen.stroke)
    return sheet.picture()


def shut_eye(pen: Pen) -> Array:
    """Return the line of a closed eye as a BGRA cell."""
    sheet = _Sheet(pen, "lid")
    sheet.line(_lip_line(1, 0.4))
    return sheet.picture()


def fitted_pen(style: MouthStyle, ink: Sequence[int], stroke: float) -> Pen:
    """Return the pen of a style that is nearest to a drawing's own line, which is `stroke` units wide."""
    return Pen(style, tuple(ink), round(float(np.clip(stroke, *_STROKES[style])), 3))


def _lip_line(half_width: float, smile: float) -> Array:
    return half_width * _ACROSS + 1j * smile * half_width * (0.5 - _ACROSS**2)


def _draw_open(sheet: "_Sheet", shape: str, smile: float, stroke: float) -> None:
    """Draw an open mouth, from its throat to its lips. A thick line opens it further, to show as much."""
    lips = _OPEN[shape]
    bulge = (1 - _ACROSS**2) ** (1 - 0.5 * lips.roundness)
    curve = smile * (1 - lips.roundness**4) * (0.8 if smile > 0 else 1.1)
    middle = _lip_line(lips.half_width, curve) - 0.25j * curve
    upper = middle - 1j * (lips.above + 0.3 * stroke) * bulge
    lower = middle + 1j * (lips.below + 0.5 * stroke - 0.15 * curve) * bulge
    opening = np.r_[upper, lower[::-1]]
    bottom = lower[len(lower) // 2]
    turn = np.exp(1j * np.linspace(0, 2 * np.pi, 48))
    sheet.fill(opening, sheet.throat)
    if lips.tongue:
        tongue = bottom + 0.62 * lips.half_width * turn.real + 1j * (lips.tongue + stroke / 2) * turn.imag
        sheet.fill(tongue, _TONGUE, opening)
    if shape == "H":
        tongue = bottom + 0.36 * turn.real + 0.92j * (bottom - upper[len(upper) // 2]).imag * turn.imag
        sheet.fill(tongue, _TONGUE, opening)
        sheet.line(tongue, 0.45, opening)
    if lips.lower_teeth:
        sheet.fill(opening, _TEETH)
    if lips.upper_teeth:
        edge = (upper + lower) / 2 if lips.lower_teeth else upper + 1j * (lips.upper_teeth + stroke / 2)
        sheet.fill(np.r_[upper, edge[::-1]], _TEETH, opening)
        sheet.line(edge, 0.3, opening)
    if shape == "G":  # the teeth rest on the lower lip
        for index in (20, 28):
            sheet.line(np.linspace(upper[index], lower[index], 6), 0.3)
        sheet.line(lower[17:-17] + 1j * (0.14 + stroke), 0.6)
    sheet.line(np.r_[opening, opening[1:3]], is_closed=True)


class _Sheet:
    """A cell to draw on, in one style."""

    def __init__(self, pen: Pen, seed: str) -> None:
        self._pen = pen
        self._random = np.random.default_rng(zlib.crc32(seed.encode()))
        self._colour = np.zeros((SIDE, SIDE, 3), np.float32)  # multiplied by the alpha
        self._alpha = np.zeros((SIDE, SIDE), np.float32)
        self._is_pencil = pen.style == MouthStyle.PENCIL
        ink = np.array(pen.ink)
        self.throat = {MouthStyle.PENCIL: ink, MouthStyle.MARKER: 0.6 * ink + 0.25 * _THROAT}.get(
            pen.style, 0.8 * _THROAT + 0.2 * ink
        )

    def fill(self, outline: Array, colour: Array, within: Array | None = None) -> None:
        """Colour a shape in, or only its part that lies within another."""
        cover = self._coverage(outline) * (1 if within is None else self._coverage(within))
        paint = np.asarray(colour, np.float32)
        if self._pen.style != MouthStyle.CLEAN and colour is not _TEETH:
            paper = 0.17 + 0.14 * _hatching() if self._is_pencil else 0.04 + 0.025 * _hatching()
            paint = paint + np.clip(paper, 0, 1)[..., None] * (_TEETH - paint)
        self._paint(cover, paint)

    def line(
        self, points: Array, weight: float = 1.0, within: Array | None = None, is_closed: bool = False
    ) -> None:
        """Draw a line in ink. A pencil goes over it twice, and a clean line thins toward its ends."""
        along = np.linspace(0, 1, len(points))
        for pressure in (1.0, 0.55) if self._is_pencil else (1.0,):
            widths = np.full(len(points), weight * self._pen.stroke * pressure * UNIT)
            path = points
            if self._pen.style == MouthStyle.CLEAN:
                widths *= 1 if is_closed else 0.55 + 0.6 * np.sin(np.pi * along)
            else:
                waves = np.exp(2j * np.pi * (along[:, None] * (1, 2, 3) + self._random.random(3)))
                path = points + (0.014 / pressure**1.5) * waves.sum(1) * min(
                    np.abs(points - points[0]).max(), 1
                )
                widths *= 1 + 0.08 * waves.real.sum(1)
            stroke = np.zeros((SIDE, SIDE), np.uint8)
            pixels = _sixteenths(path).tolist()
            for start, end, width in zip(pixels, pixels[1:], widths, strict=False):
                cv2.line(stroke, start, end, 255, max(1, round(width - 1)), cv2.LINE_AA, 4)
            cover = stroke / np.float32(255) * (1 if within is None else self._coverage(within))
            if self._is_pencil:
                cover *= np.clip(0.92 + 0.2 * _noise(1.1), 0, 1) * pressure**0.5
            self._paint(cover, np.array(self._pen.ink, np.float32))

    def picture(self) -> Array:
        """Return the cell as BGRA. What is transparent has the ink's colour, so that no fringe shows."""
        alpha = self._alpha[..., None]
        colour = np.where(alpha > 1e-3, self._colour / np.maximum(alpha, 1e-3), self._pen.ink)
        return np.dstack([colour, 255 * alpha]).clip(0, 255).round().astype(np.uint8)

    def _coverage(self, outline: Array) -> Array:
        cover = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [_sixteenths(outline)], 255, cv2.LINE_AA, 4)
        return cover / np.float32(255)

    def _paint(self, cover: Array, paint: Array) -> None:
        self._colour += cover[..., None] * (paint - self._colour)
        self._alpha += cover * (1 - self._alpha)


@cache
def _noise(grain: float) -> Array:
    """Return noise over a cell, blurred by `grain` pixels, with a standard deviation of 1."""
    noise = cv2.GaussianBlur(
        np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32), (0, 0), grain
    )
    return noise / noise.std()


@cache
def _hatching() -> Array:
    """Return noise that is drawn out into slanting strokes."""
    strokes = cv2.filter2D(_noise(1.6), -1, np.eye(41, dtype=np.float32)[::-1])
    return strokes / strokes.std()


def _sixteenths(points: Array) -> Array:
    """Return points as (N, 2) sixteenths of a pixel, for OpenCV."""
    pixels = 16 * (ORIGIN + UNIT * points - (0.5 + 0.5j))
    return np.c_[pixels.real, pixels.imag].round().astype(np.int32)
