"""The names of a rig's recognised joints, drawn over it in the viewport."""

import bpy
import blf
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..video_puppetry.blender.core.viewport import Box
from ..video_puppetry.blender.mocap.bone_maps import shown_map
from .drawing import GREEN, ORANGE, SHADE, WHITE, draw_disc, draw_rectangle, draw_text, text_width


def draw_bone_map() -> None:
    """Mark the active rig's joints, with its left in green and its right in orange."""
    context = bpy.context
    obj = context.object
    ui_scale = context.preferences.system.ui_scale
    blf.size(0, 11 * ui_scale)
    for bone, word in ((obj and shown_map(obj)) or {}).items():
        head = obj.matrix_world @ obj.pose.bones[bone].head
        if place := location_3d_to_region_2d(context.region, context.region_data, head):
            color = {" L": GREEN, " R": ORANGE}.get(word[-2:], WHITE)
            width = text_width(word)
            left = place.x - width - 9 * ui_scale if color == ORANGE else place.x + 9 * ui_scale
            draw_rectangle(Box(left - 2, place.y - 7 * ui_scale, width + 4, 15 * ui_scale), SHADE)
            draw_disc(place.x, place.y, 4 * ui_scale, color)
            draw_text(word, left, place.y - 4 * ui_scale, color)
