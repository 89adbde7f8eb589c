"""Repairing a matte by clicking: a click takes in the area that the lines round it bound."""

import cv2
import numpy as np

from ...common.arrays import Array, Point
from . import masks
from .masks import mask_of
from .page import Page

SAME_COLOUR = 22  # in CIELAB


class Regions:
    """The clickable areas of one puppet's photo. The ink is measured once, so that clicks are quick."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._sheet = page.inside
        self._ink = page.marks
        smooth = cv2.medianBlur(page.small, 3)
        self._colours = cv2.cvtColor(smooth.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)
        self._hull = masks.hull(self._ink)
        self._rim = masks.grow(1 - self._sheet, 1.5) | masks.border_of(self._sheet)

    def toggle(self, matte: Array, place: Point) -> Array:
        """Return the matte with the area at a place cut out, or put back if it was cut out.

        `place` is in fractions of the page's window, from its top left.
        """
        height, width = self._ink.shape
        x = min(int(place[0] * width), width - 1)
        y = min(int(place[1] * height), height - 1)
        kept = self._page.reduced(matte)
        spot = np.zeros_like(kept)
        spot[y, x] = 1
        alike = mask_of(
            (kept == kept[y, x]) & (self._ink == self._ink[y, x]) & (self._sheet == self._sheet[y, x])
        )
        if self._ink[y, x]:  # outlines and fills are all ink, and only their colour parts them
            colour_distance = np.linalg.norm(self._colours - self._colours[y, x], axis=2)
            same_colour = alike & mask_of(colour_distance < SAME_COLOUR)
            area = masks.fill_holes(masks.parts_touching(same_colour, spot)) & alike
        else:
            area = _enclosed_area(alike, spot, self._rim)
            if self._hull[y, x]:
                area &= self._hull
        if kept[y, x]:
            return cv2.min(matte, 255 - self._page.enlarged(area))
        return cv2.max(matte, self._page.enlarged(masks.grow(area, 1.5)))


def _enclosed_area(free: Array, spot: Array, rim: Array) -> Array:
    """Return a mask of the free area round a spot. If that leaks to the sheet's rim, stop at the leak."""
    whole = masks.parts_touching(free, spot, connectivity=4)
    if not (whole & rim).any():
        return whole
    # Eyes and buttons stand in the area without dividing it.
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - whole)
    is_wall = stats[:, 2:4].max(axis=1) > 0.15 * max(free.shape)
    clearance = masks.distance_to((1 - whole) & mask_of(is_wall)[labels])
    widest = float(clearance[spot > 0].max())
    for radius in np.arange(1.0, widest, max(1.0, widest / 20)):
        core = masks.parts_touching(mask_of(clearance > radius), spot)
        if not (masks.grow(core, radius + 1) & rim).any():
            return _rounded_out(core, whole, radius)
    return whole


def _rounded_out(core: Array, whole: Array, radius: float) -> Array:
    """Grow an enclosed area's core back to its walls and into its corners."""
    area = masks.grow(core, radius + 1) & whole
    _, labels, stats, _ = cv2.connectedComponentsWithStats(whole - area, connectivity=4)
    is_corner = stats[:, cv2.CC_STAT_AREA] < 0.25 * area.sum()
    is_corner[0] = False
    return area | mask_of(is_corner)[labels]
