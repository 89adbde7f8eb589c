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


def _posing_job(scene: bpy.types.Scene) -> jobs.PoseDoll:
    real = scene.video_puppetry_search.real
    return jobs.PoseDoll(cameras_of(scene), real.rig, json.loads(real.paints), json.loads(real.build))


def pose_with_doll(activity: Activity) -> Steps:
    offers = {
        Request.RECORD: "Add Key Pose",
        Request.SWAP: "Swap Left and Right",
        Request.BACK: "Start This Pose Again",
    }
    shown = None
    keys = "Space: add pose    X: swap sides    Esc: done"
    with Worker(_posing_job(activity.scene)) as worker:
        while not activity.asked(Request.STOP):
            worker.poll()
            picture = worker.picture
            status = worker.status.stereo
            if (joints := status.joints) != shown:
                shown = joints
                _follow(activity.scene, joints)
            missing = _missing(status)
            state = f"Turn it to show: {', '.join(missing)}" if missing else "Every joint is seen"
            hint = "\n".join(filter(None, (status.advice or state, keys)))
            own = {
                request: label
                for request, label in offers.items()
                if not (missing and request == Request.RECORD)
            }
            activity.show(
                ActivityView("Posing the real doll", hint, own | {Request.STOP: "Done"}, picture=picture)
            )
            yield
            if activity.asked(Request.SWAP):
                worker.send(jobs.SwapSides())
            if is_added := (activity.asked(Request.RECORD) and not missing and picture is not None):
                _add_with_photo(activity.scene, _directions(joints), picture)
                activity.changed_file = True
            if is_added or activity.asked(Request.BACK):
                worker.send(jobs.StartPoseAgain())


def _missing(status: StereoStatus) -> list[str]:
    joints = status.joints
    names = []
    for paint, (name, count) in enumerate(zip(PAINTS, status.seen or [0] * len(PAINTS), strict=True)):
        if count == 0:
            names.append(name + "s" * (paint != HEAD))
        elif count == 1 and paint != HEAD:
            names.append(
                f"{'right' if f'{name}.L' in joints else 'left' if f'{name}.R' in joints else 'a'} {name}"
            )
    return names


def _directions(joints: dict[str, list[float]]) -> Array:
    """NaN for a bone that lacks a joint."""
    return pose.directions_of(np.array([joints.get(name, [np.nan] * 3) for name in pose.JOINTS]))


def _follow(scene: bpy.types.Scene, joints: dict[str, list[float]]) -> None:
    """A limb that has not been seen hangs down."""

    directions = _directions(joints)
    if (doll := doll_of(scene)) and is_doll(doll) and not np.isnan(directions[0]).any():
        directions[1] = directions[0] if np.isnan(directions[1]).any() else directions[1]
        doll_handles.pose_like(doll, np.where(np.isnan(directions), -directions[0], directions))


def _add_with_photo(scene: bpy.types.Scene, directions: Array, both: Array) -> None:
    from ...vision.images import encode_photo

    doll = doll_of(scene)
    photo = both[:, : both.shape[1] // 2]
    key = add_key_pose(scene, directions, doll_pose.stored_pose(doll) if doll and is_doll(doll) else "")
    preview = images.store_image(key, "photo", "Doll Pose", encode_photo(photo)).preview_ensure()
    left = max(photo.shape[1] - len(photo), 0) // 2
    step = max(len(photo) // 96, 1)
    square = photo[::-step, left : left + len(photo) : step, ::-1] / 255
    preview.image_size = square.shape[1::-1]
    preview.image_pixels_float.foreach_set(
        np.dstack([square, np.ones(square.shape[:2])]).astype("f4").ravel()
    )


class VIDEO_PUPPETRY_OT_pose_real_doll(WithCameras):
    bl_idname = "video_puppetry.pose_real_doll"
    bl_label = "Pose the Real Doll"
    bl_description = "Pose it and turn it until every joint has been seen. Space adds the pose to the search"
    needs = "rig", "paints", "build"

    needs_window = True

    def steps(self, activity: Activity) -> Steps:
        return pose_with_doll(activity)


CLASSES = (VIDEO_PUPPETRY_OT_pose_real_doll,)
