"""Turns a mask at the working size into a matte whose edge follows the ink at the photo's own size."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like
from . import masks
from .masks import mask_of


def soft_matte(mask: Array, like: Array) -> Array:
    """Turn a mask into a matte from 0 to 255 at the size of `like`, with an edge about a pixel wide."""
    smooth = resize_like(cv2.GaussianBlur(mask * np.uint8(255), (0, 0), 0.7), like)
    steepness = 1.5 * max(1, like.shape[0] / mask.shape[0])
    return cv2.addWeighted(smooth, steepness, smooth, 0, 127.5 - 115 * steepness)


def edge_width(photo: Array, figure: Array) -> float:
    """Return over how many pixels the ink fades into the paper, along a mask's outline in a BGR photo."""
    whiteness = masks.least_channel(photo)
    window = np.ones((13, 13), np.uint8)
    outline = masks.rim_of(figure) > 0
    steps = cv2.morphologyEx(whiteness, cv2.MORPH_GRADIENT, window)[outline]
    slopes = cv2.dilate(masks.slope_of(whiteness), window)[outline]
    return float(np.median(steps / np.maximum(slopes, 0.5)))


def trimmed_to_ink(matte: Array, balanced: Array, reach: float) -> Array:
    """Return a matte without the blank paper in its outer `reach` pixels, which would show as a white rim.

    `balanced` is the BGR photo, with its paper white.
    """
    window = masks.window_round(matte, 0.03)
    solid = mask_of(matte[window] > 127)
    ink = cv2.GaussianBlur(255 - masks.least_channel(balanced[window]), (0, 0), max(0.6, reach / 7))
    strongest = cv2.dilate(ink, np.ones((2 * round(reach) + 1,) * 2, np.uint8))
    is_paper = (ink < 0.42 * np.minimum(strongest, 190)) & (strongest > 70)
    rim = solid - masks.trim(solid, reach)
    outside = masks.parts_touching((rim & mask_of(is_paper)) | (1 - solid), 1 - solid, connectivity=4)
    kept = cv2.GaussianBlur((1 - outside) * np.uint8(255), (0, 0), max(0.7, reach / 5))
    steepness = max(1.5, reach / 3)
    trimmed = np.zeros_like(matte)
    trimmed[window] = cv2.addWeighted(kept, steepness, kept, 0, 127.5 - 110 * steepness)
    return trimmed
