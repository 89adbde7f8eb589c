"""A drawing with a skeleton in the film: walking, handles, its own motion, and what follows it."""

import bpy
import numpy as np
import pytest
from support import takes
from support.figures import drawn_figures
from support.figures.measuring import add_drawing, exported, joint, path_of, points_of, retarget
from support.production import find, reopen
from support.takes import add_effect, problems, record

import puppetry
from puppetry.video_puppetry.blender.core import live_override, nla
from puppetry.video_puppetry.blender.film import timeline
from puppetry.video_puppetry.blender.film.live_preview import PuppetPreview, show_film
from puppetry.video_puppetry.blender.puppets import cast, joints
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of
from puppetry.video_puppetry.blender.sprites.effect_objects import effect_objects_of

ops = bpy.ops.video_puppetry
FRAMES = range(1, 73)


def stroll(time):
    return complex(-2 + 1.3 * min(time, 2.4), 0)


def slide_of(path):
    """The furthest that a foot on the ground goes in a frame, and the share of frames that it is there."""
    is_down = path.imag < path.imag.min() + 1e-3
    return np.abs(np.diff(path))[is_down[1:] & is_down[:-1]].max(), is_down.mean()


@pytest.fixture
def dog(scene, tmp_path):
    obj = add_drawing(drawn_figures.saved(tmp_path, "dog", drawn_figures.dog()[0]))
    ops.add_skeleton(preset="ANIMAL")
    return obj


@pytest.mark.parametrize(("facing", "crosses"), [("FRONT", False), ("RIGHT", True)])
def test_walk_steps_its_legs_with_planted_feet_and_from_the_front_they_do_not_cross(
    facing, crosses, kid, rig
):
    ops.set_facing(facing=facing)
    add_effect("Walk", character=kid)
    record({"kid": stroll}, 3)
    left, right = (path_of(rig, bone, FRAMES) for bone in ("Foot.L", "Foot.R"))
    assert problems() == []
    for foot in (left, right):
        slide, share_down = slide_of(foot)
        assert (slide < 0.015, 0.35 < share_down < 0.8, np.ptp(foot.imag) > 0.08) == (True, True, True)
    assert ((left - right).real.min() < 0.05) == crosses


def test_pinned_legs_seen_from_the_front_do_not_cross_even_in_a_run(scene):
    takes.add_bird()
    legs = [obj for obj in find("Bird").children if "Leg" in obj.name]
    add_effect("Walk", legs=legs, view="Front")
    record({"Bird": lambda time: complex(-3 + 0.9 * time**2, 0)}, 2.5)
    gaps = []
    for frame in range(1, 60):
        scene.frame_set(frame)
        soles = [takes.outline(leg.name) for leg in legs]
        gaps.append(np.subtract(*(np.sort_complex(1j * sole.conj())[:3].imag.mean() for sole in soles)))
    assert problems() == []
    assert abs(np.sign(gaps).sum()) == len(gaps)
    assert np.ptp(gaps) > 0.1


def test_four_legs_walk(dog):
    add_effect("Walk", character=dog)
    record({"dog": stroll}, 3)
    for bone in ("Foot.L", "Foot.R", "Hand.L", "Hand.R"):
        foot = path_of(rig_of(dog), bone, FRAMES)
        assert (slide_of(foot)[0] < 0.015, np.ptp(foot.imag) > 0.04) == (True, True)


def test_a_clip_plays_on_top_of_the_travel_while_the_legs_walk(scene, kid, rig, clip):
    add_effect("Walk", character=kid)
    record({"kid": stroll}, 3)
    retarget(clip("wave, right"), kid, in_place=True)
    hands = [path_of(rig, bone, FRAMES) - path_of(rig, "Hips", FRAMES) for bone in ("Hand.L", "Hand.R")]
    assert max(hand.imag.max() for hand in hands) > 0.9
    assert slide_of(path_of(rig, "Foot.L", range(12, 55)))[0] < 0.005
    ops.select_skeleton()
    ops.stylize()
    assert not scene.video_puppetry.is_stale
    assert slide_of(path_of(rig, "Foot.L", range(12, 55)))[0] < 0.02


def test_on_twos_a_travelling_clip_and_the_walk_are_held_together(kid, rig, clip):
    retarget(clip("walk"), kid)
    kid.video_puppetry.step = 2
    add_effect("Walk", character=kid)
    record({"kid": stroll}, 3)
    foot, hand = (path_of(rig, bone, range(13, 55)) for bone in ("Foot.L", "Hand.R"))
    assert (foot[1::2], hand[1::2]) == (
        pytest.approx(foot[::2], abs=1e-4),
        pytest.approx(hand[::2], abs=1e-4),
    )
    assert slide_of(foot)[0] < 0.01


def test_a_handle_pulls_a_hand_while_it_is_on_the_table(scene, kid, rig):
    star = takes.add("sun")
    at_rest = joint(rig, "Hand.L") - complex(*kid.location.xz)
    add_effect("Handles", character=kid, left_hand=star)
    record({"kid": lambda _: 0j, "sun": lambda time: 0.6 + 0.75j if time < 1.5 else None}, 3)
    pulled, let_go = path_of(rig, "Hand.L", (30, 72))
    assert (pulled, let_go) == pytest.approx((0.6 + 0.75j, at_rest), abs=0.01)
    assert takes.visible(1) == {"kid"}


def test_an_effect_names_a_puppet_that_has_no_skeleton(scene):
    add_effect("Walk", character=takes.add("snail"))
    ops.bake()
    assert problems() == ['"snail" has no skeleton. Add or edit one under Cast']


def test_a_loose_tail_lags_overshoots_and_settles(scene, dog):
    rig = rig_of(dog)
    record({"dog": lambda time: complex(3 * np.clip(time - 0.5, 0, 0.5), 0)}, 4)
    frames = range(1, 96)
    sway = (path_of(rig, "Tail.003", frames, "tail") - path_of(rig, "Hips", frames)).real
    sway -= sway[0]
    assert sway[12:24].min() < -0.05
    assert sway[24:45].max() > 0.02
    assert np.abs(sway[:10]).max() + np.abs(sway[-10:]).max() < 2e-3
    ops.change_chain(chain="Tail", change="LOOSE")
    assert nla.strip_named(rig, nla.AUTOMATIC) is None


def test_a_loose_tail_follows_mocap_with_no_take(scene, dog, clip):
    retarget(clip("jump"), dog)
    turns = [
        scene.frame_set(frame) or rig_of(dog).pose.bones["Auto Tail.001"].rotation_euler.z for frame in FRAMES
    ]
    assert np.ptp(turns) > 0.1


@pytest.mark.parametrize("has_skeleton", [True, False])
def test_it_breathes_at_rest_with_its_feet_still_and_not_while_it_travels(has_skeleton, scene, kid):
    if not has_skeleton:
        ops.remove_skeleton()
    add_effect("Breathe", character=kid, seconds=1.0)
    record({"kid": lambda time: complex(max(time - 2, 0), 0)}, 5)
    heights = np.array([scene.frame_set(frame) or points_of(kid).imag for frame in range(1, 120)])
    assert np.ptp(heights[:45].max(1)) > 0.01 > 4 * np.ptp(heights[90:].max(1))
    assert np.ptp(heights[:45].min(1)) < 2e-3


def test_any_puppet_leans_into_its_travel_stretches_as_it_falls_and_squashes_as_it_lands(scene):
    snail = takes.add("snail")
    add_effect("LeanAndStretch", character=snail)
    record({"snail": lambda time: complex(3 * min(time, 1) - 2, -5 * np.clip(time - 2, 0, 0.4) + 1)}, 5)
    assert takes.turn("snail", 0.9) < -0.08
    scales = np.array([scene.frame_set(frame) or snail.scale.xz for frame in range(48, 120)])
    assert (scales[:10, 1].max() > 1.1, scales[10:20, 1].min() < 0.93) == (True, True)
    assert scales.prod(1) == pytest.approx(1, abs=0.02)
    assert (takes.turn("snail", 4.9), scales[-1, 1]) == pytest.approx((0, 1), abs=0.01)


def test_what_the_performer_sees_is_what_is_baked(scene, kid, rig):
    add_effect("Walk", character=kid)
    ops.change_chain(chain="Left Arm", change="LOOSE")
    record({"kid": stroll}, 2)
    baked = [scene.frame_set(frame) or points_of(kid) for frame in range(1, 40)]
    preview = PuppetPreview(scene, timeline.plan_recording(scene, is_live=True))
    for index, wanted in enumerate(baked):
        show_film(scene, preview.play(index / 24, index / 24, {}, takes.FRAME, {}))
        scene.frame_set(60)
        assert points_of(kid) == pytest.approx(wanted, abs=0.01)
    live_override.restore_all()
    scene.frame_set(20)
    assert points_of(kid) == pytest.approx(baked[19], abs=1e-5)


def test_a_pinned_piece_and_the_drawing_that_it_wears_ride_on_their_bone(scene, kid, rig):
    badge, other, card = takes.add("sun", "bee", "snail")
    hand = joint(rig, "Hand.L", "tail")
    joints.move_to(badge, hand)
    joints.pin(badge, kid)
    add_effect("StateSwap", character=badge, drawing=other, trigger=card)
    record({"kid": lambda _: 1 + 0j, "snail": takes.shown(1, 3)}, 2)
    rig.pose.bones["UpperArm.L"].rotation_euler.z = 1.3
    scene.frame_set(10)
    assert complex(*badge.matrix_world.translation.xz) == pytest.approx(
        joint(rig, "Hand.L", "tail"), abs=1e-3
    )
    arm_depth = kid.matrix_world.translation.y + min(
        vertex.co.y for vertex in kid.data.vertices if vertex.co.x > 0.7
    )
    assert badge.matrix_world.translation.y < arm_depth
    scene.frame_set(40)
    [worn] = effect_objects_of(scene).values()
    assert abs(points_of(worn).mean() - joint(rig, "Hand.L", "tail")) < 0.3
    cast.choose(scene, kid)
    ops.remove_skeleton()
    assert not badge.constraints


def test_a_swapped_drawing_bends_as_the_first_does(scene, kid, rig, tmp_path):
    art, _ = drawn_figures.person(has_pigtails=True)
    other = add_drawing(drawn_figures.saved(tmp_path, "surprised", art))
    add_effect("StateSwap", character=kid, drawing=other, trigger=takes.add("snail"))
    record({"kid": lambda _: 1 + 0j, "snail": takes.shown(1, 3)}, 2)
    rig.pose.bones["UpperArm.L"].rotation_euler.z = 1.0
    scene.frame_set(40)
    [worn] = effect_objects_of(scene).values()
    assert np.abs(points_of(worn) - joint(rig, "Hand.L", "tail")).min() < 0.07
    assert (len(other.data.polygons), worn.hide_render, kid.hide_render) == (1, False, True)


def test_the_shadow_bends_too_and_all_of_it_plays_without_the_add_on(scene, kid, rig, clip, tmp_path):
    add_effect("Shadows", sun=takes.add("sun"), characters=[kid], length=0.5)
    add_effect("Walk", character=kid)
    record({"kid": stroll, "sun": lambda time: stroll(time) + 2j}, 2)
    retarget(clip("wave, right"), kid, in_place=True)
    ops.set_up_stage()
    scene.frame_set(25)
    [shadow] = (obj for obj in effect_objects_of(scene).values() if obj.type == "MESH")
    ground = complex(*shadow.parent.location.xz).imag
    bent = points_of(kid)
    cast_on_ground = bent.real + 1j * (ground - 0.5 * (bent.imag - ground))
    assert np.abs(points_of(shadow)[:, None] - cast_on_ground).min(0).max() < 0.12
    exported(tmp_path, [25], "360")
    assert puppetry.video_puppetry.live.ui_state.ui_state().export.obstacle == ""
    before = points_of(shadow)
    name = shadow.name
    puppetry.unregister()
    try:
        reopen(tmp_path / "shot.blend")
        bpy.context.scene.frame_set(25)
        assert points_of(find("kid")) == pytest.approx(bent, abs=1e-4)
        assert points_of(find(name)) == pytest.approx(before, abs=1e-4)
    finally:
        puppetry.register()
