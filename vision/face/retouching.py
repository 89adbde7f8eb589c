"""Paints a mouth and eyes out of a drawing, and cuts an eye out so that it can blink. Points are pixels."""

from collections.abc import Iterable

import cv2
import numpy as np

from ...common.arrays import Array
from ..builder import masks
from ..builder.masks import mask_of
from ..face_records import Feature

_EYE_MARGIN = 2  # pixels over which a cut-out eye fades into the skin


def area_of(art: Array, feature: Feature) -> Array:
    """Return a mask, of a picture's size, of what was drawn for a feature."""
    area = np.zeros(art.shape[:2], np.uint8)
    if feature.outline:
        points = np.array(feature.outline)
        cv2.fillPoly(area, [np.c_[points.real, points.imag].round().astype(np.int32)], 1)
    return area


def painted_out(art: Array, features: Iterable[Feature]) -> Array:
    """Return BGRA art with skin in place of some features. Where the skin is transparent, they are erased."""
    result = art.copy()
    for feature in features:
        area = area_of(art, feature)
        if area.any():
            window = masks.window_round(masks.grow(area, 4), 0.2)
            _paint_skin(result[window], area[window])
    return result


def _paint_skin(art: Array, area: Array) -> None:
    """Fill an area of BGRA art, in place, with the colour and the grain of the skin round it."""
    reach = max(3, 0.12 * masks.longest_side(area))
    ring = masks.grow(area, reach) > area
    is_inside = area > 0
    alpha = np.median(art[ring, 3]) if ring.any() else 0
    if alpha < 16:
        art[is_inside, 3] = 0
        return
    colour = art[..., :3].astype(np.float32)
    ring &= art[..., 3] >= alpha / 2
    # Lines that pass by, such as the nose, are not skin.
    distances = np.linalg.norm(colour - np.median(colour[ring], axis=0), axis=2)
    is_skin = ring & (distances <= 2.5 * np.median(distances[ring]) + 4)
    smooth = masks.spread(colour, mask_of(is_skin), reach / 2)
    grain = (colour - smooth)[is_skin]
    grain = grain[np.random.default_rng(0).integers(len(grain), size=area.shape)]
    skin = smooth + 1.2 * cv2.GaussianBlur(grain, (0, 0), 0.6)
    art[is_inside, :3] = np.clip(skin[is_inside], 0, 255).round()
    art[is_inside, 3] = np.minimum(art[is_inside, 3], alpha)


def cut_out_eye(art: Array, eye: Feature) -> tuple[Array, tuple[slice, slice]] | None:
    """Return an eye as a BGRA picture, with its rows and columns in the art, or None if it is off the art."""
    area = area_of(art, eye)
    if not area.any():
        return None
    window = masks.window_round(masks.grow(area, _EYE_MARGIN + 2), 0)
    picture = art[window].copy()
    cover = np.clip(1 - masks.distance_to(area[window]) / _EYE_MARGIN, 0, 1)
    picture[..., 3] = (picture[..., 3] * cover).round()
    return picture, window
