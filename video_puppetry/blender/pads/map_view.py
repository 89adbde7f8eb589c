"""Where the pad map lies in a viewport, and where things are on it."""

from collections.abc import Sequence

import bpy

from ...pads.pad_map import Pad, PadMap, Point3
from ..core.viewport import Box, free_box, map_height

_WIDEST_PAD = 210  # pixels
_SLANT = 0.3  # what is a step forward is drawn this far right and up


def map_box(area: bpy.types.Area, pad_map: PadMap) -> Box:
    free = free_box(area)
    unit = bpy.context.preferences.system.ui_scale or 1
    width = min(free.width - 24 * unit, _WIDEST_PAD * unit * len(pad_map.columns))
    return Box(free.x + 12 * unit, free.y + 12 * unit, max(width, 1), map_height(area, pad_map.rows))


def pad_box(box: Box, pad_map: PadMap, pad: Pad) -> Box:
    width = box.width / len(pad_map.columns)
    height = box.height / pad_map.rows
    return Box(box.x + pad.column * width, box.y + box.height - (pad.row + 1) * height, width, height)


def _scale(box: Box, pad_map: PadMap, pad: Pad) -> tuple[float, float, float, float]:
    """The pixel of a bin's centre, and the pixels of a step across and up."""
    own = pad_box(box, pad_map, pad)
    places = [spot.place for spot in pad_map.pads[pad].spots]
    across = max([1, *(round(abs(place[0])) for place in places)])
    low, high = (max([1, *(round(sign * place[2]) for place in places)]) for sign in (-1, 1))
    up = 0.58 * own.height / (low + high)
    return own.x + own.width / 2, own.y + 0.18 * own.height + low * up, 0.33 * own.width / across, up


def pixel_of(box: Box, pad_map: PadMap, pad: Pad, vector: Sequence[float]) -> tuple[float, float]:
    x, y, across, up = _scale(box, pad_map, pad)
    return x + across * (vector[0] + _SLANT * vector[1]), y + up * (vector[2] + _SLANT * vector[1])


def vector_of(box: Box, pad_map: PadMap, pad: Pad, pixel: Sequence[float], forward: float) -> Point3:
    x, y, across, up = _scale(box, pad_map, pad)
    return (pixel[0] - x) / across - _SLANT * forward, forward, (pixel[1] - y) / up - _SLANT * forward
