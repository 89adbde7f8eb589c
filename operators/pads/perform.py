"""Rehearsing and recording on the pose pads."""

import math
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import characters
from ...video_puppetry.live import messages
from ...video_puppetry.live.ui_state import PadView, Request
from ...video_puppetry.pads.response import Response
from ...video_puppetry.pads.weights import BODY, Weights
from ..activity import Activity, ActivityOperator, Steps
from ..recording.pads_and_link import PadsAndLink
from ..recording.playback import RecordingPlayback
from ..recording.shared import keep_takes, recording_view, stop_playback
from .controllers import Controllers
from .mouse import PadMouse

if TYPE_CHECKING:
    from ...video_puppetry.pads.weight_control import PerformerInput, WeightController


def perform_pads(activity: Activity, record: bool) -> Steps:
    stop_playback()
    frame = activity.scene.frame_current
    fault = None
    pads_and_link = None
    try:
        with ExitStack() as stack:
            pads_and_link = PadsAndLink(activity.scene, stack, has_pads=True)
            yield from _follow(activity, pads_and_link, stack, record)
    except PuppetryError as error:
        fault = error
    finally:
        live_override.restore_all()
    try:
        activity.scene.frame_current = frame
        keep_takes(activity, pads_and_link.take_ids if pads_and_link else [], fault)
    finally:
        journals.find_unsaved()


def _weight_controller(scene: bpy.types.Scene) -> "WeightController":
    from ...video_puppetry.pads.weight_control import WeightController

    settings = scene.video_puppetry_pads
    pad_map = characters.pad_map_of(scene)
    if (
        settings.use_wrists
        and BODY in settings.passes
        and not any(column.wrists for column in pad_map.columns)
    ):
        raise PuppetryError(f'"{settings.profile}" is not calibrated. Press Calibrate under Controllers')
    lift = Response.lift if settings.controller == "MOUSE" else settings.lift  # the button lifts a mouse
    weight_controller = WeightController(
        pad_map, Response(settings.decay, settings.rise, settings.fall, lift, set(settings.passes))
    )
    weight_controller.column = next(
        (at for at, rig in enumerate(characters.characters_of(scene).values()) if rig == settings.rig), 0
    )
    return weight_controller


def _follow(activity: Activity, pads_and_link: PadsAndLink, stack: ExitStack, record: bool) -> Steps:
    weight_controller = _weight_controller(activity.scene)
    mouse = PadMouse(weight_controller.pad_map, activity.scene.video_puppetry_pads.controller == "MOUSE")
    activity.listener = mouse.takes
    controllers = Controllers(activity.scene, mouse, stack)
    starts = math.inf
    playback = RecordingPlayback(activity.scene, timeline.plan_recording(activity.scene, is_live=True))
    stack.callback(playback.monitor.stop)
    pads_and_link.cue(activity.scene, playback.plan)
    status = messages.Status()
    while not (activity.asked(Request.STOP) or playback.is_over(status)):
        given = controllers.read(activity.scene)
        if controllers.is_ready and starts == math.inf and (record or activity.asked(Request.RECORD)):
            starts = time.perf_counter() + activity.scene.video_puppetry.countdown
            weight_controller.release()
        at = (now := time.perf_counter()) - starts
        phase = (
            messages.Phase.REHEARSING
            if starts == math.inf
            else messages.Phase.COUNTDOWN
            if at < 0
            else messages.Phase.RECORDING
        )
        status = messages.Status(
            phase if controllers.is_ready else messages.Phase.STARTING, 0 if starts == math.inf else at
        )
        weights = (
            weight_controller.step(now, given, pads_and_link.playing(activity.scene))
            if weight_controller.pad_map.columns
            else {}
        )
        playback.show(activity.scene, pads_and_link.step(activity.scene, status, weights))
        activity_view = recording_view(status, {}, controllers.picture, starts != math.inf, has_voice=False)
        activity_view.hint = "\n".join(
            [*mouse.lines, *controllers.lines, *pads_and_link.lines, activity_view.hint]
        )
        activity.show(replace(activity_view, pads=_view(weight_controller, given, weights)))
        yield


def _view(
    weight_controller: "WeightController", given: "PerformerInput", weights: dict[str, Weights]
) -> PadView | None:
    pad_map = weight_controller.pad_map
    pad = weight_controller.pad
    vector = pad_map.vector(pad, given.point) if pad and given.point else None
    return (
        PadView(pad_map, weight_controller.column, pad, vector, given.point, weights)
        if pad_map.columns
        else None
    )


def no_character_reason(context: bpy.types.Context) -> str:
    return (
        ""
        if any(column.rig for column in context.scene.video_puppetry_pads.columns)
        else "Add a character first"
    )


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
        return "" if context.scene.video_puppetry_link.listens else no_character_reason(context)

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        ends_itself = self.record and context.scene.video_puppetry.record_from == "PUNCH"
        return (
            ""
            if ends_itself
            else "Without a window only a punch-in can be recorded, since nothing could stop it"
        )

    def steps(self, activity: Activity) -> Steps:
        return perform_pads(activity, self.record)


CLASSES = (VIDEO_PUPPETRY_OT_perform_pads,)
