"""Dragging poses to their places on the pad map."""

import math

import bpy

from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import characters, map_view
from ...video_puppetry.blender.pads.live_preview import CharacterPreview
from ...video_puppetry.live.ui_state import ActivityView, PadView, Request
from ...video_puppetry.pads.pad_map import Pad
from ...video_puppetry.pads.weights import BODY
from ..activity import ActivityOperator
from .mouse import PadMouse
from .perform import no_character_reason

_GRIP = 16  # pixels within which a press takes hold of a pose, at a UI scale of 1
_SNAPS_PER_STEP = 4  # a dragged pose lands on quarter steps


def arrange(activity: Activity) -> Steps:
    """Let the mouse drag poses about their pads until Esc. The character takes the pose that is dragged."""
    mouse = PadMouse(characters.pad_map_of(activity.scene), is_hand=True)
    dragged = None  # the name of the pose's weight
    activity.listener = mouse.handle_event
    preview = CharacterPreview(activity.scene, timeline.span_of(activity.scene))
    try:
        while not activity.asked(Request.STOP):
            pad_map = characters.pad_map_of(activity.scene)
            weights = {}
            if mouse.pad is None or mouse.pad not in pad_map.pads:
                mouse.pad_map = pad_map
                dragged = None
            else:
                dragged = dragged or _grab_pose(mouse, mouse.pad)
                if dragged:
                    character_id = pad_map.columns[mouse.pad.column].id
                    _move_pose(activity, character_id, mouse.pad.row, dragged, mouse)
                    weights = {character_id: {BODY: 1.0, dragged: 1.0}}
            preview.show(activity.scene, activity.scene.frame_current, 0, weights)
            hint = "Drag a pose. The wheel moves it forward and back\nEsc: done"
            pad_view = None
            if pad_map.columns:
                pad_view = PadView(pad_map, column=-1, pad=mouse.pad if dragged else None, weights=weights)
            activity.show(ActivityView("Arranging poses", hint, {Request.STOP: "Done"}, pads=pad_view))
            yield
    finally:
        live_override.restore_all()


def _grab_pose(mouse: PadMouse, pad: Pad) -> str | None:
    """Return the weight's name of the pose under the mouse, if any, and bring the mouse to its depth."""
    spots = mouse.pad_map.pads[pad].spots
    pixels = [map_view.pixel_of(mouse.box, mouse.pad_map, pad, spot.place) for spot in spots]
    distances = [math.dist(pixel, mouse.pixel) for pixel in pixels]
    nearest = min(distances, default=math.inf)
    if nearest > _GRIP * (bpy.context.preferences.system.ui_scale or 1):
        return None
    spot = spots[distances.index(nearest)]
    mouse.forward = spot.place[1]
    return spot.name


def _move_pose(activity: Activity, character_id: str, row: int, weight_name: str, mouse: PadMouse) -> None:
    """Put a pose of a character's bin where the mouse is."""
    rig = characters.characters_of(activity.scene)[character_id]
    for pose in rig.video_puppetry_character.bins[row].poses:
        if pose.weight == weight_name:
            pose.place = [round(_SNAPS_PER_STEP * steps) / _SNAPS_PER_STEP for steps in mouse.vector]
            activity.changed_file = True


class VIDEO_PUPPETRY_OT_arrange_poses(ActivityOperator):
    bl_idname = "video_puppetry.arrange_poses"
    bl_label = "Arrange"
    bl_description = "Show the pad map in the viewport, and drag poses to their places on it"

    needs_window = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_character_reason(context)

    def steps(self, activity: Activity) -> Steps:
        return arrange(activity)


CLASSES = (VIDEO_PUPPETRY_OT_arrange_poses,)
