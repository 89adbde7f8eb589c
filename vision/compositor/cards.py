"""Draws a picture on a parallelogram with one affine warp. Nearly every layer of a film is such a card."""

import math

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .canvas import Blend, Block, Patch, Wash, packed
from .draw_list import UNIT_SQUARE, Card, DrawLayer, Window
from .linear_light import on_all_channels, srgb_bytes
from .textures import Textures

_REACH = 2  # pixels by which filtering spreads a picture
_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # from a pixel's indices to its centre


def card_patches(layer: DrawLayer, size: Size, textures: Textures) -> list[Patch] | None:
    """Return what draws a layer, if it is a card with a picture or a color over the whole frame."""
    card = layer.card
    paint = layer.paint
    if card is None:
        return None
    if not paint.picture:
        return [Wash(srgb_bytes(paint.color), paint.opacity)] if card.covers(size) else None
    if abs(np.linalg.det(card.to_uv[:, :2])) < 1e-9:
        return None
    facts = textures.facts(paint.picture)
    border = facts.border(paint.extension)
    to_uv = np.vstack([card.to_uv @ card.to_square, (0, 0, 1)])
    uv_per_pixel = (math.hypot(*to_uv[0, :2]), math.hypot(*to_uv[1, :2]))
    left, bottom, right, top = facts.ink
    ink = np.linalg.inv(to_uv) @ np.array([[left, right, right, left], [bottom, bottom, top, top], [1] * 4])
    has_clear_edge = facts.has_clear_edge and _shows_ink_once(card, ink, border)
    if has_clear_edge:
        texel = max(1 / (side * span) for side, span in zip(facts.size, uv_per_pixel, strict=True))
        window = _window_round(ink, _REACH + texel, size)
    else:
        window = _window_round(card.to_pixels @ UNIT_SQUARE, 1, size)
    rows, columns = window
    if rows.start >= rows.stop or columns.start >= columns.stop:
        return []
    pixels = _warped(textures.level(paint.picture, uv_per_pixel), to_uv, window, border)
    if layer.hides_all_behind(size):
        return [Block(window, pixels, None)]
    if not (has_clear_edge or card.covers(size)):
        cv2.multiply(pixels, on_all_channels(_coverage(card, window)), pixels, 1 / 255)
    return _split_by_alpha(pixels, window, size[0], paint.opacity)


def _coverage(card: Card, window: Window) -> Array:
    """Return how much of each pixel of a window a card covers, from 0 to 255."""
    y, x = (np.arange(side.start, side.stop, dtype=np.float32) + 0.5 for side in window)
    shares = []
    for across, down, base in card.to_square[:2].tolist():
        width = 1 / math.hypot(across, down)  # pixels between two opposite sides
        distance = (across * width * x + base * width) + down * width * y[:, None]
        shares.append(cv2.subtract(_bytes_of(distance + 0.5), _bytes_of(distance + (0.5 - width))))
    return cv2.multiply(*shares, scale=1 / 255)


def _bytes_of(shares: Array) -> Array:
    return cv2.convertScaleAbs(np.clip(shares, 0, 1), alpha=255)


def _shows_ink_once(card: Card, ink: Array, border: int) -> bool:
    """Return whether a card holds all of its picture's ink, whose corners are in pixels, and no repeat."""
    on_square = (card.to_square @ ink)[:2]
    uvs = card.to_uv @ UNIT_SQUARE
    repeats = border != cv2.BORDER_CONSTANT and (uvs.min() < -1e-4 or uvs.max() > 1 + 1e-4)
    return bool(on_square.min() >= 0 and on_square.max() <= 1 and not repeats)


def _window_round(corners: Array, margin: float, size: Size) -> Window:
    """Return the part of the frame that holds some columns of x and y, with a margin in pixels."""
    columns, rows = (
        slice(max(math.floor(min(values) - margin), 0), min(math.ceil(max(values) + margin), side))
        for values, side in zip(corners[:2].tolist(), size, strict=True)
    )
    return rows, columns


def _warped(level: Array, to_uv: Array, window: Window, border: int) -> Array:
    """Return a window's pixels, sampled from a level by a (3, 3) map from pixels to UVs."""
    rows, columns = window
    height, width = level.shape[:2]
    to_texels = np.array([[width, 0, -0.5], [0, -height, height - 0.5]]) @ to_uv @ _CENTRES
    to_texels[:, 2] += to_texels[:, :2] @ (columns.start, rows.start)
    size = (columns.stop - columns.start, rows.stop - rows.start)
    return cv2.warpAffine(
        level, to_texels, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )


def _split_by_alpha(pixels: Array, window: Window, frame_width: int, opacity: float) -> list[Patch]:
    """Return a window of premultiplied pixels as its opaque part and its translucent part."""
    rows, columns = window
    alpha = cv2.extractChannel(pixels, 3)
    patches: list[Patch] = []
    if opacity == 1:
        patches.append(Block(window, pixels, cv2.inRange(alpha, 255, 255)))
    translucent = np.flatnonzero(cv2.inRange(alpha, 1, 254 if opacity == 1 else 255) > 0)
    if len(translucent):
        width = pixels.shape[1]
        places = translucent + translucent // width * (frame_width - width)
        places += rows.start * frame_width + columns.start
        patches.append(Blend.of(places, packed(pixels).take(translucent), opacity))
    return patches
