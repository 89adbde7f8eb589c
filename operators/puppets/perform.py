"""Rehearsing and recording puppets, by paper or by the mouse, and voices."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.journals import puppets_for_take
from ...video_puppetry.blender.key_bindings import planned_keys
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import Status
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.takes.plan import Plan
from ...vision.records import NO_CAMERA
from ..activity import ActivityOperator
from ..recording.keyboard import EffectKeyboard
from ..recording.playback import RecordingPlayback
from ..recording.shared import Recording, no_cast_reason, recording
from .performers import MousePerformer, WorkerPerformer

_UNSTOPPABLE = "Without a window only a file can be recorded, since nothing could stop it"


def _plan(scene: bpy.types.Scene, has_puppets: bool, has_voice: bool) -> Plan:
    """Return where the recording will go in the film. Raise if a voice would not play at full speed."""
    plan = timeline.plan_recording(scene, is_live=True)
    frame_rate = rate_of(scene)
    if not has_puppets:
        speed = frame_rate / timeline.span_of(scene, plan.scene).pace
        plan = replace(plan, channels={}, latency=0, speed=speed)
    else:
        plan = replace(plan, keys=planned_keys(scene, plan.scene))
        if scene.video_puppetry.source == "MOUSE":
            plan = replace(plan, latency=0, is_by_mouse=True)
    if has_voice and abs(plan.speed - 1) > 1e-4:
        raise PuppetryError(
            "A voice is recorded at full speed. Set the speeds of the recording and of its scene to 1"
        )
    return plan


def perform(activity: Activity, record: bool, has_puppets: bool = True) -> Steps:
    """Rehearse and record the armed puppets, or without puppets the microphone alone.

    If there is no camera, the mouse is offered in its place.
    """
    try:
        yield from _perform_once(activity, record, has_puppets)
        return
    except PuppetryError as error:
        if not (activity.has_window and str(error).startswith(NO_CAMERA)):
            raise
        problem = str(error)
    offers = {Request.RECORD: "Use the Mouse", Request.STOP: "Cancel"}
    hint = "Space: perform with the mouse and the keyboard instead\nEsc: cancel"
    activity.show(ActivityView(NO_CAMERA, hint, offers))
    while not activity.asked(Request.RECORD):
        if activity.asked(Request.STOP):
            raise PuppetryError(f"{problem}. Or set Source to Mouse")
        yield
    activity.scene.video_puppetry.source = "MOUSE"
    activity.changed_file = True
    yield from _perform_once(activity, record, has_puppets)


def _perform_once(activity: Activity, record: bool, has_puppets: bool) -> Steps:
    """Rehearse and record from the scene's source."""
    if has_puppets:
        viewport.reveal_puppets(bpy.context.screen)
    has_voice = activity.scene.video_puppetry.use_microphone or not has_puppets
    with recording(activity) as opened:
        plan = _plan(
            activity.scene, has_puppets, has_voice
        )  # which refuses bad settings before a camera opens
        performer = _open_performer(activity.scene, opened, plan, has_puppets)
        yield from _follow_performance(activity, opened, performer, record, has_puppets, has_voice)


def _open_performer(
    scene: bpy.types.Scene, opened: Recording, plan: Plan, has_puppets: bool
) -> MousePerformer | WorkerPerformer:
    """Start to follow the mouse, to track the armed puppets, or to hear the microphone alone."""
    settings = scene.video_puppetry
    if not has_puppets:
        return WorkerPerformer(opened, jobs.RecordVoice(settings.microphone))
    if plan.is_by_mouse:
        if plan.channels or not plan.keys:  # keys alone need no puppet to be armed
            cast.armed_puppets(scene)
        return MousePerformer(scene, opened)
    source = source_of(scene)
    puppets = puppets_for_take(opened.take_id, cast.armed_puppets(scene))
    microphone = settings.microphone if settings.use_microphone else None
    return WorkerPerformer(opened, jobs.PerformPuppets(source, puppets, microphone))


def _follow_performance(
    activity: Activity,
    opened: Recording,
    performer: MousePerformer | WorkerPerformer,
    record: bool,
    has_puppets: bool,
    has_voice: bool,
) -> Steps:
    """Show each of the performer's statuses on the stage, and order the recording when it is asked for."""
    is_by_mouse = isinstance(performer, MousePerformer)

    def planned() -> Plan:
        plan = _plan(activity.scene, has_puppets, has_voice)
        if plan.is_by_mouse != is_by_mouse:
            raise PuppetryError("The Source was changed in rehearsal. Press Rehearse or Record again")
        return plan

    def handle_event(context: bpy.types.Context, event: bpy.types.Event) -> bool:
        return keyboard.handle_event(event, performer.is_dragging) or performer.handle_event(context, event)

    pads_and_link = opened.open_pads_and_link(activity.scene, has_pads=False)
    playback = RecordingPlayback(activity.scene, planned())
    opened.stack.callback(lambda: playback.monitor.stop())  # of whichever playback is the last
    pads_and_link.cue(activity.scene, playback.plan)
    keyboard = EffectKeyboard()
    keyboard.cue(activity.scene, playback.plan, playback.preview)
    activity.listener = handle_event if has_puppets else None
    opened.stack.callback(setattr, activity, "listener", None)
    status = Status()
    is_ordered = False
    while not (activity.asked(Request.STOP) or performer.is_finished or playback.is_over(status)):
        if not is_ordered:
            is_ordered = record or activity.asked(Request.RECORD)
            # In rehearsal, settings may be changed and seen at once.
            plan = planned() if is_ordered or is_by_mouse else playback.plan
            if plan != playback.plan or activity.scene.video_puppetry.is_stale:
                playback = RecordingPlayback(activity.scene, plan)
                pads_and_link.cue(activity.scene, plan)
                keyboard.cue(activity.scene, plan, playback.preview)
            if is_ordered:
                performer.order(activity.scene, plan)
        if new_status := performer.poll():
            opened.note(new_status)
            keys = keyboard.step(playback.preview, new_status.phase)
            status, controls = performer.step(activity.scene, new_status, playback.preview.shown, keys)
            playback.show(activity.scene, pads_and_link.step(activity.scene, status, {}), controls)
            view = performer.view(status, is_ordered, has_voice)
            view.keys = keyboard.lines(playback.preview) if has_puppets else []
            view.hint = "\n".join([*pads_and_link.lines, view.hint])
            if playback.monitor.cannot_play:
                view.hint += "\nThis build of Blender cannot play sound during a take"
            activity.show(view)
        yield


class VIDEO_PUPPETRY_OT_perform(ActivityOperator):
    bl_idname = "video_puppetry.perform"
    bl_label = "Perform"
    bl_description = "Move the puppets live"

    record: BoolProperty(name="Record", description="Count down and record at once", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        if properties.record:
            return "Count down, then record a take until you press Esc"
        return "Move the puppets live without recording. Space then starts a take"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_cast_reason(context)

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        if not self.record or context.scene.video_puppetry.source in ("CAMERA", "MOUSE"):
            return _UNSTOPPABLE
        return ""

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, self.record)


class VIDEO_PUPPETRY_OT_record_voice(ActivityOperator):
    bl_idname = "video_puppetry.record_voice"
    bl_label = "Record Voice"
    bl_description = "Count down, then record the microphone while the film plays, until you press Esc"

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        return "" if jobs.is_sound_file(context.scene.video_puppetry.microphone) else _UNSTOPPABLE

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, record=True, has_puppets=False)


CLASSES = (VIDEO_PUPPETRY_OT_perform, VIDEO_PUPPETRY_OT_record_voice)
