"""What the viewport shows while something runs: the camera's picture, the puppets' states, the keys."""

from typing import Any

import bpy
import blf
import gpu

from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.core.viewport import Box
from ..video_puppetry.live.ui_state import ActivityView, ui_state
from ..vision.records import TrackState
from .drawing import (
    GREEN,
    GREY,
    ORANGE,
    RED,
    SHADE,
    WHITE,
    Color,
    draw_centred,
    draw_disc,
    draw_picture,
    draw_rectangle,
    draw_shape,
    draw_text,
)
from .pads.pad_map import draw_pad_map, face_lines
from .search.previews import draw_previews

STATES = {
    TrackState.TRACKED: ("tracked", GREEN),
    TrackState.HELD: ("lost", ORANGE),
    TrackState.ABSENT: ("not in view", GREY),
}
MOST_PUPPETS_LISTED = 8

_handlers: list[Any] = []


def _draw() -> None:
    if (activity_view := ui_state().activity) is None:
        draw_previews()
        gpu.state.blend_set("NONE")
        return
    area = bpy.context.area
    region = bpy.context.region
    free = viewport.free_box(area)
    box = viewport.picture_box(area, activity_view)
    unit = bpy.context.preferences.system.ui_scale

    def local(box: Box) -> Box:
        return box._replace(x=box.x - region.x, y=box.y - region.y)

    if activity_view.large:
        draw_rectangle(Box(0, 0, region.width, region.height), (0.1, 0.1, 0.11, 1))
    if box is not None and activity_view.picture is not None:
        draw_picture(local(box), activity_view.picture)
        _marks(local(box), activity_view, unit)
    if activity_view.large:
        _captions(local(free), activity_view, unit)
    else:
        _card(local(box or Box(*viewport.inset_corner(area, activity_view), 0, 0)), activity_view, unit)
    _pins(region, activity_view, unit)
    if activity_view.pads:
        draw_pad_map(activity_view.pads)
    if activity_view.banner:
        draw_centred(
            activity_view.banner, local(free), local(free).y + free.height / 2 - 40 * unit, 140 * unit, RED
        )
    gpu.state.blend_set("NONE")


def _captions(free: Box, activity_view: ActivityView, unit: float) -> None:
    for index, line in enumerate(activity_view.title.splitlines()):
        draw_centred(
            line,
            free,
            free.y + free.height - (28 + 22 * index) * unit,
            (15 - 3 * index) * unit,
            GREY if index else WHITE,
        )
    draw_centred(activity_view.hint, free, free.y + 24 * unit, 13 * unit, GREY)


def _card(picture: Box, activity_view: ActivityView, unit: float) -> None:
    """The text beside the inset, along the bottom so that it hides little of the stage."""
    title, *details = activity_view.title.splitlines()
    if activity_view.progress is not None:
        title += f"  {activity_view.progress:.0%}"
    lines: list[tuple[str, str, Color]] = [
        (title, " ".join(details), RED if activity_view.recording else WHITE)
    ]
    on_table_first = sorted(
        activity_view.puppets.items(), key=lambda item: (item[1] == TrackState.ABSENT, item[0])
    )
    lines += [(name[:22], *STATES[state]) for name, state in on_table_first[:MOST_PUPPETS_LISTED]]
    if (more := len(on_table_first) - MOST_PUPPETS_LISTED) > 0:
        lines.append((f"and {more} more", "", GREY))
    lines += [(name, bar, GREEN if bar else GREY) for name, bar in face_lines(activity_view.pads)]
    if activity_view.voice is not None:
        lines.append(("Microphone", "|" * round(1 + 24 * activity_view.voice), GREEN))
    lines += [(line, "", GREY) for line in activity_view.hint.splitlines()]
    blf.size(0, 12 * unit)
    width = max(270 * unit, *(blf.dimensions(0, name)[0] + 16 * unit for name, _, _ in lines))
    left = picture.x + picture.width
    step = 18 * unit
    draw_rectangle(Box(left, picture.y, width, step * len(lines) + 10 * unit), SHADE)
    for index, (name, value, color) in enumerate(reversed(lines)):
        y = picture.y + 9 * unit + index * step
        draw_text(name, left + 8 * unit, y, color)
        draw_text(value, left + width - 8 * unit - blf.dimensions(0, value)[0], y, color)


def _pins(region: bpy.types.Region, activity_view: ActivityView, unit: float) -> None:
    view = bpy.context.region_data
    for link in activity_view.links:
        draw_shape("LINE_STRIP", [viewport.on_screen(region, view, end) for end in link], SHADE)
    for point, is_root in activity_view.pins:
        for radius, color in ((7, SHADE), (5, GREEN if is_root else ORANGE)):
            draw_disc(*viewport.on_screen(region, view, point), radius * unit, color)


def _marks(box: Box, activity_view: ActivityView, unit: float) -> None:
    points = [(box.x + x * box.width, box.y + (1 - y) * box.height) for x, y in activity_view.marks]
    if len(points) > 1:
        draw_shape("LINE_STRIP", points, GREEN)
    for x, y in points:
        draw_rectangle(Box(x - 4 * unit, y - 4 * unit, 8 * unit, 8 * unit), GREEN)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
