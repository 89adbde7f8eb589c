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

_GRIP = 16  # pixels within which a press takes hold of a pose


def arrange(activity: Activity) -> Steps:
    """The character takes the pose that is being dragged."""

    mouse = PadMouse(characters.pad_map_of(activity.scene), is_hand=True)
    held = None
    activity.listener = mouse.takes
    preview = CharacterPreview(activity.scene, timeline.span_of(activity.scene))
    try:
        while not activity.asked(Request.STOP):
            pad_map = characters.pad_map_of(activity.scene)
            shown = {}
            if mouse.pad is None or mouse.pad not in pad_map.pads:
                mouse.pad_map = pad_map
                held = None
            elif held := held or _take_hold(mouse, mouse.pad):
                rig = characters.characters_of(activity.scene)[pad_map.columns[mouse.pad.column].id]
                for pose in rig.video_puppetry_character.bins[mouse.pad.row].poses:
                    if pose.weight == held:
                        pose.place = [round(4 * value) / 4 for value in mouse.vector]
                        activity.changed_file = True
                shown = {pad_map.columns[mouse.pad.column].id: {BODY: 1.0, held: 1.0}}
            preview.show(activity.scene, activity.scene.frame_current, 0, shown)
            hint = "Drag a pose. The wheel moves it forward and back\nEsc: done"
            view = (
                PadView(pad_map, -1, mouse.pad if held else None, weights=shown) if pad_map.columns else None
            )
            activity.show(ActivityView("Arranging poses", hint, {Request.STOP: "Done"}, pads=view))
            yield
    finally:
        live_override.restore_all()


def _take_hold(mouse: PadMouse, pad: Pad) -> str | None:
    spots = mouse.pad_map.pads[pad].spots
    gaps = [
        math.dist(map_view.pixel_of(mouse.box, mouse.pad_map, pad, spot.place), mouse.pixel) for spot in spots
    ]
    if min(gaps, default=math.inf) > _GRIP * (bpy.context.preferences.system.ui_scale or 1):
        return None
    spot = spots[gaps.index(min(gaps))]
    mouse.forward = spot.place[1]
    return spot.name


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
