"""Finds which pixels of a photo are the piece of paper."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import masks
from .masks import mask_of

SMALLEST_PAPER = 0.0008  # of the picture's area
SMALLEST_SHARE = 0.06  # of the largest piece of paper's area
# Rows turn the logarithms of B, G and R into brightness and two hues that shade does not change.
_OPPONENT = np.array([[0.2, 0.5, 0.3], [0, -1, 1], [1, -0.5, -0.5]], np.float32)


def papers_on_table(photo: Array, table: Array) -> list[Array] | None:
    """Return a mask of each thing that the photo has and the empty table lacks, largest first.

    It is None if the two differ all over. The light may have changed between them, so a smooth change is
    fitted and taken out first.
    """
    change = _log_colours(photo) - _log_colours(table)
    reach = max(photo.shape[:2]) / 40
    residual = change - _trend(change)
    for _ in range(3):
        strength = _strength(residual)
        blobs = masks.parts_of(_tidied(mask_of(strength > 5)), SMALLEST_SHARE)
        unchanged = 1 - masks.grow(sum(blobs, np.zeros(photo.shape[:2], np.uint8)), 6)
        if unchanged.mean() < 0.1:
            return None
        residual = change - masks.spread(change, unchanged, reach)
    strength = _strength(residual)
    return [_without_shadow(blob, residual, strength) for blob in blobs if blob.mean() >= SMALLEST_PAPER]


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


def _tidied(changed: Array) -> Array:
    """Return a mask filled, after closing its cracks and removing its specks."""
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return cv2.morphologyEx(masks.fill_holes(joined), cv2.MORPH_OPEN, np.ones((3, 3)))


def _largest_blob(changed: Array) -> Array:
    return masks.largest_part(_tidied(changed))


def _without_shadow(blob: Array, residual: Array, strength: Array) -> Array:
    """Take off the blob's rim where it is only the table in shade, or the blur of the paper's edge."""
    window = masks.window_round(blob, 0.1)
    strength = strength[window]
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


def papers_in(photo: Array) -> list[Array]:
    """Return a mask of each piece of paper that is whiter than what it lies on. The surest is first."""
    whiteness = cv2.GaussianBlur(masks.least_channel(photo), (0, 0), 1.0)
    drawing = _most_detail(shrink(whiteness, 640))
    papers = _papers_above_best_level(whiteness, drawing)
    if not papers or (papers[0].mean() > 0.1 and masks.solidity(papers[0]) < 0.98):
        # A shadow across a page changes its whiteness, but hardly its hue.
        for page in _papers_above_best_level(_likeness_to_paper(photo), drawing)[:1]:
            lit = papers[0] if papers else np.zeros_like(page)
            adds_shade = (lit & page).sum() >= 0.9 * lit.sum() and page.sum() > 1.04 * lit.sum()
            if adds_shade and page.mean() > 0.1 and masks.solidity(page) > 0.96:
                return [page]
    if not papers or _is_part_of_art(photo, papers[0]):
        return []
    if runs_off_picture(papers[0]):
        return papers[:1]
    return [
        one if one.mean() > 0.1 and masks.solidity(one) > 0.95 else _without_slits(photo, one)
        for one in papers
    ]


def _most_detail(whiteness: Array) -> Array:
    """Return a mask of the spot where edges on white crowd most, which is the drawing."""
    ground = cv2.morphologyEx(whiteness, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)) / np.float32(255)
    edges = masks.slope_of(whiteness) * ground**3
    crowding = cv2.blur(np.sqrt(edges) * edges, (41, 41), borderType=cv2.BORDER_CONSTANT)
    _, _, _, most_crowded = cv2.minMaxLoc(crowding)
    return cv2.circle(np.zeros_like(whiteness), most_crowded, 20, 1, cv2.FILLED)


def _likeness_to_paper(photo: Array) -> Array:
    """Return a map that is 255 where a photo has the hue of its palest parts, and lower elsewhere."""
    colours = _log_colours(cv2.GaussianBlur(shrink(photo, 640), (0, 0), 1.0))
    brightness = colours[..., 0]
    whiteness = brightness + np.minimum(colours[..., 2], 0)
    paper_hue = np.median(colours[whiteness >= np.percentile(whiteness[::3, ::3], 92)], axis=0)
    distance = cv2.magnitude(*cv2.split(colours - paper_hue)[1:])
    return resize_like((255 * np.exp(-3 * distance)).astype(np.uint8), photo)


def _papers_above_best_level(whiteness: Array, drawing: Array) -> list[Array]:
    """Return a mask of the paper that comes close to the mask `drawing`, and of any others as white.

    Every level of whiteness is tried, and the outline that follows the sharpest edge wins.
    """
    small = shrink(whiteness, 640)
    edges = masks.slope_of(small)
    darkest, whitest = np.percentile(small, (2, 99.9))
    levels = np.r_[np.linspace(darkest, whitest, 22)[1:-1], np.percentile(small, (92, 96, 98))]
    scores = [_sheet_score(_sheet_above(small, level, drawing), small, edges, level) for level in levels]
    if max(scores) == 0:
        return []
    level = levels[np.argmax(scores)]
    paper = _sheet_above(whiteness, level, resize_like(drawing, whiteness))
    if not paper.any():
        return []
    least_sharpness = 0.5 * _sharpness(resize_like(paper, small), edges)
    others = [
        other
        for other in masks.parts_of(_tidied(mask_of(whiteness > int(level))) & (1 - paper), 0.01)
        if other.sum() > SMALLEST_SHARE * paper.sum()
        and not runs_off_picture(other)
        and _sharpness(resize_like(other, small), edges) > least_sharpness
    ]
    return [paper, *others]


def _is_part_of_art(photo: Array, paper: Array) -> bool:
    """Return whether a white area is only a face or a window, in art whose background fills the picture."""
    small = shrink(photo, 400)
    inside = resize_like(paper, small)
    colours = _log_colours(small)
    border = masks.grow(masks.border_of(inside), 3) > inside
    distance = masks.distance_to(inside)
    beside = (distance > 1) & (distance <= 3.5)
    if not (border.any() and beside.any() and inside.any()) or runs_off_picture(inside):
        return False
    is_white = colours[..., 0] > np.percentile(colours[inside > 0, 0], 80) - 0.2
    beyond = (distance > 3.5) & (distance < 60)
    is_outlined = is_white[beside].mean() < 0.35
    if is_outlined and max(is_white[border].mean(), is_white[beyond].mean() if beyond.any() else 0) > 0.5:
        return True
    if inside.mean() > 0.08 and masks.solidity(inside) > 0.93:  # a whole page
        return False
    background = np.median(colours[border], axis=0)
    beside = (distance > 2.5) & (distance <= 5)  # clear of the paper's own blur
    difference = np.linalg.norm((colours - background) * (0.5, 1, 1), axis=2)
    is_plain = np.percentile(difference[border], 80) < 0.1
    return bool(is_plain and beside.any() and np.mean(difference[beside] > 0.3) > 0.2)


def _sharpness(paper: Array, edges: Array) -> float:
    """Return the slope that most of a mask's outline has, in a map of slopes."""
    outline = paper > cv2.erode(paper, None)
    return float(np.percentile(edges[outline], 30)) if outline.any() else 0.0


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
    if runs_off_picture(paper):
        # A drawing that touches the picture's edge is not enclosed, but unlike the table it only touches.
        count, labels, stats, _ = cv2.connectedComponentsWithStats(1 - paper)
        contact = np.bincount(labels[masks.border_of(paper) > 0], minlength=count)
        paper |= mask_of(contact**2 < stats[:, cv2.CC_STAT_AREA])[labels]
    return paper


def runs_off_picture(paper: Array) -> bool:
    """Return whether much of the paper's outline is the picture's border."""
    return cv2.countNonZero(paper & masks.border_of(paper)) > 0.6 * masks.longest_side(paper)


def _sheet_score(paper: Array, whiteness: Array, edges: Array, level: float) -> float:
    """Score a candidate mask, mainly by the sharpness of its edge. Return 0 if it cannot be paper."""
    share = paper.mean()
    if not SMALLEST_PAPER < share < 0.97:
        return 0.0
    outside = whiteness[paper == 0]
    if (outside > level).mean() > 0.25:  # a white patch within a drawing, with more paper round it
        return 0.0
    around = whiteness[cv2.dilate(paper, None, iterations=12) > cv2.dilate(paper, None, iterations=3)]
    if around.size and np.percentile(whiteness[paper > 0], 85) < 1.06 * np.percentile(around, 60):
        return 0.0  # the same paper in better light
    if np.percentile(whiteness[paper > 0], 50) < 1.2 * np.median(outside) and _is_thin(paper):
        return 0.0  # the pale halo that a phone's sharpening puts beside a line
    if runs_off_picture(paper) and not _is_page_edge(paper, whiteness, edges):
        return 0.0
    if np.median(whiteness[paper > 0]) < 0.3 * whiteness.max() and share > 0.15:
        return 0.0  # too dark for paper
    sharpness = _sharpness(paper, edges)
    bold = edges > 0.5 * sharpness
    if share < 0.15 and bold[cv2.dilate(paper, None, iterations=3) > 0].sum() < 0.2 * bold.sum():
        return 0.0  # one bright thing in a busy picture
    return sharpness * share**0.1 if sharpness > 1.6 else 0.0


def _is_thin(paper: Array) -> bool:
    return bool(masks.distance_to(1 - paper).max() < 0.06 * masks.longest_side(paper))


def _is_page_edge(paper: Array, whiteness: Array, edges: Array) -> bool:
    """Return whether a white area that runs off the picture ends as a page does.

    Blank paper round a drawing that also runs off is hollow, and the lit side of a shadow ends softly.
    """
    white = np.percentile(whiteness[paper > 0], 75)
    dark = np.median(whiteness[paper == 0])
    is_sharp = _sharpness(paper, edges) > (white - dark) / 12
    has_ink = (
        np.mean(edges[masks.trim(paper, 5) > 0] > 0.025 * white) > 0.004
        if masks.trim(paper, 5).any()
        else False
    )
    hull = masks.hull(paper)
    is_convex = paper.sum() > 0.9 * hull.sum() and np.mean(hull[paper == 0]) < 0.5
    return bool(dark < 0.7 * white and is_sharp and has_ink and is_convex)


def is_page(photo: Array) -> bool:
    """Return whether most of the picture is bright enough to be the paper of a scan or a close-up."""
    middle, brightest = np.percentile(shrink(photo, 256).max(axis=2), (60, 99))
    return bool(middle > 0.6 * brightest)


def has_margin(photo: Array, paper: Array) -> bool:
    """Return whether blank paper runs round the drawing, as when it is not cut along its outline."""
    depth = masks.distance_to(1 - paper)
    whiteness = masks.least_channel(photo)
    rim = whiteness[(depth > 1.5) & (depth <= 4)]
    if rim.size == 0:
        return True
    # A shadow may darken much of an uncut page's edge.
    darker_share = 70 if masks.solidity(paper) > 0.95 else 30
    return bool(np.percentile(rim, darker_share) > 0.6 * np.percentile(whiteness[paper > 0], 97))
