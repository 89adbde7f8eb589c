"""Works out the drawing's own shape from its ink.

`strength` is the map from `ink_strength`, `sheet` is a mask of the paper, and `size` is the drawing's longest
side in pixels.
"""

import cv2
import numpy as np

from ...common.arrays import Array
from . import masks
from .masks import mask_of

FAINT = 0.6  # ink this weak counts where it continues a surer line
TRACE = 0.35  # and this weak, it is a hint that a gap in a line is no gap


def marks(strength: Array, sheet: Array) -> Array:
    """Return a mask of the drawn pixels: sure ink, and the faint ink that touches it."""
    drawn = masks.parts_touching(mask_of(strength > FAINT), mask_of(strength > 1))
    # A bold line's blur passes the level too: cut it back to where it is a third as dark.
    drawn &= mask_of(strength > np.minimum(0.3 * cv2.dilate(strength, np.ones((5, 5))), 3))
    return _without_edge_marks(drawn, sheet)


def _without_edge_marks(drawn: Array, sheet: Array) -> Array:
    """Drop marks that hug the sheet's edge: its shadow, a curl, a strip of table."""
    depth = masks.distance_to(1 - np.pad(sheet, 1))[1:-1, 1:-1]
    count, labels = cv2.connectedComponents(drawn)
    area = np.bincount(labels.ravel(), minlength=count)
    contact = np.bincount(labels[depth <= 1.5], minlength=count)
    deep = np.bincount(labels[depth > 0.06 * masks.longest_side(sheet)], minlength=count)
    hugs = (contact > 0) & (deep < 0.1 * area) & (contact**2 > 0.5 * area)
    return drawn & mask_of(~hugs)[labels]


def character(strength: Array, sheet: Array) -> Array:
    """Return a mask of all that the marks enclose, across gaps in the outline and without stray specks."""
    drawn = marks(strength, sheet)
    if not drawn.any():
        return drawn
    figure = _main_figure(drawn, strength)
    size = masks.longest_side(figure)
    pad = round(0.1 * size) + 2
    walls = np.pad(figure, pad)
    # A narrow opening alone proves little: a raised hand leaves one beside the head. So a gap is
    # closed if it is tiny, or if the line plainly goes on across it.
    trace = max(TRACE, 0.25 * np.median(strength[figure > 0]))  # beside bold lines, faint specks are noise
    traces = np.pad(mask_of((strength > trace) & (masks.distance_to(figure) > 2)), pad)
    hinted = masks.fill_holes(walls | _bridges(walls, size) | masks.grow(traces, 2))
    walls |= _pockets(walls, size, 5.5) | _pockets(walls, size, 2.4, within=hinted)
    enclosed = masks.fill_holes(walls)[pad:-pad, pad:-pad]
    # If the outline stays open, the face inside it still belongs.
    inner_marks = _without_specks(drawn & masks.hull(figure), size)
    return (enclosed | inner_marks) & sheet


def _without_specks(drawn: Array, size: int) -> Array:
    """Drop the marks whose area is tiny beside the drawing."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn)
    return drawn & mask_of(stats[:, cv2.CC_STAT_AREA] > (0.04 * size) ** 2)[labels]


def _bridges(walls: Array, size: int) -> Array:
    """Return a mask of straight joins between strokes that point at each other."""
    stroke_length = max(7, round(0.045 * size))
    longest_gap = max(9, round(0.14 * size))
    thick = cv2.dilate(walls, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    fills = masks.grow(masks.trim(thick, 0.35 * stroke_length + 1), 0.35 * stroke_length + 2)
    thin = thick & (1 - fills)
    bridges = np.zeros_like(walls)
    for angle in np.linspace(0, np.pi, 16, endpoint=False):
        along = cv2.morphologyEx(thin, cv2.MORPH_OPEN, _line_kernel(2 * stroke_length, angle))
        bridges |= cv2.morphologyEx(
            cv2.dilate(along, None), cv2.MORPH_CLOSE, _line_kernel(longest_gap, angle)
        )
    return bridges


def _line_kernel(length: int, angle: float) -> Array:
    """Return a square kernel with a line through its centre, `length` pixels long at `angle` radians."""
    half = length // 2
    x = round(half * np.cos(angle))
    y = round(half * np.sin(angle))
    ray = cv2.line(np.zeros((2 * half + 1,) * 2, np.uint8), (half, half), (half + x, half + y), 1)
    return ray | ray[::-1, ::-1]


def _main_figure(drawn: Array, strength: Array) -> Array:
    """Return a mask of the cluster with the most ink, and of others that are near it or nearly as heavy."""
    size = masks.longest_side(masks.largest_part(masks.grow(drawn, 2)))
    count, labels = cv2.connectedComponents(masks.grow(drawn, max(2.0, 0.02 * size)))
    boldness = np.minimum(strength[drawn > 0], 8) ** 2
    weight = np.bincount(labels[drawn > 0], boldness, minlength=count)
    main = mask_of(labels == weight.argmax())
    near = np.bincount(labels[masks.grow(main, 0.15 * size) > 0], minlength=count) > 0
    wanted = (near & (weight > 0.02 * weight.max())) | (weight > 0.4 * weight.max())
    return drawn & mask_of(wanted)[labels]


def _pockets(walls: Array, size: int, roominess: float, within: Array | None = None) -> Array:
    """Return a mask of the spaces that are `roominess` times wider than the opening into them.

    Ever larger balls are rolled in from outside, and a pocket is where one cannot go.
    """
    clearance = masks.distance_to(walls)
    allowed = clearance if within is None else clearance * within
    outside = masks.border_of(walls)
    pockets = np.zeros_like(walls)
    radius = 1.0
    while radius < min(0.08 * size, allowed.max() / roominess):
        free = mask_of(clearance > radius)
        shut = free - masks.parts_touching(free, outside)
        roomy = masks.parts_touching(shut, mask_of(allowed > roominess * radius) & (1 - pockets))
        if roomy.any():
            pockets |= masks.grow(roomy, radius + 1)
        radius = max(radius + 0.5, radius * 1.25)
    return pockets
