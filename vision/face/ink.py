"""Finds the strokes of the mouth or the eye that a user has clicked, or has dragged a box round."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from ..builder import masks
from ..builder.masks import mask_of
from ..images import resize_like, shrink

_REACHES = (0.03, 0.045, 0.07, 0.1, 0.15, 0.22, 0.33)  # of the figure's size, round a click
_SKIN_PIXELS = 72  # the skin's colour is estimated at this size
_NEAR = 0.025  # of the figure's size; how far a click may miss
_LEAST_CONTRAST = 9.0  # in CIELAB


class Ink(NamedTuple):
    """The strokes of one feature. The arrays have the picture's size."""

    strokes: Array  # a mask
    contrast: Array  # with the skin, in CIELAB
    others: Array  # a mask of what is drawn round it, and of all that is outside the figure
    meets_outline: bool = False  # it runs into the line round the figure

    @property
    def area(self) -> Array:
        """A mask of the strokes and of what they enclose."""
        return masks.fill_holes(masks.grow(self.strokes, 1))


def ink_at(art: Array, click: complex, taken: Sequence[complex], is_line_art: bool) -> Ink | None:
    """Return the feature at a pixel of BGRA art, or None if there is none that stands apart.

    It does not reach the pixels `taken`, which are those of other features.
    """
    size = _figure_size(art)
    largest = min([0.6 * size, *(1.5 * abs(click - point) for point in taken)])
    best = None
    for reach in _REACHES:
        radius = max(reach * size, 8)
        window = _window(art, click - radius * (1 + 1j), click + radius * (1 + 1j))
        corner = complex(window[1].start, window[0].start)
        ink = _nearest_in(art[window], click - corner, max(_NEAR * size, 3), is_line_art)
        if ink is None or masks.longest_side(ink.strokes) > largest or _is_face(art[window], ink):
            continue
        ink = _in_whole(ink, art, window)
        if any(ink.area[masks.nearest_pixel(art, point)] for point in taken):
            continue
        if best is None or _is_skin(art, best, ink) or _completes(ink, best, is_eye=bool(taken)):
            best = ink
    return best


def ink_in_box(art: Array, corner: complex, opposite: complex, is_line_art: bool) -> Ink | None:
    """Return all that is drawn in a box of BGRA art, but for the figure's outline, or None if nothing is."""
    inside = np.zeros(art.shape[:2], np.uint8)
    inside[_window(art, corner, opposite)] = 1
    window = masks.window_round(inside, 0.6)
    contrast, outside = _contrast(art[window], is_line_art)
    drawn = mask_of(contrast > _threshold(contrast, contrast[inside[window] > 0].max()))
    strokes = drawn & inside[window] & (1 - _outline_of(drawn, outside))
    return (
        _in_whole(Ink(strokes, contrast, (drawn - strokes) | outside), art, window) if strokes.any() else None
    )


def is_line_art_at(art: Array, corner: complex, opposite: complex) -> bool:
    """Return whether a face is itself transparent, going by a box round its mouth, or by a click on that."""
    margin = _NEAR * _figure_size(art) * (1 + 1j) * (corner == opposite)
    alpha = art[_window(art, corner - margin, opposite + margin)][..., 3]
    return bool(
        alpha[masks.border_of(alpha) > 0].mean() < 128 if min(alpha.shape) > 2 else alpha.mean() < 128
    )


def _figure_size(art: Array) -> int:
    return masks.longest_side(mask_of(art[..., 3] > 16))


def _in_whole(ink: Ink, art: Array, window: tuple[slice, slice]) -> Ink:
    """Return ink that was found in a window of some art, at the size of all of it."""
    margins = [(part.start, side - part.stop) for part, side in zip(window, art.shape, strict=False)]
    strokes, contrast, others = (np.pad(array, margins) for array in ink[:3])
    return Ink(strokes, contrast, others, ink.meets_outline)


def _is_face(art: Array, ink: Ink) -> bool:
    """Return whether a small face inside a thick outline has been taken for a pale feature."""
    if not ink.meets_outline:
        return False
    beside = (masks.grow(ink.strokes, 3) > ink.strokes) & (art[..., 3] > 128)
    return bool(beside.any() and art[ink.strokes > 0, :3].mean() > art[beside, :3].mean() + 10)


def _is_skin(art: Array, found: Ink, wider: Ink) -> bool:
    """Return whether a close look has taken a gap between thick strokes for a pale stroke."""
    is_paler = art[found.strokes > 0, :3].mean() > art[wider.strokes > 0, :3].mean() + 20
    return bool(is_paler and (masks.grow(found.strokes, 2) & wider.strokes).any())


def _completes(ink: Ink, part: Ink, is_eye: bool) -> bool:
    """Return whether a wider look has found more of one feature, and not the face that it lies on."""
    holds_part = (ink.area & part.strokes).sum() > 0.5 * part.strokes.sum()
    growth = masks.longest_side(ink.strokes) / masks.longest_side(part.strokes)
    if not holds_part or growth < 0.9 or (ink.meets_outline and not part.meets_outline):
        return False
    # A pupil floats in its eye, but teeth and a tongue touch the lips.
    joined = masks.parts_touching(masks.grow(ink.strokes, 1), part.strokes)
    return is_eye or growth < 1.6 or masks.longest_side(joined) >= 0.9 * masks.longest_side(ink.strokes)


def _nearest_in(art: Array, click: complex, near: float, is_line_art: bool) -> Ink | None:
    """Return the strokes nearest to a click, if they lie wholly in a part of the art."""
    close = np.zeros(art.shape[:2], np.uint8)
    cv2.circle(close, masks.nearest_pixel(art, click)[::-1], round(near), 1, cv2.FILLED)
    if min(close.shape) < 3:
        return None
    contrast, outside = _contrast(art, is_line_art)
    drawn = mask_of(contrast > _threshold(contrast, contrast[close > 0].max()))
    outline = _outline_of(drawn, outside)
    inner = drawn & (1 - outline)
    joined = masks.grow(inner, max(1, near / 10))  # a pencil's line has gaps
    whole = joined - masks.parts_touching(joined, masks.border_of(joined))
    count, labels = cv2.connectedComponents(masks.fill_holes(whole))
    # A speck counts for less than a stroke that is a little further away.
    rows, columns = np.nonzero(labels * close)
    strength = np.bincount(labels.ravel(), (contrast * inner).ravel(), count)
    distances = np.abs(columns + 1j * rows - click)
    scores = np.sqrt(strength[labels[rows, columns]]) / (distances + near / 4) ** 2
    if not scores.any():
        return None
    best = scores.argmax()
    unfinished = masks.distance_to((joined - whole) & inner)[masks.nearest_pixel(art, click)]
    if unfinished < distances[best]:
        return None
    strokes = inner & mask_of(labels == labels[rows[best], columns[best]])
    meets_outline = bool((masks.grow(strokes, 1.5) & outline).any())
    if meets_outline and distances[best] > near / 3:  # it is more likely a chin
        return None
    return Ink(strokes, contrast, (drawn - strokes) | outside, meets_outline)


def _contrast(art: Array, is_line_art: bool) -> tuple[Array, Array]:
    """Return how far each pixel is from the skin's colour, and a mask of what is off the face."""
    if is_line_art:
        return art[..., 3] * np.float32(100 / 255), np.zeros(art.shape[:2], np.uint8)
    is_outside = art[..., 3] < 64
    colour = art[..., :3].copy()
    if not is_outside.all():
        colour[is_outside] = np.median(colour[~is_outside][::5], axis=0)
    small = shrink(colour, _SKIN_PIXELS)
    reach = max(max(small.shape[:2]) // 3, 1)
    skin = cv2.medianBlur(cv2.copyMakeBorder(small, *[reach] * 4, cv2.BORDER_REFLECT), 2 * reach + 1)
    skin = resize_like(skin[reach:-reach, reach:-reach], colour)
    difference = _lab(colour) - _lab(skin)
    difference[..., 1:] *= 0.6  # crayon varies in colour more than in darkness
    return np.linalg.norm(difference, axis=2) * ~is_outside, mask_of(is_outside)


def _lab(colour: Array) -> Array:
    return cv2.cvtColor(colour.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)


def _threshold(contrast: Array, strongest: float) -> float:
    """Return the contrast above which a pixel is drawn, and is not the grain of paper or crayon."""
    grain = (
        float(np.percentile(contrast[contrast > 0], 35)) if 2 * (contrast > 0).sum() > contrast.size else 0
    )
    return max(
        min(_LEAST_CONTRAST, max(0.5 * strongest, 4)), 0.22 * strongest, min(6 * grain, 0.5 * strongest)
    )


def _outline_of(drawn: Array, outside: Array) -> Array:
    """Return a mask of the line round a figure, which a mouth or an eye may touch."""
    if not (outside.any() and drawn.any()):
        return outside
    depth = masks.distance_to(outside)
    # The line ends at the depth where most of the figure's rim is no longer drawn.
    rings = depth.astype(int).ravel()
    shares = np.bincount(rings, drawn.ravel()) / np.maximum(np.bincount(rings), 1)
    fullest = int(shares[: max(4, len(shares) // 3)].argmax())
    is_past = shares[fullest:] < 0.45 * shares[fullest]
    return mask_of(depth <= fullest + is_past.argmax() + 1)


def _window(art: Array, corner: complex, opposite: complex) -> tuple[slice, slice]:
    """Return the rows and columns of a picture between two corners."""
    top, bottom = sorted(masks.nearest_pixel(art, point)[0] for point in (corner, opposite))
    left, right = sorted(masks.nearest_pixel(art, point)[1] for point in (corner, opposite))
    return slice(top, bottom + 1), slice(left, right + 1)
