"""Cuts a piece out of a puppet's art, so that it can turn on a pin without a gap showing behind it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..images import resize_like, shrink
from . import masks
from .masks import mask_of

_FEWEST_PIXELS = 16
_FILL_SIZE = 256  # a gap is filled in at this size
_SEAM = 2  # pixels by which the rest runs on under the piece, so that no crack shows


@dataclass(frozen=True)
class Cut:
    """A picture in two parts. Both are BGRA at the picture's size."""

    piece: Array
    rest: Array
    pin: complex  # the pixel, as x + iy, that the piece turns on


def cut_piece(art: Array, loop: Array) -> Cut:
    """Cut out what a loop of pixels, as x + iy, encloses in BGRA art."""
    alpha = art[..., 3]
    figure = mask_of(alpha > np.median(alpha[alpha > 0]) // 2)
    points = np.c_[loop.real, loop.imag].round().astype(np.int32)
    inside = cv2.fillPoly(np.zeros_like(figure), [points], 1)
    inside = _without_crumbs(inside, figure)
    piece = figure & inside
    rest = mask_of(figure > piece)
    if cv2.countNonZero(piece) < _FEWEST_PIXELS:
        raise PuppetryError("That loop has none of the drawing in it. Draw round a part, such as an arm")
    if cv2.countNonZero(rest) < _FEWEST_PIXELS:
        raise PuppetryError("That loop has all of the drawing in it. Draw round one part, such as an arm")
    seam = masks.grow(rest, _SEAM) & piece
    pin, radius = _joint(piece, rest, seam)
    hidden = _hidden_behind(piece, rest, seam)
    # Both parts keep a disc round the pin, which looks the same at any turn.
    disc = cv2.circle(np.zeros_like(figure), (round(pin.real), round(pin.imag)), round(radius), 1, cv2.FILLED)
    is_joint = hidden.sum() < 0.5 * piece.sum()
    disc *= is_joint
    rest_art = _filled_in(art, hidden & (1 - disc), rest)
    is_opaque = np.median(alpha[piece > 0]) > 250  # where translucent parts overlap, they would darken
    rest_art[..., 3] = alpha * ((1 - inside) | hidden | (disc | seam) * is_opaque)
    piece_art = art.copy()
    piece_art[..., 3] = alpha * (inside | disc * is_opaque)
    return Cut(piece_art, rest_art, pin)


def _without_crumbs(inside: Array, figure: Array) -> Array:
    """Return a loop's mask with any fingertip that it missed, and without any nick in another part."""
    area = cv2.countNonZero(inside & figure)
    for side in (0, 1):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(figure & mask_of(inside == side))
        is_crumb = stats[:, cv2.CC_STAT_AREA] < 0.04 * area
        is_crumb[[0, 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if len(stats) > 1 else 0]] = False
        other_side = figure & mask_of(inside != side)
        crumbs = masks.parts_touching(mask_of(is_crumb)[labels], masks.grow(other_side, 1.5))
        moved = (masks.grow(crumbs, 3) & (1 - figure)) | crumbs
        inside = np.where(moved > 0, 1 - side, inside).astype(np.uint8)
    return inside


def _joint(piece: Array, rest: Array, seam: Array) -> tuple[complex, float]:
    """Return where a piece joins the rest, and half the width of the join, in pixels."""
    middle, _ = masks.centre_and_radius(piece)
    rows, columns = np.nonzero(piece)
    pixels = columns + 1j * rows
    if not seam.any():  # it was drawn apart
        return complex(pixels[masks.distance_to(rest)[rows, columns].argmin()]), 0.0
    longest = max(masks.parts_of(masks.grow(seam, 2), 0), key=masks.longest_side) & seam
    half_width = float(masks.distance_to(1 - np.pad(piece, 1)).max())
    along_edge = cv2.countNonZero(masks.rim_of(piece) & seam) / cv2.countNonZero(masks.rim_of(piece))
    if along_edge < 0.36:
        (x, y), radius = cv2.minEnclosingCircle(cv2.findNonZero(longest))
        return complex(x, y), min(radius, 1.2 * half_width + 1)
    # It lies along or over the body. A long piece hangs by an end, and a round one by its middle.
    variances, axes = np.linalg.eigh(np.cov(columns, rows))
    if variances[1] < 3 * variances[0]:
        return (middle if along_edge > 0.8 else masks.centre_and_radius(longest)[0]), half_width
    distances = ((pixels - middle) / complex(*axes[:, 1])).real
    ends = [
        complex(pixels[distances < distances.min() + 2 * half_width].mean()),
        complex(pixels[distances > distances.max() - 2 * half_width].mean()),
    ]
    seam_middle, _ = masks.centre_and_radius(longest)
    # A shoulder is the end that is more joined, or of two alike the higher.
    return min(ends, key=lambda end: abs(end - seam_middle) + 0.3 * end.imag), half_width


def _hidden_behind(piece: Array, rest: Array, seam: Array) -> Array:
    """Return a mask of the part of a piece that lies over the body, which the cut's own line bounds."""
    hidden = np.zeros_like(piece)
    for stretch in masks.parts_of(masks.grow(seam, 1), 0):
        hidden |= masks.hull(stretch & seam)
    hidden = (hidden | (masks.fill_holes(rest) - rest)) & piece
    return masks.parts_touching(hidden, masks.trim(hidden, _SEAM))


def _filled_in(art: Array, gap: Array, body: Array) -> Array:
    """Return BGRA art with the mask `gap` painted in from the colours of the mask `body` beside it."""
    filled = art.copy()
    if not gap.any():
        return filled
    window = masks.window_round(gap, 0.3)
    small = shrink(np.ascontiguousarray(art[window][..., :3]), _FILL_SIZE)
    known = masks.trim(mask_of(resize_like(255 * body[window], small) > 250), 1)
    if not known.any():
        return filled
    # A median first, so that an outline beside the gap does not smear across it.
    nearest = cv2.inpaint(small, 1 - known, 2, cv2.INPAINT_TELEA)
    plain = cv2.medianBlur(nearest, max(3, max(small.shape) // 8 | 1))
    paint = cv2.inpaint(plain, 1 - known, 3, cv2.INPAINT_TELEA)
    is_gap = gap[window] > 0
    filled[window][is_gap, :3] = resize_like(paint, gap[window])[is_gap]
    return filled
