"""Setting up the real doll: calibrating its cameras, learning its colours, and measuring it."""

import json
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...common.errors import PuppetryError
from ...video_puppetry.live import messages
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...vision.doll.paints import PAINTS, check_paints, paint_at
from ...vision.records import Source, SourceKind
from ..activity import Activity, ActivityOperator, Steps
from ..base import ChoosesFiles, SavesPage, page_path

if TYPE_CHECKING:
    from ...video_puppetry.live.worker_client import Worker

_SIZE = 640, 480


def stereo_worker(scene: bpy.types.Scene, task: str, **job: Any) -> "Worker":
    """A camera's name may be a video file's path, which then plays in its place."""
    from ...video_puppetry.live.worker_client import Worker

    real = scene.video_puppetry_search.real
    sources = []
    for name in (real.left, real.right):
        is_file = Path(bpy.path.abspath(name)).is_file()
        kind, name = (SourceKind.VIDEO, bpy.path.abspath(name)) if is_file else (SourceKind.CAMERA, name)
        sources.append(messages.encode_source(Source(kind, name, size=_SIZE)))
    known = {
        "rig": real.rig,
        "paints": json.loads(real.paints or "[]"),
        "build": json.loads(real.build or "[]"),
    }
    return Worker(
        {
            "job": "stereo",
            "task": task,
            "sources": sources,
            "board": [*real.corners, real.square],
            **known,
            **job,
        }
    )


def _result(activity: Activity, worker: "Worker", title: str) -> Generator[None, None, Any]:
    """Shows the job until it has a result."""
    with worker:
        while not activity.asked(Request.STOP):
            for event in worker.poll(patience=120):
                if event["event"] == "result":
                    return event
            if activity.asked(Request.RECORD):
                worker.send("finish")
            early = {Request.RECORD: "That Is Enough"} if worker.status.details.get("is_enough") else {}
            offers = early | {Request.STOP: "Cancel"}
            text = f"{title}\n{worker.status.details.get('advice', '')}".strip()
            activity.show(
                ActivityView(text, offers=offers, picture=worker.picture, large=worker.picture is not None)
            )
            yield
    return None


def _keep_rig(activity: Activity, text: str) -> None:
    real = activity.scene.video_puppetry_search.real
    figures = json.loads(text)
    if text != real.rig:  # which way is up was measured with the old one
        real.build = ""
    real.rig = text
    real.summary = f"{figures['baseline_mm']:.0f} mm apart, error {figures['rms_px']:.2f} px"
    activity.changed_file = True
    activity.outcome = f"The cameras are {real.summary}"


def calibrate(activity: Activity, files: list[Path]) -> Steps:
    """Live, or from pictures that have "left" or "right" in their paths, or from a saved calibration."""
    from ...vision.doll.stereo import StereoCalibration

    if files and files[0].suffix.lower() == ".json":
        _keep_rig(activity, StereoCalibration.read(files[0]).text())
        return
    sides = {
        side: sorted(str(path) for path in files if side in path.name.lower()) for side in ("left", "right")
    }
    if files and not all(sides.values()):
        raise PuppetryError('Name the pictures with "left" and "right", such as left01.jpg and right01.jpg')
    worker = stereo_worker(activity.scene, "files" if files else "calibrate", **sides)
    if result := (yield from _result(activity, worker, "Calibrating the cameras")):
        _keep_rig(activity, result["text"])


def learn_colors(activity: Activity) -> Steps:
    paints: list[list[float]] = []
    advice = ""
    offers = {Request.BACK: "Undo Click", Request.STOP: "Cancel"}
    with stereo_worker(activity.scene, "watch") as worker:
        while len(paints) < len(PAINTS):
            worker.poll()
            picture = worker.picture
            title = f"Click the doll's {PAINTS[len(paints)]}, in either picture\n{advice}".strip()
            activity.show(
                ActivityView(
                    title, "Ctrl+Z: undo a click    Esc: cancel", offers, picture=picture, large=True
                )
            )
            yield
            if activity.asked(Request.STOP):
                return
            if activity.asked(Request.BACK):
                del paints[-1:]
            if activity.clicks and picture is not None:
                try:
                    check_paints(more := [*paints, paint_at(picture, *activity.clicks.popleft())])
                    paints = more
                    advice = ""
                except PuppetryError as error:
                    advice = str(error)
    activity.scene.video_puppetry_search.real.paints = json.dumps(paints)
    activity.changed_file = True
    activity.outcome = "The colors are learnt"


def measure(activity: Activity) -> Steps:
    title = "Stand the doll straight, facing the cameras, with its arms a little out"
    if result := (yield from _result(activity, stereo_worker(activity.scene, "measure"), title)):
        activity.scene.video_puppetry_search.real.build = json.dumps(result["build"])
        activity.changed_file = True
        activity.outcome = f"The doll is {result['build'][4]:.0f} mm from ankles to head"


class WithCameras(ActivityOperator):
    needs: tuple[str, ...] = ()

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        real = context.scene.video_puppetry_search.real
        first = {"rig": "Calibrate the cameras", "paints": "Learn the colors", "build": "Measure the doll"}
        if not (real.left and real.right) or real.left == real.right:
            return "Choose two different cameras first"
        return next((f"{first[name]} first" for name in cls.needs if not getattr(real, name)), "")


class VIDEO_PUPPETRY_OT_calibrate_cameras(WithCameras):
    bl_idname = "video_puppetry.calibrate_cameras"
    bl_label = "Calibrate"
    bl_description = "Show the printed chessboard to both cameras, holding it still at several tilts"

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity, [])


class VIDEO_PUPPETRY_OT_calibrate_from_files(ChoosesFiles, ActivityOperator):
    bl_idname = "video_puppetry.calibrate_from_files"
    bl_label = "Calibrate from Files"
    bl_description = (
        "Choose pairs of pictures of the chessboard, named left and right, or a saved calibration"
    )

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity, self.paths or [Path()])


class VIDEO_PUPPETRY_OT_learn_colors(WithCameras):
    bl_idname = "video_puppetry.learn_colors"
    bl_label = "Learn Colors"
    bl_description = "Click each of the doll's seven paints in the cameras' picture"

    needs_window = True

    def steps(self, activity: Activity) -> Steps:
        return learn_colors(activity)


class VIDEO_PUPPETRY_OT_measure_doll(WithCameras):
    bl_idname = "video_puppetry.measure_doll"
    bl_label = "Measure Doll"
    bl_description = "Take the lengths of the doll's bones while it stands straight"
    needs = "rig", "paints"

    def steps(self, activity: Activity) -> Steps:
        return measure(activity)


class VIDEO_PUPPETRY_OT_save_board(SavesPage):
    bl_idname = "video_puppetry.save_board"
    bl_label = "Save Chessboard"
    bl_description = (
        "Save a chessboard to print at 100%. Glue it to something flat, and check a square with a ruler"
    )

    filepath: page_path("chessboard.svg")

    def act(self, context: bpy.types.Context) -> None:
        from ...vision.doll.calibration import Board

        real = context.scene.video_puppetry_search.real
        self.save(Board(real.corners[0], real.corners[1], real.square).svg())


CLASSES = (
    VIDEO_PUPPETRY_OT_calibrate_cameras,
    VIDEO_PUPPETRY_OT_calibrate_from_files,
    VIDEO_PUPPETRY_OT_learn_colors,
    VIDEO_PUPPETRY_OT_measure_doll,
    VIDEO_PUPPETRY_OT_save_board,
)
