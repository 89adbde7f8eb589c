"""Rehearsing and recording paper puppets and voices."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core import live_override, viewport
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.core.ids import new_id
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.ui_state import Request
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.takes.plan import Plan
from ..activity import Activity, ActivityOperator, Steps
from ..recording.pads_and_link import PadsAndLink
from ..recording.playback import RecordingPlayback
from ..recording.shared import (
    discard_if_empty,
    keep_takes,
    no_cast_reason,
    puppets_for_take,
    recording_view,
    stop_playback,
)

_UNSTOPPABLE = "Without a window only a file can be recorded, since nothing could stop it"


def _plan(scene: bpy.types.Scene, has_puppets: bool, has_voice: bool) -> Plan:
    plan = timeline.plan_recording(scene, is_live=True)
    pace = rate_of(scene)
    if not has_puppets:
        plan = replace(plan, channels={}, latency=0, speed=pace / timeline.span_of(scene, plan.scene).pace)
    if has_voice and abs(plan.speed - 1) > 1e-4:
        raise PuppetryError(
            "A voice is recorded at full speed. Set the speeds of the recording and of its scene to 1"
        )
    return plan


def perform(activity: Activity, record: bool, has_puppets: bool = True) -> Steps:
    """Without puppets, it records the microphone alone."""
    take_id = new_id()
    fault = None
    settings = activity.scene.video_puppetry
    stop_playback()
    if has_puppets:
        viewport.reveal_puppets(bpy.context.screen)
    frame = activity.scene.frame_current
    has_voice = settings.use_microphone or not has_puppets
    microphone = settings.microphone if has_voice else None
    del settings
    try:
        _plan(activity.scene, has_puppets, has_voice)
        names = {}
        job: jobs.Job[None] = jobs.RecordVoice(microphone or "")
        if has_puppets:
            source = source_of(activity.scene)
            puppets = puppets_for_take(take_id, cast.armed_puppets(activity.scene))
            names = {puppet_id: pictures.name for puppet_id, pictures in puppets.items()}
            job = jobs.PerformPuppets(source, puppets, microphone)
        worker = Worker(job)
        pads_and_link = None
        try:
            with worker, ExitStack() as stack:
                pads_and_link = PadsAndLink(activity.scene, stack, has_pads=False)
                yield from _follow_performance(
                    activity, worker, pads_and_link, names, take_id, record, has_voice
                )
        except PuppetryError as error:
            fault = error
        finally:
            live_override.restore_all()
        activity.scene.frame_current = frame
        keep_takes(activity, [take_id, *(pads_and_link.take_ids if pads_and_link else ())], fault)
    finally:
        discard_if_empty(take_id)


def _follow_performance(
    activity: Activity,
    worker: "Worker",
    pads_and_link: PadsAndLink,
    names: dict[str, str],
    take_id: str,
    record: bool,
    has_voice: bool,
) -> Steps:
    shown = None
    ordered = False
    playback = RecordingPlayback(activity.scene, _plan(activity.scene, bool(names), has_voice))
    pads_and_link.cue(activity.scene, playback.plan)
    try:
        while not (activity.asked(Request.STOP) or worker.finished or playback.is_over(worker.status)):
            if not ordered:
                ordered = record or activity.asked(Request.RECORD)
                # In rehearsal, settings may be changed and seen at once.
                plan = _plan(activity.scene, bool(names), has_voice) if ordered else playback.plan
                if plan != playback.plan or activity.scene.video_puppetry.is_stale:
                    playback = RecordingPlayback(activity.scene, plan)
                    pads_and_link.cue(activity.scene, plan)
                if ordered:
                    _order_recording(worker, activity.scene, take_id, plan)
            worker.poll()
            if worker.status is not shown:
                shown = worker.status
                playback.show(activity.scene, pads_and_link.step(activity.scene, shown, {}))
                activity.show(recording_view(shown, names, worker.picture, ordered, has_voice))
                activity.view.hint = "\n".join([*pads_and_link.lines, activity.view.hint])
                if playback.monitor.is_mute:
                    activity.view.hint += "\nThis build of Blender cannot play sound during a take"
            yield
    finally:
        playback.monitor.stop()


def _order_recording(worker: "Worker", scene: bpy.types.Scene, take_id: str, plan: Plan) -> None:
    settings = scene.video_puppetry
    kept_footage = journals.footage_path(take_id) if settings.keep_footage else None
    journal = journals.journal_path(take_id)
    worker.send(
        jobs.StartRecording(settings.countdown, plan, journal, journals.voice_path(take_id), kept_footage)
    )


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
        return "" if self.record and context.scene.video_puppetry.source != "CAMERA" else _UNSTOPPABLE

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, self.record)


class VIDEO_PUPPETRY_OT_record_voice(ActivityOperator):
    bl_idname = "video_puppetry.record_voice"
    bl_label = "Record Voice"
    bl_description = "Count down, then record the microphone while the film plays, until you press Esc"

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        return "" if context.scene.video_puppetry.microphone.lower().endswith(".wav") else _UNSTOPPABLE

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, record=True, has_puppets=False)


CLASSES = (VIDEO_PUPPETRY_OT_perform, VIDEO_PUPPETRY_OT_record_voice)
