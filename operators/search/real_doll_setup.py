"""Setting up the real doll: calibrating its cameras, learning its colours, and measuring it."""

import json
from collections.abc import Generator
from pathlib import Path

import bpy

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.live import jobs
from ...video_puppetry.live.jobs import Result
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.live.worker_client import Worker
from ...vision.doll.paints import PAINTS, check_paints, paint_at
from ...vision.records import Source, SourceKind
from ..activity import ActivityOperator
from ..base import ChoosesFiles, SavesPage, page_path

_SIZE = 640, 480  # pixels of each camera's picture
# The step that fills each stored property.
_SETUP_STEPS = {"rig": "Calibrate the cameras", "paints": "Learn the colors", "build": "Measure the doll"}


def cameras_of(scene: bpy.types.Scene) -> list[Source]:
    """Return the left and the right camera. A name may be a video file's path, which plays in its place."""
    real = scene.video_puppetry_search.real
    cameras = []
    for name in (real.left, real.right):
        path = bpy.path.abspath(name)
        if Path(path).is_file():
            cameras.append(Source(SourceKind.VIDEO, path, size=_SIZE))
        else:
            cameras.append(Source(SourceKind.CAMERA, name, size=_SIZE))
    return cameras


def _board_of(scene: bpy.types.Scene) -> tuple[int, int, float]:
    """Return the chessboard's inner corners across and down, and the side of a square in millimetres."""
    real = scene.video_puppetry_search.real
    return real.corners[0], real.corners[1], real.square


def _run_camera_job(
    activity: Activity, job: jobs.Job[Result], title: str
) -> Generator[None, None, Result | None]:
    """Show a job's pictures and advice until it has a result, and return that. After Esc it is None."""

    def describe(worker: Worker[Result]) -> ActivityView:
        if activity.asked(Request.RECORD):
            worker.send(jobs.FinishEarly())
        offers = {Request.RECORD: "That Is Enough"} if worker.status.stereo.can_finish else {}
        offers[Request.STOP] = "Cancel"
        text = "\n".join(filter(None, (title, worker.status.stereo.advice, worker.status.warning)))
        return ActivityView(text, offers=offers, picture=worker.picture, large=worker.picture is not None)

    return activity.run_job(job, describe)


def _store_calibration(activity: Activity, calibration: str) -> None:
    """Store a calibration of the cameras, which is given as JSON, and report how good it is."""
    real = activity.scene.video_puppetry_search.real
    figures = json.loads(calibration)
    if calibration != real.rig:  # which way is up was measured with the old one
        real.build = ""
    real.rig = calibration
    real.summary = f"{figures['baseline_mm']:.0f} mm apart, error {figures['rms_px']:.2f} px"
    activity.changed_file = True
    activity.outcome = f"The cameras are {real.summary}"


def calibrate(activity: Activity, files: list[Path]) -> Steps:
    """Calibrate the two cameras, and store the result.

    `files` are a saved calibration, or pictures named "left" and "right". With none it is done live.
    """
    from ...vision.doll.stereo import StereoCalibration

    if files and files[0].suffix.lower() == ".json":
        _store_calibration(activity, StereoCalibration.read(files[0]).text())
        return
    job: jobs.Job[str] = jobs.CalibrateCameras(cameras_of(activity.scene), _board_of(activity.scene))
    if files:
        left = sorted((path for path in files if "left" in path.name.lower()), key=str)
        right = sorted((path for path in files if "right" in path.name.lower()), key=str)
        if not (left and right):
            raise PuppetryError(
                'Name the pictures with "left" and "right", such as left01.jpg and right01.jpg'
            )
        job = jobs.CalibrateFromFiles(left, right, _board_of(activity.scene))
    calibration = yield from _run_camera_job(activity, job, "Calibrating the cameras")
    if calibration:
        _store_calibration(activity, calibration)


def learn_colors(activity: Activity) -> Steps:
    """Collect a click on each of the doll's paints, and store their BGR colours."""
    paints: list[list[float]] = []
    advice = ""
    offers = {Request.BACK: "Undo Click", Request.STOP: "Cancel"}
    with Worker(jobs.WatchDoll(cameras_of(activity.scene))) as worker:
        while len(paints) < len(PAINTS):
            worker.poll()
            picture = worker.picture
            note = advice or worker.status.warning
            title = f"Click the doll's {PAINTS[len(paints)]}, in either picture\n{note}".strip()
            hint = "Ctrl+Z: undo a click    Esc: cancel"
            activity.show(ActivityView(title, hint, offers, picture=picture, large=True))
            yield
            if activity.asked(Request.STOP):
                return
            if activity.asked(Request.BACK):
                del paints[-1:]
            if activity.clicks and picture is not None:
                try:
                    paint = paint_at(picture, *activity.clicks.popleft())
                    check_paints([*paints, paint])
                    paints.append(paint)
                    advice = ""
                except PuppetryError as error:
                    advice = str(error)
    activity.scene.video_puppetry_search.real.paints = json.dumps(paints)
    activity.changed_file = True
    activity.outcome = "The colors are learnt"


def measure(activity: Activity) -> Steps:
    """Measure the doll's bones while it stands straight, and store the lengths."""
    real = activity.scene.video_puppetry_search.real
    job = jobs.MeasureDoll(cameras_of(activity.scene), real.rig, json.loads(real.paints))
    del real  # undo may free it
    title = "Stand the doll straight, facing the cameras, with its arms a little out"
    measurements = yield from _run_camera_job(activity, job, title)
    if measurements:
        activity.scene.video_puppetry_search.real.build = json.dumps(measurements)
        activity.changed_file = True
        height = measurements[4]  # they are in the order of DollMeasurements' fields
        activity.outcome = f"The doll is {height:.0f} mm from ankles to head"


class WithCameras(ActivityOperator):
    """The base of operators that need the doll's two cameras, and perhaps earlier steps of setting it up."""

    needs: tuple[str, ...] = ()  # keys of _SETUP_STEPS

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        real = context.scene.video_puppetry_search.real
        if not (real.left and real.right) or real.left == real.right:
            return "Choose two different cameras first"
        for name in cls.needs:
            if not getattr(real, name):
                return f"{_SETUP_STEPS[name]} first"
        return ""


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

        self.save(Board(*_board_of(context.scene)).svg())


CLASSES = (
    VIDEO_PUPPETRY_OT_calibrate_cameras,
    VIDEO_PUPPETRY_OT_calibrate_from_files,
    VIDEO_PUPPETRY_OT_learn_colors,
    VIDEO_PUPPETRY_OT_measure_doll,
    VIDEO_PUPPETRY_OT_save_board,
)
