"""The search's results, playing along the bottom of the viewport."""

import bpy

from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.viewport import Box
from ...video_puppetry.blender.search.results import PAGE, PREVIEW_SIZE, previews, search_results
from ..drawing import SHADE, WHITE, draw_picture, draw_rectangle, draw_text, in_region, shortened


def draw_previews() -> None:
    """Draw this page's hits side by side, each above its caption, if previews are on."""
    results = search_results()
    if not (results.hits and bpy.context.scene.video_puppetry_search.previews):
        return
    free = in_region(viewport.free_box(bpy.context.area), bpy.context.region)
    ui_scale = bpy.context.preferences.system.ui_scale
    side = min(PREVIEW_SIZE * ui_scale, (free.width - 24 * ui_scale) / PAGE, 0.3 * free.height)  # pixels
    width = side * len(results.shown)
    left = free.x + 12 * ui_scale
    bottom = free.y + 12 * ui_scale
    caption_height = 22 * ui_scale
    draw_rectangle(Box(left, bottom, width, caption_height), SHADE)
    draw_picture(Box(left, bottom + caption_height, width, side), previews())
    for column, (number, hit) in enumerate(results.shown):
        caption = shortened(f"{number}. {hit.clip.description}", 11 * ui_scale, side - 12 * ui_scale)
        draw_text(caption, left + column * side + 6 * ui_scale, bottom + 7 * ui_scale, WHITE)
