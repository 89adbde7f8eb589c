"""The search's results, playing along the bottom of the viewport."""

import bpy

from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.search.results import PAGE, PREVIEW_SIZE, previews, search_results
from ..drawing import SHADE, WHITE, draw_picture, draw_rectangle, draw_text, shortened


def draw_previews() -> None:
    if not (search_results().hits and bpy.context.scene.video_puppetry_search.previews):
        return
    free = viewport.free_box(bpy.context.area)
    region = bpy.context.region
    unit = bpy.context.preferences.system.ui_scale
    side = min(PREVIEW_SIZE * unit, (free.width - 24 * unit) / PAGE, 0.3 * free.height)
    left = free.x - region.x + 12 * unit
    bottom = free.y - region.y + 12 * unit
    caption = 22 * unit
    draw_rectangle(Box(left, bottom, side * len(search_results().shown), caption), SHADE)
    draw_picture(Box(left, bottom + caption, side * len(search_results().shown), side), previews())
    for column, (number, hit) in enumerate(search_results().shown):
        text = shortened(f"{number}. {hit.clip.description}", 11 * unit, side - 12 * unit)
        draw_text(text, left + column * side + 6 * unit, bottom + 7 * unit, WHITE)
