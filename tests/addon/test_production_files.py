"""What people do to a file between takes: copying, applying transforms, rescaling, renumbering and moving."""

import json
import shutil
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest
from pytest import approx
from support.production import duplicate, find, reopen, save
from support.takes import add, add_bird, at, beeps, place, record
from support.walks import walk

from puppetry.video_puppetry.blender.film import sounds, timeline
from puppetry.video_puppetry.blender.puppets import cast
from puppetry.video_puppetry.blender.rigs.armatures import add_armature, select_only
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.blender.texture.properties import choices_of
from puppetry.video_puppetry.live.ui_state import ui_state
from puppetry.video_puppetry.mocap.bvh import bvh_text

ops = bpy.ops.video_puppetry


@pytest.fixture
def bee(scene):
    add("bee")
    record({"bee": lambda time: time + 1j}, 2)
    return find("bee")


def corners(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def go_to(scene):
    bpy.context.window.scene = scene


@pytest.mark.parametrize("is_reopened", [False, True])
def test_copy_settings_starts_an_empty_film(scene, bee, tmp_path, is_reopened):
    scene.video_puppetry.countdown = 7
    bpy.ops.scene.new(type="EMPTY")
    bpy.context.scene.name = "A Copy"
    if is_reopened:
        reopen(tmp_path / "shot.blend")
    ops.bake()
    settings = bpy.context.scene.video_puppetry
    assert (len(settings.takes), settings.cast, settings.countdown) == (0, None, 7)
    add("snail")
    record({"snail": lambda time: -1j}, 1)
    ops.remove(item="TAKE")
    ops.remove_puppet()
    go_to(bpy.data.scenes["Scene"])
    ops.bake()
    assert list(bpy.context.scene.objects.keys()) == ["bee"]
    assert place("bee", 1) == approx(1 + 1j, abs=1e-3)


@pytest.mark.parametrize("way", ["linked copy", "shared collection"])
def test_a_scene_that_shows_anothers_puppets_cannot_change_them(scene, bee, tmp_path, way):
    bpy.ops.scene.new(type="LINK_COPY" if way == "linked copy" else "NEW")
    bpy.context.scene.name = "A Copy"
    if way == "shared collection":
        bpy.context.scene.collection.children.link(scene.video_puppetry.cast)
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r'performed in the scene "Scene".*Full Copy'):
            ops.bake()
        reopen(tmp_path / "shot.blend")
    assert not ops.remove.poll()
    find("bee").video_puppetry.gain = 1
    assert not ui_state().problem
    assert place("bee", 1) == approx(1 + 1j, abs=1e-3)
    bpy.data.scenes.remove(bpy.data.scenes["Scene"])
    assert ops.bake() == {"FINISHED"}


def test_a_full_copy_is_a_film_of_its_own(scene, bee):
    bpy.ops.scene.new(type="FULL_COPY")
    ops.bake()
    assert place("bee.001", 1) == approx(1 + 1j, abs=1e-3)
    ops.remove(item="TAKE")
    ops.remove_puppet()
    go_to(scene)
    assert place("bee", 1) == approx(1 + 1j, abs=1e-3)


def test_a_character_is_on_the_pads_of_one_scene(scene):
    rig = add_mannequin(bpy.context, "Kim")
    ops.add_character()
    bpy.ops.scene.new(type="NEW")
    bpy.context.scene.collection.objects.link(rig)
    select_only(bpy.context, rig)
    with pytest.raises(RuntimeError, match='on the pads in the scene "Scene"'):
        ops.add_character()


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_duplicate_never_takes_the_performance(scene, bee, tmp_path, is_renamed):
    at(0)
    copy = duplicate(bee)
    scene.video_puppetry.cast.objects.unlink(bee)
    scene.collection.objects.link(bee)
    names = ["the original", "a copy"] if is_renamed else [bee.name, copy.name]
    bee.name, copy.name = names
    if is_renamed:
        reopen(tmp_path / "shot.blend")
    ops.bake()
    assert [place(name, 1) for name in names] == approx([1 + 1j, 1j], abs=1e-3)


def apply_all():
    bpy.ops.object.transform_apply(location=True, rotation=True, scale=True)


def origin_to_cursor():
    bpy.context.scene.cursor.location = 3, 0, -1
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


@pytest.mark.parametrize("change", [apply_all, origin_to_cursor])
@pytest.mark.parametrize("selected", ["body", "limbs", "all"])
@pytest.mark.parametrize("is_performed", [False, True])
def test_applied_transforms_move_neither_a_figure_nor_its_takes(
    scene, tmp_path, change, selected, is_performed
):
    def stage():
        bird = add_bird()
        bird.location.x = 2.5
        bird.rotation_euler.y = 2
        bird.scale = -1.5, 1, 1.5
        if is_performed:
            record({"Bird": lambda time: (time - 1j, 0.4, 0.8)}, 1)
        at(0.5)
        return [bird, *bird.children_recursive]

    def poses():
        ops.bake()
        at(0.5)
        before = [corners(find(name)) for name in names]
        record({"Bird": lambda time: (time + 1j, -0.3, 1.2)}, 1)
        at(0.5)
        return np.array([before, [corners(find(name)) for name in names]])

    names = [piece.name for piece in stage()]
    wanted = poses()
    bpy.ops.wm.read_homefile(use_empty=True)
    pieces = stage()
    for piece in pieces:
        piece.select_set(selected == "all" or (selected == "limbs") == bool(piece.parent))
    change()
    reopen(tmp_path / "shot.blend")
    assert poses() == approx(wanted, abs=1e-3)


def test_a_mesh_that_is_scaled_in_edit_mode_stays_so(scene, bee):
    at(1)
    width = np.ptp(corners(bee)[:, 0])
    select_only(bpy.context, bee)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.resize(value=(2, 2, 2))
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.bake()
    at(1)
    assert np.ptp(corners(bee)[:, 0]) == approx(2 * width)


def tab_in_and_out():
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("step", [tab_in_and_out, ops.key_fix])
def test_the_step_after_apply_finds_the_puppet_as_it_was(scene, bee, step):
    bee.shape_key_add()
    at(1)
    wanted = corners(bee)
    select_only(bpy.context, bee)
    apply_all()
    step()
    at(1)
    assert corners(bee.evaluated_get(bpy.context.evaluated_depsgraph_get())) == approx(wanted, abs=1e-3)


def test_joining_and_editing_several_meshes_are_not_taken_for_apply(scene, bee):
    at(1)
    wanted = corners(bee)
    bpy.ops.mesh.primitive_plane_add(size=0.5, location=(3, 0, 2), rotation=(np.pi / 2, 0, 0))
    bee.select_set(True)
    bpy.context.view_layer.objects.active = bee
    bpy.ops.object.join()
    ops.bake()
    at(1)
    assert corners(bee)[:4] == approx(wanted, abs=1e-4)
    select_only(bpy.context, add("snail"))
    bee.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(1, 0, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.bake()
    at(1)
    assert corners(bee)[:4] == approx(wanted + np.array([1, 0, 0]), abs=1e-4)


def test_a_moved_film_takes_the_puppets_earlier_keys_and_keeps_a_chosen_end(scene):
    bee = add("bee")
    for frame, alpha in ((1, 0), (25, 1)):
        bee.color[3] = alpha
        bee.keyframe_insert("color", frame=frame)
    record({"bee": lambda time: time + 1j}, 2)
    scene.frame_end = 1200
    scene.frame_start = 1001
    ops.move_film()
    at(0.5)
    assert (bee.color[3], scene.frame_end) == approx((0.5, 1200))


def test_people_have_their_true_height_at_any_unit_scale(scene, tmp_path):
    (tmp_path / "walk.bvh").write_text(bvh_text(walk(0.55)))
    heights = []
    for scale in (1, 0.01):
        scene.unit_settings.scale_length = scale
        ops.import_mocap(directory=str(tmp_path), files=[{"name": "walk.bvh"}])
        rigs = [bpy.context.object, add_mannequin(bpy.context, "Kim")]
        scene.frame_set(40)
        heights.append([[*(scale * rig.matrix_world @ rig.pose.bones["Head"].head)] for rig in rigs])
    assert np.array(heights[1]) == approx(np.array(heights[0]), abs=1e-3)
    assert all(1.3 < place[2] < 1.8 for place in heights[1])


def test_a_new_start_frame_is_pointed_out_and_the_film_can_follow(scene, bee, tmp_path):
    sounds.add_sound(scene, Path(beeps(tmp_path / "voice.wav", [0.5], 1)), "", 0, None)
    at(1)
    bee.location.z += 0.5
    select_only(bpy.context, bee)
    ops.key_fix()
    assert not timeline.start_warning(scene) and not ops.move_film.poll()
    scene.frame_start = 1001
    assert "starts at 1001, but the film at 1." in timeline.start_warning(scene)
    ops.move_film()
    assert (scene.frame_end, timeline.start_warning(scene)) == (1049, "")
    assert [place("bee", 0.25), place("bee", 1)] == approx([0.25 + 1j, 1 + 1.5j], abs=1e-3)
    assert len(sounds.strips_of(scene)) == 1
    assert tuple(timeline.baked_spans(scene)[0][2:4]) == (1001, 49)


def test_mocap_inside_a_project_moves_with_it(scene, tmp_path):
    for folder in ("project/mocap", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "walk.bvh").write_text(bvh_text(walk(0.55)))
    add_armature(bpy.context, "Kim", walk(0.625, 4), False)
    for folder in ("project/mocap", "elsewhere"):
        ops.texture_from_files(directory=str(tmp_path / folder), files=[{"name": "walk.bvh"}])
        ops.add_library(directory=str(tmp_path / folder))
    save(tmp_path / "project/shot.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    moved = tmp_path / "archive" / "projet déplacé"
    shutil.move(tmp_path / "project", moved)
    bpy.ops.wm.open_mainfile(filepath=str(moved / "shot.blend"))
    layer = find("Kim").video_puppetry_texture.layer
    assert layer.made_with == choices_of(layer)
    folders = [moved / "mocap", tmp_path / "elsewhere"]
    assert [Path(source.path).parent for source in layer.sources] == folders
    assert [Path(folder.name) for folder in bpy.context.scene.video_puppetry_search.folders] == folders
    assert ops.update_texture() == {"FINISHED"}


def test_a_relative_video_path_outlasts_save_as_and_save_copy(scene, tmp_path):
    def video():
        return Path(bpy.path.abspath(bpy.context.scene.video_puppetry.video)).resolve()

    wanted = (tmp_path / "project/footage/take.mp4").resolve()
    save(tmp_path / "project/shot.blend")
    scene.video_puppetry.video = "//footage/take.mp4"
    save(tmp_path / "backups/old/shot.blend", copy=True)
    assert scene.video_puppetry.video == "//footage/take.mp4"
    save(tmp_path / "project/v2/shot.blend")
    assert video() == wanted and scene.video_puppetry.video.startswith("//")
    for path in ("backups/old/shot.blend", "project/v2/shot.blend"):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / path))
        assert video() == wanted


def test_a_refused_picture_leaves_nothing_behind(scene, tmp_path):
    faint = np.zeros((300, 300, 4), np.uint8)
    cv2.circle(faint, (150, 150), 1, (40, 90, 200, 100), -1)
    cv2.imwrite(str(tmp_path / "faint.png"), faint)
    before = set(bpy.data.user_map())
    with pytest.raises(RuntimeError, match='Too little of "faint" is solid'):
        ops.add_from_files(directory=str(tmp_path), files=[{"name": "faint.png"}])
    assert set(bpy.data.user_map()) == before
    assert ops.bake() == {"FINISHED"}


def test_a_file_with_a_half_made_puppet_bakes(scene, bee):
    cast.new_puppet(scene, "ghost", cast.mount_of(bee))
    ops.bake()
    assert place("bee", 1) == approx(1 + 1j, abs=1e-3)


def test_a_pose_is_taken_from_the_rigs_own_action(scene):
    rig = add_armature(bpy.context, "Kim", walk(0.625, 4), False)
    scene.frame_set(1)
    ops.add_character()
    scene.frame_set(16)
    ops.add_pose(name="stride")
    thigh = rig.pose.bones["Thigh.L"]
    stored = json.loads(rig.video_puppetry_character.bin.poses[0].values)
    assert stored[thigh.path_from_id("rotation_quaternion")] == approx(list(thigh.rotation_quaternion))
