"""The picture that the audience sees: the photo, white-balanced and cut out."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from ..records import Cutout
from . import masks
from .masks import mask_of
from .page import Page


def display_art(cutout: Cutout, page: Page, white_balance: bool) -> tuple[Array, Array]:
    """Return BGRA art cropped to the drawing, and its four corners.

    The corners are pixels of the photo as x + iy, anticlockwise from bottom left.
    """
    window = masks.window_round(cutout.matte, 0.02)
    matte = cutout.matte[window]
    if cutout.original is not None and not white_balance:
        art = _original_within(cutout.original[window], matte, cutout.paper[window])
    else:
        art = cv2.merge([_without_fringe(page.shown(white_balance, window), matte, white_balance), matte])
    return art, corners_of(window)


def corners_of(window: tuple[slice, slice]) -> Array:
    """Return the corners of some rows and columns, as pixels x + iy, anticlockwise from bottom left."""
    rows, columns = window
    x = np.array([columns.start, columns.stop, columns.stop, columns.start])
    y = np.array([rows.stop, rows.stop, rows.start, rows.start])
    return x + 1j * y - (0.5 + 0.5j)


def _original_within(original: Array, matte: Array, uncut: Array) -> Array:
    """Return BGRA art as it is, but for what its matte has lost or gained against the matte `uncut`."""
    art = original.copy()
    is_cut = matte < uncut
    art[is_cut, 3] = original[is_cut, 3] * (matte[is_cut] / uncut[is_cut])
    art[matte > uncut, 3] = matte[matte > uncut]
    return art


def _without_fringe(colour: Array, matte: Array, is_on_white: bool) -> Array:
    """Return BGR art whose edge has the drawing's own colour. In a photo the edge is part background."""
    side = max(3, max(matte.shape) // 400 * 2 + 1)
    kernel = np.ones((side, side), np.uint8)
    core = mask_of(cv2.erode(matte, kernel) >= 200)
    if is_on_white:  # which also serves a line that is too thin to have a core
        return cv2.copyTo(colour, core, cv2.erode(colour, kernel))
    reach = (2 * side + 1,) * 2
    weight = cv2.blur(core.astype(np.float32), reach)[..., None]
    inner = cv2.blur(colour * core[..., None].astype(np.float32), reach) / np.maximum(weight, 1e-6)
    return np.where((core[..., None] == 0) & (weight > 0.02), inner.round().astype(np.uint8), colour)


def outline(art: Array, corners: Array) -> Array:
    """Return the art's outermost points in 32 directions, as x + iy in the space of its corners."""
    height, width = art.shape[:2]
    solid = mask_of(art[..., 3] > np.median(art[art[..., 3] > 0, 3]) // 2)
    pixels = np.vstack(masks.outlines(solid))[:, 0] + 0.5
    top_left = corners[3]
    across = corners[2] - top_left
    down = corners[0] - top_left
    points = top_left + pixels[:, 0] / width * across + pixels[:, 1] / height * down
    directions = np.exp(2j * np.pi * np.arange(32) / 32)
    outermost = (points * directions[:, None]).real.argmax(1)
    return points[np.unique(outermost)]


def thumbnail(art: Array, side: int) -> Array:
    """Return a BGRA square of `side` pixels, with the art scaled to fit in its middle."""
    small = shrink(art, side)
    ratio = side / max(small.shape[:2])
    small = cv2.resize(small, None, fx=ratio, fy=ratio)[:side, :side]
    height, width = small.shape[:2]
    top = (side - height) // 2
    left = (side - width) // 2
    return np.pad(small, ((top, side - height - top), (left, side - width - left), (0, 0)))


def matte_preview(cutout: Cutout, longest: int) -> Array:
    """Return the BGR photo, at most `longest` pixels a side, with what is cut away dimmed and tinted."""
    return dimmed_outside(shrink(cutout.photo, longest), cutout.matte)


def dimmed_outside(photo: Array, matte: Array) -> Array:
    """Return a BGR photo that is dim and blue outside a matte of any size."""
    kept = resize_like(matte, photo).astype(np.float32) / 255
    # Nothing is pure black or white, so that a stroke of either can be told from the picture.
    shown = cv2.convertScaleAbs(photo, alpha=0.72, beta=40)
    dimmed = cv2.add(photo // 4, (120, 70, 40, 0))
    return cv2.blendLinear(shown, dimmed, kept, 1 - kept)


def painted_matte(cutout: Cutout, canvas: Array) -> Array:
    """Return the matte as changed by `canvas`, its preview with paint on it: white keeps, black cuts."""
    before = matte_preview(cutout, max(canvas.shape)).astype(np.float32)
    change = canvas - before
    whitened = resize_like((change / (255 - before)).min(axis=2), cutout.matte)
    blackened = resize_like((-change / before).min(axis=2), cutout.matte)
    keep = _stroke_matte(whitened)
    cut = _stroke_matte(blackened)
    return np.minimum(np.maximum(cutout.matte, keep), 255 - cut)


def _stroke_matte(opacity: Array) -> Array:
    """Return a matte that rises from 0 to 255 as the paint's opacity goes from 0.3 to 0.55."""
    return np.clip(1020 * (opacity - 0.3), 0, 255).astype(np.uint8)
