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
from ...video_puppetry.pads.response import Feel
from ...video_puppetry.pads.weights import BODY, Weights
from ..activity import Activity, ActivityOperator, Steps
from ..recording.pads_and_link import Ensemble
from ..recording.playback import Prompter
from ..recording.shared import keep_takes, snapshot_of, stop_playback
from .controllers import Controllers
from .mouse import PadMouse

if TYPE_CHECKING:
    from ...video_puppetry.pads.weight_control import Input, Puppeteer


def perform_pads(activity: Activity, record: bool) -> Steps:
    stop_playback()
    frame, fault, ensemble = activity.scene.frame_current, None, None
    try:
        with ExitStack() as stack:
            ensemble = Ensemble(activity.scene, stack, has_pads=True)
            yield from _follow(activity, ensemble, stack, record)
    except PuppetryError as error:
        fault = error
    finally:
        live_override.restore_puppets()
    try:
        activity.scene.frame_current = frame
        keep_takes(activity, ensemble.take_ids if ensemble else [], fault)
    finally:
        journals.find_unsaved()


def _puppeteer(scene: bpy.types.Scene) -> "Puppeteer":
    from ...video_puppetry.pads.weight_control import Puppeteer

    settings, desk = scene.video_puppetry_pads, characters.desk_of(scene)
    if settings.use_wrists and BODY in settings.passes and not any(column.wrists for column in desk.columns):
        raise PuppetryError(f'"{settings.profile}" is not calibrated. Press Calibrate under Controllers')
    lift = Feel.lift if settings.controller == "MOUSE" else settings.lift  # the button lifts a mouse
    puppeteer = Puppeteer(
        desk, Feel(settings.decay, settings.rise, settings.fall, lift, set(settings.passes))
    )
    puppeteer.column = next(
        (at for at, rig in enumerate(characters.characters_of(scene).values()) if rig == settings.rig), 0
    )
    return puppeteer


def _follow(activity: Activity, ensemble: Ensemble, stack: ExitStack, record: bool) -> Steps:
    puppeteer = _puppeteer(activity.scene)
    mouse = PadMouse(puppeteer.desk, activity.scene.video_puppetry_pads.controller == "MOUSE")
    activity.listener = mouse.takes
    controllers, starts = Controllers(activity.scene, mouse, stack), math.inf
    prompter = Prompter(activity.scene, timeline.plan_recording(activity.scene, is_live=True))
    stack.callback(prompter.monitor.stop)
    ensemble.cue(activity.scene, prompter.plan)
    status = messages.Status()
    while not (activity.asked(Request.STOP) or prompter.is_over(status)):
        given = controllers.read(activity.scene)
        if controllers.is_ready and starts == math.inf and (record or activity.asked(Request.RECORD)):
            starts = time.perf_counter() + activity.scene.video_puppetry.countdown
            puppeteer.release()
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
            puppeteer.step(now, given, ensemble.playing(activity.scene)) if puppeteer.desk.columns else {}
        )
        prompter.show(activity.scene, ensemble.step(activity.scene, status, weights))
        snapshot = snapshot_of(status, {}, controllers.picture, starts != math.inf, has_voice=False)
        snapshot.hint = "\n".join([*mouse.lines, *controllers.lines, *ensemble.lines, snapshot.hint])
        activity.show(replace(snapshot, pads=_view(puppeteer, given, weights)))
        yield


def _view(puppeteer: "Puppeteer", given: "Input", weights: dict[str, Weights]) -> PadView | None:
    desk, pad = puppeteer.desk, puppeteer.pad
    vector = desk.vector(pad, given.point) if pad and given.point else None
    return PadView(desk, puppeteer.column, pad, vector, given.point, weights) if desk.columns else None


def characters_obstacle(context: bpy.types.Context) -> str:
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
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if context.scene.video_puppetry_link.listens else characters_obstacle(context)

    def script_obstacle(self, context: bpy.types.Context) -> str:
        ends_itself = self.record and context.scene.video_puppetry.record_from == "PUNCH"
        return (
            ""
            if ends_itself
            else "Without a window only a punch-in can be recorded, since nothing could stop it"
        )

    def steps(self, activity: Activity) -> Steps:
        return perform_pads(activity, self.record)


CLASSES = (VIDEO_PUPPETRY_OT_perform_pads,)
