"""Takes that are performed with the mouse."""

import time

import bpy
import numpy as np
import pytest
from pytest import approx
from support import takes
from support.figures.measuring import joint
from support.production import bring, find, reopen
from support.takes import add, add_effect, at, beeps, place, point, record, turn, visible

from puppetry.common.errors import PuppetryError
from puppetry.operators.puppets import performers
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.live_override import restore_all
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of

ops = bpy.ops.video_puppetry


def hand(seconds=None, bone="Hand.L"):
    if seconds is not None:
        at(seconds)
    return joint(rig_of(find("kid")), bone)


def test_a_new_puppet_stands_until_it_is_grabbed_and_then_follows_the_pointer(user):
    snail, _ = add("snail", "bee")
    snail.rotation_euler.y = -0.3
    snail.scale = 0.8, 0.8, 0.8
    for name, value in {"gain": 2, "turn_gain": 0.5, "size": 1.5, "offset": (1, 0.5)}.items():
        setattr(snail.video_puppetry, name, value)
    start = point("snail")
    bee = point("bee")
    user.start().wait(0.5)
    assert not snail.hide_viewport
    user.drag(start + 0.1, 1 + 0.5j)
    user.wait(0.25)
    assert point("snail") == approx(start + 1 + 0.5j, abs=1e-3)
    user.stop()
    for seconds, way in ((0, 0), (0.5, 0), (0.75, 0.5), (1.2, 1)):
        assert place("snail", seconds) == approx(start + way * (1 + 0.5j), abs=1e-3)
        assert (turn("snail", seconds), snail.scale.z) == approx((0.3, 0.8), abs=1e-3)
    assert (place("bee", 1), visible(0)) == (approx(bee), {"snail", "bee"})


def test_it_is_turned_sized_and_restacked_on_the_way(user):
    snail, bee = add("snail", "bee")
    user.start().drag(point("bee"), 0.1, 0.125)
    user.grab(start := point("snail"))
    user.move(0.5, 0.125)
    user.send("WHEELUPMOUSE")
    user.send("WHEELUPMOUSE", ctrl=True)
    user.move(0.5, 0.5)
    user.move(0.25, 0.25, shift=True)
    user.move(0.5, 0.25, ctrl=True)
    user.send("LEFTMOUSE", "RELEASE")
    assert not user.send("WHEELUPMOUSE"), "the wheel zooms the viewport again"
    user.send("LEFT_ARROW")
    user.wait(0.25)
    user.send("LEFT_ARROW", "RELEASE")
    user.tap("PAGE_DOWN")
    user.wait(0.5)
    user.stop()
    assert (np.degrees(turn("snail", 0.75)), snail.scale.x) == approx((10, 1.08), abs=0.05)
    assert snail.location.y < bee.location.y
    assert (np.degrees(turn("snail", 2)), snail.scale.x) == approx((20, 1.08 * np.exp(0.3)), abs=0.05)
    assert (point("snail"), snail.location.y > bee.location.y) == (approx(start + 1, abs=1e-3), True)


def test_a_later_take_joins_at_the_grab_and_leaves_unarmed_puppets_and_channels_alone(user):
    snail, bee = add("snail", "bee")
    record({"snail": lambda time: (time - 2 + 0j, time / 4), "bee": lambda time: 2 + 1j}, 2)
    bee.video_puppetry.armed = False
    snail.video_puppetry.channels = {"LOCATION"}
    user.start().drag(2 + 1j, -1)
    assert '"bee" is not armed' in user.activity.view.title
    user.wait(0.5)
    user.drag(point("snail"), 1j)
    user.wait(0.5)
    user.stop()
    assert [place("snail", seconds) for seconds in (0.5, 1, 1.75)] == approx([-1.5, -1, -1 + 1j], abs=0.01)
    assert (turn("snail", 1.75), point("bee")) == approx((1.75 / 4, 2 + 1j), abs=0.01)


def test_a_slow_punch_in_ends_by_itself_and_is_smoothed(user, scene):
    snail = add("snail")
    record({"snail": lambda time: 0j}, 3)
    settings = scene.video_puppetry
    settings.record_from = "PUNCH"
    settings.punch_in = 25
    settings.punch_out = 49
    settings.record_speed = 0.5
    user.start().grab(0j)
    user.wait(0.75)
    user.move(1, 1 / 24)
    user.wait(1.4)
    assert user.activity.has_ended
    assert [place("snail", seconds) for seconds in (1.25, 1.67, 2.1)] == approx([0, 1, 0], abs=0.01)
    settings.takes[1].blend = 0
    sudden = place("snail", 1.42)
    snail.video_puppetry.smoothing = 0.1
    assert (sudden.real, 0.3 < place("snail", 1.42).real < 0.9) == (approx(1, abs=0.01), True)


def test_a_puppet_is_taken_off_and_comes_back_by_its_dot_and_a_card_has_one(user):
    _, card, _ = add("snail", "bee", "sun")
    add_effect("StateSwap", character="snail", drawing="sun", trigger="bee")
    start = point("snail")
    user.start().wait(0.5)
    assert [name for _, name in user.activity.view.labels] == ["bee"]
    user.lift(start)
    user.wait(0.5)
    user.drag(start, 1j)
    user.drag(point(card), 0, 0.25)
    user.stop()
    assert [visible(seconds) for seconds in (0.25, 0.75, 1.25, 1.7)] == [{"snail"}, set(), {"snail"}, {"sun"}]


def test_a_puppet_that_paper_takes_never_saw_is_there_and_one_keyed_by_hand_does_not_jump(user, scene):
    add("snail", "bee", "sun")
    record({"snail": lambda time: -3 + 0j, "bee": lambda time: None}, 1)
    sun = find("sun")
    for frame, x in ((1, 0), (25, 2)):
        sun.location.x = x
        sun.location.z = -1.5
        sun.keyframe_insert("location", frame=frame)
    assert "bee" not in visible(0)
    user.start().wait(1)
    assert not find("bee").hide_viewport
    user.drag(2 - 1.5j, 1j)
    user.wait(0.1)
    user.stop()
    assert [place("sun", 1), place("sun", 1.55)] == approx([2 - 1.5j, 2 - 0.5j], abs=0.01)
    assert "bee" in visible(0)


def test_a_pinned_piece_reaches_for_the_pointer_and_keeps_its_bend_as_the_body_turns(user):
    bird = takes.add_bird()
    wing = next(obj for obj in bird.children if "Wing" in obj.name)
    pin = point(wing)
    tip = takes.outline(wing.name).mean()
    user.start().drag(tip, (tip - pin) * (np.exp(0.8j) - 1))
    user.wait(0.5)
    user.stop()
    rest = wing.video_puppetry.rest_angle
    assert [turn(wing.name, seconds) - rest for seconds in (0, 0.9)] == approx([0, 0.8], abs=0.02)
    record({"Bird": lambda time: (0j, 1.0)}, 1)
    assert turn(wing.name, 0.9) - rest == approx(1.8, abs=0.02)
    user.start().drag(0j, 1j)  # by the body's dot, which the wing covers
    user.wait(0.5)
    user.stop()
    assert place("Bird", 0.6) == approx(1j, abs=0.01)


def test_the_pieces_above_a_dragged_one_bend_to_let_it_reach(user):
    for name, x in (("body", -2), ("upper", -0.5), ("lower", 1)):
        add(name, art="snail").location.xz = x, 0
    for index, parent in ((1, "body"), (2, "upper")):
        bpy.context.scene.video_puppetry.active_puppet = index
        ops.pin(parent=parent)
    user.start().drag(1.3 + 0j, -0.5 + 0.9j)
    user.wait(0.5)
    user.lift(0.8 + 0.9j)
    user.wait(1)
    user.stop()
    at(0.9)
    assert (point("lower", 0.3 + 0j), point("body")) == approx((0.8 + 0.9j, -2), abs=0.01)
    assert place("lower", 2) == approx(1, abs=0.01)


@pytest.mark.parametrize("kind", ["local", "override"])
def test_a_hand_and_a_foot_are_dragged_over_a_moving_body_and_outlast_reopening(kind, kid, user, tmp_path):
    bring(kind, "kid", tmp_path)
    settings = bpy.context.scene.video_puppetry
    settings.source = "MOUSE"
    settings.countdown = 0
    start = hand()
    user.start().wait(1)
    user.drag(hand(bone="Chest"), 1)
    user.wait(1)
    user.stop()
    user.start().wait(0.25)
    elbow = hand(bone="Forearm.L")
    user.grab(start)
    user.wait(0.25)
    assert (hand(), hand(bone="Forearm.L")) == approx((start, elbow), abs=0.03)
    user.move(way := -0.1 + 0.5j, 0.25)
    user.send("LEFTMOUSE", "RELEASE")
    user.wait(0.75)
    assert hand() == approx(start + way + 1, abs=0.02)
    user.drag(foot := hand(bone="Foot.R"), 0.25j, 0.25)
    user.lift(hand())
    user.wait(0.5)
    user.stop()
    reopen(tmp_path / "shot.blend")
    ops.bake()
    assert [hand(seconds) - start for seconds in (0.2, 0.9, 1.6, 2.25)] == approx(
        [0, way, way + 1, 1], abs=0.02
    )
    assert hand(2.2, "Foot.R") == approx(foot + 0.25j, abs=0.02)
    take = bpy.context.scene.video_puppetry.takes[1]
    take.controls["kid: Hand.L"].use = False
    assert (len(take.parts), hand(0.9)) == (0, approx(start, abs=0.01))


def test_an_elbow_hangs_down_unless_the_wheel_bends_it_up(kid, user):
    user.start().grab(hand())
    user.move(-0.3 + 0.3j, 0.25)
    heights = []
    for notch in ("NONE", "WHEELDOWNMOUSE"):
        user.send(notch)
        user.wait(0.5)
        heights.append((hand(bone="Forearm.L") - hand()).imag)
    user.stop()
    assert (heights[0] < -0.1, heights[1] > 0.1, turn("kid", 1.2)) == (True, True, 0)
    assert (hand(1.2, "Forearm.L") - hand()).imag == approx(heights[1], abs=0.01)


def test_a_take_that_blender_never_kept_is_recovered_with_its_puppet(kid, user):
    start = hand()
    user.start().drag(start, -0.1 + 0.5j)
    user.wait(0.5)
    user.activity.end()
    restore_all()
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.recover_take()
    assert (hand(0.9), visible(0.9)) == (approx(start - 0.1 + 0.5j, abs=0.02), {"kid"})


def test_the_microphone_is_recorded_in_step(user, scene, tmp_path, monkeypatch):
    add("snail")
    monkeypatch.setattr(performers, "time", time)
    settings = scene.video_puppetry
    settings.use_microphone = True
    settings.microphone = beeps(tmp_path / "voice.wav", [0.5], 3)
    user.start().drag(point("snail"), 0.5, 0.1)
    heard_at = []
    deadline = time.monotonic() + 60
    while len(heard_at) < 10 and time.monotonic() < deadline:
        time.sleep(0.01)
        user.activity.step()
        if user.activity.view.recording and user.activity.view.voice > 0.5:
            heard_at.append(float(user.activity.view.title.split()[1]))
    user.stop()
    (take,) = settings.takes
    (voice,) = settings.sounds
    assert (voice.id, voice.start, voice.seconds) == (take.id, 0, approx(take.seconds, abs=0.3))
    assert 0.5 <= heard_at[0] < 0.9


def test_a_take_in_which_nothing_is_done_is_refused_and_a_script_cannot_start_one(user, scene):
    add("snail")
    user.start().wait(0.2)
    with pytest.raises(PuppetryError, match="Nothing was dragged"):
        user.stop()
    assert (len(scene.video_puppetry.takes), visible(0)) == (0, {"snail"})
    assert list(journals.user_folder("journals").iterdir()) == []
    with pytest.raises(RuntimeError, match="Without a window"):
        ops.perform(record=True)
