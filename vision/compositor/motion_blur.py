"""Motion blur: a frame is the average of several moments, while the shutter is open.

Speeds come from the frames before and after. A layer is blurred only if it moves the same way in both,
and by the lesser move. So a cut, an entrance or a pose that is held on twos stays sharp.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from .compositor import Compositor
from .draw_list import DrawLayer, DrawList
from .linear_light import opaque_to_linear, opaque_to_srgb, to_linear, to_srgb

_PIXELS_APART = 2  # the moments of the fastest point
_MOST_MOMENTS = 12
_TILE = (64, 192)  # rows and columns


class _Motion(NamedTuple):
    """How a layer changes in one frame's time."""

    matrix: Array
    points: Array | None  # if it bends
    pixels: float  # how far its fastest point goes


def draw_blurred(
    compositor: Compositor, before: DrawList | None, now: DrawList, after: DrawList | None, shutter: float
) -> Array:
    """Draw a frame as `Compositor.draw` does, with the shutter open for a share of a frame round it."""
    earlier = {layer.key: layer for layer in (before.layers if before else ())}
    later = {layer.key: layer for layer in (after.layers if after else ())}
    motions = [_motion_of(earlier.get(layer.key), layer, later.get(layer.key)) for layer in now.layers]
    longest = shutter * max((motion.pixels for motion in motions if motion), default=0)
    count = min(math.ceil(longest / _PIXELS_APART), _MOST_MOMENTS)
    if count < 2:
        return compositor.draw(now)
    times = shutter * ((np.arange(count) + 0.5) / count - 0.5)
    moments = ([_moved(*pair, time) for pair in zip(now.layers, motions, strict=True)] for time in times)
    return _averaged(
        (compositor.draw(now._replace(layers=layers)) for layers in moments), compositor.is_transparent
    )


def _averaged(pictures: Iterator[Array], is_transparent: bool) -> Array:
    """Average RGBA bytes in linear light. Only the tiles in which they differ are converted."""
    decode, encode = (to_linear, to_srgb) if is_transparent else (opaque_to_linear, opaque_to_srgb)
    first = next(pictures)
    rows, columns = _TILE
    corners = itertools.product(range(0, first.shape[0], rows), range(0, first.shape[1], columns))
    tiles = [np.s_[top : top + rows, left : left + columns] for top, left in corners]
    totals: dict[int, Array] = {}  # by tile
    count = 1
    for picture in pictures:
        for index, tile in enumerate(tiles):
            if index not in totals and cv2.norm(picture[tile], first[tile], cv2.NORM_INF):
                totals[index] = decode(first[tile]) * np.float32(count)
            if index in totals:
                totals[index] += decode(picture[tile])
        count += 1
    for index, total in totals.items():
        first[tiles[index]] = encode(total / np.float32(count))
    return first


def _motion_of(before: DrawLayer | None, now: DrawLayer, after: DrawLayer | None) -> _Motion | None:
    """Return a layer's motion through a frame, or None if it should be drawn sharp."""
    if before is None or after is None:
        return None
    layers = (before, now, after)
    if any(layer.projected.shape != now.projected.shape or layer.projected[3].min() <= 0 for layer in layers):
        return None
    moves = np.diff([layer.projected[:2] / layer.projected[3] for layer in layers], axis=0)
    if (moves[0] * moves[1]).sum() <= 0:
        return None
    lengths = np.hypot(moves[:, 0], moves[:, 1]).max(1)
    start, end = (before, now) if lengths[0] < lengths[1] else (now, after)
    matrix = end.matrix - start.matrix
    matrix[2] = 0  # a change of depth is a change of order, which is made at once
    points = None if start.surface is end.surface else end.surface.points - start.surface.points
    return _Motion(matrix, points, float(lengths.min()))


def _moved(layer: DrawLayer, motion: _Motion | None, frames: float) -> DrawLayer:
    if motion is None:
        return layer
    surface = layer.surface
    if motion.points is not None:
        surface = replace(surface, points=surface.points + frames * motion.points)
    return replace(layer, surface=surface, matrix=layer.matrix + frames * motion.matrix)
