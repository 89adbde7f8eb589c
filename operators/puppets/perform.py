"""Rehearsing and recording paper puppets and voices."""

from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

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
from ...video_puppetry.live import messages
from ...video_puppetry.live.ui_state import Request
from ...video_puppetry.takes.plan import Plan
from ..activity import Activity, ActivityOperator, Steps
from ..recording.pads_and_link import Ensemble
from ..recording.playback import Prompter
from ..recording.shared import cast_obstacle, keep_takes, snapshot_of, start_worker, stop_playback, tidy

if TYPE_CHECKING:
    from ...video_puppetry.live.worker_client import Worker

_UNSTOPPABLE = "Without a window only a file can be recorded, since nothing could stop it"


def _plan(scene: bpy.types.Scene, has_puppets: bool, has_voice: bool) -> Plan:
    plan, pace = timeline.plan_recording(scene, is_live=True), rate_of(scene)
    if not has_puppets:
        plan = replace(plan, channels={}, latency=0, speed=pace / timeline.span_of(scene, plan.scene).pace)
    if has_voice and abs(plan.speed - 1) > 1e-4:
        raise PuppetryError(
            "A voice is recorded at full speed. Set the speeds of the recording and of its scene to 1"
        )
    return plan


def perform(activity: Activity, record: bool, has_puppets: bool = True) -> Steps:
    """Without puppets, it records the microphone alone."""
    take_id, fault, settings = new_id(), None, activity.scene.video_puppetry
    stop_playback()
    if has_puppets:
        viewport.reveal_puppets(bpy.context.screen)
    frame, has_voice = activity.scene.frame_current, settings.use_microphone or not has_puppets
    job = (
        {"job": "perform", "source": messages.encode_source(source_of(activity.scene))}
        if has_puppets
        else {"job": "voice"}
    )
    job |= {"microphone": settings.microphone} if has_voice else {}
    del settings
    try:
        _plan(activity.scene, has_puppets, has_voice)
        worker, names = start_worker(
            take_id, cast.armed_puppets(activity.scene) if has_puppets else {}, **job
        )
        ensemble = None
        try:
            with worker, ExitStack() as stack:
                ensemble = Ensemble(activity.scene, stack, has_pads=False)
                yield from _follow_performance(activity, worker, ensemble, names, take_id, record, has_voice)
        except PuppetryError as error:
            fault = error
        finally:
            live_override.restore_puppets()
        activity.scene.frame_current = frame
        keep_takes(activity, [take_id, *(ensemble.take_ids if ensemble else ())], fault)
    finally:
        tidy(take_id)


def _follow_performance(
    activity: Activity,
    worker: "Worker",
    ensemble: Ensemble,
    names: dict[str, str],
    take_id: str,
    record: bool,
    has_voice: bool,
) -> Steps:
    shown, ordered = None, False
    prompter = Prompter(activity.scene, _plan(activity.scene, bool(names), has_voice))
    ensemble.cue(activity.scene, prompter.plan)
    try:
        while not (activity.asked(Request.STOP) or worker.finished or prompter.is_over(worker.status)):
            if not ordered:
                ordered = record or activity.asked(Request.RECORD)
                # In rehearsal, settings may be changed and seen at once.
                plan = _plan(activity.scene, bool(names), has_voice) if ordered else prompter.plan
                if plan != prompter.plan or activity.scene.video_puppetry.is_stale:
                    prompter = Prompter(activity.scene, plan)
                    ensemble.cue(activity.scene, plan)
                if ordered:
                    _order_recording(worker, activity.scene, take_id, plan)
            worker.poll()
            if worker.status is not shown:
                shown = worker.status
                prompter.show(activity.scene, ensemble.step(activity.scene, shown, {}))
                activity.show(snapshot_of(shown, names, worker.picture, ordered, has_voice))
                activity.snapshot.hint = "\n".join([*ensemble.lines, activity.snapshot.hint])
                if prompter.monitor.is_mute:
                    activity.snapshot.hint += "\nThis build of Blender cannot play sound during a take"
            yield
    finally:
        prompter.monitor.stop()


def _order_recording(worker: "Worker", scene: bpy.types.Scene, take_id: str, plan: Plan) -> None:
    settings = scene.video_puppetry
    worker.send(
        "record",
        countdown=settings.countdown,
        plan=asdict(plan),
        journal=str(journals.journal_path(take_id)),
        reel=str(journals.reel_path(take_id)) if settings.keep_footage else "",
        voice=str(journals.voice_path(take_id)),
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
    def obstacle(cls, context: bpy.types.Context) -> str:
        return cast_obstacle(context)

    def script_obstacle(self, context: bpy.types.Context) -> str:
        return "" if self.record and context.scene.video_puppetry.source != "CAMERA" else _UNSTOPPABLE

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, self.record)


class VIDEO_PUPPETRY_OT_record_voice(ActivityOperator):
    bl_idname = "video_puppetry.record_voice"
    bl_label = "Record Voice"
    bl_description = "Count down, then record the microphone while the film plays, until you press Esc"

    def script_obstacle(self, context: bpy.types.Context) -> str:
        return "" if context.scene.video_puppetry.microphone.lower().endswith(".wav") else _UNSTOPPABLE

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, record=True, has_puppets=False)


CLASSES = (VIDEO_PUPPETRY_OT_perform, VIDEO_PUPPETRY_OT_record_voice)
