"""The picture that the audience sees: the photo, white-balanced and cut out."""

import cv2
import numpy as np

from ..images import resize_like, shrink
from ..records import Array, Cutout
from . import masks
from .masks import mask_of


def display_art(cutout: Cutout, white_balance: bool) -> Array:
    """BGRA, the size of the cutout's photo."""
    colour = white_balanced(cutout) if white_balance else cutout.photo
    return cv2.merge([*cv2.split(colour), cutout.matte])


def white_balanced(cutout: Cutout) -> Array:
    """Divide out the light, as the blank paper round the character shows it."""
    small = shrink(cutout.photo, 400)
    paper, matte = (mask_of(resize_like(mask, small) > 127) for mask in (cutout.paper, cutout.matte))
    blank = masks.trim(paper, 2) & (1 - masks.grow(matte, 1.5))
    if blank.sum() < 30:
        return cutout.photo
    brightness = small.max(axis=2)
    blank &= mask_of(brightness > 0.5 * np.median(brightness[blank > 0]))
    white = masks.spread(small.astype(np.float32), blank, masks.longest_side(paper) / 25)
    # A little over white, so that the paper's grain does not show as grey.
    return cv2.divide(cutout.photo, resize_like(np.clip(white, 8, 255).astype(np.uint8), cutout.photo), scale=260)


def matte_preview(cutout: Cutout, longest: int) -> Array:
    """The photo, with what is cut away dimmed and tinted."""
    photo = shrink(cutout.photo, longest)
    kept = resize_like(cutout.matte, photo).astype(np.float32) / 255
    dimmed = cv2.add(photo // 3, (105, 60, 20, 0))
    return cv2.blendLinear(photo, dimmed, kept, 1 - kept)
