"""The wooden doll under two cameras: calibrating, learning its colours, measuring it, and posing with it."""

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty, StringProperty

from ..video_puppetry.live.messages import encode_source
from ..video_puppetry.live.snapshot import Request, Snapshot
from ..video_puppetry.live.worker import Worker
from ..video_puppetry.outputs import write_whole
from ..video_puppetry.scene import posing
from ..video_puppetry.scene.doll import is_doll
from ..video_puppetry.scene.doll_following import pose_like
from ..video_puppetry.scene.images import store_image
from ..video_puppetry.search.pose import JOINTS, directions_of
from ..vision.doll.paints import HEAD, PAINTS, check_paints, paint_at
from ..vision.records import Array, PuppetryError, Source, SourceKind
from .activity import Activity, ActivityOperator, Steps
from .base import POSING, ChoosesFile, ChoosesFiles, PuppetryOperator
from .doll import add_key_pose, doll_of
from .source import offer_devices

_SIZE = 640, 480
_LARGEST_CALIBRATION = 100_000  # bytes


def _worker(scene: bpy.types.Scene, task: str, **job: Any) -> Worker:
    """A camera's name may be a video file's path, which then plays in its place."""
    real, sources = scene.video_puppetry_search.real, []
    for name in (real.left, real.right):
        is_file = Path(bpy.path.abspath(name)).is_file()
        kind, name = (SourceKind.VIDEO, bpy.path.abspath(name)) if is_file else (SourceKind.CAMERA, name)
        sources.append(encode_source(Source(kind, name, size=_SIZE)))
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


def _result(activity: Activity, worker: Worker, title: str, early: str = "") -> Generator[None, None, Any]:
    """Shows the job until it has a result. `early` labels a button that ends it sooner."""
    picture, offers = None, ({Request.RECORD: early} if early else {}) | {Request.STOP: "Cancel"}
    with worker:
        while not activity.asked(Request.STOP):
            for event in worker.poll(patience=120):
                if event["event"] == "result":
                    return event
            if activity.asked(Request.RECORD):
                worker.send("finish")
            picture = picture if (new := worker.picture()) is None else new
            text = f"{title}\n{worker.status.details.get('advice', '')}".strip()
            activity.show(Snapshot(text, offers=offers, picture=picture, large=picture is not None))
            yield
    return None


def _keep_rig(activity: Activity, text: str) -> None:
    real, figures = activity.scene.video_puppetry_search.real, json.loads(text)
    real.rig, real.summary = text, f"{figures['baseline_mm']:.0f} mm apart, error {figures['rms_px']:.2f} px"
    activity.changed_file, activity.outcome = True, f"The cameras are {real.summary}"


def calibrate(activity: Activity, files: list[Path]) -> Steps:
    """Live, or from pictures that have "left" or "right" in their paths, or from a saved calibration."""
    from ..vision.doll.stereo import Rig

    if files and files[0].suffix.lower() == ".json":
        with files[0].open("rb") as file:
            _keep_rig(activity, Rig.of(file.read(_LARGEST_CALIBRATION)).text())
        return
    sides = {
        side: sorted(str(path) for path in files if side in path.name.lower()) for side in ("left", "right")
    }
    if files and not all(sides.values()):
        raise PuppetryError('Name the pictures with "left" and "right", such as left01.jpg and right01.jpg')
    worker = _worker(activity.scene, "files" if files else "calibrate", **sides)
    if result := (
        yield from _result(activity, worker, "Calibrating the cameras", "" if files else "That Is Enough")
    ):
        _keep_rig(activity, result["text"])


def learn_colors(activity: Activity) -> Steps:
    paints: list[list[float]] = []
    picture, advice, offers = None, "", {Request.BACK: "Undo Click", Request.STOP: "Cancel"}
    with _worker(activity.scene, "watch") as worker:
        while len(paints) < len(PAINTS):
            worker.poll()
            picture = picture if (new := worker.picture()) is None else new
            title = f"Click the doll's {PAINTS[len(paints)]}, in either picture\n{advice}".strip()
            activity.show(
                Snapshot(title, "Ctrl+Z: undo a click    Esc: cancel", offers, picture=picture, large=True)
            )
            yield
            if activity.asked(Request.STOP):
                return
            if activity.asked(Request.BACK):
                del paints[-1:]
            if activity.clicks and picture is not None:
                try:
                    check_paints(more := [*paints, paint_at(picture, *activity.clicks.popleft())])
                    paints, advice = more, ""
                except PuppetryError as error:
                    advice = str(error)
    activity.scene.video_puppetry_search.real.paints = json.dumps(paints)
    activity.changed_file, activity.outcome = True, "The colors are learnt"


def measure(activity: Activity) -> Steps:
    title = "Stand the doll straight, facing the cameras, with its arms a little out"
    if result := (yield from _result(activity, _worker(activity.scene, "measure"), title)):
        activity.scene.video_puppetry_search.real.build = json.dumps(result["build"])
        activity.changed_file, activity.outcome = (
            True,
            f"The doll is {result['build'][4]:.0f} mm from ankles to head",
        )


def pose_with_doll(activity: Activity) -> Steps:
    offers = {
        Request.RECORD: "Add Key Pose",
        Request.SWAP: "Swap Left and Right",
        Request.BACK: "Start This Pose Again",
    }
    picture, shown, keys = None, None, "Space: add pose    X: swap sides    Esc: done"
    with _worker(activity.scene, "pose") as worker:
        while not activity.asked(Request.STOP):
            worker.poll()
            picture, details = picture if (new := worker.picture()) is None else new, worker.status.details
            if (joints := details.get("joints", {})) != shown:
                shown = joints
                _follow(activity.scene, joints)
            missing = _missing(details)
            state = f"Turn it to show: {', '.join(missing)}" if missing else "Every joint is seen"
            hint = "\n".join(filter(None, (details.get("advice") or state, keys)))
            own = {
                request: label
                for request, label in offers.items()
                if not (missing and request == Request.RECORD)
            }
            activity.show(
                Snapshot("Posing the real doll", hint, own | {Request.STOP: "Done"}, picture=picture)
            )
            yield
            if activity.asked(Request.SWAP):
                worker.send("swap")
            if is_added := (activity.asked(Request.RECORD) and not missing and picture is not None):
                _add_with_photo(activity.scene, _directions(joints), picture)
                activity.changed_file = True
            if is_added or activity.asked(Request.BACK):
                worker.send("again")


def _missing(details: dict[str, Any]) -> list[str]:
    joints, names = details.get("joints", {}), []
    for paint, (name, count) in enumerate(zip(PAINTS, details.get("seen", [0] * len(PAINTS)), strict=True)):
        if count == 0:
            names.append(name + "s" * (paint != HEAD))
        elif count == 1 and paint != HEAD:
            names.append(
                f"{'right' if f'{name}.L' in joints else 'left' if f'{name}.R' in joints else 'a'} {name}"
            )
    return names


def _directions(joints: dict[str, list[float]]) -> Array:
    """NaN for a bone that lacks a joint."""
    return directions_of(np.array([joints.get(name, [np.nan] * 3) for name in JOINTS]))


def _follow(scene: bpy.types.Scene, joints: dict[str, list[float]]) -> None:
    """A limb that has not been seen hangs down."""
    directions = _directions(joints)
    if (doll := doll_of(scene)) and is_doll(doll) and not np.isnan(directions[0]).any():
        directions[1] = directions[0] if np.isnan(directions[1]).any() else directions[1]
        pose_like(doll, np.where(np.isnan(directions), -directions[0], directions))


def _add_with_photo(scene: bpy.types.Scene, directions: Array, both: Array) -> None:
    from ..vision.images import encode_photo

    doll, photo = doll_of(scene), both[:, : both.shape[1] // 2]
    key = add_key_pose(scene, directions, posing.stored_pose(doll) if doll else "{}")
    preview = store_image(key, "photo", "Doll Pose", encode_photo(photo)).preview_ensure()
    left, step = max(photo.shape[1] - len(photo), 0) // 2, max(len(photo) // 96, 1)
    square = photo[::-step, left : left + len(photo) : step, ::-1] / 255
    preview.image_size = square.shape[1::-1]
    preview.image_pixels_float.foreach_set(
        np.dstack([square, np.ones(square.shape[:2])]).astype("f4").ravel()
    )


class _WithCameras(ActivityOperator):
    modes = POSING
    needs: tuple[str, ...] = ()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        real = context.scene.video_puppetry_search.real
        first = {"rig": "Calibrate the cameras", "paints": "Learn the colors", "build": "Measure the doll"}
        if not (real.left and real.right) or real.left == real.right:
            return "Choose two different cameras first"
        return next((f"{first[name]} first" for name in cls.needs if not getattr(real, name)), "")


class VIDEO_PUPPETRY_OT_calibrate_cameras(_WithCameras):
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
    modes = POSING

    def steps(self, activity: Activity) -> Steps:
        return calibrate(activity, self.paths or [Path()])


class VIDEO_PUPPETRY_OT_learn_colors(_WithCameras):
    bl_idname = "video_puppetry.learn_colors"
    bl_label = "Learn Colors"
    bl_description = "Click each of the doll's seven paints in the cameras' picture"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "This needs a window" if bpy.app.background else super().obstacle(context)

    def steps(self, activity: Activity) -> Steps:
        return learn_colors(activity)


class VIDEO_PUPPETRY_OT_measure_doll(_WithCameras):
    bl_idname = "video_puppetry.measure_doll"
    bl_label = "Measure Doll"
    bl_description = "Take the lengths of the doll's bones while it stands straight"
    needs = "rig", "paints"

    def steps(self, activity: Activity) -> Steps:
        return measure(activity)


class VIDEO_PUPPETRY_OT_pose_real_doll(_WithCameras):
    bl_idname = "video_puppetry.pose_real_doll"
    bl_label = "Pose the Real Doll"
    bl_description = "Pose it and turn it until every joint has been seen. Space adds the pose to the search"
    needs = "rig", "paints", "build"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "This needs a window" if bpy.app.background else super().obstacle(context)

    def steps(self, activity: Activity) -> Steps:
        return pose_with_doll(activity)


class VIDEO_PUPPETRY_OT_choose_doll_camera(PuppetryOperator):
    bl_idname = "video_puppetry.choose_doll_camera"
    bl_label = "Choose Camera"
    bl_description = "Choose among the cameras that are connected"
    modes = POSING

    side: EnumProperty(
        name="Side", description="Which camera", items=(("left", "Left", ""), ("right", "Right", ""))
    )
    name: StringProperty(
        name="Camera", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        if self.name:
            setattr(context.scene.video_puppetry_search.real, self.side, self.name)
        else:
            offer_devices(context, "cameras", self.__class__.bl_idname, side=self.side)


class VIDEO_PUPPETRY_OT_save_board(ChoosesFile, PuppetryOperator):
    bl_idname = "video_puppetry.save_board"
    bl_label = "Save Chessboard"
    bl_description = (
        "Save a chessboard to print at 100%. Glue it to something flat, and check a square with a ruler"
    )
    bl_options = set()
    modes = POSING

    filepath: StringProperty(
        name="File",
        description="An SVG, which a browser can print",
        subtype="FILE_PATH",
        default="chessboard.svg",
    )

    def act(self, context: bpy.types.Context) -> None:
        from ..vision.doll.calibration import Board

        real, path = (
            context.scene.video_puppetry_search.real,
            Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".svg")),
        )
        write_whole(path, Board(real.corners[0], real.corners[1], real.square).svg().encode())
        self.report({"INFO"}, f"Saved {path}")


CLASSES = (
    VIDEO_PUPPETRY_OT_calibrate_cameras,
    VIDEO_PUPPETRY_OT_calibrate_from_files,
    VIDEO_PUPPETRY_OT_learn_colors,
    VIDEO_PUPPETRY_OT_measure_doll,
    VIDEO_PUPPETRY_OT_pose_real_doll,
    VIDEO_PUPPETRY_OT_choose_doll_camera,
    VIDEO_PUPPETRY_OT_save_board,
)
