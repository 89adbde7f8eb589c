"""Rehearsing and recording paper puppets and voices."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.journals import puppets_for_take
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.ui_state import Request
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.takes.plan import Plan
from ..activity import ActivityOperator
from ..recording.playback import RecordingPlayback
from ..recording.shared import Recording, no_cast_reason, recording, recording_view

_UNSTOPPABLE = "Without a window only a file can be recorded, since nothing could stop it"


def _plan(scene: bpy.types.Scene, has_puppets: bool, has_voice: bool) -> Plan:
    """Return where the recording will go in the film. Raise if a voice would not play at full speed."""
    plan = timeline.plan_recording(scene, is_live=True)
    frame_rate = rate_of(scene)
    if not has_puppets:
        speed = frame_rate / timeline.span_of(scene, plan.scene).pace
        plan = replace(plan, channels={}, latency=0, speed=speed)
    if has_voice and abs(plan.speed - 1) > 1e-4:
        raise PuppetryError(
            "A voice is recorded at full speed. Set the speeds of the recording and of its scene to 1"
        )
    return plan


def perform(activity: Activity, record: bool, has_puppets: bool = True) -> Steps:
    """Rehearse and record the armed puppets, or without puppets the microphone alone."""
    if has_puppets:
        viewport.reveal_puppets(bpy.context.screen)
    has_voice = activity.scene.video_puppetry.use_microphone or not has_puppets
    with recording(activity) as opened:
        _plan(activity.scene, has_puppets, has_voice)  # which refuses bad settings before a camera opens
        job = _job(activity.scene, opened.take_id, has_puppets)
        worker = opened.stack.enter_context(Worker(job))
        yield from _follow_performance(activity, opened, worker, record, has_voice)


def _job(scene: bpy.types.Scene, take_id: str, has_puppets: bool) -> jobs.Job[None]:
    """Return the worker's job: to track the armed puppets, or to record the microphone alone."""
    settings = scene.video_puppetry
    if not has_puppets:
        return jobs.RecordVoice(settings.microphone)
    source = source_of(scene)
    puppets = puppets_for_take(take_id, cast.armed_puppets(scene))
    microphone = settings.microphone if settings.use_microphone else None
    return jobs.PerformPuppets(source, puppets, microphone)


def _follow_performance(
    activity: Activity, opened: Recording, worker: Worker[None], record: bool, has_voice: bool
) -> Steps:
    """Show each of the worker's statuses on the stage, and order the recording when it is asked for."""
    puppets = worker.job.puppets if isinstance(worker.job, jobs.PerformPuppets) else {}
    names = {puppet_id: pictures.name for puppet_id, pictures in puppets.items()}
    has_puppets = bool(names)
    pads_and_link = opened.open_pads_and_link(activity.scene, has_pads=False)
    playback = RecordingPlayback(activity.scene, _plan(activity.scene, has_puppets, has_voice))
    opened.stack.callback(lambda: playback.monitor.stop())  # of whichever playback is the last
    pads_and_link.cue(activity.scene, playback.plan)
    shown_status = None
    is_ordered = False
    while not (activity.asked(Request.STOP) or worker.finished or playback.is_over(worker.status)):
        if not is_ordered:
            is_ordered = record or activity.asked(Request.RECORD)
            # In rehearsal, settings may be changed and seen at once.
            plan = _plan(activity.scene, has_puppets, has_voice) if is_ordered else playback.plan
            if plan != playback.plan or activity.scene.video_puppetry.is_stale:
                playback = RecordingPlayback(activity.scene, plan)
                pads_and_link.cue(activity.scene, plan)
            if is_ordered:
                _order_recording(worker, activity.scene, opened.take_id, plan)
        worker.poll()
        if worker.status is not shown_status:
            shown_status = worker.status
            opened.note(shown_status)
            status_with_guests = pads_and_link.step(activity.scene, shown_status, {})
            playback.show(activity.scene, status_with_guests)
            view = recording_view(shown_status, names, worker.picture, is_ordered, has_voice)
            view.hint = "\n".join([*pads_and_link.lines, view.hint])
            if playback.monitor.cannot_play:
                view.hint += "\nThis build of Blender cannot play sound during a take"
            activity.show(view)
        yield


def _order_recording(worker: Worker, scene: bpy.types.Scene, take_id: str, plan: Plan) -> None:
    """Tell the worker to count down and record, and where to write the take."""
    settings = scene.video_puppetry
    kept_footage = journals.footage_path(take_id) if settings.keep_footage else None
    journal = journals.journal_path(take_id)
    voice = journals.voice_path(take_id)
    worker.send(jobs.StartRecording(settings.countdown, plan, journal, voice, kept_footage))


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
        if not self.record or context.scene.video_puppetry.source == "CAMERA":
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
