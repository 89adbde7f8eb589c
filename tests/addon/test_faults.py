"""What a user can do to Blender in the middle of each live mode."""

import itertools
import socket
import tempfile
import time
from pathlib import Path

import bpy
import pytest
from pythonosc.udp_client import SimpleUDPClient
from support import network
from support.blender import workers
from support.doll import STRAIGHT, calibrated, doll_pictures, film, joints_of, learnt
from support.skeletons import kick
from support.takes import add, beeps

import puppetry
from puppetry.common.errors import PuppetryError
from puppetry.operators.pads import arrange, wrists
from puppetry.operators.pads import perform as pads_perform
from puppetry.operators.puppets import cast, joints, matte, perform
from puppetry.operators.recording import source
from puppetry.operators.search import real_doll, real_doll_setup
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.mocap.retargeting import retarget_object
from puppetry.video_puppetry.blender.rigs.armatures import add_armature
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.blender.search.searching import keep_results_live
from puppetry.video_puppetry.blender.tracking import track_video
from puppetry.video_puppetry.live.ui_state import Request, ui_state

ops = bpy.ops.video_puppetry


@pytest.fixture(scope="module")
def props(shoot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("props")
    doll = film(folder, "doll", [doll_pictures(joints_of(STRAIGHT))])
    return {"video": str(shoot.video), "voice": beeps(folder / "voice.wav", range(30), 30), "doll": doll}


def paper(film, props):
    film.source = "VIDEO"
    film.video = props["video"]
    film.microphone = props["voice"]
    film.speaker = add("snail", "bee")[1]
    ops.add_effect(kind="Rain")
    film.effects[0].rain.cloud = film.speaker
    return film.speaker.name


def pads(film, _props):
    rig = add_mannequin(bpy.context, "Kim")
    pads = film.id_data.video_puppetry_pads
    link = film.id_data.video_puppetry_link
    ops.add_character()
    rig.pose.bones["UpperArm.L"].rotation_quaternion = 0.8, 0.6, 0, 0
    ops.add_pose()
    pads.controller = "OSC"
    pads.osc_port = network.free_port()
    link.listens = True
    link.port = network.free_port()
    return rig.name


def moving_pads(film, props):
    name = pads(film, props)
    for frame in (1, 50):
        bpy.data.objects[name].pose.bones["UpperArm.L"].keyframe_insert("rotation_quaternion", frame=frame)
    return name


def two_wrists(film, props):
    film.id_data.video_puppetry_pads.use_wrists = True
    return pads(film, props)


def doll(film, props):
    ops.add_doll()
    bpy.ops.object.mode_set(mode="OBJECT")
    real = film.id_data.video_puppetry_search.real
    real.left, real.right = props["doll"]
    real.rig = calibrated().text()
    real.paints, real.build = learnt()
    return "Doll"


def is_recording(activity):
    words = activity.view.title.split()
    return words[0] == "Recording" and float(words[1]) > 0.4


def has_picture(activity):
    return activity.view.picture is not None


# What sets the scene, the mode itself, and when it is under way.
MODES = {
    "preview": (paper, source.preview, has_picture),
    "corners": (paper, source.mark_corners, has_picture),
    "photograph": (paper, cast.photograph_puppets, has_picture),
    "matte": (paper, matte.click_matte, has_picture),
    "joints": (paper, joints.edit_joints, bool),
    "rehearse": (paper, lambda activity: perform.perform(activity, False), has_picture),
    "record": (paper, lambda activity: perform.perform(activity, True), is_recording),
    "voice": (paper, lambda activity: perform.perform(activity, True, has_puppets=False), is_recording),
    "track": (paper, track_video, has_picture),
    "pads": (pads, lambda activity: pads_perform.perform_pads(activity, True), is_recording),
    "pads over keys": (moving_pads, lambda activity: pads_perform.perform_pads(activity, True), is_recording),
    "arrange": (pads, arrange.arrange, bool),
    "wrists": (two_wrists, wrists.calibrate, bool),
    "board": (doll, lambda activity: real_doll_setup.calibrate(activity, []), has_picture),
    "colors": (doll, real_doll_setup.learn_colors, has_picture),
    "real doll": (doll, real_doll.pose_with_doll, has_picture),
}


def delete(name):
    with bpy.context.temp_override(selected_objects=[bpy.data.objects[name]]):
        bpy.ops.object.delete()


def edit(name):
    """It undoes as far as the empty scene, and comes back."""
    bpy.data.objects[name].name = "Renamed"
    yield bpy.ops.ed.undo_push()
    delete("Renamed")
    yield bpy.ops.ed.undo_push()
    for step in [bpy.ops.ed.undo] * 3 + [bpy.ops.ed.redo] * 2:
        yield step()
    yield bpy.data.objects.remove(bpy.data.objects["Renamed"])
    yield bpy.ops.ed.undo()


def load(_name):
    yield bpy.ops.wm.read_homefile(use_empty=True)


def disable(_name):
    puppetry.unregister()
    yield puppetry.register()


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="it finds child processes in /proc")
@pytest.mark.parametrize("fault", [edit, load, disable])
@pytest.mark.parametrize("mode", MODES)
def test_nothing_is_left_running_and_no_take_is_lost(scene, props, mode, fault, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    set_up, steps, is_under_way = MODES[mode]
    scene.video_puppetry.countdown = 0
    bpy.ops.ed.undo_push()
    name = set_up(scene.video_puppetry, props)
    bpy.ops.ed.undo_push()
    ports = scene.video_puppetry_pads.osc_port, scene.video_puppetry_link.port
    activity = Activity()
    phone = SimpleUDPClient("127.0.0.1", ports[0])
    deadline = time.monotonic() + 60
    ticks = activity.run_here(steps(activity))
    for _ in ticks:
        if set_up in (pads, moving_pads):
            phone.send_message("/puppetry/point", [0.5, 0.5, 0.5])
        if is_under_way(activity):
            break
        assert time.monotonic() < deadline
    assert Activity.running is activity
    for _ in fault(name):
        list(itertools.islice(ticks, 4))
    for _ in ticks:
        activity.request(Request.STOP)
    assert (Activity.running, ui_state().activity, workers(), list(tmp_path.iterdir())) == (
        None,
        None,
        [],
        [],
    )
    for port in ports if set_up in (pads, moving_pads, two_wrists) else ():
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", port))
    for obj in bpy.data.objects:
        assert not any("before_performance" in key for key in obj.keys())  # noqa: SIM118
        assert not any(
            track.mute or "Live" in track.name for track in getattr(obj.animation_data, "nla_tracks", ())
        )
    if is_under_way is is_recording:
        assert_kept(mode, fault)


def assert_kept(mode, fault):
    film = bpy.context.scene.video_puppetry
    if fault is not edit:
        journals.find_unsaved()
        if fault is load and mode.startswith("pads"):
            with pytest.raises(RuntimeError, match='This take is of "Kim"'):
                ops.recover_take()
            pads(film, {})
        ops.recover_take()
    (kept,) = film.sounds if mode == "voice" else film.takes
    assert kept.seconds > 0.3
    bpy.context.scene.frame_set(9)
    if mode == "pads":
        rig = bpy.context.scene.video_puppetry_pads.rig
        assert rig.pose.bones["UpperArm.L"].rotation_quaternion.x > 0.2


def retargeting(scene, monkeypatch):
    monkeypatch.setattr("puppetry.video_puppetry.blender.core.activity._SLICE", 0)
    bpy.ops.ed.undo_push()
    target = add_mannequin(bpy.context, "Kim")
    moving = add_armature(bpy.context, "kick", kick(), False)
    moving.video_puppetry_mocap.target = target
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    activity = Activity()
    ticks = activity.run_here(activity.change("Retargeting", retarget_object(scene, moving)))
    next(_ for _ in ticks if activity.view.progress > 0.3)
    return ticks


@pytest.mark.parametrize(
    "fault", [lambda _: [bpy.ops.ed.undo()], load, disable], ids=["undo", "load", "disable"]
)
def test_work_that_holds_data_is_cancelled_first(scene, fault, monkeypatch):
    ticks = retargeting(scene, monkeypatch)
    list(fault("Kim"))
    assert (list(ticks), Activity.running, len(bpy.data.scenes)) == ([], None, 1)
    assert {action.name for action in bpy.data.actions} <= {"kick"}


def test_work_whose_rig_a_script_deletes_says_so(scene, monkeypatch):
    ticks = retargeting(scene, monkeypatch)
    bpy.data.objects.remove(bpy.data.objects["Kim"])
    with pytest.raises(PuppetryError, match="has been deleted"):
        list(ticks)
    assert (Activity.running, len(bpy.data.scenes)) == (None, 1)


@pytest.mark.parametrize("fault", [edit, load, disable])
def test_results_that_follow_the_doll_outlive_it_or_go(scene, fault):
    bpy.ops.ed.undo_push()
    ops.add_doll()
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.video_puppetry_search.follow = True
    bpy.ops.ed.undo_push()
    ops.search()
    for _ in fault("Doll"):
        assert (
            (keep_results_live() is not None)
            == bpy.app.timers.is_registered(keep_results_live)
            == (fault is edit)
        )
