"""Rehearsing, recording, and tracking a video."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..video_puppetry.live.messages import Phase, Status, encode_source
from ..video_puppetry.live.snapshot import Request, Snapshot
from ..video_puppetry.live.worker import Worker
from ..video_puppetry.plan import Plan
from ..video_puppetry.scene import cast, stand_in, timeline, viewport
from ..video_puppetry.scene.baking import bake
from ..video_puppetry.scene.settings import source_of
from ..vision.records import Array, PuppetryError, Source, SourceKind, State
from . import journals
from .activity import Activity, ActivityOperator, Steps
from .ensemble import Ensemble
from .prompter import Prompter
from .source import source_obstacle

_UNSTOPPABLE = "Without a window only a file can be recorded, since nothing could stop it"


def _start_worker(
    take_id: str, armed: Mapping[str, bpy.types.Object], **job: Any
) -> tuple[Worker, dict[str, str]]:
    """Also returns the armed puppets' names by id."""
    names = {puppet: obj.name for puppet, obj in armed.items()}
    if armed:
        journals.save_puppets(take_id, armed.values())
    return Worker(job | {"names": names}, cast.files_of(armed.values())), names


def keep_takes(
    activity: Activity, take_ids: Sequence[str], fault: PuppetryError | None, supersedes: str = ""
) -> None:
    """Key what was recorded, even if it ended badly."""
    kept, empty = [], None
    for take_id in (one for one in take_ids if journals.journal_path(one).exists()):
        try:
            kept.append(journals.keep_take(activity.scene, take_id, supersedes))
            activity.changed_file = True
        except PuppetryError as error:
            empty = error
    if fault or (empty and not kept):
        raise PuppetryError(". ".join([str(fault or empty), *kept]))
    activity.outcome = ". ".join(kept)
    if activity.scene.video_puppetry.is_stale and activity.scene.video_puppetry.auto_bake:
        bake(activity.scene)


def stop_playback() -> None:
    if bpy.context.screen and bpy.context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)


def _tidy(take_id: str) -> None:
    if not journals.journal_path(take_id).exists():
        journals.discard(take_id)
    journals.find_unsaved()


def _plan(scene: bpy.types.Scene, has_puppets: bool, has_voice: bool) -> Plan:
    plan, pace = timeline.plan_recording(scene, is_live=True), timeline.rate_of(scene)
    if not has_puppets:
        plan = replace(plan, channels={}, latency=0, speed=pace / timeline.span_of(scene, plan.scene).pace)
    if has_voice and abs(plan.speed - 1) > 1e-4:
        raise PuppetryError(
            "A voice is recorded at full speed. Set the speeds of the recording and of its scene to 1"
        )
    return plan


def perform(activity: Activity, record: bool, has_puppets: bool = True) -> Steps:
    """Without puppets, it records the microphone alone."""
    take_id, fault, settings = cast.new_id(), None, activity.scene.video_puppetry
    stop_playback()
    viewport.reveal_puppets(bpy.context.screen)
    frame, has_voice = activity.scene.frame_current, settings.use_microphone or not has_puppets
    job = (
        {"job": "perform", "source": encode_source(source_of(activity.scene))}
        if has_puppets
        else {"job": "voice"}
    )
    job |= {"microphone": settings.microphone} if has_voice else {}
    del settings
    try:
        _plan(activity.scene, has_puppets, has_voice)
        worker, names = _start_worker(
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
            stand_in.restore_puppets()
        activity.scene.frame_current = frame
        keep_takes(activity, [take_id, *(ensemble.take_ids if ensemble else ())], fault)
    finally:
        _tidy(take_id)


def _follow_performance(
    activity: Activity,
    worker: Worker,
    ensemble: Ensemble,
    names: dict[str, str],
    take_id: str,
    record: bool,
    has_voice: bool,
) -> Steps:
    shown, picture, ordered = None, None, False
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
                picture = picture if (new := worker.picture()) is None else new
                prompter.show(activity.scene, ensemble.step(activity.scene, shown, {}))
                activity.show(snapshot_of(shown, names, picture, ordered, has_voice))
                activity.snapshot.hint = "\n".join([*ensemble.lines, activity.snapshot.hint])
                if prompter.monitor.is_mute:
                    activity.snapshot.hint += "\nThis build of Blender cannot play sound during a take"
            yield
    finally:
        prompter.monitor.stop()


def _order_recording(worker: Worker, scene: bpy.types.Scene, take_id: str, plan: Plan) -> None:
    settings = scene.video_puppetry
    worker.send(
        "record",
        countdown=settings.countdown,
        plan=asdict(plan),
        journal=str(journals.journal_path(take_id)),
        reel=str(journals.reel_path(take_id)) if settings.keep_footage else "",
        voice=str(journals.voice_path(take_id)),
    )


def snapshot_of(
    status: Status, names: dict[str, str], picture: Array | None, ordered: bool, has_voice: bool
) -> Snapshot:
    if status.phase == Phase.STARTING:
        return Snapshot("Opening the source...")
    recording = status.phase == Phase.RECORDING
    clock = f" {status.time:.1f} s" if recording else ""
    return Snapshot(
        f"{status.phase.value}{clock}" + (f"\nTracking at {status.rate:.0f} fps" if names else ""),
        "Esc: stop" if ordered else "Space: record    Esc: stop",
        {Request.STOP: "Stop"} if ordered else {Request.RECORD: "Record", Request.STOP: "Stop"},
        picture=picture,
        puppets={
            name: status.poses[p].state if p in status.poses else State.ABSENT for p, name in names.items()
        },
        recording=recording,
        voice=status.voice if has_voice else None,
        banner=str(math.ceil(-status.time)) if status.phase == Phase.COUNTDOWN else "",
    )


def _start_tracking(scene: bpy.types.Scene, take_id: str, refines: str) -> Worker:
    if refines:
        called = next(take.called for take in scene.video_puppetry.takes if take.id == refines).split()
        armed = {puppet: obj for puppet, obj in cast.puppets_of(scene).items() if puppet in called}
        source, plan = Source(SourceKind.REEL, str(journals.reel_path(refines))), Plan()
        if not armed:
            raise PuppetryError("None of this take's puppets is in the cast any more")
    else:
        armed, source, plan = (
            cast.armed_puppets(scene),
            source_of(scene),
            timeline.plan_recording(scene, is_live=False),
        )
    journal = str(journals.journal_path(take_id))
    return _start_worker(
        take_id, armed, job="track", source=encode_source(source), journal=journal, plan=asdict(plan)
    )[0]


def track_video(activity: Activity, refines: str = "") -> Steps:
    """The scene's source, or the footage of the take whose id is given."""
    take_id, fault, picture = cast.new_id(), None, None
    try:
        worker = _start_tracking(activity.scene, take_id, refines)
        try:
            with worker:
                while not (worker.finished or activity.asked(Request.STOP)):
                    worker.poll()
                    if (new := worker.picture()) is not None or picture is None:
                        picture = new
                        activity.show(Snapshot("Tracking", progress=worker.status.progress, picture=picture))
                    yield
        except PuppetryError as error:
            fault = error
        if worker.finished or fault:
            keep_takes(activity, [take_id], fault, refines)
        else:
            journals.discard(take_id)
            activity.outcome = "Tracking was cancelled, and nothing was changed"
    finally:
        _tidy(take_id)


def _cast_obstacle(context: bpy.types.Context) -> str:
    puppets = context.scene.video_puppetry.cast
    return source_obstacle(context) if puppets and puppets.objects else "Add a puppet to the cast first"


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
        return _cast_obstacle(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        has_keys = self.options.is_invoke and not bpy.app.background
        if not has_keys and (not self.record or context.scene.video_puppetry.source == "CAMERA"):
            self.report({"ERROR"}, _UNSTOPPABLE)
            return {"CANCELLED"}
        return super().execute(context)

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, self.record)


class VIDEO_PUPPETRY_OT_track_video(ActivityOperator):
    bl_idname = "video_puppetry.track_video"
    bl_label = "Track Video"
    bl_description = "Track every frame of the file, looking both ways in time, and key it as a take"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        is_camera = context.scene.video_puppetry.source == "CAMERA"
        return "Set Source to Video or Images first" if is_camera else _cast_obstacle(context)

    def steps(self, activity: Activity) -> Steps:
        return track_video(activity)


class VIDEO_PUPPETRY_OT_refine_take(ActivityOperator):
    bl_idname = "video_puppetry.refine_take"
    bl_label = "Refine Take"
    bl_description = "Track the chosen take's footage again into a new take, filling gaps and steadying holds"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry
        is_kept = (
            settings.active_take < len(settings.takes) and settings.takes[settings.active_take].has_footage
        )
        return "" if is_kept else "Choose a take that was recorded with Keep Footage on"

    def steps(self, activity: Activity) -> Steps:
        settings = activity.scene.video_puppetry
        return track_video(activity, settings.takes[settings.active_take].id)


class VIDEO_PUPPETRY_OT_record_voice(ActivityOperator):
    bl_idname = "video_puppetry.record_voice"
    bl_label = "Record Voice"
    bl_description = "Count down, then record the microphone while the film plays, until you press Esc"

    def execute(self, context: bpy.types.Context) -> set[str]:
        has_keys = self.options.is_invoke and not bpy.app.background
        if not has_keys and not context.scene.video_puppetry.microphone.lower().endswith(".wav"):
            self.report({"ERROR"}, _UNSTOPPABLE)
            return {"CANCELLED"}
        return super().execute(context)

    def steps(self, activity: Activity) -> Steps:
        return perform(activity, record=True, has_puppets=False)


CLASSES = (
    VIDEO_PUPPETRY_OT_perform,
    VIDEO_PUPPETRY_OT_track_video,
    VIDEO_PUPPETRY_OT_refine_take,
    VIDEO_PUPPETRY_OT_record_voice,
)
