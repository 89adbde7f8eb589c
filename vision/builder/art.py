"""The picture that the audience sees: the photo, white-balanced and cut out."""

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from ..records import Cutout
from . import masks
from .masks import mask_of


def display_art(cutout: Cutout, white_balance: bool) -> tuple[Array, Array]:
    """BGRA cropped to the character, and its corners on the photo, anticlockwise from bottom left."""
    rows, columns = window = masks.window_round(cutout.matte, 0.02)
    colour = (white_balanced(cutout) if white_balance else cutout.photo)[window]
    matte = cutout.matte[window]
    # The matte's edge is part paper, which would show as a pale fringe on a dark backdrop.
    reach = np.ones((max(3, max(cutout.matte.shape) // 400 * 2 + 1),) * 2, np.uint8)
    edge = cv2.erode(matte, reach) < 200
    art = np.dstack([np.where(edge[..., None], cv2.erode(colour, reach), colour), matte])
    corners = np.array([columns.start, columns.stop, columns.stop, columns.start]) + 1j * np.repeat(
        [rows.stop, rows.start], 2
    )
    return art, corners - (0.5 + 0.5j)


def outline(art: Array, corners: Array) -> Array:
    """The art's outermost points in 32 directions, in the space of its corners."""
    height, width = art.shape[:2]
    solid = mask_of(art[..., 3] > art[..., 3].max() // 2)
    hull = np.vstack(masks.outlines(solid))[:, 0] + 0.5
    points = (
        corners[3]
        + hull[:, 0] / width * (corners[2] - corners[3])
        + hull[:, 1] / height * (corners[0] - corners[3])
    )
    return points[np.unique((points * np.exp(2j * np.pi * np.arange(32) / 32)[:, None]).real.argmax(1))]


def thumbnail(art: Array, side: int) -> Array:
    """BGRA, square, with the art in the middle."""
    small = shrink(art, side)
    small = cv2.resize(small, None, fx=side / max(small.shape[:2]), fy=side / max(small.shape[:2]))[
        :side, :side
    ]
    top = (side - small.shape[0]) // 2
    left = (side - small.shape[1]) // 2
    return np.pad(small, ((top, side - small.shape[0] - top), (left, side - small.shape[1] - left), (0, 0)))


def white_balanced(cutout: Cutout) -> Array:
    """Divide out the light, as the blank paper round the character shows it."""
    small = shrink(cutout.photo, 400)
    paper, matte = (mask_of(resize_like(mask, small) > 127) for mask in (cutout.paper, cutout.matte))
    blank = masks.trim(paper, 2) & (1 - masks.grow(matte, 1.5))
    if blank.sum() < 30:
        return cutout.photo
    brightness = small.max(axis=2)
    # A coloured area that the user has cut away is not paper.
    tint = cv2.blur(small, (3, 3)) / np.maximum(cv2.blur(small, (3, 3)).max(axis=2, keepdims=True), 1)
    off_tint = np.abs(tint - np.median(tint[blank > 0], axis=0)).max(axis=2)
    paper_like = off_tint <= max(0.1, np.median(off_tint[blank > 0]))
    blank &= mask_of(paper_like & (brightness >= 0.5 * np.median(brightness[(blank > 0) & paper_like])))
    white = masks.spread(small.astype(np.float32), blank, masks.longest_side(paper) / 25)
    # A little over white, so that the paper's grain does not show as grey.
    return cv2.divide(
        cutout.photo, resize_like(np.clip(white, 8, 255).astype(np.uint8), cutout.photo), scale=260
    )


def matte_preview(cutout: Cutout, longest: int) -> Array:
    """The photo, with what is cut away dimmed and tinted."""
    photo = shrink(cutout.photo, longest)
    kept = resize_like(cutout.matte, photo).astype(np.float32) / 255
    # Nothing is pure black or white, so that a stroke of either can be told from the picture.
    shown = cv2.convertScaleAbs(photo, alpha=0.72, beta=40)
    return cv2.blendLinear(shown, cv2.add(photo // 4, (120, 70, 40, 0)), kept, 1 - kept)


def painted_matte(cutout: Cutout, canvas: Array) -> Array:
    """The matte after its preview was painted on: white keeps, black cuts."""
    before = matte_preview(cutout, max(canvas.shape)).astype(np.float32)
    change = canvas - before
    whitened = resize_like((change / (255 - before)).min(axis=2), cutout.matte)
    blackened = resize_like((-change / before).min(axis=2), cutout.matte)
    keep, cut = (np.clip(1020 * (paint - 0.3), 0, 255).astype(np.uint8) for paint in (whitened, blackened))
    return np.minimum(np.maximum(cutout.matte, keep), 255 - cut)
