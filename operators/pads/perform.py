"""Rehearsing and recording on the pose pads."""

import time
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import characters
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.live.recording_clock import RecordingClock
from ...video_puppetry.live.ui_state import PadView, Request
from ...video_puppetry.pads.response import Response
from ...video_puppetry.pads.weight_control import PerformerInput, WeightController
from ...video_puppetry.pads.weights import BODY, Weights
from ..activity import ActivityOperator
from ..recording.playback import RecordingPlayback
from ..recording.shared import Recording, recording, recording_view
from .controllers import Controllers
from .mouse import PadMouse


def perform_pads(activity: Activity, record: bool) -> Steps:
    """Rehearse and record the characters, from the controllers and from the link."""
    with recording(activity) as opened:
        yield from _follow_performance(activity, opened, record)


def _follow_performance(activity: Activity, opened: Recording, record: bool) -> Steps:
    """Turn the controllers into weights at each tick, and show and record them, until it is stopped."""
    pads_and_link = opened.open_pads_and_link(activity.scene, has_pads=True)
    weight_controller = _weight_controller(activity.scene)
    is_mouse_the_hand = activity.scene.video_puppetry_pads.controller == "MOUSE"
    mouse = PadMouse(weight_controller.pad_map, is_mouse_the_hand)
    activity.listener = mouse.handle_event
    controllers = Controllers(activity.scene, mouse, opened.stack)
    playback = RecordingPlayback(activity.scene, timeline.plan_recording(activity.scene, is_live=True))
    opened.stack.callback(playback.monitor.stop)
    pads_and_link.cue(activity.scene, playback.plan)
    clock = RecordingClock()
    status = Status()
    while not (activity.asked(Request.STOP) or playback.is_over(status)):
        performer_input = controllers.read(activity.scene)
        now = time.perf_counter()
        if controllers.is_ready and not clock.is_ordered and (record or activity.asked(Request.RECORD)):
            clock.begin_at(now + activity.scene.video_puppetry.countdown)
            weight_controller.release()
        phase = clock.phase(now) if controllers.is_ready else Phase.STARTING
        status = Status(phase, clock.take_time(now), warning=controllers.warning)
        opened.note(status)
        weights = {}
        if weight_controller.pad_map.columns:
            weights = weight_controller.step(now, performer_input, pads_and_link.playing(activity.scene))
        status_with_guests = pads_and_link.step(activity.scene, status, weights)
        playback.show(activity.scene, status_with_guests)
        view = recording_view(status, {}, controllers.picture, clock.is_ordered, has_voice=False)
        view.hint = "\n".join([*mouse.lines, *controllers.lines, *pads_and_link.lines, view.hint])
        view.pads = _pad_view(weight_controller, performer_input, weights)
        activity.show(view)
        yield


def _weight_controller(scene: bpy.types.Scene) -> WeightController:
    """Return a weight controller that starts on the chosen character. Raise if wrists lack calibration."""
    settings = scene.video_puppetry_pads
    pad_map = characters.pad_map_of(scene)
    is_calibrated = any(column.wrists for column in pad_map.columns)
    if settings.use_wrists and BODY in settings.passes and not is_calibrated:
        raise PuppetryError(f'"{settings.profile}" is not calibrated. Press Calibrate under Controllers')
    lift = Response.lift if settings.controller == "MOUSE" else settings.lift  # the button lifts a mouse
    response = Response(settings.decay, settings.rise, settings.fall, lift, set(settings.passes))
    weight_controller = WeightController(pad_map, response)
    rigs = list(characters.characters_of(scene).values())
    weight_controller.column = rigs.index(settings.rig) if settings.rig in rigs else 0
    return weight_controller


def _pad_view(
    weight_controller: WeightController, performer_input: PerformerInput, weights: dict[str, Weights]
) -> PadView | None:
    """Return what the viewport draws of the pad map, or None if it has no characters."""
    pad_map = weight_controller.pad_map
    if not pad_map.columns:
        return None
    pad = weight_controller.pad
    vector = pad_map.vector(pad, performer_input.point) if pad and performer_input.point else None
    return PadView(pad_map, weight_controller.column, pad, vector, performer_input.point, weights)


def no_character_reason(context: bpy.types.Context) -> str:
    """Return a request to add a character, or an empty string if the pads have one."""
    if any(column.rig for column in context.scene.video_puppetry_pads.columns):
        return ""
    return "Add a character first"


class VIDEO_PUPPETRY_OT_perform_pads(ActivityOperator):
    bl_idname = "video_puppetry.perform_pads"
    bl_label = "Perform on the Pads"
    bl_description = "Blend the characters' poses live, and play what the link brings. Space starts a take"

    record: BoolProperty(name="Record", description="Count down and record at once", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return "Count down, then record the pads until you press Esc" if properties.record else ""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if context.scene.video_puppetry_link.listens:  # guests may perform paper, which needs no character
            return ""
        return no_character_reason(context)

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        ends_itself = self.record and context.scene.video_puppetry.record_from == "PUNCH"
        if not ends_itself:
            return "Without a window only a punch-in can be recorded, since nothing could stop it"
        return ""

    def steps(self, activity: Activity) -> Steps:
        return perform_pads(activity, self.record)


CLASSES = (VIDEO_PUPPETRY_OT_perform_pads,)
