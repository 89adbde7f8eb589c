"""Where the pad map lies in a viewport, and where things are on it."""

from collections.abc import Sequence

import bpy

from ...pads.pad_map import Pad, PadMap, Point3
from ..core.viewport import Box, free_box, map_height

_WIDEST_PAD = 210  # pixels
_MARGIN = 12  # pixels
_SLANT = 0.3  # steps right and up at which a step forward is drawn
_POSES_REACH = 0.33  # of a pad's width, to each side of its middle
_POSES_BOTTOM = 0.18  # of a pad's height
_POSES_HEIGHT = 0.58  # of a pad's height


def map_box(area: bpy.types.Area, pad_map: PadMap) -> Box:
    """Return the pad map's box in pixels, at the bottom left of the free part of a viewport."""
    free = free_box(area)
    ui_scale = bpy.context.preferences.system.ui_scale or 1
    margin = _MARGIN * ui_scale
    width = min(free.width - 2 * margin, _WIDEST_PAD * ui_scale * len(pad_map.columns))
    return Box(free.x + margin, free.y + margin, max(width, 1), map_height(area, pad_map.rows))


def pad_box(box: Box, pad_map: PadMap, pad: Pad) -> Box:
    """Return one pad's box in pixels, within the pad map's `box`."""
    width = box.width / len(pad_map.columns)
    height = box.height / pad_map.rows
    return Box(box.x + pad.column * width, box.y + box.height - (pad.row + 1) * height, width, height)


def _pad_axes(box: Box, pad_map: PadMap, pad: Pad) -> tuple[float, float, float, float]:
    """Return the pixel of a bin's centre, x and y, and the pixels in a step across and a step up."""
    bounds = pad_box(box, pad_map, pad)
    places = [spot.place for spot in pad_map.pads[pad].spots]
    steps_across = max([1, *(round(abs(place[0])) for place in places)])
    steps_down = max([1, *(round(-place[2]) for place in places)])
    steps_up = max([1, *(round(place[2]) for place in places)])
    step_width = _POSES_REACH * bounds.width / steps_across
    step_height = _POSES_HEIGHT * bounds.height / (steps_down + steps_up)
    centre_x = bounds.x + bounds.width / 2
    centre_y = bounds.y + _POSES_BOTTOM * bounds.height + steps_down * step_height
    return centre_x, centre_y, step_width, step_height


def pixel_of(box: Box, pad_map: PadMap, pad: Pad, vector: Sequence[float]) -> tuple[float, float]:
    """Return the pixel that shows a vector of steps right, forward and up from a bin's centre."""
    centre_x, centre_y, step_width, step_height = _pad_axes(box, pad_map, pad)
    slant = _SLANT * vector[1]
    return centre_x + step_width * (vector[0] + slant), centre_y + step_height * (vector[2] + slant)


def vector_of(box: Box, pad_map: PadMap, pad: Pad, pixel: Sequence[float], forward: float) -> Point3:
    """Return the steps right, forward and up from a bin's centre that a pixel shows, given those forward."""
    centre_x, centre_y, step_width, step_height = _pad_axes(box, pad_map, pad)
    slant = _SLANT * forward
    right = (pixel[0] - centre_x) / step_width - slant
    up = (pixel[1] - centre_y) / step_height - slant
    return right, forward, up
