"""Tracking a video, or the footage that a take kept, with no one performing."""

import bpy

from ...common.errors import PuppetryError
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core.ids import new_id
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import jobs
from ...video_puppetry.live.ui_state import ActivityView
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.takes.plan import Plan
from ...vision.records import Source, SourceKind
from ..activity import Activity, ActivityOperator, Steps
from ..recording.shared import discard_if_empty, keep_takes, no_cast_reason, puppets_for_take


def _tracking_job(scene: bpy.types.Scene, take_id: str, refines: str) -> jobs.TrackVideo:
    if refines:
        called = next(take.called for take in scene.video_puppetry.takes if take.id == refines).split()
        armed = {puppet: obj for puppet, obj in cast.puppets_of(scene).items() if puppet in called}
        source = Source(SourceKind.REEL, str(journals.footage_path(refines)))
        plan = Plan()
        if not armed:
            raise PuppetryError("None of this take's puppets is in the cast any more")
    else:
        armed = cast.armed_puppets(scene)
        source = source_of(scene)
        plan = timeline.plan_recording(scene, is_live=False)
    return jobs.TrackVideo(source, puppets_for_take(take_id, armed), plan, journals.journal_path(take_id))


def _describe(worker: Worker[None]) -> ActivityView:
    return ActivityView("Tracking", progress=worker.status.progress, picture=worker.picture)


def track_video(activity: Activity, refines: str = "") -> Steps:
    """The scene's source, or the footage of the take whose id is given."""
    take_id = new_id()
    fault = None
    try:
        job = _tracking_job(activity.scene, take_id, refines)
        try:
            yield from activity.run_job(job, _describe)
        except PuppetryError as error:
            fault = error
        if fault or not activity.was_stopped:
            keep_takes(activity, [take_id], fault, refines)
        else:
            journals.discard(take_id)
            activity.outcome = "Tracking was cancelled, and nothing was changed"
    finally:
        discard_if_empty(take_id)


class VIDEO_PUPPETRY_OT_track_video(ActivityOperator):
    bl_idname = "video_puppetry.track_video"
    bl_label = "Track Video"
    bl_description = "Track every frame of the file, looking both ways in time, and key it as a take"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        is_camera = context.scene.video_puppetry.source == "CAMERA"
        return "Set Source to Video or Images first" if is_camera else no_cast_reason(context)

    def steps(self, activity: Activity) -> Steps:
        return track_video(activity)


class VIDEO_PUPPETRY_OT_refine_take(ActivityOperator):
    bl_idname = "video_puppetry.refine_take"
    bl_label = "Refine Take"
    bl_description = "Track the chosen take's footage again into a new take, filling gaps and steadying holds"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry
        is_kept = (
            settings.active_take < len(settings.takes) and settings.takes[settings.active_take].has_footage
        )
        return "" if is_kept else "Choose a take that was recorded with Keep Footage on"

    def steps(self, activity: Activity) -> Steps:
        settings = activity.scene.video_puppetry
        return track_video(activity, settings.takes[settings.active_take].id)


CLASSES = (VIDEO_PUPPETRY_OT_track_video, VIDEO_PUPPETRY_OT_refine_take)
