import bpy
import numpy as np
import pytest
from pytest import approx
from support.rigs import limbs, mixamo, retarget, rigify
from support.skeletons import kick, squat
from support.takes import add, place, record

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.core import nla
from puppetry.video_puppetry.blender.core.actions import fcurves_of, fingerprint
from puppetry.video_puppetry.blender.rigs.armatures import add_armature
from puppetry.video_puppetry.blender.rigs.sampling import rotations_of, sample
from puppetry.video_puppetry.curves import quaternions

ops = bpy.ops.video_puppetry


def path(obj, bone="LeftFoot", frames=range(1, 98)):
    scene = bpy.context.scene
    return np.array(
        [scene.frame_set(frame) or (obj.matrix_world @ obj.pose.bones[bone].head)[:] for frame in frames]
    )


def steps(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


@pytest.fixture
def rig(scene):
    return add_armature(bpy.context, "clip", kick(), every_sample=False)


def test_sliders_change_the_timing_and_never_the_original(scene, rig):
    action = rig.animation_data.action
    before = path(rig)
    print_before = fingerprint(action)
    settings = rig.video_puppetry_mocap
    ops.stylize()
    assert {25, 61} <= {marker.frame for marker in scene.timeline_markers}
    settings.slow_in = settings.slow_out = 1
    after = path(rig)
    assert after[24] == approx(before[24], abs=1e-4)
    assert steps(after)[22:26].sum() < 0.3 * steps(before)[22:26].sum()
    settings.cartoon = 2
    settings.show_original = True
    assert path(rig) == approx(before, abs=1e-4)
    settings.show_original = False
    settings.keep = "SPEED"
    assert nla.strip_named(rig, "Stylized").frame_end > 105
    assert path(rig, frames=range(1, 60))[:, 2].max() > before[:, 2].max() + 0.05
    ops.remove_style()
    assert (rig.animation_data.action, fingerprint(action), len(bpy.data.actions)) == (
        action,
        print_before,
        1,
    )
    assert (len(scene.timeline_markers), path(rig)) == (0, approx(before, abs=1e-4))


def test_markers_can_be_deleted_added_and_can_protect(scene, rig):
    before = path(rig)
    ops.stylize()
    scene.timeline_markers.clear()
    ops.use_markers()
    assert path(rig) == approx(before, abs=1e-4)
    rig.video_puppetry_mocap.slow_in = rig.video_puppetry_mocap.slow_out = 1
    scene.frame_set(19)
    ops.add_moment(kind="Key")
    assert steps(path(rig))[17:19].max() < 0.05 * steps(before)[18]
    for frame in (10, 40):
        scene.frame_set(frame)
        ops.add_moment(kind="Protect")
    assert path(rig) == approx(before, abs=1e-4)


def test_a_prop_and_shape_keys_share_the_warp_and_apply_keys_it_all(scene, rig):
    bpy.ops.mesh.primitive_cube_add()
    prop = bpy.context.object
    shape = prop.shape_key_add() and prop.shape_key_add()
    for frame in range(1, 98):
        prop.location.x = frame
        shape.value = frame / 100
        prop.keyframe_insert("location", frame=frame), shape.keyframe_insert("value", frame=frame)
    bpy.context.view_layer.objects.active = rig
    ops.stylize()
    ops.share_warp()
    warp = nla.strip_named(rig, "Stylized").fcurves[0]
    foot = path(rig)
    wanted = warp.evaluate(29)
    assert (wanted < 28.5, len(warp.keyframe_points) < 60) == (True, True)
    for end in (lambda: None, lambda: ops.apply_style(tolerance=0.001)):
        end()
        scene.frame_set(29)
        assert (prop.location.x, 100 * shape.value) == approx((wanted, wanted), abs=0.11)
    assert path(rig) == approx(foot, abs=0.005)
    assert max(len(curve.keyframe_points) for curve in fcurves_of(rig)) < 30
    assert (len(rig.animation_data.nla_tracks), bpy.data.actions["clip"].use_fake_user) == (0, True)


def test_apply_keeps_a_fix_and_a_prop_s_keys_beyond_the_stylized_frames(scene, rig):
    bpy.ops.object.empty_add()
    prop = bpy.context.object
    head = rig.pose.bones["Head"]
    for frame in (-20, 150):
        prop.location.x = frame
        prop.keyframe_insert("location", frame=frame)
    rig.select_set(True)
    bpy.context.view_layer.objects.active = rig
    ops.stylize()
    ops.share_warp()
    head.location.z = 0.5
    head.keyframe_insert("location")
    foot = path(rig)
    ops.apply_style()
    assert (path(rig), head.location.z) == (approx(foot, abs=1e-3), 0.5)
    assert [scene.frame_set(frame) or prop.location.x for frame in (-20, 150)] == approx([-20, 150], abs=0.01)


def test_an_edit_of_the_warp_reaches_the_cartoon_layer(scene, rig):
    ops.stylize()
    rig.video_puppetry_mocap.cartoon = 1
    warp, other = (nla.strip_named(rig, name).fcurves.find("strip_time") for name in ("Stylized", "Cartoon"))
    key = warp.keyframe_points[5]
    key.co.y += 2
    rig.update_tag()
    bpy.context.view_layer.update()
    assert other.evaluate(key.co.x) == approx(key.co.y)


def test_the_cartoon_filter_keeps_feet_planted_on_a_turned_and_scaled_rig(scene):
    rig = add_armature(bpy.context, "clip", squat(), every_sample=False)
    rig.scale = (3, 3, 3)
    rig.rotation_euler.z = 1
    rig.location.x = 5
    foot = path(rig)
    hips = path(rig, "Hips")
    ops.stylize()
    settings = rig.video_puppetry_mocap
    settings.slow_in = 0
    settings.slow_out = 0
    settings.cartoon = 3
    assert path(rig) == approx(foot, abs=0.006)
    assert path(rig, "Hips")[:, 2].min() < hips[:, 2].min() - 0.1


def test_on_a_control_rig_knees_keep_their_range_and_ik_feet_stay_planted(scene, rigify_file):
    character = rigify(rigify_file)
    retarget(add_armature(bpy.context, "clip", squat(), every_sample=False), character, lock_feet=True)
    bpy.context.view_layer.objects.active = character

    def knee_and_feet():
        basis = finish(sample(scene, character, ["shin_fk.L"], np.arange(1, 50), keyed=True)).keyed[
            "matrix_basis"
        ]
        return quaternions.to_vectors(rotations_of(basis))[:, 0, 0], limbs(character, range(1, 50))[:, :2]

    knee, legs = knee_and_feet()
    ops.stylize()
    settings = character.video_puppetry_mocap
    settings.slow_in = 0
    settings.slow_out = 0
    settings.cartoon = 3
    new_knee, new_legs = knee_and_feet()
    assert knee.min() - 0.01 < new_knee.min() < new_knee.max() < knee.max() + 0.01
    assert new_legs[24, :, 2] == approx(legs[24, :, 2], abs=0.002)
    assert new_legs[24, 0, 0, 2] < legs[24, 0, 0, 2] - 0.03


@pytest.mark.parametrize("mode", ["QUATERNION", "YXZ", "AXIS_ANGLE"])
def test_at_a_high_rate_the_cartoon_layer_plants_feet_and_applies_as_it_plays(scene, mode):
    scene.render.fps = 120
    frames = range(1, 242, 3)
    rig = mixamo()
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    retarget(add_armature(bpy.context, "clip", squat(), every_sample=False), rig, lock_feet=True)
    bpy.context.view_layer.objects.active = rig
    before = limbs(rig, frames)
    ops.stylize()
    rig.video_puppetry_mocap.cartoon = 2
    played = limbs(rig, frames)
    assert played[:, :2, 2] == approx(before[:, :2, 2], abs=0.004)
    assert played[:, 0, 0, 2].min() < before[:, 0, 0, 2].min() - 0.02
    ops.apply_style()
    assert (limbs(rig, frames), len(rig.animation_data.nla_tracks)) == (approx(played, abs=1e-3), 0)


def test_a_bouncing_ball_needs_no_skeleton(scene):
    bpy.ops.object.empty_add()
    ball = bpy.context.object
    for frame in range(1, 74):
        ball.location.z = abs(np.sin(np.pi * (frame - 1) / 24))
        ball.keyframe_insert("location", frame=frame)
    ops.stylize()
    assert sorted(marker.frame for marker in scene.timeline_markers) == [13, 25, 37, 49, 61]
    ball.video_puppetry_mocap.cartoon = 2
    scene.frame_set(13)
    assert ball.location.z > 1.05


def test_a_paper_take_lingers_at_its_extremes_and_overshoots(scene):
    puppet = add("snail").video_puppetry
    record({"snail": lambda t: 2 - 2 * abs(t - 1) + 0j}, 2)
    puppet.slowing = 1
    assert (place("snail", 1), place("snail", 1 + 2 / 24)) == approx((2, 2), abs=0.04)
    puppet.cartoon = 2
    assert place("snail", 1).real > 2.1


def test_the_sample_shows_before_and_after(scene, root):
    bpy.ops.wm.open_mainfile(filepath=str(root / "sample_blends/stylize.blend"))
    before, after = (steps(path(bpy.data.objects[name], "Hand.L")) for name in ("Before", "After"))
    assert after.max() > 1.3 * before.max()
