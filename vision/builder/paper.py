"""Finds which pixels of a photo are the piece of paper."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import masks
from .masks import mask_of

SMALLEST_PAPER = 0.0008  # of the picture's area
# Rows turn the logarithms of B, G and R into brightness and two hues that shade does not change.
_OPPONENT = np.array([[0.2, 0.5, 0.3], [0, -1, 1], [1, -0.5, -0.5]], np.float32)


def paper_on_table(photo: Array, table: Array) -> Array | None:
    """Return a mask of what the photo has and the empty table lacks, or None if they differ all over.

    The light may have changed between the two, so a smooth change is fitted and taken out first.
    """
    change = _log_colours(photo) - _log_colours(table)
    reach = max(photo.shape[:2]) / 40
    residual = change - _trend(change)
    for _ in range(3):
        strength = _strength(residual)
        paper = _largest_blob(mask_of(strength > 5))
        unchanged = 1 - masks.grow(paper, 6)
        if unchanged.mean() < 0.1:
            return None
        residual = change - masks.spread(change, unchanged, reach)
    if paper.mean() < SMALLEST_PAPER:
        return np.zeros_like(paper)
    return _without_shadow(paper, residual)


def _log_colours(photo: Array) -> Array:
    """Return a BGR photo's log brightness and two hues, (height, width, 3)."""
    smooth = cv2.GaussianBlur(photo.astype(np.float32), (0, 0), 1.0)
    return cv2.transform(cv2.log(smooth + 12), _OPPONENT)


def _trend(change: Array) -> Array:
    """Return a first guess at the change of light: the smooth surface that most of the picture fits."""
    small = shrink(change, 64)
    y, x = np.mgrid[-1 : 1 : small.shape[0] * 1j, -1 : 1 : small.shape[1] * 1j].reshape(2, -1)
    terms = np.stack([x**i * y**j for i in range(5) for j in range(5 - i)], axis=1)
    values = small.reshape(-1, 3)
    rim = np.maximum(abs(x), abs(y)) > 0.85  # a sheet may fill the middle, but rarely the rim
    fitted = np.broadcast_to(np.median(values[rim], axis=0), values.shape)
    plane = terms[:, [0, 1, 5]]  # 1, y and x
    for basis in (plane, terms, terms, terms):
        miss = np.abs(values - fitted).sum(1)
        agrees = miss <= 3 * np.median(miss[rim]) + 0.01
        fitted = basis @ np.linalg.lstsq(basis[agrees], values[agrees], rcond=None)[0]
    return resize_like(fitted.reshape(small.shape).astype(np.float32), change)


def _strength(residual: Array) -> Array:
    """Return how far each pixel is from no change, in standard deviations of the noise."""
    rim = np.concatenate([residual[:8], residual[-8:]], axis=0)
    noise = [max(masks.noise_of(rim[..., channel]), 0.006) for channel in range(3)]
    return cv2.sqrt(cv2.transform(residual * residual, 1 / np.array([noise]) ** 2))


def _largest_blob(changed: Array) -> Array:
    """Return a mask's largest part, filled, after closing its cracks and removing its specks."""
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return masks.largest_part(cv2.morphologyEx(masks.fill_holes(joined), cv2.MORPH_OPEN, np.ones((3, 3))))


def _without_shadow(blob: Array, residual: Array) -> Array:
    """Take off the blob's rim where it is only the table in shade, or the blur of the paper's edge."""
    window = masks.window_round(blob, 0.1)
    strength = _strength(residual)[window]
    inside = blob[window]
    residual = residual[window]
    depth = masks.distance_to(1 - inside)
    darkening = -residual[..., 0]
    tint = np.hypot(residual[..., 1], residual[..., 2])
    shade = (darkening > 0) & (darkening < 0.6) & (tint < 0.03 + 0.35 * darkening)
    rim = depth < 3 + 0.03 * masks.longest_side(blob)
    blur = (strength < 0.55 * cv2.dilate(strength, np.ones((5, 5)))) & (depth < 4)
    table = masks.parts_touching(mask_of((shade & rim) | blur | (inside == 0)), 1 - inside, connectivity=4)
    paper = np.zeros_like(blob)
    paper[window] = _largest_blob(1 - table)
    paper[window] &= 1 - _table_showing_through(paper[window], darkening, tint, shade | (strength < 4))
    return paper if paper.any() else blob


def _table_showing_through(paper: Array, darkening: Array, tint: Array, like_table: Array) -> Array:
    """Return a mask of the table within `paper`: at its true edge, in holes, and in slits shut by blur.

    It is empty unless the paper is much lighter than the table.
    """
    depth = masks.distance_to(1 - paper)
    margin = (depth > 1) & (depth <= 5)
    if not margin.any():
        return np.zeros_like(paper)
    lightness = -np.percentile(darkening[margin], 20)
    if lightness < 0.3:
        return np.zeros_like(paper)
    dark = paper & mask_of(-darkening < np.log(0.55 + 0.45 * np.exp(lightness)))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(dark & mask_of(depth > 2), connectivity=4)
    area = stats[:, cv2.CC_STAT_AREA]

    def count_of(pixels: Array) -> Array:
        return np.bincount(labels[pixels], minlength=count)

    # A slit is mostly blur, so it needs less of the table's colour than a hole does.
    paper_tint = np.percentile(tint[margin], 80)
    nearly_table = (np.abs(darkening) < 0.55 * lightness) & (tint < 0.05 + 0.6 * paper_tint)
    is_slit = (count_of(depth <= 5) > 0) & (count_of(nearly_table) > 0.2 * area) & (area < 0.08 * paper.sum())
    is_hole = is_slit | ((area > 12) & (count_of(like_table) > 0.3 * area))
    is_hole[0] = False
    edge = masks.parts_touching(dark, mask_of(depth <= 1), connectivity=4) & mask_of(depth <= 4)
    return mask_of(is_hole)[labels] | edge


def paper_by_brightness(photo: Array) -> Array | None:
    """Return a mask of a piece of paper that is whiter than what it lies on, or None if there is none.

    Every level of whiteness is tried, and the outline that follows the sharpest edge wins.
    """
    blue, green, red = cv2.split(photo)
    whiteness = cv2.GaussianBlur(cv2.min(cv2.min(blue, green), red), (0, 0), 1.0)
    small = shrink(whiteness, 640)
    slope_x = cv2.Sobel(small, cv2.CV_32F, 1, 0, scale=1 / 8)
    slope_y = cv2.Sobel(small, cv2.CV_32F, 0, 1, scale=1 / 8)
    edges = cv2.magnitude(slope_x, slope_y)
    # The drawing is where edges crowd most, and its paper must come close to there.
    crowding = cv2.blur(np.sqrt(edges) * edges, (41, 41), borderType=cv2.BORDER_CONSTANT)
    _, _, _, most_crowded = cv2.minMaxLoc(crowding)
    drawing = cv2.circle(np.zeros_like(small), most_crowded, 20, 1, cv2.FILLED)
    darkest, whitest = np.percentile(small, (2, 99.9))
    levels = np.r_[np.linspace(darkest, whitest, 22)[1:-1], np.percentile(small, (92, 96, 98))]
    scores = [_sheet_score(_sheet_above(small, level, drawing), small, edges, level) for level in levels]
    if max(scores) == 0:
        return None
    paper = _sheet_above(whiteness, levels[np.argmax(scores)], resize_like(drawing, whiteness))
    return paper if _runs_off_picture(paper) else _without_slits(photo, paper)


def _without_slits(photo: Array, paper: Array) -> Array:
    """Cut slits out of `paper`, in place. The table round it stands in for a picture of the empty table."""
    window = masks.window_round(paper, 0.1)
    colours = _log_colours(photo[window])
    inside = paper[window]
    table = masks.spread(colours, 1 - masks.grow(inside, 4), masks.longest_side(inside) / 10)
    residual = colours - table
    tint = np.hypot(residual[..., 1], residual[..., 2])
    inside &= 1 - _table_showing_through(inside, -residual[..., 0], tint, np.zeros(inside.shape, bool))
    return paper


def _sheet_above(whiteness: Array, level: float, drawing: Array) -> Array:
    """Return a mask of the largest filled area that is whiter than `level` and touches `drawing`."""
    white = masks.fill_holes(mask_of(whiteness > int(level)))
    paper = _largest_blob(masks.parts_touching(white, drawing))
    if _runs_off_picture(paper):
        # A drawing that touches the picture's edge is not enclosed, but unlike the table it only touches.
        count, labels, stats, _ = cv2.connectedComponentsWithStats(1 - paper)
        contact = np.bincount(labels[masks.border_of(paper) > 0], minlength=count)
        paper |= mask_of(contact**2 < stats[:, cv2.CC_STAT_AREA])[labels]
    return paper


def _runs_off_picture(paper: Array) -> bool:
    """Return whether much of the paper's outline is the picture's border."""
    outline = paper - cv2.erode(paper, None)
    return cv2.countNonZero(paper & masks.border_of(paper)) > 0.2 * cv2.countNonZero(outline)


def _sheet_score(paper: Array, whiteness: Array, edges: Array, level: float) -> float:
    """Score a candidate mask, mainly by the sharpness of its edge. Return 0 if it cannot be paper."""
    share = paper.mean()
    if not SMALLEST_PAPER < share < 0.97:
        return 0.0
    outside = whiteness[paper == 0]
    if (outside > level).mean() > 0.25:  # a white patch within a drawing, with more paper round it
        return 0.0
    outline = paper - cv2.erode(paper, None)
    if _runs_off_picture(paper) and np.median(outside) > 0.5 * np.percentile(whiteness[paper > 0], 75):
        return 0.0  # the lit side of a shadow
    if np.median(whiteness[paper > 0]) < 0.3 * whiteness.max() and share > 0.15:
        return 0.0  # too dark for paper
    sharpness = float(np.percentile(edges[outline > 0], 30))
    bold = edges > 0.5 * sharpness
    if share < 0.15 and bold[cv2.dilate(paper, None, iterations=3) > 0].sum() < 0.2 * bold.sum():
        return 0.0  # one bright thing in a busy picture
    return sharpness * share**0.1 if sharpness > 1.6 else 0.0


def is_page(photo: Array) -> bool:
    """Return whether most of the picture is bright enough to be the paper of a scan or a close-up."""
    middle, brightest = np.percentile(shrink(photo, 256).max(axis=2), (60, 99))
    return bool(middle > 0.6 * brightest)


def has_margin(photo: Array, paper: Array) -> bool:
    """Return whether blank paper runs round the drawing, as when it is not cut along its outline."""
    depth = masks.distance_to(1 - paper)
    whiteness = photo.min(axis=2)
    rim = whiteness[(depth > 1.5) & (depth <= 4)]
    if rim.size == 0:
        return True
    return bool(np.percentile(rim, 30) > 0.6 * np.percentile(whiteness[paper > 0], 97))
