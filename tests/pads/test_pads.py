import json
import socket
import subprocess
import sys
import time
import xml.etree.ElementTree

import bpy
import cv2
import numpy as np
import pytest
from mathutils import Euler, Quaternion
from pytest import approx
from pythonosc.udp_client import SimpleUDPClient
from support import network
from support.footage import RATE, SIZE, prop
from support.takes import add, place, pose_of

from puppetry.operators.pads.perform import perform_pads
from puppetry.operators.pads.wrists import calibrate
from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.pads.characters import pad_map_of, poses_of
from puppetry.video_puppetry.blender.pads.pose_assets import pose_assets
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.link.exchange import Exchange, SharedCharacter
from puppetry.video_puppetry.link.options import LinkOptions
from puppetry.video_puppetry.live.messages import Phase
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.video_puppetry.pads.pad_map import Pad, place_of
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame
from puppetry.vision.sample.tabletop import Tabletop

ops = bpy.ops.video_puppetry
TURNS = {"left": (0, 0, 1.4), "right": (0.3, 0, -1.4), "up": (2.2, 0.3, 0), "down": (-0.8, 0, 0)}
ARM = "UpperArm.L"


@pytest.fixture
def kim(scene):
    """Its left arm has a pose in each direction, and a shape key talks."""
    rig = add_mannequin(bpy.context, "Kim")
    body = rig.children[0]
    own = rig.video_puppetry_character
    body.shape_key_add(), body.shape_key_add(name="talk")
    body.data.shape_keys.key_blocks["talk"].value = 0
    rig.pose.bones["Forearm.L"].rotation_mode = "XYZ"
    ops.add_character()
    for word, angles in TURNS.items():
        rig.pose.bones[ARM].rotation_quaternion = Euler(angles).to_quaternion()
        rig.pose.bones["Forearm.L"].rotation_euler = angles
        ops.add_pose(name=word)
        own.bin.poses[-1].words = word
    rig.pose.bones[ARM].rotation_quaternion = Quaternion()
    ops.add_shape_faces()
    own.noise = 0
    scene.video_puppetry.countdown = 0
    return rig


def take(rig, way, seconds=2, **plan):
    key = rig.video_puppetry_character.id
    samples = [TrackedFrame(time, {}, {key: way(time)}) for time in np.arange(30 * seconds + 1) / 30]
    takes.add_take(bpy.context.scene, new_id(), Take.of((0, 0), samples), {key: rig.name}, Plan(**plan))
    ops.bake()


def showing(rig, frame=None):
    """The pose that its arm is in, if any."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    now = rig.pose.bones[ARM].rotation_quaternion
    poses = TURNS | {"idle": (0, 0, 0)}
    return next(
        (word for word, angles in poses.items() if abs(now.dot(Euler(angles).to_quaternion())) > 0.999), None
    )


def talk(rig):
    return rig.children[0].data.shape_keys.key_blocks["talk"].value


def asset(rig, name, angles):
    rig.pose.bones[ARM].rotation_quaternion = Euler(angles).to_quaternion()
    rig.pose.bones["Forearm.L"].rotation_euler = angles
    rig.pose.bones[ARM].keyframe_insert("rotation_quaternion", frame=1)
    rig.pose.bones["Forearm.L"].keyframe_insert("rotation_euler", frame=1)
    action = rig.animation_data.action
    rig.animation_data.action = None
    action.name = name
    action.asset_mark()
    return action


@pytest.mark.parametrize("share", [0.2, 0.5, 0.75])
def test_two_pose_assets_blend_as_blender_blends_them(scene, kim, tmp_path, share):
    first = asset(kim, 'Wave "hi"', (0.2, 0.1, 1.2))
    second = asset(kim, "Point", (1.9, -0.6, -0.9))
    bpy.data.libraries.write(str(tmp_path / "poses.blend"), {second})
    ops.add_pose_asset(asset='Wave "hi"')
    ops.add_pose_asset(asset="Point", filepath=str(tmp_path / "poses.blend"))
    assert (len(bpy.data.actions), len(bpy.data.libraries)) == (2, 0)
    kim.pose.apply_pose_from_action(first, evaluation_time=1)
    kim.pose.blend_pose_from_action(second, blend_factor=share, evaluation_time=1)
    bpy.context.view_layer.update()
    wanted = kim.pose.bones["Hand.L"].matrix.to_quaternion()
    ops.edit_pose(action="SHOW")
    take(kim, lambda _: {"body": 1, 'body: Wave "hi"': 1 - share, "body: Point": share})
    scene.frame_set(10)
    assert np.degrees(
        wanted.rotation_difference(kim.pose.bones["Hand.L"].matrix.to_quaternion()).angle
    ) % 360 == approx(0, abs=0.1)


def test_passes_layer_and_edited_weights_are_baked_and_outlive_another_pass(scene, kim):
    take(kim, lambda _: {"body": 1, "body: left": 1, "face": 1})
    take(kim, lambda _: {"body": 1, "body: up": 1}, 1, start=0.5)
    assert [showing(kim, frame) for frame in (5, 25, 45)] == ["left", "up", "left"]
    ops.edit_weights()
    for curve in fcurves_of(bpy.context.object):
        if "up" in curve.data_path:
            curve.data_path = '["body: down"]'
    ops.bake()
    take(kim, lambda t: {"face": 1, "face: talk": t / 2, "head": 1, "head: Yaw": 0.5})
    assert (showing(kim, 25), talk(kim)) == ("down", approx(0.5, abs=0.01))
    assert kim.pose.bones["Head"].matrix.to_3x3().col[2][:] == approx(
        (np.sin(0.5), -np.cos(0.5), 0), abs=0.01
    )
    scene.video_puppetry.takes[1].mute = True
    assert (showing(kim, 25), "Kim Weights Edited" in scene.video_puppetry.notes) == ("left", True)
    for _ in range(3):
        scene.video_puppetry.active_take = 0
        ops.remove(item="TAKE")
    assert (showing(kim, 25), talk(kim), len(kim.animation_data.nla_tracks)) == ("idle", 0, 0)


def test_it_blinks_and_drifts_by_itself(scene, kim):
    own = kim.video_puppetry_character
    own.faces[0].role = "BLINK"
    own.noise = 1
    take(kim, lambda _: {"body": 1}, 15)
    lids, turns = np.array(
        [
            scene.frame_set(at) or (talk(kim), kim.pose.bones["Head"].matrix_basis.to_euler().y)
            for at in range(1, 361)
        ]
    ).T
    assert (3 <= (np.diff(1 * (lids > 0.9)) == 1).sum() <= 6, (lids == 0).mean() > 0.9) == (True, True)
    assert 2 < np.degrees(np.ptp(turns)) < 10


def performed(each_tick, seconds, record=True):
    """`each_tick` gets the seconds since the source was ready."""
    activity = Activity()
    began = None
    for _ in activity.run_here(perform_pads(activity, record)):
        if activity.view.title.startswith((Phase.RECORDING, Phase.REHEARSING)):
            began = began or time.monotonic()
            each_tick(time.monotonic() - began)
            if time.monotonic() - began > seconds:
                activity.request(Request.STOP)
    return activity


def test_a_keyed_empty_is_recorded_from_a_script_and_the_take_can_be_recovered(scene, kim):
    bpy.ops.object.empty_add()
    settings = scene.video_puppetry_pads
    film = scene.video_puppetry
    hand = bpy.context.object
    settings.controller = "EMPTY"
    film.record_from = "PUNCH"
    film.punch_in = 1
    film.punch_out = 49
    with pytest.raises(RuntimeError, match="choose the object"):
        ops.perform_pads(record=True)
    settings.hand = hand
    for frame, words in ((1, "left"), (20, "left"), (24, "up")):
        x, y, z = pad_map_of(scene).point(Pad(0, 0), place_of(words))
        hand.location = 2 * x - 1, 2 * y - 1, z
        hand.keyframe_insert("location", frame=frame)
    ops.perform_pads(record=True)
    assert [showing(kim, frame) for frame in (16, 40)] == ["left", "up"]
    film.takes.clear()
    ops.bake()
    journals.find_unsaved()
    ops.recover_take()
    assert showing(kim, 40) == "up"


def test_osc_moves_the_rig_live_over_its_keys_and_a_rehearsal_leaves_no_trace(scene, kim):
    take(kim, lambda _: {"body": 1, "body: down": 1, "face": 1, "face: talk": 1})
    settings = scene.video_puppetry_pads
    seen = []
    settings.controller = "OSC"
    settings.osc_port = network.free_port()
    phone = SimpleUDPClient("127.0.0.1", settings.osc_port)

    def tick(seconds):
        if seconds > 0.2:
            phone.send_message("/puppetry/point", [0.9, 0.5, 0.56])
        seen.append((showing(kim, 10), talk(kim)))

    performed(tick, 0.9, record=False)
    assert (seen[0], seen[-1], showing(kim, 11), len(scene.video_puppetry.takes)) == (
        ("down", 1),
        ("right", 1),
        "down",
        1,
    )
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", settings.osc_port))


def test_a_lifted_ball_is_the_hand_and_a_turned_puppet_is_the_head(scene, kim, tmp_path):
    table = Tabletop(SIZE)
    bee = prop("bee", (1, 520, 100, 0, 1), (1.5, 520, 100, -40, 1))
    video = cv2.VideoWriter(str(tmp_path / "desk.avi"), cv2.VideoWriter.fourcc(*"MJPG"), RATE, SIZE)
    for at in np.arange(4 * RATE) / RATE:
        picture = table.shoot([bee], min(at, 1.6))
        nearer = np.interp(at, (0.7, 1.1), (1, 1 / (1 - 0.35 * 0.56)))
        x = SIZE[0] / 2 - nearer * np.interp(at, (1, 1.4), (0, 0.2 * SIZE[0]))
        video.write(
            cv2.circle(picture, (round(x), SIZE[1] // 2), round(24 * nearer), (200, 60, 20), -1, cv2.LINE_AA)
        )
    video.release()
    settings = scene.video_puppetry_pads
    film = scene.video_puppetry
    settings.controller = "BALL"
    settings.color = (0.1, 0.25, 0.8)
    settings.head_source = "PAPER"
    settings.head = add("bee")
    film.source = "VIDEO"
    film.video = str(tmp_path / "desk.avi")
    performed(lambda _: None, 2.6)
    assert [showing(kim, frame) for frame in (8, 56)] == ["idle", "left"]
    assert np.degrees(kim.pose.bones["Head"].matrix_basis.to_quaternion().angle) == approx(40, abs=2)


def test_each_performer_calibrates_two_wrists(scene, kim):
    settings = scene.video_puppetry_pads
    hands = [bpy.ops.object.empty_add() and bpy.context.object for _ in "LR"]
    settings.controller = "EMPTY"
    settings.use_wrists = True
    settings.hand, settings.other_hand = hands
    activity = Activity()
    shown = []
    for _ in activity.run_here(calibrate(activity)):
        shown.append(word := showing(kim))
        hands[0].location = TURNS.get(word, (0, 0, 0))
        hands[1].location = (1, 0, 0)
        activity.request(Request.RECORD)
    assert list(dict.fromkeys(shown)) == ["idle", *TURNS]
    hands[0].location = np.add(TURNS["right"], (0, 0, -0.1))
    performed(lambda _: None, 0.9)
    assert showing(kim, 12) == "right"
    settings.profile = "Guest"
    with pytest.raises(Exception, match='"Guest" is not calibrated'):
        performed(lambda _: None, 0)


def test_weights_from_another_process_are_recorded_through_a_bad_network(scene, kim):
    link = scene.video_puppetry_link
    dates = []
    link.listens = True
    link.port = network.free_port()
    bpy.context.window_manager.video_puppetry_passphrase = network.PASSPHRASE
    with network.relay(link.port) as (port, sizes):
        sender = subprocess.Popen([sys.executable, network.__file__, str(port), "6"], stdout=subprocess.PIPE)
        while not sizes and sender.poll() is None:
            time.sleep(0.01)
        performed(lambda _: dates.append(time.time()), 5)
        log = json.loads(sender.communicate()[0])
    bpy.context.window_manager.video_puppetry_passphrase = ""
    (stored,) = scene.video_puppetry.takes
    recorded = Take.unpack(stored.samples)
    began = np.min(dates[-100:] - recorded.times[-100:])  # each date is just after its tracked frame
    times = began + recorded.times - stored.latency
    misses = {}
    for name, values in recorded.weights[kim.video_puppetry_character.id].items():
        sent = np.interp(times, [date for date, _ in log], [weights.get(name, 0) for _, weights in log])
        misses[name] = np.sqrt(np.mean((values - sent)[recorded.times > 0.6] ** 2))
    rate = 8 * (sum(sizes) + 28 * len(sizes)) / 6 / 1000
    print(f"worst {max(misses.values()):.3f} RMS; {rate:.1f} kbit/s with headers; {len(sizes) / 6:.0f} Hz")
    assert (len(misses), max(misses.values()) < 0.05, rate < 20) == (11, True, True), misses
    assert len({showing(kim, frame) for frame in range(1, 120)} & TURNS.keys()) >= 3


def test_another_table_s_paper_puppet_plays_and_is_recorded_here(scene):
    bee = add("bee")
    link = scene.video_puppetry_link
    seen = []
    link.listens = True
    link.port = network.free_port()
    scene.video_puppetry.countdown = 0
    sample = TrackedFrame(0, {bee.video_puppetry.id: pose_of("bee", 2 + 1j)})
    with Exchange(LinkOptions(peers=f"localhost:{link.port}"), {}, ()) as table:
        performed(lambda _: table.send(sample, (1280, 720)) or seen.append(bee.location.x), 1)
    assert (seen[-1], place("bee", 0.7)) == approx((2, 2 + 1j), abs=0.01)


def test_a_table_sends_its_tracked_puppets_and_records_a_guest_s_character(scene, kim, shoot):
    ops.add_from_files(directory=str(shoot.puppets), files=[{"name": "snail.png"}])
    film = scene.video_puppetry
    link = scene.video_puppetry_link
    port = network.free_port()
    places = []
    film.source = "VIDEO"
    film.video = str(shoot.video)
    snail = bpy.data.objects["snail"].video_puppetry.id
    link.sends = True
    link.peers = f"localhost:{port}"
    link.listens = True
    link.port = network.free_port()
    shared = {"k": SharedCharacter("Kim", sorted(pose.weight for pose in poses_of(kim)))}
    with Exchange(LinkOptions(True, port, peers=f"localhost:{link.port}"), shared, [snail]) as guest:
        for _ in (activity := Activity()).run_here(perform(activity, record=True)):
            guest.send(TrackedFrame(0, {}, {"k": {"body": 1, "body: up": 1}}), SIZE)
            places += [pose.shift.real for pose in guest.receive(SIZE).poses.values()]
    assert (np.ptp(places) > 200, len(film.takes), showing(kim, 40)) == (True, 2, "up")


def test_pose_assets_are_listed_from_this_file_and_from_libraries(scene, kim, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "poses.blend"), {asset(kim, "Point", (1, 0, 0))})
    (tmp_path / "damaged.blend").write_text("no")
    libraries = bpy.context.preferences.filepaths.asset_libraries
    library = libraries.new(name="Poses", directory=str(tmp_path))
    try:
        assert {("Point", ""), ("Point", str(tmp_path / "poses.blend"))} <= set(pose_assets())
    finally:
        libraries.remove(library)


def test_the_map_is_printed_with_names_as_text(scene, kim, tmp_path):
    kim.name = "Kim <&>"
    ops.print_pads(filepath=str(tmp_path / "map"))
    texts = list(xml.etree.ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    assert {"Kim <&>: Bin 1", "up: up"} <= set(texts)


def test_the_classroom_plays_without_the_add_on(root):
    assert not hasattr(bpy.types.Scene, "video_puppetry")
    bpy.ops.wm.open_mainfile(filepath=str(root / "sample_blends/classroom.blend"))
    rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE"]
    scene = bpy.context.scene
    hands = [
        scene.frame_set(at) or [rig.pose.bones["Hand.R"].head[:] for rig in rigs]
        for at in range(1, scene.frame_end, 6)
    ]
    assert (np.ptp(hands, axis=0).max(1) > 0.2).tolist() == [True] * 3


def swinging(rig):
    """Its arm has keys that turn it from 0 to 1 radian about Y, and its hips travel."""
    for frame, share in ((1, 0), (101, 1)):
        rig.pose.bones[ARM].rotation_quaternion = Euler((0, share, 0)).to_quaternion()
        rig.pose.bones["Hips"].location.z = 2 * share
        rig.pose.bones[ARM].keyframe_insert("rotation_quaternion", frame=frame)
        rig.pose.bones["Hips"].keyframe_insert("location", frame=frame)


def arm_and_hips(rig, frame):
    bpy.context.scene.frame_set(frame)
    return np.r_[np.ravel(rig.pose.bones[ARM].matrix_basis), rig.pose.bones["Hips"].location]


def test_a_reaction_adds_to_the_motion_that_a_character_has(scene, kim):
    swinging(kim)
    before = [arm_and_hips(kim, frame) for frame in (20, 61, 100)]
    scene.frame_set(40)
    kim.pose.bones[ARM].rotation_quaternion @= Euler((0.7, 0, 0)).to_quaternion()
    ops.add_pose(name="start")
    scene.frame_set(61)
    wanted = kim.pose.bones[ARM].rotation_quaternion.normalized() @ Euler((0.7, 0, 0)).to_quaternion()
    ops.edit_pose(action="SHOW")
    assert kim.pose.bones[ARM].rotation_quaternion.normalized()[:] == approx(wanted[:], abs=1e-3)
    take(kim, lambda time: {"body": 1, "body: start": float(time < 0.8)}, 1, start=2)
    assert [arm_and_hips(kim, frame) for frame in (20, 100)] == [approx(one, abs=1e-3) for one in before[::2]]
    assert arm_and_hips(kim, 61)[-3:] == approx(before[1][-3:], abs=1e-3)
    assert (kim.pose.bones[ARM].rotation_quaternion.normalized()[:], scene.frame_end) == (
        approx(wanted[:], abs=1e-3),
        101,
    )
    kim.video_puppetry_character.adds = False
    assert showing(kim, 20) == "idle"


def test_live_it_adds_as_it_will_when_baked_and_its_own_motion_plays_on(scene, kim):
    swinging(kim)
    settings = scene.video_puppetry_pads
    seen = {}
    action = kim.animation_data.action
    settings.controller = "OSC"
    settings.osc_port = network.free_port()
    phone = SimpleUDPClient("127.0.0.1", settings.osc_port)

    def tick(_seconds):
        phone.send_message("/puppetry/point", [0.9, 0.5, 0.56])
        seen[scene.frame_current] = arm_and_hips(kim, scene.frame_current)

    performed(tick, 0.3, record=False)
    assert (kim.animation_data.action, len(kim.animation_data.nla_tracks), len(bpy.data.actions)) == (
        action,
        0,
        1,
    )
    unperformed = arm_and_hips(kim, 30)
    performed(tick, 1.5)
    frame = min(frame for frame in seen if frame >= 30)
    assert (seen[frame][-1] > 0.3, np.abs(seen[frame] - unperformed).max() > 0.5) == (True, True)
    assert arm_and_hips(kim, frame) == approx(seen[frame], abs=0.02)
