"""Finds the printed lines of ruled and squared paper, and takes them out of a photo.

Lines are handled as curves y(x) that are within about 45 degrees of level. Steeper ones are level in the
transposed picture.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import masks
from .masks import mask_of

SEARCH_SIZE = 900  # pixels along the longest side
HALF_WIDTH = 4  # pixels at that size. A wider line is not printed
FEWEST_LINES = 4
_MOST_SEEDS = 4000
_LARGEST_BEND = 10  # pixels
_STRETCH = 32  # columns in which a line is taken to be straight


@dataclass(frozen=True, eq=False)
class _Line:
    """A long, thin line, in pixels of the picture that was searched."""

    heights: Array  # y in each column
    length: int  # the columns in which it crosses the sheet
    coverage: float  # the share of those in which it is seen, unless ink hides it
    depth: float  # its darkness, as a logarithm
    angle: float  # radians
    middle: float  # y at the picture's middle column


def without_ruling(photo: Array, sheet: Array) -> Array:
    """Return a BGR photo without the ruling on the mask `sheet`. With none, it is the same array."""
    small = shrink(photo, SEARCH_SIZE)
    inside = masks.trim(resize_like(sheet, small), 2)
    darkness = -cv2.log(masks.least_channel(small).astype(np.float32) + 8)
    found = [_long_lines(darkness, inside), _long_lines(darkness.T.copy(), inside.T.copy())]
    families = [_ruling_among(found[0], inside), _ruling_among(found[1], inside.T.copy())]
    if not any(families):
        return photo
    depth = float(np.median([line.depth for family in families for line in family]))
    zoom = photo.shape[0] / small.shape[0]
    clean = photo.copy()
    for view, lines, family in zip((clean, clean.swapaxes(0, 1)), found, families, strict=True):
        for line in lines:
            is_margin = line.coverage > 0.75 and line.length > 0.5 * masks.longest_side(inside)
            if line.depth < 4 * depth and (is_margin or _is_parallel(line, family)):
                _erase(view, line, zoom)
    return clean


def _long_lines(darkness: Array, sheet: Array) -> list[_Line]:
    """Return the thin, nearly level lines that cross most of a sheet."""
    smooth = cv2.GaussianBlur(darkness, (0, 0), sigmaX=1.6, sigmaY=0.7)
    ground = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, np.ones((2 * HALF_WIDTH + 1, 1), np.uint8))
    ridge = smooth - ground
    on_sheet = ridge[sheet > 0]
    if on_sheet.size < 2000:
        return []
    level = max(0.012, float(np.median(on_sheet[::5])) + 3 * masks.noise_of(on_sheet))
    crests = mask_of((ridge > level) & (ridge >= cv2.dilate(ridge, np.ones((3, 1), np.uint8)))) & sheet
    paper = cv2.morphologyEx(ground, cv2.MORPH_OPEN, np.ones((61, 61), np.uint8))
    is_hidden = ground > paper + 0.25
    shortest = max(50, round(0.12 * masks.longest_side(sheet)))
    seeds = cv2.HoughLines(
        crests, 1.5, np.radians(0.3), shortest, None, 0, 0, np.radians(42), np.radians(138)
    )
    lines = []
    miss_count = 0
    for offset, normal in [] if seeds is None else seeds[:_MOST_SEEDS, 0]:
        straight = offset / np.sin(normal) - np.arange(crests.shape[1]) / np.tan(normal)
        if _pixels_near(crests, straight, 1)[0].size < shortest:  # an earlier line has taken its crests
            continue
        line = _trace(crests, straight, ridge, sheet, is_hidden)
        if line and line.coverage > 0.4:
            lines.append(line)
        elif (miss_count := miss_count + 1) > 12 + len(lines):  # the best seeds come first
            break
    return lines


def _pixels_near(mask: Array, heights: Array, reach: int) -> tuple[Array, Array]:
    """Return the x and y of a mask's pixels within `reach` rows of a curve, which has a y for each column."""
    y = np.rint(heights).astype(int) + np.arange(-reach, reach + 1)[:, None]
    is_set = (
        (y >= 0) & (y < mask.shape[0]) & (mask[np.clip(y, 0, mask.shape[0] - 1), np.arange(y.shape[1])] > 0)
    )
    return np.nonzero(is_set)[1], y[is_set]


def _bent(crests: Array, straight: Array) -> Array:
    """Return the gently bending curve near a line that passes the most crests, as a page bends."""
    x, y = _pixels_near(crests, straight, _LARGEST_BEND)
    counts = np.zeros((len(straight) // _STRETCH + 1, 2 * _LARGEST_BEND + 1), np.float32)
    np.add.at(counts, (x // _STRETCH, y - np.rint(straight[x]).astype(int) + _LARGEST_BEND), 1)
    counts = cv2.blur(counts, (3, 1)) + counts / 6
    offsets = np.arange(-_LARGEST_BEND, _LARGEST_BEND + 1)
    step_costs = 0.8 * (offsets[:, None] - offsets) ** 2
    totals = counts[0]
    choices = []
    for row in counts[1:]:
        options = totals - step_costs
        choices.append(options.argmax(axis=1))
        totals = options.max(axis=1) + row
    path = [totals.argmax()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    middles = (np.arange(len(counts)) + 0.5) * _STRETCH
    return straight + np.interp(np.arange(len(straight)), middles, offsets[path[::-1]])


def _trace(crests: Array, straight: Array, ridge: Array, sheet: Array, is_hidden: Array) -> _Line | None:
    """Bend a straight guess to the crests beside it, and clear those crests."""
    columns = np.arange(crests.shape[1])
    x, y = _pixels_near(crests, _bent(crests, straight), 1)
    if np.unique(x).size < 20:
        return None
    curve = Polynomial.fit(x, y, 3 if np.ptp(x) > 0.6 * len(columns) else 1)
    # A page curls at its edge and buckles, which no one curve follows.
    guess = _bent(crests, curve(columns))
    x, y = _pixels_near(crests, guess, 1)
    if x.size < 20:
        return None
    sums = np.array([np.bincount(x, weights, len(columns)) for weights in (y - guess[x], None)], float)
    offsets, counts = cv2.GaussianBlur(sums, (49, 1), 10)
    heights = guess + offsets / (counts + 0.05)
    crests[y, x] = 0
    columns, rows = _pixels_near(sheet, heights, 0)
    is_seen = np.isin(columns, x)
    visible_count = np.count_nonzero(is_seen | ~is_hidden[rows, columns])
    coverage = is_seen.sum() / max(visible_count, 0.5 * columns.size, 1)
    angle = float(np.arctan(curve.deriv()(x.mean())))
    middle = float(y.mean() + np.tan(angle) * (len(heights) / 2 - x.mean()))
    return _Line(heights, columns.size, coverage, float(np.median(ridge[y, x])), angle, middle)


def _ruling_among(lines: list[_Line], sheet: Array) -> list[_Line]:
    """Return the lines that are surely printed: parallel, alike, evenly spaced and all over the sheet."""
    whole = [line for line in lines if line.coverage > 0.6]
    if len(whole) < FEWEST_LINES:
        return []
    angle = np.median([line.angle for line in whole])
    depth = np.median([line.depth for line in whole])
    family = [line for line in whole if abs(line.angle - angle) < 0.2 and 0.4 < line.depth / depth < 2.5]
    gaps = np.diff(sorted(line.middle for line in family))
    gaps = gaps[gaps > 2 * HALF_WIDTH]
    if gaps.size < FEWEST_LINES - 1:
        return []
    spacing = np.percentile(gaps, 40, method="nearest")
    is_even = np.mean(np.abs(gaps / spacing - 1) < 0.25) >= 0.5
    ruled_area = sum(line.length for line in family) * spacing
    return family if is_even and ruled_area > 0.3 * cv2.countNonZero(sheet) else []


def _is_parallel(line: _Line, family: list[_Line]) -> bool:
    """Return whether a line is in a family, or fills a gap in it and runs as its neighbour does."""
    if not family:
        return False
    nearest = min(family, key=lambda other: abs(other.middle - line.middle))
    spacing = np.median(np.diff(sorted(other.middle for other in family)))
    has_room = abs(line.middle - nearest.middle) > 0.6 * spacing
    return nearest is line or bool(
        has_room and abs(line.angle - nearest.angle) < 0.05 and line.depth < 2 * nearest.depth
    )


def _erase(photo: Array, line: _Line, zoom: float) -> None:
    """Lighten a line in a BGR photo, in place. The photo is `zoom` times the size that was searched.

    No pixel gains much more than the line's usual darkness, so ink that lies on the line stays.
    """
    reach = round((HALF_WIDTH + 2) * zoom)
    x = np.arange(photo.shape[1])
    heights = np.interp((x + 0.5) / zoom - 0.5, np.arange(len(line.heights)), line.heights)
    centres = np.rint((heights + 0.5) * zoom - 0.5).astype(int)
    is_inside = (centres >= 0) & (centres < photo.shape[0])
    x = x[is_inside]
    y = np.clip(centres[is_inside] + np.arange(-reach, reach + 1)[:, None], 0, photo.shape[0] - 1)
    strip = cv2.log(photo[y, x].astype(np.float32) + 8)
    side = max(2, round(2 * zoom))
    along = cv2.blur(strip, (3, 1))
    above = along[:side].mean(axis=0)
    below = along[-side:].mean(axis=0)
    usual = np.maximum(np.median((above + below) / 2 - strip, axis=1, keepdims=True), 0)
    # Beside a drawn line, one side is ink. The paper under the ruling then goes on from the other side.
    closed = cv2.morphologyEx(strip, cv2.MORPH_CLOSE, np.ones((2 * reach - 1, 1), np.uint8))
    needed = np.minimum(closed, np.maximum(above, below)) - strip
    peaks = needed.max(axis=(0, 2))
    darkest = max(1.4 * float(np.percentile(peaks, 75)), 2 * float(usual.max()))
    darkest = min(darkest, 2.6 * float(usual.max()))
    most = darkest / max(float(usual.max()), 1e-3) * cv2.dilate(usual, np.ones((2 * side - 1, 1), np.uint8))
    is_drawn = peaks > 1.25 * darkest + 0.03
    lift = np.minimum(needed, np.where(is_drawn[:, None], usual, most))
    photo[y, x] = np.clip(cv2.exp(strip + np.maximum(lift, 0)) - 7.5, 0, 255)
