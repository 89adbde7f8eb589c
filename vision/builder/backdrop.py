"""Finds art on a background that is not white paper, where it may be lighter as well as darker."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import masks
from .masks import mask_of


def is_coloured(photo: Array, sheet: Array) -> bool:
    """Return whether the background along a sheet's edge is too dark or colourful to be white paper."""
    rim = photo[(sheet > masks.trim(sheet & (1 - masks.border_of(sheet)), 4))]
    palest = rim[rim.min(axis=1) >= np.percentile(rim.min(axis=1), 50)]
    colour = np.median(palest, axis=0)
    pixels = photo[sheet > 0][::5]
    whitest = np.median(pixels[pixels.min(axis=1) >= np.percentile(pixels.min(axis=1), 96)], axis=0)
    has_whiter_art = whitest.min() > 1.2 * colour.min() and _saturation(whitest) < _saturation(colour) - 0.15
    return bool(has_whiter_art) or not _is_paper_colour(colour, float(np.percentile(pixels.max(axis=1), 99)))


def _saturation(colour: Array) -> float:
    return float(1 - colour.min() / max(colour.max(), 1))


def _is_paper_colour(colour: Array, brightest: float) -> bool:
    """Return whether white paper could have a BGR colour, in a picture whose brightest level is given."""
    blue, green, red = colour
    is_lamplight = red >= green >= blue and 0.2 * (red - blue) <= red - green <= 0.8 * (red - blue)
    return bool(colour.max() > 0.6 * brightest and _saturation(colour) < (0.45 if is_lamplight else 0.22))


def contrast_strength(photo: Array, sheet: Array) -> Array:
    """Return a float map that is over 1 where a BGR photo surely differs from its sheet's plain colour."""
    colours = cv2.cvtColor(cv2.GaussianBlur(photo, (0, 0), 0.7).astype(np.float32) / 255, cv2.COLOR_BGR2Lab)
    colours[..., 0] *= 0.7  # shade changes lightness most
    rim = sheet > masks.trim(sheet & (1 - masks.border_of(sheet)), 6)
    distance = np.linalg.norm(colours - np.median(colours[rim], axis=0), axis=2)
    for _ in range(3):
        level = max(5.0, 3 * float(np.median(distance[rim])))
        plain = masks.trim(mask_of(distance < level), 2) & sheet
        if not plain.any():
            break
        distance = np.linalg.norm(
            colours - masks.spread(colours, plain, masks.longest_side(sheet) / 12), axis=2
        )
    return distance / max(8.0, 4.5 * float(np.median(distance[rim]))) * sheet


def is_plain(photo: Array) -> bool:
    """Return whether most of a BGR picture's border has one smooth colour."""
    small = shrink(photo, 200)
    colours = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_BGR2Lab) * (0.4, 1, 1)
    rim = colours[masks.grow(masks.border_of(small[..., 0]), 2) > 0]
    return bool(np.percentile(np.linalg.norm(rim - np.median(rim, axis=0), axis=1), 75) < 6)


def foreground(photo: Array, box: Array) -> Array:
    """Return a mask of what stands out in the mask `box` from the busy background round it."""
    small = shrink(photo, 320)
    inside = masks.trim(resize_like(box, small) & (1 - masks.border_of(small[..., 0])), 1)
    if cv2.countNonZero(inside) < 30:
        return np.zeros_like(box)
    labels = inside * np.uint8(cv2.GC_PR_FGD)
    cv2.setRNGSeed(0)  # GrabCut clusters at random
    cv2.grabCut(small, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    found = masks.largest_part(mask_of(labels == cv2.GC_PR_FGD))
    return mask_of(resize_like(found * np.uint8(255), box) > 127)
