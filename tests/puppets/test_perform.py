import os
import subprocess
import sys
import time

import bpy
import cv2
import pytest
from support.blender import add_cast, evaluated, miss

from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.live.ui_state import Request, ui_state
from puppetry.video_puppetry.takes.journal import read_journal
from puppetry.vision.images import write_image
from puppetry.vision.records import Source, SourceKind, TrackState
from puppetry.vision.sources import open_footage

ops = bpy.ops.video_puppetry


@pytest.fixture
def settings(scene, shoot):
    return add_cast(scene, shoot)


def test_a_video_becomes_location_rotation_scale_depth_and_visibility(scene, settings, shoot):
    assert ops.track_video() == {"FINISHED"}
    assert (scene.frame_end, scene.render.fps) == (72, 24)
    assert max(miss(shoot, "snail", frame, (frame - 1) / 24) for frame in range(1, 73, 3)) < 1
    assert miss(shoot, "bee", 25, 1) < 1
    assert evaluated("bee", 36).location.y < evaluated("snail", 36).location.y
    assert [evaluated("bee", frame).hide_render for frame in (1, 36, 70)] == [False, False, True]
    assert evaluated("sun", 10).hide_render


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY", "AXIS_ANGLE"])
def test_the_rotation_mode_the_scene_rate_and_the_user_s_keys_are_kept(scene, settings, shoot, mode):
    snail = bpy.data.objects["snail"]
    snail.name = 'a"]b.c'
    snail.rotation_mode = mode
    snail.color[0] = 0.25
    snail.keyframe_insert("color", frame=1)
    snail.keyframe_insert("location", frame=500)
    own = snail.animation_data.action
    scene.render.fps = 50
    scene.frame_start = 101
    scene.frame_end = 900
    ops.track_video()
    snail.color[0] = 1
    assert miss(shoot, "snail", 181, 1.6, snail.name) < 1
    assert (snail.rotation_mode, snail.color[0], scene.frame_end) == (mode, 0.25, 900)
    assert own.users == 1
    assert own.frame_range[1] == 500


def test_a_second_take_replaces_only_the_armed_puppets(settings, shoot):
    ops.track_video()
    settings.rotate = "2"
    bpy.data.objects["bee"].video_puppetry.armed = False
    ops.track_video()
    assert miss(shoot, "snail", 1, 0) > 100
    assert miss(shoot, "bee", 1, 0) < 1


def test_an_image_sequence_is_tracked_at_its_own_rate(settings, shoot, tmp_path):
    for index, (_, picture) in enumerate(
        list(open_footage(Source(SourceKind.VIDEO, str(shoot.video))).pictures())[::2]
    ):
        write_image(tmp_path / f"shot{index}.jpg", picture)
    settings.source = "SEQUENCE"
    settings.sequence = str(tmp_path / "shot0.jpg")
    settings.sequence_rate = 15
    ops.track_video()
    assert miss(shoot, "snail", 49, 2) < 1


def test_a_video_that_is_cut_short_keeps_what_it_has(settings, shoot, tmp_path):
    data = shoot.video.read_bytes()
    (tmp_path / "half.avi").write_bytes(data[: len(data) // 2])
    settings.video = str(tmp_path / "half.avi")
    with pytest.raises(RuntimeError, match=r"half.avi is cut short.*Take 1 is keyed"):
        ops.track_video()
    assert miss(shoot, "snail", 25, 1) < 1


@pytest.mark.parametrize(("name", "cause"), [("notes.mp4", "not a video"), ("gone.mp4", "no video file")])
def test_an_unreadable_video_changes_nothing(settings, tmp_path, name, cause):
    (tmp_path / "notes.mp4").write_text("not a film")
    settings.video = str(tmp_path / name)
    with pytest.raises(RuntimeError, match=cause):
        ops.track_video()
    assert (len(settings.takes), list(journals.user_folder("journals").iterdir())) == (0, [])


def test_a_missing_camera_is_reported(settings):
    settings.source = "CAMERA"
    settings.camera = "No Such Camera"
    activity = Activity()
    with pytest.raises(Exception, match=r"No camera was found|is not connected"):
        list(activity.run_here(perform(activity, record=True)))
    assert ui_state().activity is None


def test_a_stalled_blender_loses_no_samples(settings, shoot):
    activity = Activity()
    for _ in activity.run_here(perform(activity, record=True)):
        if activity.view.recording:
            time.sleep(2)
    assert len(read_journal(journals.journal_path(settings.takes[0].id)).take.times) > 60
    assert max(miss(shoot, "snail", frame, (frame - 1) / 24) for frame in range(1, 72, 5)) < 2


def test_kept_footage_is_refined_into_a_new_take_and_goes_with_its_own(settings, shoot, tmp_path):
    settings.keep_footage = True
    ops.perform(record=True)
    kept_footage = journals.footage_path(settings.takes[0].id)
    kept_footage.write_bytes(kept_footage.read_bytes()[:-100])
    settings.video = "gone.avi"
    ops.refine_take()
    assert [(take.name, take.mute) for take in settings.takes] == [
        ("Take 1", True),
        ("Take 1 Refined", False),
    ]
    assert max(miss(shoot, "snail", frame, (frame - 1) / 24) for frame in range(1, 68, 5)) < 1
    assert not ops.refine_take.poll()
    settings.active_take = 0
    ops.remove(item="TAKE")
    assert kept_footage.exists()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not kept_footage.exists()


def test_rehearsal_overrides_keys_and_leaves_no_trace_even_in_a_file_saved_meanwhile(
    scene, settings, tmp_path
):
    snail = bpy.data.objects["snail"]
    snail.location.x = 77
    snail.keyframe_insert("location", frame=1)
    activity = Activity()
    for _ in activity.run_here(perform(activity, record=False)):
        if activity.view.puppets.get("snail") == TrackState.TRACKED and not (tmp_path / "a.blend").exists():
            assert abs(evaluated("snail", 5).location.x) < 4
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
            activity.request(Request.STOP)
    assert (evaluated("snail", 6).location.x, len(settings.takes), snail.hide_viewport) == (77, 0, False)
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (_, loaded):
        loaded.objects = ["snail"]
    assert [curve.mute for curve in fcurves_of(loaded.objects[0])] == [False] * 3


DOOMED = """
import sys, bpy, puppetry
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.operators.puppets.perform import perform
puppetry.register()
bpy.ops.video_puppetry.add_from_files(directory=sys.argv[1])
settings = bpy.context.scene.video_puppetry
settings.source, settings.video, settings.countdown = "VIDEO", sys.argv[2], 0
activity = Activity()
for _ in activity.run_here(perform(activity, record=True)):
    if activity.view.recording:
        print("recorded", activity.view.title.split()[1], flush=True)
"""


def test_a_take_and_its_puppets_are_recovered_after_blender_is_killed(scene, shoot, tmp_path):
    command = [sys.executable, "-P", "-c", DOOMED, shoot.puppets, shoot.video]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as blender:
        reached = next(
            float(line[9:])
            for line in blender.stdout
            if line.startswith("recorded") and float(line[9:]) > 1.5
        )
        blender.kill()
    deadline = time.monotonic() + 20
    while list(tmp_path.glob("video-puppetry-*")):
        assert time.monotonic() < deadline, "the capture process outlived Blender"
        time.sleep(0.05)
    ops.recover_take()
    assert scene.video_puppetry.takes[0].seconds > reached - 0.2
    assert miss(shoot, "snail", 25, 1) < 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert list(journals.user_folder("journals").iterdir()) == []


def test_the_film_is_h264_at_the_name_given_whatever_the_size(scene, settings, tmp_path):
    scene.render.resolution_x = 97
    scene.render.resolution_y = 55
    scene.frame_end = 3
    ops.set_up_stage()
    ops.render_film(filepath=str(tmp_path / "new folder" / "mon {film} é"))
    film = cv2.VideoCapture(str(tmp_path / "new folder" / "mon {film} é.mp4"))
    assert int(film.get(cv2.CAP_PROP_FOURCC)).to_bytes(4, "little") in (b"h264", b"avc1")
    assert (film.get(cv2.CAP_PROP_FRAME_COUNT), film.read()[1].shape) == (3, (56, 98, 3))
