"""Measures how strongly each pixel of a sheet is drawn on, whatever the light."""

from functools import cache, reduce

import cv2
import numpy as np

from ...common.arrays import Array
from . import masks
from .masks import mask_of

# Rows turn the absorption of B, G and R into darkness and two hues.
_OPPONENT = np.array([[0.114, 0.587, 0.299], [0, -1, 1], [1, -0.5, -0.5]], np.float32)


def ink_strength(photo: Array, sheet: Array, brightness: Array) -> Array:
    """Return a float map that is over 1 where there is surely ink, and 0 off the sheet.

    Lines are measured against the paper right beside them, so shadows do not count and faint
    pencil does. Filled areas have no paper beside them, and must be clearly dark or coloured.
    """
    size = masks.longest_side(sheet)
    relative = photo / np.maximum(brightness, 8)[..., None]
    blank = _blank_paper(relative, sheet)
    absorbed = cv2.transform(1 - relative / _paper_tint(relative, blank), _OPPONENT)
    absorbed[sheet == 0] = 0
    fills = _fill_strength(absorbed, blank)
    return np.maximum(_line_strength(absorbed, blank, sheet, size), fills) * sheet


def _paper_tint(relative: Array, blank: Array) -> Array:
    """Return the median BGR of the blank paper, relative to its brightness."""
    return np.maximum(np.median(relative[blank > 0][::7], axis=0), 0.05)


def _blank_paper(relative: Array, sheet: Array) -> Array:
    """Return a mask of the whitest parts of the sheet."""
    whiteness = cv2.GaussianBlur(masks.least_channel(relative), (0, 0), 1.5)
    return mask_of(whiteness >= np.percentile(whiteness[sheet > 0], 90) - 0.1) & sheet


def _fill_strength(absorbed: Array, blank: Array) -> Array:
    """Return how dark or coloured each pixel is, where over 1 is surely a filled area."""
    smooth = cv2.GaussianBlur(absorbed, (0, 0), 1.0)
    noise = [masks.noise_of(smooth[..., channel][blank > 0]) for channel in range(3)]
    dark = smooth[..., 0] / max(0.25, 6 * noise[0])
    coloured = np.hypot(smooth[..., 1] / max(0.16, 7 * noise[1]), smooth[..., 2] / max(0.2, 7 * noise[2]))
    return np.maximum(dark, coloured)


def _line_strength(absorbed: Array, blank: Array, sheet: Array, size: int) -> Array:
    """Return how much each pixel stands out as a line, where over 1 is surely one.

    Averaging along short strokes of every direction lifts a faint line out of the noise.
    """
    odd_width = max(round(size / 28) | 1, 9)
    lines = (absorbed - _surroundings(absorbed, odd_width)) * sheet[..., None]
    smooth = cv2.GaussianBlur(lines, (0, 0), 0.8)
    # In a bold drawing a faint mark is a smudge. In a faint one it is the drawing.
    contrast = -masks.least_channel(-np.abs(smooth))
    boldness = np.percentile(contrast[sheet > 0][::3], 99.3)
    least_contrast = np.full(sheet.shape, np.clip(0.2 * boldness, 0.02, 0.08), np.float32)
    # A faint drawing may share the page with a bold one.
    is_bold = cv2.morphologyEx(
        mask_of(contrast > 0.15), cv2.MORPH_DILATE, np.ones((size // 5 | 1,) * 2, np.uint8)
    )
    least_contrast[is_bold == 0] = min(least_contrast.max(), 0.04)
    strokes = [cv2.filter2D(lines, -1, kernel) for kernel in _stroke_kernels()]
    noise = np.array([masks.noise_of(strokes[1][..., channel][blank > 0]) for channel in range(3)])
    levels = np.maximum(least_contrast[..., None], 5.5 * noise.astype(np.float32))
    # JPEG leaves ripples of colour round a coloured line.
    hues = cv2.magnitude(*cv2.split(cv2.GaussianBlur(absorbed, (0, 0), 1.5))[1:])
    ripples = 0.4 * cv2.dilate(hues * (hues > 0.12), np.ones((61, 61), np.uint8))
    levels[..., 1:] = np.maximum(levels[..., 1:], ripples[..., None])
    weights = 1 / levels**2

    def strength(values: Array) -> Array:
        values = cv2.max(values, (0, -9, -9, 0))  # ink is never lighter than paper
        return cv2.sqrt(cv2.transform(values * values * weights, np.ones((1, 3))))

    strongest_stroke = reduce(cv2.max, map(strength, strokes))
    # The strokes smear a bold line sideways, so a pixel must also be dark itself.
    return np.minimum(strongest_stroke, 2 * strength(smooth))


def _surroundings(absorbed: Array, width: int) -> Array:
    """Return what each pixel would be without the lines through it, by a median `width` pixels wide."""
    levels = np.clip(absorbed * 400 + 128.5, 0, 255).astype(np.uint8)
    around = (cv2.medianBlur(levels, width).astype(np.float32) - 128) / 400
    smooth = cv2.GaussianBlur(absorbed[..., 0], (0, 0), 1.5)
    paper = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, np.ones((2 * width + 1,) * 2, np.uint8))
    # Where lines crowd, their median is ink. The paper there has the colour of paper anywhere.
    crowded = around[..., 0] > paper + 0.05
    around[crowded, 0] = paper[crowded] + 0.05
    coloured = np.abs(around[..., 1:]).max(axis=2) > 0.1
    around[crowded | coloured, 1:] = 0
    return around


@cache
def _stroke_kernels() -> list[Array]:
    """Return eight 9x9 kernels, each of which averages along one direction."""
    y, x = np.mgrid[-4:5, -4:5]
    kernels = []
    for angle in np.linspace(0, np.pi, 8, endpoint=False):
        along = x * np.cos(angle) + y * np.sin(angle)
        across = y * np.cos(angle) - x * np.sin(angle)
        kernel = np.exp(-0.5 * ((along / 3.2) ** 2 + (across / 0.7) ** 2))
        kernels.append((kernel / kernel.sum()).astype(np.float32))
    return kernels
