"""The picture that the audience sees: the photo, white-balanced and cut out."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from ..records import Cutout
from . import masks
from .masks import mask_of


def display_art(cutout: Cutout, white_balance: bool) -> tuple[Array, Array]:
    """Return BGRA art cropped to the drawing, and its four corners.

    The corners are pixels of the photo as x + iy, anticlockwise from bottom left.
    """
    rows, columns = masks.window_round(cutout.matte, 0.02)
    photo = white_balanced(cutout) if white_balance else cutout.photo
    colour = photo[rows, columns]
    matte = cutout.matte[rows, columns]
    # The matte's edge is part paper, which would show as a pale fringe on a dark backdrop.
    kernel_side = max(3, max(cutout.matte.shape) // 400 * 2 + 1)
    kernel = np.ones((kernel_side, kernel_side), np.uint8)
    edge = cv2.erode(matte, kernel) < 200
    defringed = np.where(edge[..., None], cv2.erode(colour, kernel), colour)
    art = np.dstack([defringed, matte])
    x = np.array([columns.start, columns.stop, columns.stop, columns.start])
    y = np.array([rows.stop, rows.stop, rows.start, rows.start])
    return art, x + 1j * y - (0.5 + 0.5j)


def outline(art: Array, corners: Array) -> Array:
    """Return the art's outermost points in 32 directions, as x + iy in the space of its corners."""
    height, width = art.shape[:2]
    solid = mask_of(art[..., 3] > art[..., 3].max() // 2)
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


def white_balanced(cutout: Cutout) -> Array:
    """Return the BGR photo with the light divided out, as the blank paper round the drawing shows it."""
    small = shrink(cutout.photo, 400)
    paper = mask_of(resize_like(cutout.paper, small) > 127)
    matte = mask_of(resize_like(cutout.matte, small) > 127)
    blank = masks.trim(paper, 2) & (1 - masks.grow(matte, 1.5))
    if blank.sum() < 30:
        return cutout.photo
    brightness = small.max(axis=2)
    # A coloured area that the user has cut away is not paper.
    smooth = cv2.blur(small, (3, 3))
    tint = smooth / np.maximum(smooth.max(axis=2, keepdims=True), 1)
    off_tint = np.abs(tint - np.median(tint[blank > 0], axis=0)).max(axis=2)
    paper_like = off_tint <= max(0.1, np.median(off_tint[blank > 0]))
    paper_brightness = np.median(brightness[(blank > 0) & paper_like])
    blank &= mask_of(paper_like & (brightness >= 0.5 * paper_brightness))
    white = masks.spread(small.astype(np.float32), blank, masks.longest_side(paper) / 25)
    light = resize_like(np.clip(white, 8, 255).astype(np.uint8), cutout.photo)
    # A little over white, so that the paper's grain does not show as grey.
    return cv2.divide(cutout.photo, light, scale=260)


def matte_preview(cutout: Cutout, longest: int) -> Array:
    """Return the BGR photo, at most `longest` pixels a side, with what is cut away dimmed and tinted."""
    photo = shrink(cutout.photo, longest)
    kept = resize_like(cutout.matte, photo).astype(np.float32) / 255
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
