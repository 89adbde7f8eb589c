"""Layering, trimming and retiming takes, and adjusting a performance."""

import bpy
import numpy as np
import pytest
from pytest import approx
from support.takes import add, at, outline, place, point, record, turn, visible

from puppetry.video_puppetry.blender.baking import is_stale
from puppetry.video_puppetry.blender.core.actions import curves_in
from puppetry.video_puppetry.blender.core.performance_strip import baked_strip

ops = bpy.ops.video_puppetry


@pytest.fixture
def settings(scene):
    add("snail", "bee")
    record({"snail": lambda t: (t - 2 + 0j, 0.1 * t, 1 + 0.05 * t)}, 4)
    return scene.video_puppetry


def snail():
    return bpy.data.objects["snail"]


def test_a_new_character_joins_and_a_retake_overrides_until_it_is_muted_moved_or_deleted(settings):
    record({"bee": lambda t: 1j * t}, 2)
    assert (place("snail", 1), place("bee", 1), place("bee", 3)) == approx((-1, 1j, 2j), abs=1e-3)
    record({"snail": lambda t: 1 + 1j}, 4)
    assert place("snail", 1) == approx(1 + 1j, abs=1e-3)
    settings.takes[2].mute = True
    assert place("snail", 1) == approx(-1, abs=1e-3)
    settings.takes[2].mute = False
    ops.move(item="TAKE", direction="UP")
    ops.move(item="TAKE", direction="UP")
    assert place("snail", 1) == approx(-1, abs=1e-3)
    settings.active_take = 1
    ops.remove(item="TAKE")
    assert place("snail", 1) == approx(1 + 1j, abs=1e-3)


def test_a_take_is_shifted_and_trimmed(scene, settings):
    take = settings.takes[0]
    take.start = 1
    take.trim_start = 0.5
    take.trim_end = 1
    assert "snail" not in visible(1.25)
    assert place("snail", 2) == approx(-1, abs=1e-3)
    assert scene.frame_end == 97


def test_reduced_speed_and_latency_are_taken_out(settings):
    record({"bee": lambda t: t + 0j}, 4, start=1, speed=0.5, latency=0.2)
    assert place("bee", 2) == approx(2.2, abs=1e-3)


def test_only_armed_channels_are_replaced(settings):
    record({"snail": lambda t: (2j, -1.0, 3.0)}, 4, channels={snail().video_puppetry.id: ["ROTATION"]})
    assert (place("snail", 2), turn("snail", 2), snail().scale.x) == approx((0, -1, 1.1), abs=1e-3)


def test_a_punch_in_blends_at_both_edges_and_changes_nothing_outside(settings):
    record({"snail": lambda t: t - 1 + 1j}, 2.3, start=1, length=2)
    heights = np.array([place("snail", frame / 24).imag for frame in range(97)])
    assert np.abs(np.r_[heights[:25], heights[72:]]).max() < 1e-3
    assert heights[31:66] == approx(1, abs=1e-3)
    assert np.abs(np.diff(heights)).max() < 0.26


def test_gain_offset_and_locks(settings):
    puppet = snail().video_puppetry
    puppet.gain = 2
    puppet.offset = (0.5, 1)
    puppet.turn_gain = 3
    assert (place("snail", 3), turn("snail", 3)) == approx((2.5 + 1j, 0.9), abs=1e-3)
    at(2)
    puppet.lock_scale = True
    puppet.lock_ground = True
    puppet.ground = -2
    for seconds in (0, 2, 4):
        at(seconds)
        assert (snail().scale.x, outline("snail").imag.min()) == approx((1.1, -2), abs=1e-3)


def test_a_fixed_layer_overrules_the_table(settings):
    record({"snail": lambda t: (0j, 0, 1, 0), "bee": lambda t: (0j, 0, 1, 1)}, 1)
    at(0.5)
    assert bpy.data.objects["bee"].location.y < snail().location.y
    snail().video_puppetry.fix_layer = True
    at(0.5)
    assert bpy.data.objects["bee"].location.y > snail().location.y


def test_smoothing_removes_a_tremor_without_lag_or_a_glide_between_appearances(settings):
    record({"bee": lambda t: t + 0.05j * np.sin(50 * t) if t < 2 else -3 + 0j if t > 2.2 else None}, 4)
    bpy.data.objects["bee"].video_puppetry.smoothing = 0.08
    assert [place("bee", frame / 24) - frame / 24 for frame in range(8, 40)] == approx([0] * 32, abs=0.005)
    assert place("bee", 2.3) == approx(-3, abs=1e-3)


def test_on_twos_holds_every_pose_for_two_frames_even_between_them(scene, settings):
    snail().video_puppetry.step = 2
    assert [place("snail", frame / 24).real + 2 for frame in range(6)] == approx(
        np.repeat([0, 2, 4], 2) / 24, abs=1e-3
    )
    scene.frame_set(2, subframe=0.6)
    assert point("snail") == approx(-2, abs=1e-3)


@pytest.mark.parametrize("pixels", [0.5, 3])
def test_key_reduction_keeps_every_point_within_the_tolerance(settings, pixels):
    record({"snail": lambda t: (np.sin(t) + 0.3j * np.cos(2 * t), 0.4 * np.sin(1.5 * t), 1 + 0.1 * t)}, 4)

    def motion():
        return np.array([at(frame / 24) or outline("snail") for frame in range(97)])

    exact = motion()
    settings.tolerance = pixels
    assert 0.3 * pixels < np.abs(motion() - exact).max() * 1920 / 8 <= pixels
    assert max(len(curve.keyframe_points) for curve in curves_in(baked_strip(snail())[1].action)) < 30


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_fix_survives_a_re_bake_and_a_new_take(settings, mode):
    snail().rotation_mode = mode
    ops.bake()
    settings.active_puppet = 0
    at(2)
    snail().location.z += 1
    snail().rotation_euler.y = -0.7
    snail().rotation_quaternion = (np.cos(0.35), 0, -np.sin(0.35), 0)
    ops.key_fix(ease=6)
    assert (place("snail", 2), turn("snail", 2), place("snail", 1)) == approx((1j, 0.7, -1), abs=1e-3)
    snail().video_puppetry.offset = 0.5, 0
    record({"snail": lambda t: 2 + 0j}, 4)
    assert (place("snail", 2), turn("snail", 2), place("snail", 3)) == approx((2.5 + 1j, 0.5, 2.5), abs=1e-3)
    for take in settings.takes:
        take.mute = True
    settings.takes[0].mute = False
    assert place("snail", 2) == approx(0.5 + 1j, abs=1e-3)


def test_edits_to_the_baked_curves_stay_and_are_put_aside_when_they_must_go(settings):
    settings.active_puppet = 0
    ops.edit_keys()
    assert snail().animation_data.action.name == "snail Performance"
    curves_in(snail().animation_data.action).find("location", index=2).keyframe_points.insert(25, 2.0)
    ops.bake()
    assert place("snail", 1).imag == approx(2)
    snail().video_puppetry.gain = 2
    assert "snail Edited" in settings.notes
    assert bpy.data.actions["snail Edited"].use_fake_user


def test_scenes_are_reordered_and_retimed_with_their_takes_and_fixes(scene, settings):
    ops.add_scene()
    record({"snail": lambda t: 1j * t}, 2)
    assert (scene.frame_end, [marker.frame for marker in scene.timeline_markers]) == (146, [1, 98])
    settings.active_puppet = 0
    scene.frame_set(98 + 24)
    snail().location.x += 1
    ops.key_fix()
    ops.move(item="SCENE", direction="UP")
    assert (place("snail", 1), place("snail", 49 / 24 + 1)) == approx((1 + 1j, -1), abs=1e-3)
    settings.scenes[0].speed = 2
    settings.scenes[1].length = 1
    assert (place("snail", 0.5), scene.frame_end) == approx((1 + 1j, 49), abs=1e-3)
    ops.remove(item="SCENE")
    assert ([take.name for take in settings.takes], len(scene.timeline_markers)) == (["Take 1"], 0)
    assert place("snail", 0.5) == approx(-1.5, abs=1e-3)


def test_a_changed_rate_is_noticed_and_put_right_before_rendering(scene, settings, tmp_path):
    ops.set_up_stage()
    scene.render.fps = 10
    scene.render.resolution_percentage = 2
    scene.frame_step = 20
    assert is_stale(scene)
    ops.render_film(filepath=str(tmp_path / "film.mp4"))
    assert (place("snail", 3), scene.frame_end, is_stale(scene)) == approx((1, 41, False), abs=1e-3)


def test_a_deleted_puppet_is_reported_and_gets_its_part_back_when_it_is_appended(settings, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "cast.blend"), {snail()})
    bpy.data.objects.remove(snail())
    ops.bake()
    assert '"snail" is not in the cast any more' in settings.notes
    ops.append_puppets(filepath=str(tmp_path / "cast.blend"))
    assert (place("snail", 3), settings.notes) == (approx(1, abs=1e-3), "")


def test_without_its_takes_a_puppet_is_back_where_it_was(settings):
    at(3)
    ops.remove(item="TAKE")
    assert (place("snail", 2), snail().hide_render, len(bpy.data.actions)) == (0, False, 0)


def test_a_damaged_take_is_named_and_the_others_are_baked(settings):
    record({"bee": lambda t: 1j}, 1)
    settings.takes[0].samples = settings.takes[0].samples[:200]
    ops.bake()
    assert settings.notes.startswith("Take 1 is left out")
    assert place("bee", 0) == approx(1j, abs=1e-3)


def fix(frame, rise, name="snail"):
    bpy.context.scene.frame_set(frame)
    bpy.context.scene.video_puppetry.active_puppet = bpy.context.scene.video_puppetry.cast.objects.find(name)
    bpy.data.objects[name].location.z += rise
    ops.key_fix()


def heights(frames):
    return np.array([place("snail", (frame - 1) / 24).imag for frame in frames])


@pytest.fixture
def three_scenes(settings):
    for _ in range(2):
        ops.add_scene()
        record({"snail": lambda t: 0j}, 4)
    return settings


@pytest.mark.parametrize("length", [1, 3, 3.2, 6])
def test_a_fix_waits_while_its_scene_is_cut_short(three_scenes, length):
    fix(75, 1)
    before = heights(range(1, 200))
    three_scenes.scenes[0].length = length
    assert heights(range(round(24 * length) + 1, 200)) == approx(0, abs=1e-3)
    three_scenes.scenes[0].length = 0
    assert heights(range(1, 200)) == approx(before, abs=1e-3)


@pytest.mark.parametrize("frame", [95, 97])
def test_a_fix_beside_a_cut_stays_in_its_scene(three_scenes, frame):
    fix(frame, 1)
    assert heights(range(98, 292)) == approx(0, abs=1e-3)
    three_scenes.active_scene = 0
    ops.move(item="SCENE", direction="DOWN")
    assert heights([frame + 97]) == approx(1, abs=1e-3)
    assert heights([*range(1, 180), *range(195, 292)]) == approx(0, abs=1e-3)


def test_close_fixes_run_into_each_other(settings):
    fix(50, 1)
    fix(56, 1 - heights([56])[0])
    assert heights(range(50, 57)) == approx(1, abs=1e-3)


def test_hand_keyed_scenery_and_zoom_move_with_their_scene(scene, three_scenes):
    ops.set_up_stage()
    bee = bpy.data.objects["bee"]
    lens = scene.camera.data
    for frame, value in ((110, 3), (150, 5)):
        bee.location.x = lens.ortho_scale = value
        bee.keyframe_insert("location", index=0, frame=frame)
        lens.keyframe_insert("ortho_scale", frame=frame)
    three_scenes.active_scene = 1
    ops.move(item="SCENE", direction="UP")
    for frame, value in ((13, 3), (33, 4), (53, 5), (97, 5), (98, 3), (194, 3), (195, 5)):
        scene.frame_set(frame)
        assert (bee.location.x, lens.ortho_scale) == approx((value, value), abs=1e-3)


def test_a_duplicate_stays_where_it_stands_and_leaves_the_original_s_fixes_alone(three_scenes):
    fix(120, 1)
    at(3)
    twin = snail().copy()
    three_scenes.cast.objects.link(twin)
    three_scenes.scenes[0].length = 5
    assert (heights([143])[0], point(twin)) == approx((1, 1), abs=1e-3)


def test_a_portrait_film_keeps_its_shape_and_its_backdrop_fills_it(scene, settings):
    ops.set_up_stage()
    scene.render.resolution_x = 1080
    scene.render.resolution_y = 1920
    assert is_stale(scene)
    ops.bake()
    assert max(vertex.co.z for vertex in bpy.data.objects["Backdrop"].data.vertices) > 4
    ops.set_up_stage()
    assert scene.render.resolution_y == 1920


def test_a_backdrop_that_is_replaced_stays_in_the_file_and_scenes_keep_distinct_names(three_scenes):
    three_scenes.scenes[0].backdrop = bpy.data.images.new("painted", 4, 4)
    three_scenes.scenes[0].backdrop = None
    three_scenes.scenes[2].name = "Scene 1"
    assert ("painted" in bpy.data.images, three_scenes.scenes[2].name) == (True, "Scene 1 2")
