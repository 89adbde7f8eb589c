"""Posing the search with a wooden doll under two cameras."""

import json

import bpy
import numpy as np

from ...common.arrays import Array
from ...video_puppetry.blender.core import images
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.search import doll_handles, doll_pose
from ...video_puppetry.blender.search.doll import doll_of, is_doll
from ...video_puppetry.live import jobs
from ...video_puppetry.live.messages import StereoStatus
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.search import pose
from ...vision.doll.paints import HEAD, PAINTS
from .doll import add_key_pose
from .real_doll_setup import WithCameras, cameras_of

_SPINE = 0  # in pose.BONES
_NECK = 1
_THUMBNAIL_SIZE = 96  # pixels a side, at the least


def _posing_job(scene: bpy.types.Scene) -> jobs.PoseDoll:
    """Return the worker's job of reading the doll's pose, with the stored results of setting it up."""
    real = scene.video_puppetry_search.real
    return jobs.PoseDoll(cameras_of(scene), real.rig, json.loads(real.paints), json.loads(real.build))


def pose_with_doll(activity: Activity) -> Steps:
    """Make the scene's doll follow the real one until Esc, and add a key pose at each request."""
    joints = None
    with Worker(_posing_job(activity.scene)) as worker:
        while not activity.asked(Request.STOP):
            worker.poll()
            picture = worker.picture
            status = worker.status.stereo
            if status.joints != joints:
                joints = status.joints
                _pose_scene_doll(activity.scene, joints)
            missing = _missing_joints(status)
            view = _posing_view(status.advice, missing, picture)
            view.title = f"{view.title}\n{worker.status.warning}".strip()
            activity.show(view)
            yield
            if activity.asked(Request.SWAP):
                worker.send(jobs.SwapSides())
            if activity.asked(Request.RECORD) and not missing and picture is not None:
                _add_with_photo(activity.scene, _directions(status.joints), picture)
                activity.changed_file = True
                worker.send(jobs.StartPoseAgain())
            elif activity.asked(Request.BACK):
                worker.send(jobs.StartPoseAgain())


def _posing_view(advice: str, missing: list[str], picture: Array | None) -> ActivityView:
    """Return what is shown while posing. A key pose is offered only once no joint is missing."""
    offers = {
        Request.RECORD: "Add Key Pose",
        Request.SWAP: "Swap Left and Right",
        Request.BACK: "Start This Pose Again",
        Request.STOP: "Done",
    }
    progress = "Every joint is seen"
    if missing:
        progress = f"Turn it to show: {', '.join(missing)}"
        del offers[Request.RECORD]
    hint = f"{advice or progress}\nSpace: add pose    X: swap sides    Esc: done"
    return ActivityView("Posing the real doll", hint, offers, picture=picture)


def _missing_joints(status: StereoStatus) -> list[str]:
    """Return the joints that have not been seen, in words such as "knees" or "left wrist"."""
    counts = status.seen or [0] * len(PAINTS)
    names = []
    for paint, (name, count) in enumerate(zip(PAINTS, counts, strict=True)):
        if paint == HEAD:
            if count == 0:
                names.append(name)
        elif count == 0:
            names.append(f"{name}s")
        elif count == 1:
            if f"{name}.L" in status.joints:
                names.append(f"right {name}")
            elif f"{name}.R" in status.joints:
                names.append(f"left {name}")
            else:
                names.append(f"a {name}")
    return names


def _directions(joints: dict[str, list[float]]) -> Array:
    """Return the (BONES, 3) directions between joints' places, with NaN for a bone that lacks a joint."""
    return pose.directions_of(np.array([joints.get(name, [np.nan] * 3) for name in pose.JOINTS]))


def _pose_scene_doll(scene: bpy.types.Scene, joints: dict[str, list[float]]) -> None:
    """Pose the scene's doll like the real one, once its spine is seen. An unseen limb hangs down."""
    directions = _directions(joints)
    doll = doll_of(scene)
    if not (doll and is_doll(doll)) or np.isnan(directions[_SPINE]).any():
        return
    if np.isnan(directions[_NECK]).any():
        directions[_NECK] = directions[_SPINE]
    down = -directions[_SPINE]
    doll_handles.pose_like(doll, np.where(np.isnan(directions), down, directions))


def _add_with_photo(scene: bpy.types.Scene, directions: Array, picture: Array) -> None:
    """Add a key pose with the left camera's photo. `picture` is BGR, with both cameras' side by side."""
    from ...vision.images import encode_photo

    doll = doll_of(scene)
    photo = picture[:, : picture.shape[1] // 2]
    stored_pose = doll_pose.stored_pose(doll) if doll and is_doll(doll) else ""
    key_pose = add_key_pose(scene, directions, stored_pose)
    image = images.store_image(key_pose, "photo", "Doll Pose", encode_photo(photo))
    _set_thumbnail(image, photo)


def _set_thumbnail(image: bpy.types.Image, photo: Array) -> None:
    """Make the middle square of a BGR photo the image's preview."""
    preview = image.preview_ensure()
    height, width = photo.shape[:2]
    left = max(width - height, 0) // 2
    step = max(height // _THUMBNAIL_SIZE, 1)
    rgb = photo[::-step, left : left + height : step, ::-1] / 255  # bottom row first, as Blender has it
    rgba = np.dstack([rgb, np.ones(rgb.shape[:2])])
    preview.image_size = rgb.shape[1], rgb.shape[0]
    preview.image_pixels_float.foreach_set(rgba.astype("f4").ravel())


class VIDEO_PUPPETRY_OT_pose_real_doll(WithCameras):
    bl_idname = "video_puppetry.pose_real_doll"
    bl_label = "Pose the Real Doll"
    bl_description = "Pose it and turn it until every joint has been seen. Space adds the pose to the search"
    needs = "rig", "paints", "build"

    needs_window = True

    def steps(self, activity: Activity) -> Steps:
        return pose_with_doll(activity)


CLASSES = (VIDEO_PUPPETRY_OT_pose_real_doll,)
