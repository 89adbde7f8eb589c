"""Estimates the light that falls on a sheet, hard shadows included, and divides it out."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like
from . import masks
from .masks import mask_of

SOFTEST_EDGE = 4.5  # pixels at the ink's working size. A wider edge is a shadow's


def paper_brightness(photo: Array, sheet: Array) -> Array:
    """Return a float map of how bright blank paper would be, at each pixel of a BGR photo."""
    size = masks.longest_side(sheet)
    smooth = cv2.medianBlur(photo, 5)
    grey = cv2.cvtColor(smooth, cv2.COLOR_BGR2GRAY)
    coloured = masks.grow(_coloured(smooth, sheet), 2) & sheet
    if masks.solidity(sheet) < 0.9:  # a cutout's drawing may reach its edge, as only a shadow does on a page
        return _closed(_under_fills(_closed(grey, sheet, 0.04 * size), coloured, sheet), sheet, 0.45 * size)
    unsmoothed = cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY)
    blur = _blur_of(unsmoothed)
    softest = max(SOFTEST_EDGE, 1.4 * blur)
    # A phone's sharpening puts a halo beside each line, which is brighter than the paper.
    grey = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((max(1, round(4 * (blur - 3))) | 1,) * 2, np.uint8))
    ground = _closed(grey, sheet, 0.04 * size)
    # A line that runs along a shadow's edge makes that look sharp.
    wide_edges = _sharp_edges(ground, softest) & (1 - masks.grow(mask_of(grey < 0.8 * ground), 6))
    lines = _sharp_edges(unsmoothed, softest) & masks.trim(sheet, 8)
    drawn = (coloured | masks.fill_holes(masks.grow(lines, 2))) & sheet
    ground = _under_fills(ground, drawn, sheet)
    lit = _closed(ground, sheet, 0.45 * size)
    shaded = np.minimum(_without_enclosed_dark(ground, sheet), lit)
    fills = masks.grow(masks.trim(drawn, 7), 8)
    return np.where(_shadows(lit, shaded, wide_edges, fills, sheet) > 0, shaded, lit)


def _under_fills(brightness: Array, drawn: Array, sheet: Array) -> Array:
    """Raise a map within the mask `drawn`, which hides the light, to the dimmest paper beside it."""
    if not 0 < cv2.countNonZero(drawn) < 0.9 * cv2.countNonZero(sheet):
        return brightness
    size = masks.longest_side(sheet)
    beside = masks.spread(brightness, sheet - drawn, size / 50)
    return np.maximum(brightness, cv2.erode(beside, np.ones((size // 14 | 1,) * 2, np.uint8)) * drawn)


def _shadows(lit: Array, shaded: Array, sharp_edges: Array, fills: Array, sheet: Array) -> Array:
    """Return a mask of where the map `shaded` is below `lit` because of a shadow, and not because of ink.

    A shadow has a soft edge, and joins the sheet's own edge or a shadow that is wide enough to be in `lit`.
    """
    dark = mask_of(shaded < 0.95 * lit) & sheet
    outline = (dark - cv2.erode(dark, None)) & masks.trim(sheet, 8) & (1 - masks.grow(fills, 4))
    if outline.any():
        sharp_share = masks.spread(masks.grow(sharp_edges, 4).astype(np.float32), outline, 12)
        dark &= mask_of((sharp_share < 0.5) | (shaded > 0.9 * lit))
    sources = (masks.rim_of(sheet) | mask_of(lit < 0.85 * lit[sheet > 0].max())) & sheet & (1 - fills)
    on_paper = masks.parts_touching(dark & (1 - fills), masks.grow(sources, 3))
    deep = on_paper & mask_of(shaded < 0.88 * lit)
    return masks.grow(on_paper | masks.parts_touching(dark, deep), 8)


def _steps_and_slopes(grey: Array) -> tuple[Array, Array]:
    """Return how much the log brightness changes across each pixel's neighbourhood, and at the pixel."""
    brightness = cv2.log(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8) + 8)
    steps = cv2.morphologyEx(brightness, cv2.MORPH_GRADIENT, np.ones((15, 15), np.uint8))
    return steps, masks.slope_of(brightness)


def _blur_of(grey: Array) -> float:
    """Return the width of a photo's sharper edges, in pixels. In a blurry photo even ink has soft ones."""
    steps, slopes = _steps_and_slopes(grey)
    is_edge = (
        (steps > 0.15) & (slopes > 0.02) & (slopes >= 0.9 * cv2.dilate(slopes, np.ones((7, 7), np.uint8)))
    )
    return float(np.percentile(steps[is_edge] / slopes[is_edge], 25)) if is_edge.any() else 0.0


def _sharp_edges(grey: Array, softest: float) -> Array:
    """Return a mask of the edges that are under `softest` pixels wide, and so are not a shadow's."""
    steps, slopes = _steps_and_slopes(grey)
    return mask_of((steps < softest * slopes) & (steps > 0.1))


def _coloured(photo: Array, sheet: Array) -> Array:
    """Return a mask of what differs more from the paper's hue than a shadow does."""
    logs = cv2.log(photo.astype(np.float32) + 16)
    hues = cv2.transform(logs, np.array([[0, -1, 1], [1, -0.5, -0.5]], np.float32))
    whiteness = masks.least_channel(photo)
    is_palest = (sheet > 0) & (whiteness >= np.percentile(whiteness[sheet > 0][::5], 85))
    return mask_of(cv2.magnitude(*cv2.split(hues - np.median(hues[is_palest][::3], axis=0))) > 0.2)


def _closed(values: Array, sheet: Array, width: float) -> Array:
    """Paint over dark marks narrower than `width`. The edge of a wide shadow stays where it is."""
    square = np.ones((round(width) | 1,) * 2, np.uint8)
    lifted = cv2.dilate(values.astype(np.uint8) * sheet, square)
    return cv2.erode(np.where(sheet > 0, lifted, np.uint8(255)), square).astype(np.float32)


def _without_enclosed_dark(brightness: Array, sheet: Array) -> Array:
    """Raise each dark area to the level that encloses it. A shadow comes in from the edge, and so stays."""
    rim = masks.rim_of(sheet)
    raised = brightness.copy()
    darkest, brightest = np.percentile(brightness[sheet > 0][::11], (0.2, 99))
    levels, step = np.linspace(darkest, brightest, 32, retstep=True)
    for level in levels:
        dark = mask_of(brightness < level) & sheet
        raised[dark > masks.parts_touching(dark, rim)] = level + step / 2
    return raised


def paper_colour(photo: Array, brightness: Array, sheet: Array, drawn: Array) -> Array:
    """Return a float BGR map of the colour that is to come out white, from the paper round a mask of ink.

    Paper inside a figure counts too where it is nearly as white, since the light there may differ.
    """
    size = masks.longest_side(sheet)
    free = sheet & (1 - masks.grow(drawn, 2))
    # An open outline may hold a pale fill, so paper that is clear of every drawing is surest.
    hulls = [
        cv2.convexHull(outline) for outline in masks.outlines(masks.grow(drawn & masks.trim(sheet, 8), 3))
    ]
    clear = sheet.copy()
    for hull in hulls:
        cv2.fillConvexPoly(clear, hull, 0)
    blank = free & clear
    if cv2.countNonZero(blank) < 0.15 * cv2.countNonZero(sheet):
        blank = free & (1 - masks.fill_holes(masks.grow(drawn, 3)))
    if cv2.countNonZero(blank) < 30:
        blank = free if cv2.countNonZero(free) >= 30 else sheet
    shade = np.maximum(cv2.GaussianBlur(brightness, (0, 0), 1.5), 8)[..., None]
    shade[sheet == 0] = masks.spread(shade, sheet, size / 50)[sheet == 0]
    relative = photo / shade
    smooth = cv2.blur(relative, (3, 3))
    white = masks.spread(relative, blank, size / 25)
    gains = smooth / np.maximum(white, 0.02)
    least = masks.least_channel(gains)
    is_grey = -masks.least_channel(-gains) - least < 0.05
    alike = free & mask_of((least > 0.9) & is_grey)
    white = masks.spread(relative, alike if alike.any() else blank, size / 60)
    grain = masks.noise_of(masks.least_channel(relative / np.maximum(white, 0.02))[blank > 0])
    # A little under the paper's own colour, so that its grain does not show as grey.
    return white * shade * float(np.clip(1 - 3 * grain, 0.92, 0.98))


def tinted(photo: Array, white: Array) -> Array:
    """Return a mask of the areas of a BGR photo whose hue is not that of the colour map `white`."""
    gains = cv2.GaussianBlur(photo / np.maximum(white, 8), (0, 0), 2)
    saturation = 1 + masks.least_channel(gains) / masks.least_channel(-gains - 1e-3)
    return cv2.morphologyEx(mask_of(saturation > 0.08), cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))


def balanced(photo: Array, white: Array) -> Array:
    """Return a BGR photo with the colour map `white`, of any size, made white."""
    return cv2.divide(photo, resize_like(np.clip(white, 8, 255).astype(np.uint8), photo), scale=255)
