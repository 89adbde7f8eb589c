import time

import bpy
import numpy as np
import pytest
from support.doll import (
    STRAIGHT,
    board_picture,
    board_views,
    calibrated,
    cameras,
    clicks,
    doll_pictures,
    film,
    joints_of,
)
from support.library import points

from puppetry.operators.search import real_doll, real_doll_setup
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.search import doll_pose
from puppetry.video_puppetry.blender.search.doll_handles import pose_like
from puppetry.video_puppetry.blender.search.results import search_results
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.video_puppetry.search.pose import directions_of

ops = bpy.ops.video_puppetry
KICK = directions_of(points("front kick, right", 1.03))[0]


@pytest.fixture
def real(scene):
    return scene.video_puppetry_search.real


def steps(work):
    activity = Activity()
    deadline = time.monotonic() + 60
    for _ in activity.run_here(work(activity)):
        assert time.monotonic() < deadline, activity.view
        yield activity


def degrees(one, other):
    return np.degrees(np.arccos(np.clip((one * other).sum(1), -1, 1)))


@pytest.mark.parametrize(
    ("name", "second"), [("side kick, left", 1.1), ("bow", 1.4), ("throw, right", 1), ("squat", 1.4)]
)
def test_the_viewport_doll_takes_a_pose(scene, name, second):
    ops.add_doll()
    pose_like(bpy.context.object, wanted := directions_of(points(name, second))[0])
    misses = degrees(doll_pose.current_directions(bpy.context.object), wanted)
    assert (misses[4:].max() < 3, misses[:4].max() < 20) == (True, True), misses


def test_from_calibration_to_a_found_clip(scene, real, tmp_path):
    boards = [[board_picture(view, camera) for camera in cameras()] for view in board_views(16)]
    real.left, real.right = film(tmp_path, "board", boards, 12)
    list(steps(lambda activity: real_doll_setup.calibrate(activity, [])))
    assert real.summary.startswith(("189 mm", "190 mm", "191 mm"))
    real.left, real.right = film(tmp_path, "straight", [doll_pictures(joints_of(STRAIGHT))])
    assert not ops.measure_doll.poll()
    waiting = [clicks()[0], *clicks()]
    titles = set()
    for activity in steps(real_doll_setup.learn_colors):
        titles.add(activity.view.title)
        if activity.view.picture is not None:
            activity.clicks.append(waiting.pop(0))
    assert any("wrist and the elbow are too alike" in title for title in titles)
    list(steps(real_doll_setup.measure))
    ops.add_doll()
    real.left, real.right = film(
        tmp_path, "kick", [doll_pictures(joints_of(KICK, turn)) for turn in (0.2, 1.2, -0.9)], 12
    )
    for activity in steps(real_doll.pose_with_doll):
        activity.request(Request.STOP if scene.video_puppetry_search.poses else Request.RECORD)
    (key,) = scene.video_puppetry_search.poses
    ops.recall_key_pose()
    ops.search()
    assert (search_results().hits[0].clip.description, search_results().hits[0].is_mirrored) in (
        ("front kick, right", False),
        ("front kick, left", True),
    )
    assert (key.photo.size[:], bpy.context.object.pose.bones["Foot.R"].head.z > 0.7) == ((480, 360), True)


def test_a_missing_camera_is_named(real, tmp_path):
    (tmp_path / "rig.json").write_text(calibrated().text())
    ops.calibrate_from_files(directory=str(tmp_path), files=[{"name": "rig.json"}])
    real.left = film(tmp_path, "straight", [doll_pictures(joints_of(STRAIGHT))])[0]
    real.right = "No Such Camera"
    real.paints = "[[0, 0, 255]]"
    with pytest.raises(RuntimeError, match="The right camera is missing"):
        ops.measure_doll()
