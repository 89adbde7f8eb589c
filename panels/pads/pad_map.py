"""The pad map in the viewport: each bin's poses, their weights, the hand, and the faces' keys."""

import bpy

from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.pads import map_view
from ...video_puppetry.live.ui_state import PadView
from ..drawing import (
    GREEN,
    GREY,
    ORANGE,
    SHADE,
    WHITE,
    draw_centred,
    draw_disc,
    draw_rectangle,
    draw_text,
    shortened,
)

_PAD = (0.13, 0.13, 0.15, 1)
_CHOSEN = (0.17, 0.18, 0.22, 1)
_LIFTED = (0.16, 0.27, 0.42, 1)


def draw_pad_map(view: PadView) -> None:
    region = bpy.context.region
    unit = bpy.context.preferences.system.ui_scale
    pad_map = view.pad_map
    box = map_view.map_box(bpy.context.area, pad_map)
    box = box._replace(x=box.x - region.x, y=box.y - region.y)
    draw_rectangle(box, SHADE)
    for pad, poses in pad_map.pads.items():
        own = map_view.pad_box(box, pad_map, pad)
        column = pad_map.columns[pad.column]
        color = _LIFTED if pad == view.pad else _CHOSEN if pad.column == view.column else _PAD
        draw_rectangle(
            Box(own.x + 2 * unit, own.y + 2 * unit, own.width - 4 * unit, own.height - 4 * unit),
            color,
        )
        title = shortened(f"{pad.column + 1}  {column.name}: {poses.name}", 11 * unit, own.width - 16 * unit)
        draw_text(title, own.x + 8 * unit, own.y + own.height - 16 * unit, WHITE)
        for spot in poses.spots:
            x, y = map_view.pixel_of(box, pad_map, pad, spot.place)
            weight = view.weights.get(column.id, {}).get(spot.name, 0)
            draw_disc(x, y, (3 + 5 * weight) * unit, ORANGE if weight > 0.01 else GREY)
            label = shortened(spot.label, 10 * unit, own.width / 3)
            draw_centred(label, Box(x - own.width / 2, y, own.width, 0), y - 14 * unit, 10 * unit, GREY)
    if view.pad and view.vector:
        draw_disc(*map_view.pixel_of(box, pad_map, view.pad, view.vector), 4 * unit, GREEN)
    elif view.point and all(0 <= share <= 1 for share in view.point[:2]):
        draw_disc(box.x + view.point[0] * box.width, box.y + view.point[1] * box.height, 4 * unit, WHITE)


def face_lines(view: PadView | None) -> list[tuple[str, str]]:
    """The keys of the character that is performed, and a bar for each one's weight."""
    if view is None or view.column < 0:
        return []
    column = view.pad_map.columns[view.column]
    weights = view.weights.get(column.id, {})
    return [
        (f"{face.key}: {face.label}"[:24], "|" * round(16 * weights.get(face.name, 0)))
        for face in column.faces[:8]
    ]
