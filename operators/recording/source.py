"""Looking through the source, and marking the table's corners."""

import bpy
import numpy as np

from ...common.arrays import Point
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.warning import warn
from ...video_puppetry.blender.properties import source_of
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.live.worker_client import Worker
from ..activity import ActivityOperator

_CORNERS = ("top left", "top right", "bottom right", "bottom left")


def no_source_reason(context: bpy.types.Context) -> str:
    """Return a request to choose a file if the source lacks one, or else an empty string."""
    settings = context.scene.video_puppetry
    if settings.source in ("CAMERA", "MOUSE"):
        return ""
    path = settings.video if settings.source == "VIDEO" else settings.sequence
    if not path:
        return "Choose a file under Source first"
    return ""


def watch_title(status: Status) -> str:
    """Return the caption of a source's picture: its size in pixels, its frame rate and any warning."""
    if status.phase == Phase.STARTING:
        return status.warning or "Opening the source..."
    return f"{status.size[0]} x {status.size[1]} at {status.rate:.0f} fps\n{status.warning}".strip()


def preview(activity: Activity) -> Steps:
    """Show the source until Esc. It is opened again when a setting changes, to match the panel."""
    while True:
        source = source_of(activity.scene)
        with Worker(jobs.WatchSource(source)) as worker:
            while source == source_of(activity.scene):
                if activity.asked(Request.STOP):
                    if worker.status.phase != Phase.STARTING:
                        warn(activity, worker.status.warning)
                    return
                worker.poll()
                if worker.is_fresh:
                    title = watch_title(worker.status)
                    offers = {Request.STOP: "Done"}
                    activity.show(
                        ActivityView(title, "Esc: done", offers, picture=worker.picture, large=True)
                    )
                yield


def mark_corners(activity: Activity) -> Steps:
    """Collect clicks on the table's four corners, and store them as fractions of the picture."""
    from ...vision.view import check_corners

    corners: list[Point] = []
    offers = {Request.BACK: "Undo Click", Request.STOP: "Cancel"}
    with Worker(jobs.WatchSource(source_of(activity.scene, straightened=False))) as worker:
        while len(corners) < 4:
            worker.poll()
            title = f"Click your stage's {_CORNERS[len(corners)]} corner\n{watch_title(worker.status)}"
            hint = "Ctrl+Z: undo a click    Esc: cancel"
            activity.show(
                ActivityView(title, hint, offers, picture=worker.picture, large=True, marks=corners)
            )
            yield
            if activity.asked(Request.STOP):
                return
            if activity.asked(Request.BACK):
                del corners[-1:]
            if activity.clicks:
                corners.append(activity.clicks.popleft())
    check_corners(np.array(corners))
    settings = activity.scene.video_puppetry
    settings.corners = np.ravel(corners)
    settings.use_corners = True
    activity.changed_file = True
    activity.outcome = "The table is marked. Preview shows it straightened"


class NeedsSource:
    """A mixin for operators that show the source's picture, and so need a source and a window."""

    needs_window = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_source_reason(context)


class VIDEO_PUPPETRY_OT_preview(NeedsSource, ActivityOperator):
    bl_idname = "video_puppetry.preview"
    bl_label = "Preview"
    bl_description = "See what the tracker will see, and how many frames a second arrive"

    def steps(self, activity: Activity) -> Steps:
        return preview(activity)


class VIDEO_PUPPETRY_OT_mark_corners(NeedsSource, ActivityOperator):
    bl_idname = "video_puppetry.mark_corners"
    bl_label = "Mark Corners"
    bl_description = "For a camera at an angle: click the four corners of a rectangle on the table"

    def steps(self, activity: Activity) -> Steps:
        return mark_corners(activity)


CLASSES = (VIDEO_PUPPETRY_OT_preview, VIDEO_PUPPETRY_OT_mark_corners)
