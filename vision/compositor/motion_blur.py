"""Motion blur: a frame is the average of several moments, while the shutter is open.

Speeds come from the frames before and after. A layer is blurred only if it moves the same way in both,
and by the lesser move. So a cut, an entrance or a pose that is held on twos stays sharp.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from .compositor import Compositor
from .draw_list import DrawLayer, DrawList
from .linear_light import opaque_to_linear, opaque_to_srgb, to_linear, to_srgb

_PIXELS_APART = 2  # the moments of the fastest point
_MOST_MOMENTS = 16
_BAND = 32  # rows that are averaged at once, so that they stay in the processor's cache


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
    decode, encode = (to_linear, to_srgb) if compositor.is_transparent else (opaque_to_linear, opaque_to_srgb)
    width, height = compositor.size
    bands = [slice(top, top + _BAND) for top in range(0, height, _BAND)]
    total = np.zeros((height, width, 4), np.float32)
    for time in shutter * ((np.arange(count) + 0.5) / count - 0.5):
        layers = [_moved(layer, motion, time) for layer, motion in zip(now.layers, motions, strict=True)]
        pixels = compositor.draw(now._replace(layers=layers))
        for band in bands:
            cv2.accumulate(decode(pixels[band]), total[band])
    return np.vstack([encode(total[band] / np.float32(count)) for band in bands])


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
