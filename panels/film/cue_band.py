"""The chosen sound's mouth cues, as a band along the Timeline and the Dope Sheet."""

import colorsys
from typing import Any

import bpy
import blf
import gpu

from ...video_puppetry.blender.core.versions import unreadable_reason
from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.faces import lip_sync
from ...video_puppetry.blender.film import sounds
from ...video_puppetry.sound.cue_editing import index_at
from ...vision.face_records import SOUNDS
from ..drawing import SHADE, WHITE, Color, draw_rectangle, draw_text, text_width

_HEIGHT = 17  # pixels, at a UI scale of 1
_BOTTOM = 44  # clear of the markers, unless the editor is too low for that
_RULER = 23
_MOST_CUES = 600  # any more would be too narrow to see
_COLORS: dict[str, Color] = {
    shape: (*colorsys.hsv_to_rgb(index / 8, 0.6, 0.55), 0.95) for index, shape in enumerate("AHDCGBEF")
}

_handlers: list[Any] = []


def _draw() -> None:
    context = bpy.context
    stored = None if unreadable_reason(context) else sounds.active_sound(context.scene)
    if not (stored and stored.cues) or stored.mute:
        return
    view = context.region.view2d
    ui_scale = context.preferences.system.ui_scale
    timing = lip_sync.timing_of(context.scene, stored)
    cues = sounds.cues_of(stored)
    bottom = max(0, min(_BOTTOM * ui_scale, context.region.height - (_RULER + _HEIGHT) * ui_scale))

    def box_between(first: float, end: float) -> Box:
        left, right = (view.view_to_region(frame, 0, clip=False)[0] for frame in (first, end))
        return Box(left, bottom, right - left, _HEIGHT * ui_scale)

    draw_rectangle(box_between(timing.first, timing.end), SHADE)
    edges = (view.region_to_view(x, 0)[0] for x in (0, context.region.width))
    first, last = (index_at(cues, timing.seconds_at(frame), timing.frame) for frame in edges)
    blf.size(0, 10 * ui_scale)
    for index in range(max(first, 0), last + 1) if last - first < _MOST_CUES else ():
        start, shape = cues[index]
        end = timing.frame_of(cues[index + 1][0]) if index + 1 < len(cues) else timing.end
        box = box_between(max(timing.frame_of(start), timing.first), min(end, timing.end))
        if shape != "X" and box.width > 0:
            _draw_cue(box, shape, ui_scale)
    gpu.state.blend_set("NONE")


def _draw_cue(box: Box, shape: str, ui_scale: float) -> None:
    """Draw one cue, with as much of its name as fits."""
    draw_rectangle(box._replace(width=max(box.width - 1, 1)), _COLORS[shape])
    names = SOUNDS[shape], SOUNDS[shape].split()[0]
    if name := next((one for one in names if text_width(one) + 3 <= box.width), ""):
        draw_text(name, box.x + 2, box.y + 5 * ui_scale, WHITE)


def register() -> None:
    _handlers.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handlers.pop(), "WINDOW")
