"""Tracking a video, or the footage that a take kept, with no one performing."""

import bpy

from ...common.errors import PuppetryError
from ...vision.records import Source, SourceKind
from ..live import jobs
from ..live.ui_state import ActivityView
from ..live.worker_client import Worker
from ..takes.journal import read_journal
from ..takes.plan import Plan
from . import journals
from .core.activity import Activity, Steps
from .core.ids import new_id
from .core.warning import warn
from .film import timeline
from .journals import discard_if_empty, keep_takes, puppets_for_take
from .properties import source_of
from .puppets import cast


def _tracking_job(scene: bpy.types.Scene, take_id: str, refines: str) -> jobs.TrackVideo:
    """Return the job for `track_video`, and save a copy of its puppets beside the new take's journal."""
    if refines:
        called_ids = next(take.called for take in scene.video_puppetry.takes if take.id == refines).split()
        armed = {
            puppet_id: obj for puppet_id, obj in cast.puppets_of(scene).items() if puppet_id in called_ids
        }
        source = Source(SourceKind.KEPT_FOOTAGE, str(journals.footage_path(refines)))
        plan = Plan()
        if not armed:
            raise PuppetryError("None of this take's puppets is in the cast any more")
    else:
        armed = cast.armed_puppets(scene)
        source = source_of(scene)
        plan = timeline.plan_recording(scene, is_live=False)
    return jobs.TrackVideo(source, puppets_for_take(take_id, armed), plan, journals.journal_path(take_id))


def _activity_view(worker: Worker[None]) -> ActivityView:
    return ActivityView("Tracking", progress=worker.status.progress, picture=worker.picture)


def _warn_of_unseen(activity: Activity, job: jobs.TrackVideo) -> None:
    """Warn of each puppet that a finished job never found."""
    tracks = read_journal(job.journal).take.tracks
    unseen = [f'"{pictures.name}"' for puppet_id, pictures in job.puppets.items() if puppet_id not in tracks]
    if unseen:
        warn(activity, f"Never found in the footage: {', '.join(unseen)}")


def track_video(activity: Activity, refines: str = "") -> Steps:
    """Track the scene's source into a new take, or the kept footage of the take whose id is `refines`."""
    take_id = new_id()
    fault = None
    try:
        job = _tracking_job(activity.scene, take_id, refines)
        try:
            yield from activity.run_job(job, _activity_view)
        except PuppetryError as error:
            fault = error
        if fault or not activity.was_stopped:
            keep_takes(activity, [take_id], fault, refines)
            _warn_of_unseen(activity, job)
        else:
            journals.discard(take_id)
            activity.outcome = "Tracking was cancelled, and nothing was changed"
    finally:
        discard_if_empty(take_id)
