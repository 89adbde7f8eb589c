"""A character's list of clips, judged by the motion that Blender evaluates."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx
from support.figures import drawn_figures
from support.figures.measuring import add_drawing, import_clip, path_of
from support.production import bring, find, reopen
from support.rigs import limbs, mixamo, retarget, rigify

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.core.actions import curves_in, fcurves_of
from puppetry.video_puppetry.blender.mocap.retargeting import retarget_many
from puppetry.video_puppetry.blender.rigs.armatures import select_only
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of
from puppetry.video_puppetry.blender.shot import baking, clip_list
from puppetry.video_puppetry.live.ui_state import ui_state
from puppetry.video_puppetry.shot import reduction

ops = bpy.ops.video_puppetry
LEG = 0.85


def frames_of(rig):
    first, last = rig.video_puppetry_shot.joined.frame_range
    return range(round(first), round(last) + 1)


def played(rig):
    return limbs(rig, frames_of(rig))


def hips(places):
    return places[:, :2, 0].mean(1)


def speeds(places):
    return np.linalg.norm(np.diff(hips(places), axis=0), axis=1) * 30


def alone(rig):
    """The limbs in each of its clips' actions."""
    data = rig.animation_data
    data.use_nla = False
    data.action_blend_type = "REPLACE"
    clips = []
    for clip in rig.video_puppetry_shot.clips:
        data.action = clip.action
        clips.append(limbs(rig, range(1, round(clip.action.frame_range[1]) + 1)))
    data.action = None
    data.use_nla = True
    data.action_blend_type = "COMBINE"
    return clips


def worst_slide(rig, clips):
    """How far an ankle gets, in legs, during the frames on which its clip has it still."""
    still = []
    for item, clip in zip(rig.video_puppetry_shot.clips, clips, strict=True):
        steps = np.linalg.norm(np.diff(clip[:, :2, 2], axis=0, append=np.inf), axis=2)
        for first, last, own_first in json.loads(item.pieces):
            still.append(steps[own_first - 1 :][: last - first + 1] < 0.001)
    still = np.concatenate(still)
    assert still.mean() > 0.1
    ankles = played(rig)[:, :2, 2]
    return max(
        np.linalg.norm(np.ptp(ankles[first : end + 1, side], axis=0)) / LEG
        for side in (0, 1)
        for first, end in np.flatnonzero(np.diff(np.r_[0, still[:, side], 0])).reshape(-1, 2)
    )


def test_a_walk_a_run_and_a_walk_as_strips_join_on_planted_feet_at_a_steady_speed(scene, kim, test_data):
    end = 9
    for name in ("02_01", "09_01", "07_01"):
        source = import_clip(test_data / f"data/mocap/cmu_bvh/{name}.bvh")
        scene.frame_set(end - 8)
        retarget(source, kim, as_strip=True, lock_feet=True)
        end = frames_of(kim)[-1]
    clips = alone(kim)
    own = np.concatenate([speeds(clip) for clip in clips])
    joined = speeds(played(kim))
    assert worst_slide(kim, clips) < 0.01
    assert 0.9 * own.min() < joined.min() < 3 < joined.max() < 1.1 * own.max()
    assert np.abs(np.diff(joined)).max() < 0.7


def test_rigify_is_joined_mirrored_and_baked(scene, add_files, rigify_file):
    scene.render.fps = 16
    select_only(bpy.context, rig := rigify(rigify_file))
    shot = add_files("front kick")
    shot.store([shot.records[0]._replace(last=8), shot.records[0]._replace(first=10, last=28, mirror=True)])
    ops.update_clips()
    clips = alone(rig)
    before = played(rig)
    kicking = clips[1][:, :2, 2, 2].max(0)
    assert before[:, :2, 2, 2].max(0).argmax() != kicking.argmax()
    assert before[:, :2, 2, 2].max() == approx(kicking.max(), abs=0.02)
    assert worst_slide(rig, [clips[0], clips[1][:, [1, 0, 3, 2]]]) < 0.01
    frames = frames_of(rig)
    ops.bake_shot()
    assert np.linalg.norm(limbs(rig, frames) - before, axis=3).max() < 0.005


def test_clips_are_reordered_trimmed_and_repeated_and_nothing_compounds(kim, add):
    shot = add("walk", "run")
    first = played(kim)
    actions = len(bpy.data.actions)
    assert speeds(first)[:20].mean() < 2 < speeds(first)[-20:].mean()
    ops.move_clip(direction="UP")
    swapped = played(kim)
    assert speeds(swapped)[:20].mean() > 2 > speeds(swapped)[-20:].mean()
    assert hips(swapped)[0, :2] == approx(hips(first)[0, :2], abs=1e-3)
    with pytest.raises(RuntimeError, match='"run" is first already'):
        ops.move_clip(direction="UP")
    ops.move_clip(direction="DOWN")
    shot.clips[0].repeat = 4
    shot.clips[1].last = 30
    assert shot.choices != shot.made_with
    ops.update_clips()
    repeated = hips(played(kim))
    assert len(json.loads(shot.clips[0].pieces)) == 4
    assert json.loads(shot.clips[1].pieces)[0][1] - shot.clips[1].plays_from < 30
    assert np.ptp(repeated[:, 0]) < 0.2 < 7 < np.ptp(repeated[:, 1])
    assert worst_slide(kim, alone(kim)) < 0.01
    shot.clips[0].repeat = 1
    shot.clips[1].last = round(shot.clips[1].action.frame_range[1])
    ops.update_clips()
    assert (played(kim), len(bpy.data.actions)) == (approx(first, abs=1e-5), actions)
    for _ in range(2):
        ops.remove_clip()
    assert (len(kim.animation_data.nla_tracks), len(bpy.data.actions)) == (0, actions - 1)


@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_path"])
def test_a_shot_follows_a_curve_with_its_feet_planted(kim, add, kind):
    shot = add("walk")
    shot.clips[0].repeat = 3
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=2, location=(5, 0, 3))
    shot.path = bpy.context.object
    shot.path.data.bevel_depth = 0.5
    shot.path.scale.x = 1 if kind == "bezier_circle" else 0.25
    select_only(bpy.context, kim)
    ops.update_clips()
    places = played(kim)
    path = hips(places) - (5, 0, 0)
    off = np.linalg.norm(path[:, :2], axis=1) - 2 if kind == "bezier_circle" else path[:, 1]
    assert np.abs(off).max() < 0.1
    assert np.ptp(path[:, 0]) > 3 and path[:, 2].max() < 1
    facing = np.cross(places[:, 0, 0] - places[:, 1, 0], (0, 0, 1))[5:-5]
    assert ((facing * (path[10:] - path[:-10])).sum(1) > 0).all()
    assert worst_slide(kim, alone(kim)) < 0.01
    assert ("past the end" in ui_state().problem) == (kind == "nurbs_path")


def test_fingers_and_properties_come_along_and_change_sides_in_a_mirror(scene, add_files):
    select_only(bpy.context, rig := mixamo())
    shot = add_files("walk", "run")
    left, right = (rig.pose.bones[f"mixamorig:{side}HandIndex1"] for side in ("Left", "Right"))
    rig['a "mood"'] = 0.0
    rig.animation_data.action = shot.clips[0].action
    rig.animation_data.action_blend_type = "REPLACE"
    for frame, angle in ((1, 0), (20, 0.8)):
        left.rotation_quaternion = np.cos(angle / 2), np.sin(angle / 2), 0, 0
        left.keyframe_insert("rotation_quaternion", frame=frame)
        rig['a "mood"'] = float(angle)
        rig.keyframe_insert('["a \\"mood\\""]', frame=frame)
    for shot.clips[0].mirror, bent, other in ((False, left, right), (True, right, left)):
        ops.update_clips()
        for frame, angle in ((1, 0), (20, 0.8), (frames_of(rig)[-1], 0.8)):
            scene.frame_set(frame)
            turned = bent.matrix_basis.to_quaternion().angle
            assert (turned, rig['a "mood"']) == approx((angle, angle), abs=0.01)
            assert other.matrix_basis.to_quaternion().angle == approx(0, abs=0.01)
    ops.bake_shot()
    assert rig.pose.bones["mixamorig:LeftArm"].rotation_mode == "ZXY"


def test_a_strip_in_the_middle_splits_the_character_s_own_action(scene, kim, clip_folder):
    retarget(import_clip(clip_folder / "walk.bvh"), kim, lock_feet=True)
    select_only(bpy.context, kim)
    ops.make_loop()
    own = kim.animation_data.action
    walked = limbs(kim, range(1, 20))
    scene.frame_end = 170
    scene.frame_set(45)
    retarget(import_clip(clip_folder / "run.bvh"), kim, lock_feet=True, as_strip=True)
    clips = kim.video_puppetry_shot.clips
    assert [clip.action == own for clip in clips] == [True, False, True]
    assert clips[1].plays_from == approx(45, abs=10)
    assert played(kim)[:19] == approx(walked, abs=1e-3)
    assert np.diff(hips(played(kim))[::10, 1]).max() < 0
    assert speeds(played(kim)).max() < 1.1 * speeds(limbs(bpy.data.objects["run"], range(1, 76))).max()
    select_only(bpy.context, kim)
    for _ in range(2):
        ops.remove_clip()
    frames = frames_of(kim)
    ops.bake_shot()
    assert kim.animation_data.action.frame_range[:] == (1, frames[-1])


def test_many_clips_become_actions_and_a_bad_file_does_not_stop_the_rest(kim, add_files, clip_folder):
    (clip_folder / "empty.bvh").write_text("")
    shot = add_files("walk", "empty", "run", to_list=False)
    assert sorted(action.name for action in bpy.data.actions if action.use_fake_user) == [
        "Kim run",
        "Kim walk",
    ]
    assert ("empty.bvh" in ui_state().problem, len(shot.clips)) == (True, 0)
    ops.add_clip(action_name="Kim run")
    source = import_clip(clip_folder / "walk.bvh")
    select_only(bpy.context, kim)
    source.select_set(True)
    ops.clips_from_selected()
    assert speeds(played(kim))[:20].mean() > 2 > speeds(played(kim))[-20:].mean() > 0.5


def test_bad_settings_are_named_and_change_nothing(kim, add):
    shot = add("walk", "run")
    before = played(kim)
    bpy.data.actions.new("Other")
    with pytest.raises(RuntimeError, match='"Other" has no keys for "Kim"'):
        ops.add_clip(action_name="Other")
    curve = bpy.data.objects.new("Line", bpy.data.curves.new("Line", "CURVE"))
    for owner, name, value, message in (
        (shot.clips[1], "last", -5, '"run" has no frames'),
        (shot.clips[1], "last", 10**8, "over 20 minutes"),
        (shot.clips[1], "action", None, 'clip "run" is gone'),
        (shot, "path", curve, "has 0 splines"),
    ):
        old = getattr(owner, name)
        setattr(owner, name, value)
        with pytest.raises(RuntimeError, match=message):
            ops.update_clips()
        setattr(owner, name, old)
    assert (played(kim), len(shot.clips)) == (approx(before), 2)


def test_keys_that_were_edited_in_the_strip_are_kept(kim, add):
    shot = add("walk")
    curves_in(shot.joined)[0].keyframe_points[0].co.y += 1
    ops.update_clips()
    assert bpy.data.actions["Kim Edited Clips"].use_fake_user
    assert "Kim Edited Clips" in ui_state().problem


def test_cancelling_any_long_work_changes_nothing(scene, kim, add, clip_folder):
    shot = add("walk", "wave")
    before = (approx(played(kim), abs=1e-5), shot.records, set(bpy.data.actions), len(bpy.data.scenes))
    for work in (
        retarget_many(scene, kim, [clip_folder / "run.bvh"], True),
        clip_list.move(scene, kim, -1),
        baking.bake_shot(scene, kim, 0.005),
    ):
        next(done for done in work if done > 0.6)
        work.close()
        assert before == (played(kim), shot.records, set(bpy.data.actions), len(bpy.data.scenes))


def test_a_shot_is_stylized_and_textured_whole_and_baked_with_its_fixes(scene, kim, add, clip_folder):
    shot = add("wave", "front kick")
    frames = frames_of(kim)
    plain = played(kim)
    actions = set(bpy.data.actions)
    ops.stylize()
    change = np.abs(limbs(kim, frames) - plain).max((1, 2, 3))
    assert min(np.split(change, [shot.clips[1].plays_from]), key=max).max() > 0.02
    ops.remove_style()
    assert (limbs(kim, frames), set(bpy.data.actions)) == (approx(plain), actions)
    ops.stylize()
    kim.video_puppetry_mocap.cartoon = 1
    ops.texture_from_files(directory=str(clip_folder), files=[{"name": "walk.bvh"}])
    scene.frame_set(10)
    kim.pose.bones["Hips"].location.x += 0.1
    kim.pose.bones["Hips"].keyframe_insert("location")
    before = limbs(kim, frames)
    ops.bake_shot()
    assert np.linalg.norm(limbs(kim, frames) - before, axis=3).max() < 0.005
    assert (len(kim.animation_data.nla_tracks), len(kim.video_puppetry_texture.layers)) == (0, 0)
    ops.update_clips()
    assert played(kim) == approx(plain, abs=1e-5)


def test_a_texture_follows_the_clips_and_is_closed_into_a_loop(kim, add, clip_folder):
    shot = add("walk")
    ops.texture_from_files(directory=str(clip_folder), files=[{"name": "run.bvh"}])
    add("walk")
    assert kim.video_puppetry_texture.layer.pieces[-1].last == approx(frames_of(kim)[-1], abs=1)
    textured = played(kim)
    clips = alone(kim)
    ops.make_loop()
    length = round(kim.animation_data.action.frame_range[1]) - 1
    places = limbs(kim, range(1, 2 * length + 2))
    stride = hips(places)[length] - hips(places)[0]
    assert places[length:] == approx(places[: length + 1] + stride, abs=1e-4)
    assert stride[1] < -3 and abs(stride[2]) < 1e-3
    jolts = [np.linalg.norm(np.diff(one, 2, axis=0), axis=3).max() for one in (places, textured)]
    assert jolts[0] < 1.1 * jolts[1]

    def distance(poses):
        own, other = (one - hips(one)[:, None, None] for one in (places[length // 3][None], poses))
        return np.abs(own - other).max((1, 2, 3)).min()

    assert distance(textured) < 1e-3 < distance(clips[0])
    assert not shot.is_playing


def test_a_loop_in_place_stays_where_it_is_and_is_baked_as_one_cycle(kim, add):
    add("run")
    ops.make_loop(in_place=True)
    places = limbs(kim, range(1, 200))
    ops.bake_shot()
    assert kim.animation_data.action.frame_range[1] < 76
    assert limbs(kim, range(1, 200)) == approx(places, abs=0.005)
    assert np.abs(hips(places)[:, :2]).max() < 0.15 < 0.5 < np.ptp(places[:, 0, 2, 1])


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_a_baked_shot_has_a_fifth_of_the_keys_and_its_export_reads_back(
    scene, kim, add, tmp_path, monkeypatch, kind
):
    monkeypatch.setattr(reduction, "_BLOCK", 90)  # as a long shot is reduced in several
    shot = add("walk", "front kick")
    frames = frames_of(kim)
    before = played(kim)
    keys = sum(len(curve.keyframe_points) for curve in curves_in(shot.joined))
    ops.bake_shot()
    baked = limbs(kim, frames)
    assert np.linalg.norm(baked - before, axis=3).max() < 0.005
    assert sum(len(curve.keyframe_points) for curve in fcurves_of(kim)) < keys / 5
    bpy.ops.preferences.addon_enable(module={"fbx": "io_scene_fbx", "gltf": "io_scene_gltf2"}[kind])
    path = str(tmp_path / {"fbx": "a.fbx", "gltf": "a.glb"}[kind])
    scene.frame_end = frames[-1]
    fbx = {
        "bake_anim_use_all_actions": False,
        "bake_anim_use_nla_strips": False,
        "bake_anim_simplify_factor": 0,
    }
    options = fbx if kind == "fbx" else {"export_animation_mode": "ACTIVE_ACTIONS"}
    getattr(bpy.ops.export_scene, kind)(filepath=path, **options)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    getattr(bpy.ops.import_scene, kind)(filepath=path, **({"anim_offset": 0} if kind == "fbx" else {}))
    copy = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    assert limbs(copy, frames) == approx(baked, abs=5e-4)


def test_an_override_keeps_its_own_clips_over_its_library_s_through_undo_and_reopening(kim, add, tmp_path):
    add("wave")
    bring("override", "Kim", tmp_path)
    bpy.context.scene.render.fps = 30
    add("walk", "run")
    first = played(find("Kim"))
    bpy.ops.ed.undo_push()
    ops.move_clip(direction="UP")
    bpy.ops.ed.undo_push()
    swapped = played(find("Kim"))
    bpy.ops.ed.undo()
    assert played(find("Kim")) == approx(first)
    bpy.ops.ed.redo()
    reopen(tmp_path / "shot.blend")
    select_only(bpy.context, rig := find("Kim"))
    assert [clip.name for clip in rig.video_puppetry_shot.own_clips] == ["run", "walk"]
    assert played(rig) == approx(swapped)
    ops.move_clip(direction="DOWN")
    assert played(rig) == approx(first, abs=1e-4)
    frames = frames_of(rig)
    ops.bake_shot()
    reopen(tmp_path / "shot.blend")
    assert limbs(find("Kim"), frames) == approx(first, abs=0.005)


def test_a_drawing_walks_runs_and_turns_round_without_a_jump(scene, add_files, tmp_path):
    obj = add_drawing(drawn_figures.saved(tmp_path, "kid", drawn_figures.person("out", 20, 70)[0]))
    ops.add_skeleton()
    ops.select_skeleton()
    shot = add_files("walk", "run", "walk")
    shot.clips[2].mirror = True
    ops.update_clips()
    frames = frames_of(rig := rig_of(obj))
    before = path_of(rig, "Hips", frames)
    steps = np.diff(before.real)
    turn = shot.clips[2].plays_from
    assert np.diff(before.real[:turn:8]).min() > 0 > np.diff(before.real[turn::8]).max()
    assert np.abs(np.diff(steps)).max() < 0.4 * steps.max()
    assert np.ptp([bone.head.y - bone.bone.head_local.y for bone in rig.pose.bones]) < 1e-4
    ops.bake_shot()
    assert np.abs(path_of(rig, "Hips", frames) - before).max() < 0.005
    ops.update_clips()
    shot.store(shot.records[:1])
    finish(clip_list.update(scene, rig))
    ops.make_loop()
    assert np.diff(path_of(rig, "Hips", range(1, 150, 8)).real).min() > 0
