"""Rehearsing, recording, and tracking a video."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..video_puppetry.live.messages import Phase, Status, encode_source
from ..video_puppetry.live.snapshot import Request, Snapshot
from ..video_puppetry.live.worker import Worker
from ..video_puppetry.scene import cast, stand_in, takes, viewport
from ..video_puppetry.scene.settings import source_of
from ..vision.records import Array, PuppetryError, Source, SourceKind, State
from . import journals
from .activity import Activity, ActivityOperator, Steps
from .source import source_obstacle


def _start_worker(
    activity: Activity, take_id: str, source: Source, **job: Any
) -> tuple[Worker, dict[str, str]]:
    """Also returns the armed puppets' names by id."""
    armed = cast.armed_puppets(activity.scene)
    names = {puppet: obj.name for puppet, obj in armed.items()}
    files = {
        f"{puppet}.{part}": data
        for puppet, obj in armed.items()
        for part, data in cast.stored_parts(obj).items()
    }
    journals.save_puppets(take_id, armed.values())
    return Worker(job | {"source": encode_source(source), "names": names}, files), names


def _finish(activity: Activity, take_id: str, fault: PuppetryError | None) -> None:
    """Key what was recorded, even if it ended badly."""
    if journals.journal_path(take_id).exists():
        try:
            kept = journals.keep_take(activity.scene, take_id)
        except PuppetryError as error:
            raise fault or error from None
        activity.changed_file = True
        if fault:
            raise PuppetryError(f"{fault}. {kept}")
        activity.outcome = kept
    elif fault:
        raise fault


def _tidy(take_id: str) -> None:
    if not journals.journal_path(take_id).exists():
        journals.discard(take_id)
    journals.find_unsaved()


def perform(activity: Activity, record: bool) -> Steps:
    take_id, fault = cast.new_id(), None
    if bpy.context.screen and bpy.context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
    viewport.reveal_puppets(bpy.context.screen)
    frame = activity.scene.frame_current
    try:
        worker, names = _start_worker(activity, take_id, source_of(activity.scene), job="perform")
        try:
            with worker:
                yield from _follow_performance(activity, worker, names, take_id, record)
        except PuppetryError as error:
            fault = error
        finally:
            stand_in.restore_puppets()
        activity.scene.frame_current = frame
        _finish(activity, take_id, fault)
    finally:
        _tidy(take_id)


def _follow_performance(
    activity: Activity, worker: Worker, names: dict[str, str], take_id: str, record: bool
) -> Steps:
    shown, picture, ordered = None, None, False
    while not (activity.asked(Request.STOP) or worker.finished):
        if not ordered and (record or activity.asked(Request.RECORD)):
            _order_recording(worker, activity.scene, take_id)
            ordered = True
        worker.poll()
        if worker.status is not shown:
            shown = worker.status
            picture = picture if (new := worker.picture()) is None else new
            _show_on_stage(activity.scene, shown, names)
            activity.show(_snapshot(shown, names, picture, ordered))
        yield


def _order_recording(worker: Worker, scene: bpy.types.Scene, take_id: str) -> None:
    settings = scene.video_puppetry
    reel = str(journals.reel_path(take_id)) if settings.keep_footage else ""
    worker.send(
        "record", countdown=settings.countdown, journal=str(journals.journal_path(take_id)), reel=reel
    )


def _show_on_stage(scene: bpy.types.Scene, status: Status, names: dict[str, str]) -> None:
    if status.phase == Phase.STARTING:
        return
    stand_in.show_poses(scene, names, status.poses, status.size)
    if status.phase != Phase.REHEARSING:  # the rest of the scene plays along
        frame = scene.frame_start + int(max(status.time, 0) * takes.rate_of(scene))
        if scene.frame_current != frame:
            scene.frame_current = frame


def _snapshot(status: Status, names: dict[str, str], picture: Array | None, ordered: bool) -> Snapshot:
    if status.phase == Phase.STARTING:
        return Snapshot("Opening the source...")
    recording = status.phase == Phase.RECORDING
    clock = f" {status.time:.1f} s" if recording else ""
    return Snapshot(
        f"{status.phase.value}{clock}\nTracking at {status.rate:.0f} fps",
        "Esc: stop" if ordered else "Space: record    Esc: stop",
        {Request.STOP: "Stop"} if ordered else {Request.RECORD: "Record", Request.STOP: "Stop"},
        picture=picture,
        puppets={
            name: status.poses[p].state if p in status.poses else State.ABSENT for p, name in names.items()
        },
        recording=recording,
        banner=str(math.ceil(-status.time)) if status.phase == Phase.COUNTDOWN else "",
    )


def track_video(activity: Activity, source: Source | None = None) -> Steps:
    """The scene's own source, unless another is given."""
    take_id, fault, picture = cast.new_id(), None, None
    try:
        worker, _ = _start_worker(
            activity,
            take_id,
            source or source_of(activity.scene),
            job="track",
            journal=str(journals.journal_path(take_id)),
        )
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
            _finish(activity, take_id, fault)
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
            self.report(
                {"ERROR"}, "Without a window only a file can be recorded, since nothing could stop it"
            )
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
        reel = journals.reel_path(settings.takes[settings.active_take].id)
        return track_video(activity, Source(SourceKind.REEL, str(reel)))


CLASSES = (VIDEO_PUPPETRY_OT_perform, VIDEO_PUPPETRY_OT_track_video, VIDEO_PUPPETRY_OT_refine_take)
