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
    return _without_edge_marks(_without_ripples(drawn, strength), sheet)


def _without_ripples(drawn: Array, strength: Array) -> Array:
    """Drop the weak marks that compression leaves beside a thick line. A faint line that leads away stays."""
    bold = masks.trim(mask_of(strength > 3), 2)
    # In a pencil drawing weak marks are lines, and in a small one they are details.
    if cv2.countNonZero(bold) < 0.2 * cv2.countNonZero(drawn) or masks.longest_side(drawn) < 300:
        return drawn
    distance = masks.distance_to(bold)
    weak = drawn & mask_of((strength < 1.8) & (distance > 5))
    leading_away = masks.parts_touching(weak, mask_of(distance > 24) | (drawn - weak) & mask_of(distance > 8))
    return drawn - (weak - leading_away)


def _without_edge_marks(drawn: Array, sheet: Array) -> Array:
    """Drop marks that hug the sheet's edge: its shadow, a curl, a strip of table."""
    depth = masks.distance_to(1 - np.pad(sheet, 1))[1:-1, 1:-1]
    count, labels = cv2.connectedComponents(drawn)
    area = np.bincount(labels.ravel(), minlength=count)
    contact = np.bincount(labels[depth <= 1.5], minlength=count)
    deep = np.bincount(labels[depth > 0.06 * masks.longest_side(sheet)], minlength=count)
    hugs = (contact > 0) & (deep < 0.1 * area) & (contact**2 > 0.5 * area)
    return drawn & mask_of(~hugs)[labels]


def character(figure: Array, strength: Array, sheet: Array) -> Array:
    """Return a mask of all that one drawing's marks enclose, across gaps in the outline."""
    window = masks.window_round(figure, 0.05)
    enclosed = np.zeros_like(figure)
    enclosed[window] = _enclosed(figure[window], strength[window])
    return (enclosed | _clipped_spaces(enclosed)) & sheet


def _clipped_spaces(enclosed: Array) -> Array:
    """Return a mask of the spaces that an outline would enclose, had the photo's border not clipped it."""
    border = masks.border_of(enclosed)
    walls = masks.grow(enclosed, 3)
    clipped = np.zeros_like(enclosed)
    if not (walls & border).any():
        return clipped
    hull = masks.hull(walls)
    clearance = masks.distance_to(walls | border)
    _, labels = cv2.connectedComponents(1 - walls, connectivity=4)
    for label in np.unique(labels[border > walls]):
        space = labels == label
        # The space between two legs that run off is no wider than its opening.
        is_roomy = 2 * clearance[space].max() > 1.3 * border[space].sum()
        is_rounded = masks.solidity(masks.fill_holes(mask_of(space))) > 0.85  # unlike that under a raised arm
        if is_roomy and is_rounded and space.sum() > 0.12 * hull.sum() and hull[space].mean() > 0.98:
            clipped |= masks.grow(mask_of(space), 4)
    return clipped


def _enclosed(figure: Array, strength: Array) -> Array:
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
    return _without_specks(enclosed | _bays_with_marks(enclosed), size)


def _bays_with_marks(enclosed: Array) -> Array:
    """Return a mask of the spaces that an open outline runs most of the way round, with marks in them.

    Such is a face whose outline has a wide gap, or a house that runs off the photo.
    """
    outline = masks.largest_part(enclosed)
    hull = masks.hull(outline)
    hull_rim = masks.rim_of(hull)
    bays = np.zeros_like(enclosed)
    spaces = cv2.morphologyEx(hull - outline, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    for space in masks.parts_of(spaces, 0.1):
        rim = masks.rim_of(space)
        is_narrow = cv2.countNonZero(rim & hull_rim) < 0.22 * cv2.countNonZero(rim)
        is_large = cv2.countNonZero(space) > 0.15 * cv2.countNonZero(hull)
        middle = masks.trim(masks.hull(space), 0.04 * masks.longest_side(hull))
        areas = [int(part.sum()) for part in masks.parts_of(middle & enclosed, 0)]
        # One large thing that reaches in is a head between raised arms.
        has_details = sum(areas) > 0.03 * middle.sum() and max(areas) < 0.5 * sum(areas)
        has_loose_marks = np.count_nonzero(space & (enclosed > outline)) > 0.015 * cv2.countNonZero(space)
        if is_narrow and is_large and (has_details or has_loose_marks):
            bays |= masks.grow(space, 1.5) & hull
    return bays


def _without_specks(drawn: Array, size: int) -> Array:
    """Drop the marks whose area is tiny beside the drawing."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn)
    return drawn & mask_of(stats[:, cv2.CC_STAT_AREA] > (0.02 * size) ** 2)[labels]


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
