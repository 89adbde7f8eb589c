"""Effects that are set off by keys."""

import shutil
import time

import bpy
import numpy as np
import pytest
from pytest import approx
from support.blender import add_cast
from support.figures.measuring import import_clip, joint
from support.production import reopen
from support.skeletons import kick
from support.takes import add, add_effect, at, beeps, problems, record, shown, visible

from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.live_override import restore_all
from puppetry.video_puppetry.blender.film.effect_properties import values_of
from puppetry.video_puppetry.blender.film.soundtrack import sound_strips
from puppetry.video_puppetry.blender.film.strip_frames import first_of
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.video_puppetry.mocap.bvh import bvh_text

ops = bpy.ops.video_puppetry


def faces(*seconds):
    return [" ".join(sorted(visible(one))) for one in seconds]


def add_faces(mode):
    """The snail becomes a bee at 1 and a sun at 2, in a scene of three seconds."""
    add("snail", "bee", "sun")
    add_effect("StateSwap", character="snail", drawing="bee", shortcut="ONE", shortcut_mode=mode)
    add_effect("StateSwap", character="snail", drawing="sun", shortcut="TWO", shortcut_mode=mode)
    bpy.context.scene.video_puppetry.scenes[0].length = 3


def punch_in(first, last):
    settings = bpy.context.scene.video_puppetry
    settings.record_from = "PUNCH"
    settings.punch_in = 1 + round(24 * first)
    settings.punch_out = 1 + round(24 * last)


def test_a_held_key_shows_its_drawing_and_the_last_one_pressed_wins(user, tmp_path):
    add_faces("HELD")
    user.start().wait(0.25)
    for key, value in (
        ("TWO", "PRESS"),
        ("ONE", "PRESS"),
        ("ONE", "RELEASE"),
        ("WINDOW_DEACTIVATE", "NOTHING"),
    ):
        user.send(key, value)
        user.wait(0.25)
        if key == "TWO":
            assert user.activity.view.keys == [("1: State Swap (bee)", False), ("2: State Swap (sun)", True)]
    assert not user.send("ONE", ctrl=True) and not user.send("THREE")
    user.stop()
    reopen(tmp_path / "film.blend")
    ops.bake()
    assert faces(0.1, 0.4, 0.65, 0.9, 1.2) == ["snail", "sun", "bee", "sun", "snail"]


def test_latched_keys_replace_one_another_outlast_the_take_and_layer(user):
    add_faces("LATCHED")
    user.start().wait(0.25)
    for key in ("TWO", "ONE", "ONE", "TWO"):
        user.tap(key)
        user.wait(0.25)
    user.stop()
    assert faces(0.1, 0.4, 0.65, 0.9, 2.9) == ["snail", "sun", "bee", "snail", "sun"]
    user.start().wait(2)
    user.tap("TWO")
    user.wait(0.25)
    user.stop()
    assert faces(0.4, 0.65, 1.9, 2.1, 2.9) == ["sun", "bee", "sun", "snail", "snail"]


def test_a_punch_in_redoes_only_the_keys_that_are_pressed_and_alt_wipes_one(user):
    add_faces("HELD")
    user.start()
    for key in ("ONE", "ONE", "TWO", "ONE"):  # for the first half of each half second
        user.send(key)
        user.wait(0.25)
        user.send(key, "RELEASE")
        user.wait(0.25)
    user.stop()
    punch_in(0.4, 1.4)
    user.start().wait(0.375)
    user.send("ONE")
    user.wait(0.125)
    user.send("ONE", "RELEASE")
    user.wait(0.6)
    assert faces(0.1, 0.6, 0.85, 1.1, 1.6) == ["bee", "snail", "bee", "sun", "bee"]
    user.start().tap("TWO", alt=True)
    user.wait(1.1)
    assert faces(0.85, 1.1) == ["bee", "snail"]


def test_a_key_that_is_only_tried_in_rehearsal_leaves_earlier_presses_alone(user):
    add_faces("HELD")
    user.start().send("ONE")
    user.wait(0.5)
    user.stop()
    user.start(record=False).tap("ONE")
    user.wait(0.2)
    user.activity.request(Request.RECORD)
    user.wait(0.75)
    user.send("TWO")
    user.wait(0.25)
    user.stop()
    assert faces(0.25, 0.9, 1.5) == ["bee", "sun", "snail"]


def test_the_shortest_tap_plays_a_sound_and_keys_change_the_backdrop_and_the_weather(user, scene, tmp_path):
    add("snail").video_puppetry.armed = False
    noise = bpy.data.sounds.load(beeps(tmp_path / "beep.wav", [0], 0.1))
    add_effect("SoundEffect", noise=noise, shortcut="B")
    add_effect("SceneChange", backdrop=bpy.data.images.new("Night", 8, 8), shortcut="N")
    add_effect("Snow", flakes=8, shortcut="N")
    add_effect("Rain", cloud="snail", drops=8, shortcut="N")
    scene.video_puppetry.record_speed = 0.25
    user.start()
    for key in "BBN":
        user.wait(0.5)
        user.tap(key)
    user.wait(0.1)
    user.stop()
    scene.video_puppetry.scenes[0].length = 3
    assert problems() == []
    assert sorted(first_of(strip) for strip in sound_strips(scene)) == [4, 7]
    assert visible(0.3) == {"snail"}
    at(2.9)
    extras = [obj.name for obj in scene.video_puppetry.extras.objects if not obj.hide_render]
    assert all(any(word in name for name in extras) for word in ("Night", "Snow", "Rain")), extras


def test_presses_are_recovered_and_wait_for_an_effect_that_was_never_saved(user, scene):
    add_faces("HELD")
    user.start().wait(0.25)
    user.send("TWO")
    user.wait(0.25)
    user.activity.end()
    restore_all()
    ops.remove(item="EFFECT")
    ops.recover_take()
    assert '"Key 2: State Swap (sun)" of Take 1 has nothing to play on' in scene.video_puppetry.notes
    add_effect("StateSwap", character="snail", drawing="sun", shortcut="TWO")
    assert (scene.video_puppetry.notes, faces(0.1, 0.4)) == ("", ["snail", "sun"])


def test_keys_go_into_a_take_of_paper_and_into_its_refinement(user, scene, shoot):
    settings = add_cast(scene, shoot)
    settings.keep_footage = True
    bpy.data.objects["sun"].video_puppetry.armed = False
    bpy.data.objects["bee"].video_puppetry.armed = False
    add_effect("StateSwap", character="snail", drawing="sun", shortcut="Q", shortcut_mode="LATCHED")
    user.start()
    deadline = time.monotonic() + 60
    for seconds, act in ((0.6, lambda: user.tap("Q")), (1.3, user.stop)):
        while not user.activity.view.recording or float(user.activity.view.title.split()[1]) < seconds:
            assert user.activity.step() and time.monotonic() < deadline
            time.sleep(0.005)
        act()
    for count in (1, 2):
        assert len(settings.takes) == count
        assert ["sun" in visible(seconds) for seconds in (0.5, 1.2)] == [False, True]
        if count == 1:
            ops.refine_take()
    assert settings.takes[0].mute


def test_a_key_of_recording_is_refused_by_name(scene):
    add("snail")
    add_effect("SceneChange", backdrop=bpy.data.images.new("Night", 8, 8))
    assert problems() == ["Choose its Trigger or its Key"]
    values_of(scene.video_puppetry.effects[0]).shortcut = "SPACE"
    assert problems()[0].startswith("Space starts a take")
    ops.clear_key()
    assert problems() == ["Choose its Trigger or its Key"]


def heights(rig, bone, *seconds):
    """Above where the bone is at the film's start."""
    places = [(at(one), joint(rig, bone))[1].imag for one in (0, *seconds)]
    return np.array(places[1:]) - places[0]


def test_a_clip_plays_from_each_press_or_loops_while_its_key_is_held(kid, user, scene, tmp_path):
    rig = rig_of(kid)
    (tmp_path / "kick.bvh").write_text(bvh_text(kick()))
    add_effect("PlayClip", character=kid, shortcut="K", start=0.5, length=1.0)
    assert problems() == ["Choose its Clip"]
    ops.clip_from_file(filepath=str(tmp_path / "kick.bvh"))
    user.start().wait(0.25)
    user.tap("K")
    user.wait(0.5)
    bpy.context.view_layer.update()
    live = joint(rig, "Foot.L")
    user.wait(1)
    user.send("K")
    user.wait(2)
    user.stop()
    at(0.75)
    assert joint(rig, "Foot.L") == approx(live, abs=0.05)
    kicks = heights(rig, "Foot.L", 0.75, 1.7, 2.25, 3.25)
    assert (kicks[0] > 0.3, kicks[1:]) == (True, approx([0, kicks[0], 0], abs=0.03))
    ops.clip_from_armature(name=import_clip(tmp_path / "kick.bvh").name)
    assert heights(rig, "Foot.L", 0.75, 1.7, 2.25, 3.25) == approx(kicks, abs=0.03)
    values = values_of(scene.video_puppetry.effects[0])
    values.plays = "Loop"
    assert heights(rig, "Foot.L", *np.arange(2.9, 3.7, 0.04)).max() > 0.3
    values.start = 9
    assert "lasts only 4.0 s" in problems()[0]


def test_a_stored_pose_is_struck_by_a_key_or_a_card(kid, user, scene):
    rig = rig_of(kid)
    add("bee")
    add_effect("StrikePose", character=kid, shortcut="P", trigger="bee")
    with pytest.raises(RuntimeError, match="is at rest"):
        ops.store_pose()
    resting = joint(rig, "Hand.L")
    rig.pose.bones[rig.pose.bones["Forearm.L"].parent.parent.name].rotation_euler.z = 1.2
    raised = (joint(rig, "Hand.L") - resting).imag
    ops.store_pose()
    assert (joint(rig, "Hand.L"), raised > 0.2) == (approx(resting, abs=1e-4), True)
    record({"bee": shown(2, 3)}, 3)
    user.start().wait(0.25)
    user.send("P")
    user.wait(0.75)
    user.stop()
    assert heights(rig, "Hand.L", 0.2, 0.9, 1.8, 2.8) == approx([0, raised, 0, raised], abs=0.01)
    values_of(scene.video_puppetry.effects[0]).motion = "The pose\n{"
    assert "damaged" in problems()[0]


def test_stored_takes_of_the_mouse_and_the_keys_still_play(scene, root):
    stored = root / "tests/stored/takes-2"
    bpy.ops.wm.open_mainfile(filepath=str(stored / "work.blend"))
    rig = rig_of(bpy.data.objects["kid"])
    for recovers in (False, True):
        if recovers:
            ops.remove(item="TAKE")
            shutil.copy(stored / "take.journal", journals.journal_path("old"))
            ops.recover_take()
        ops.bake()
        assert (problems(), heights(rig, "Hips", 1.9)) == ([], approx([1], abs=0.01))
        assert heights(rig, "Foot.R", 0.9) == approx([0.25], abs=0.02)
        assert heights(rig, "Hand.L", 0.9)[0] > 0.2
