"""Cropping layers, and finding what one of them has in another's place."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .document import ArtLayer


def cropped(layer: ArtLayer) -> ArtLayer | None:
    """Return a copy of a layer without its transparent margins, or None if it is empty."""
    if not layer.pixels.size:
        return None
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(layer.pixels[..., 3]))
    if not width:
        return None
    pixels = layer.pixels[top : top + height, left : left + width].copy()
    return replace(layer, pixels=pixels, left=layer.left + left, top=layer.top + top)


def window(values: Array, left: int, top: int, shape: tuple[int, ...], outside: int = 0) -> Array:
    """Return the rectangle of an array that starts at (left, top), filled with `outside` beyond its edges."""
    result = np.full((*shape[:2], *values.shape[2:]), outside, values.dtype)
    inside = values[max(top, 0) : max(top + shape[0], 0), max(left, 0) : max(left + shape[1], 0)]
    if inside.size:
        result[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return result


def alpha_at(layer: ArtLayer, place: ArtLayer) -> Array:
    """Return a layer's alpha, from 0 to 1, in the rectangle of another."""
    alpha = window(layer.pixels[..., 3], place.left - layer.left, place.top - layer.top, place.pixels.shape)
    return alpha / np.float32(255)


def coverage(layers: Iterable[ArtLayer], place: ArtLayer) -> Array:
    """Return the alpha that some layers have together, from 0 to 1, in the rectangle of another."""
    clear = np.ones(place.pixels.shape[:2], np.float32)
    for layer in layers:
        if boxes_meet(layer, place):
            clear *= 1 - alpha_at(layer, place)
    return 1 - clear


def boxes_meet(one: ArtLayer, other: ArtLayer) -> bool:
    """Return whether two layers' rectangles overlap."""
    return (
        -one.pixels.shape[1] < one.left - other.left < other.pixels.shape[1]
        and -one.pixels.shape[0] < one.top - other.top < other.pixels.shape[0]
    )


def fade(layer: ArtLayer, share: Array | float) -> None:
    """Multiply a layer's alpha, in place."""
    layer.pixels[..., 3] = (layer.pixels[..., 3] * np.asarray(share, np.float32)).round()


def fills_canvas(layer: ArtLayer, size: Size) -> bool:
    """Return whether a layer is opaque over the whole canvas."""
    if layer.pixels.shape[1] < size[0] or layer.pixels.shape[0] < size[1]:
        return False
    return bool(window(layer.pixels[..., 3], -layer.left, -layer.top, size[::-1]).min() >= 250)
