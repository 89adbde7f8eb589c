"""The pad map in the viewport: each bin's poses, their weights, the hand, and the faces' keys."""

import bpy

from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.pads import map_view
from ...video_puppetry.live.ui_state import PadView
from ...video_puppetry.pads.pad_map import Bin, Pad
from ..drawing import (
    GREEN,
    GREY,
    ORANGE,
    SHADE,
    WHITE,
    Color,
    draw_centred,
    draw_disc,
    draw_rectangle,
    draw_text,
    in_region,
    shortened,
)

_PAD = (0.13, 0.13, 0.15, 1)
_CHOSEN = (0.17, 0.18, 0.22, 1)  # a pad of the character that is performed
_LIFTED = (0.16, 0.27, 0.42, 1)  # the pad that the hand is over
_MOST_FACES_LISTED = 8


def draw_pad_map(view: PadView) -> None:
    """Draw the pads along the bottom of the viewport, with a dot for the hand."""
    ui_scale = bpy.context.preferences.system.ui_scale
    pad_map = view.pad_map
    map_box = in_region(map_view.map_box(bpy.context.area, pad_map), bpy.context.region)
    draw_rectangle(map_box, SHADE)
    for pad, pose_bin in pad_map.pads.items():
        _draw_pad(view, map_box, pad, pose_bin, ui_scale)
    if view.pad and view.vector:
        x, y = map_view.pixel_of(map_box, pad_map, view.pad, view.vector)
        draw_disc(x, y, 4 * ui_scale, GREEN)
    elif view.point and all(0 <= fraction <= 1 for fraction in view.point[:2]):
        x = map_box.x + view.point[0] * map_box.width
        y = map_box.y + view.point[1] * map_box.height
        draw_disc(x, y, 4 * ui_scale, WHITE)


def _draw_pad(view: PadView, map_box: Box, pad: Pad, pose_bin: Bin, ui_scale: float) -> None:
    """Draw one pad with its title, and for each pose a dot that grows with its weight."""
    box = map_view.pad_box(map_box, view.pad_map, pad)
    column = view.pad_map.columns[pad.column]
    gap = 2 * ui_scale
    inner = Box(box.x + gap, box.y + gap, box.width - 2 * gap, box.height - 2 * gap)
    draw_rectangle(inner, _pad_color(view, pad))
    title = f"{pad.column + 1}  {column.name}: {pose_bin.name}"
    title = shortened(title, 11 * ui_scale, box.width - 16 * ui_scale)
    draw_text(title, box.x + 8 * ui_scale, box.y + box.height - 16 * ui_scale, WHITE)
    weights = view.weights.get(column.id, {})
    for spot in pose_bin.spots:
        x, y = map_view.pixel_of(map_box, view.pad_map, pad, spot.place)
        weight = weights.get(spot.name, 0)
        draw_disc(x, y, (3 + 5 * weight) * ui_scale, ORANGE if weight > 0.01 else GREY)
        label = shortened(spot.label, 10 * ui_scale, box.width / 3)
        label_box = Box(x - box.width / 2, y, box.width, 0)
        draw_centred(label, label_box, y - 14 * ui_scale, 10 * ui_scale, GREY)


def _pad_color(view: PadView, pad: Pad) -> Color:
    if pad == view.pad:
        return _LIFTED
    if pad.column == view.column:
        return _CHOSEN
    return _PAD


def face_lines(view: PadView | None) -> list[tuple[str, str]]:
    """Return a line for each face of the performed character: its key and name, and a bar for its weight."""
    if view is None or view.column < 0:
        return []
    column = view.pad_map.columns[view.column]
    weights = view.weights.get(column.id, {})
    lines = []
    for face in column.faces[:_MOST_FACES_LISTED]:
        label = f"{face.key}: {face.label}"[:24]
        bar = "|" * round(16 * weights.get(face.name, 0))
        lines.append((label, bar))
    return lines
