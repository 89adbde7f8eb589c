"""Reasons to doubt a matte, each with its remedy."""

import cv2
import numpy as np

from ...common.arrays import Array
from . import masks
from .page import Page

NO_PAPER = "No paper was found, so the whole picture was kept. Draw a box round the drawing"
BUSY_BACKGROUND = "The background is busy, so the outline may be rough. Check it, and paint what is wrong"
CLUTTER = "Much else is in the picture. If this is not your drawing, draw a box round it"
OTHERS_LEFT_OUT = "The picture has other drawings, which were left out. Give each one a picture of its own"
INK_LEFT_OUT = "Much of the ink lies outside the cutout. Draw a box round the drawing, or paint it back"
RUNS_OFF = (
    "The drawing runs off the picture, or touches something that does. Check it, or draw a box round it"
)
LOOSE_OUTLINE = "Much of the cutout's edge follows no line. Raise the threshold, or click what is not drawing"
OPEN_OUTLINE = "Its outline seems to have a gap. If a part of it is empty, click inside that"
IN_PIECES = "The drawing came out in pieces. Lower the threshold, or click inside it to fill it"


def doubt_about(page: Page, figure: Array, others: Array, within: Array) -> str:
    """Return why a figure's mask may be wrong, or "".

    `others` is a mask of the page's other drawings. Only ink in the mask `within` was to be cut out.
    """
    if not figure.any():
        return IN_PIECES
    size = masks.longest_side(figure)
    ink = np.minimum(page.strength, 4) ** 2 * page.marks
    kept = ink[(figure | others) > 0].sum()
    lost = ink[(masks.grow(figure | others, 3) == 0) & (within > 0)].sum()
    if lost > 0.4 * kept:
        return INK_LEFT_OUT
    if (
        cv2.countNonZero(masks.grow(figure, 1) & masks.rim_of(page.inside) & masks.border_of(figure))
        > 0.25 * size
    ):
        return RUNS_OFF
    outline = figure > cv2.erode(figure, None)
    if outline.any() and np.mean(masks.distance_to(page.marks)[outline] > 2.5) > 0.15:
        return LOOSE_OUTLINE
    parts = masks.parts_of(figure, 0.01)
    if len(parts) > 2 and cv2.countNonZero(parts[0]) < 0.6 * cv2.countNonZero(figure):
        return IN_PIECES
    bridged = masks.grow(np.pad(figure, size // 10), 0.07 * size)
    nearly_enclosed = masks.grow(masks.fill_holes(bridged) - bridged, 0.07 * size)
    is_hollow = cv2.countNonZero(nearly_enclosed) > 0.3 * cv2.countNonZero(figure)
    return OPEN_OUTLINE if is_hollow else ""
