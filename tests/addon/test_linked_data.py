"""Each workflow on local, overridden, linked, appended and duplicated data, through undo, save and reopen."""

import bpy
import numpy as np
import pytest
from mathutils import Euler
from pytest import approx
from support.blender import miss
from support.production import KINDS, bring, duplicate, find, reopen, save
from support.rigs import limbs, retarget, rigify
from support.takes import add, add_bird, at, place, point, record
from support.walks import walk

from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes, timeline
from puppetry.video_puppetry.blender.pads.live_preview import CharacterPreview
from puppetry.video_puppetry.blender.puppets import joints
from puppetry.video_puppetry.blender.rigs.armatures import add_armature, select_only
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry
FRAMES = (4, 16, 28, 34, 52)


def make_kim():
    """It walks, with a key on every sixth frame, and has a shape key."""
    rig = add_mannequin(bpy.context, "Kim")
    give_walk(rig, 0.625)
    for curve in fcurves_of(rig):
        keys = [(frame, curve.evaluate(frame)) for frame in range(1, 62, 6)]
        curve.keyframe_points.clear()
        for key in keys:
            curve.keyframe_points.insert(*key)
    rig.children[0].shape_key_add()
    rig.children[0].shape_key_add(name="talk").value = 0
    bpy.context.scene.frame_set(1)
    return rig


def give_walk(rig, step_seconds):
    source = add_armature(bpy.context, "walk", walk(step_seconds, 4), False)
    try:
        retarget(source, rig)
    finally:
        bpy.data.objects.remove(source)
    select_only(bpy.context, rig)


def motion(name, later=0):
    """Where its joints are, and how far its mouth is open."""
    rows = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame + later)
        rig = find(name)
        body = next(child for child in rig.children if child.type == "MESH")
        talk = body.data.shape_keys.key_blocks["talk"].value
        rows.append([talk, *np.ravel([bone.tail for bone in rig.pose.bones])])
    return np.array(rows)


def perform(rig, weights, start=1):
    key = rig.video_puppetry_character.id
    samples = [TrackedFrame(time, {}, {key: {"body": 1, "face": 1} | weights}) for time in np.arange(16) / 30]
    takes.add_take(bpy.context.scene, new_id(), Take.of((0, 0), samples), {key: rig.name}, Plan(start=start))
    ops.bake()


def add_poses(rig):
    """Two of one name, which an override must not mix up."""
    rig.video_puppetry_character.noise = 0
    for angle in (0.7, -0.9):
        bpy.context.scene.frame_set(1)
        rig.pose.bones["UpperArm.L"].rotation_quaternion @= Euler((angle, 0, 0)).to_quaternion()
        ops.add_pose(name="Pose")
    ops.add_shape_faces()


def do_retarget(rig, _folder):
    give_walk(rig, 0.8)


def do_place(rig, _folder):
    settings = bpy.context.scene.video_puppetry_search
    settings.words = "jump"
    settings.character = rig
    ops.search()
    bpy.context.scene.frame_set(10)
    ops.place_result(number=1)


def do_stylize(rig, _folder):
    ops.stylize()
    rig.video_puppetry_mocap.slow_in = 1
    rig.video_puppetry_mocap.cartoon = 1


def do_texture(_rig, folder):
    (folder / "walk.bvh").write_text(bvh_text(walk(0.55)))
    for _ in range(2):
        ops.texture_from_files(directory=str(folder), files=[{"name": "walk.bvh"}])


def do_pads(rig, _folder):
    ops.add_character()
    add_poses(rig)
    perform(rig, {"body: Pose 2": 1, "face: talk": 0.5})


# What does each, what makes the same motion again after reopening, and what takes it away.
WORKFLOWS = {
    "retarget": (do_retarget, None, None),
    "place": (do_place, None, None),
    "stylize": (do_stylize, ops.use_markers, ops.remove_style),
    "texture": (do_texture, ops.update_texture, ops.remove_texture),
    "pads": (do_pads, ops.bake, lambda: ops.remove(item="TAKE")),
}
_local_results = {}


def local_result(workflow, folder):
    if workflow not in _local_results:
        WORKFLOWS[workflow][0](make_kim(), folder)
        _local_results[workflow] = motion("Kim")
        bpy.ops.wm.read_homefile(use_empty=True)
    return _local_results[workflow]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "linked"])
@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_a_rig_moves_as_a_local_one_does_and_keeps_that(scene, tmp_path, workflow, kind):
    work, again, take_away = WORKFLOWS[workflow]
    wanted = local_result(workflow, tmp_path)
    make_kim()
    before = motion("Kim")
    name = bring(kind, "Kim", tmp_path)
    bpy.context.scene.frame_set(1)
    bpy.ops.ed.undo_push()
    work(find(name), tmp_path)
    bpy.ops.ed.undo_push()
    assert np.abs(wanted - before).max() > 0.01
    assert motion(name) == approx(wanted, abs=1e-3)
    bpy.ops.ed.undo()
    assert motion(name) == approx(before, abs=1e-4)
    bpy.ops.ed.redo()
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
    assert motion(name) == approx(wanted, abs=1e-3)
    if kind == "duplicated":
        assert motion("Kim") == approx(before, abs=1e-4)
    if again:
        select_only(bpy.context, find(name))
        again()
        assert motion(name) == approx(wanted, abs=1e-3)
        take_away()
        reopen(tmp_path / "shot.blend")
        assert motion(name) == approx(before, abs=1e-4)


def test_an_overridden_rigify_character_takes_a_walk_a_style_and_a_texture(scene, tmp_path, rigify_file):
    results = []
    for kind in ("local", "override"):
        bpy.ops.wm.read_homefile(use_empty=True)
        rigify(rigify_file)
        rig = find(bring(kind, "rig", tmp_path))
        give_walk(rig, 0.4)
        ops.stylize()
        ops.apply_style()
        (tmp_path / "walk.bvh").write_text(bvh_text(walk(0.55)))
        ops.texture_from_files(directory=str(tmp_path), files=[{"name": "walk.bvh"}])
        reopen(tmp_path / "shot.blend")
        results.append(limbs(find("rig"), FRAMES))
    assert np.ptp(results[0], axis=0).max() > 0.5
    assert results[1] == approx(results[0], abs=1e-3)


@pytest.mark.parametrize("walks", [False, True])
def test_an_override_shows_a_live_performance_and_is_put_back(scene, tmp_path, walks):
    rig = make_kim()
    if not walks:
        rig.animation_data_clear()
    rig = find(bring("override", "Kim", tmp_path))
    scene = bpy.context.scene
    ops.add_character()
    add_poses(rig)
    ops.bake()
    before = motion("Kim")
    scene.frame_set(FRAMES[0])
    live = {rig.video_puppetry_character.id: {"body": 1, "face": 1, "body: Pose": 1, "face: talk": 1}}
    CharacterPreview(scene, timeline.span_of(scene)).show(scene, FRAMES[0], 0, live)
    during = motion("Kim")[0]
    assert during[0] == 1 and np.abs(during - before[0])[1:].max() > 0.1
    reopen(tmp_path / "shot.blend")
    assert motion("Kim") == approx(before, abs=1e-4)


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_a_linked_rig_greys_the_button_and_says_what_to_do(scene, tmp_path, workflow):
    make_kim()
    before = motion("Kim")
    rig = find(bring("linked", "Kim", tmp_path))
    with pytest.raises(RuntimeError, match=r"poll\(\).*linked from asset.blend.*Library Override"):
        WORKFLOWS[workflow][0](rig, tmp_path)
    assert motion("Kim") == approx(before)


@pytest.mark.parametrize("workflow", ["stylize", "texture"])
def test_an_override_plays_its_librarys_layers_and_says_where_to_change_them(scene, tmp_path, workflow):
    WORKFLOWS[workflow][0](make_kim(), tmp_path)
    wanted = motion("Kim")
    bring("override", "Kim", tmp_path)
    assert motion("Kim") == approx(wanted, abs=1e-4)
    with pytest.raises(RuntimeError, match=r"stylized or textured in asset.blend"):
        WORKFLOWS[workflow][2]()


@pytest.mark.parametrize("workflow", ["stylize", "texture"])
def test_the_duplicate_of_a_rig_with_layers_is_changed_alone(scene, tmp_path, workflow):
    rig = make_kim()
    before = motion("Kim")
    WORKFLOWS[workflow][0](rig, tmp_path)
    wanted = motion("Kim")
    name = bring("duplicated", "Kim", tmp_path)
    WORKFLOWS[workflow][1]()
    assert motion(name) == approx(wanted, abs=1e-3)
    WORKFLOWS[workflow][2]()
    assert motion(name) == approx(before, abs=1e-4)
    assert motion("Kim") == approx(wanted)


def test_a_prop_follows_the_warp_of_the_original_and_not_of_its_duplicate(scene):
    rig = make_kim()
    ops.stylize()
    bpy.ops.object.empty_add()
    prop = bpy.context.object
    for frame in (1, 61):
        prop.location.x = frame
        prop.keyframe_insert("location", frame=frame)
    select_only(bpy.context, rig)
    prop.select_set(True)
    ops.share_warp()
    before = [scene.frame_set(frame) or prop.location.x for frame in FRAMES]
    duplicate(rig).video_puppetry_mocap.slow_in = 0
    ops.remove_style()
    assert [scene.frame_set(frame) or prop.location.x for frame in FRAMES] == approx(before)


@pytest.mark.parametrize("kind", ["appended", "duplicated", "override"])
def test_a_performance_that_comes_with_a_character_stays_and_can_be_added_to(scene, tmp_path, kind):
    do_pads(make_kim(), tmp_path)
    performed = motion("Kim")
    name = bring(kind, "Kim", tmp_path)
    ops.add_character()
    ops.bake()
    assert motion(name) == approx(performed, abs=1e-4)
    perform(find(name), {"body: Pose": 1}, start=0)
    reopen(tmp_path / "shot.blend")
    ops.bake()
    assert np.abs(motion(name)[0] - performed[0]).max() > 0.1
    assert motion(name)[2:] == approx(performed[2:], abs=1e-3)
    if kind == "duplicated":
        assert motion("Kim") == approx(performed, abs=1e-4)


def test_an_override_adds_to_its_librarys_poses_and_says_where_to_remove_them(scene, tmp_path):
    rig = make_kim()
    ops.add_character()
    add_poses(rig)
    ops.recognize_bones()
    roles = len(rig.video_puppetry_mocap.bones)
    bring("override", "Kim", tmp_path)
    ops.add_character()
    ops.recognize_bones()
    with pytest.raises(RuntimeError, match=r'"Pose" comes from asset.blend. Remove it in that file'):
        ops.edit_pose(action="REMOVE")
    ops.add_pose(name="Mine")
    find("Kim").video_puppetry_character.bin.poses[0].sticky = 0.25
    reopen(tmp_path / "shot.blend")
    poses = find("Kim").video_puppetry_character.bin.poses
    stickiness = {pose.weight: pose.sticky for pose in poses}
    assert len(poses) == 3 and stickiness == {"body: Pose": 0.25, "body: Pose 2": 0, "body: Mine": 0}
    assert len(find("Kim").video_puppetry_mocap.bones) == roles


@pytest.mark.parametrize("was_performed", [False, True])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "linked"])
def test_a_puppet_is_performed_fixed_and_cut_again_and_keeps_that(scene, tmp_path, kind, was_performed):
    add("bee")
    if was_performed:
        record({"bee": lambda time: -2 - 1j}, 1)
    name = bring(kind, "bee", tmp_path)
    ops.bake()
    find(name).video_puppetry.threshold = 0.6
    joints.move_origin(find(name), 0.1 + 0j)
    art = find(name).video_puppetry.art.name
    take = record({name: lambda time: time + 1j}, 2).name
    at(1)
    find(name).location.z += 0.5
    select_only(bpy.context, find(name))
    ops.key_fix()
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        assert [place(find(name), seconds) for seconds in (0.25, 1)] == approx(
            [0.25 + 1j, 1 + 1.5j], abs=1e-3
        )
        ops.bake()
    nodes = find(name).data.materials[0].node_tree.nodes
    assert [node.image.name for node in nodes if node.type == "TEX_IMAGE"] == [art]
    assert find(name).video_puppetry.threshold == approx(0.6)
    assert take in bpy.context.scene.video_puppetry.takes


def test_an_overridden_figure_keeps_its_joints(scene, tmp_path):
    add_bird()
    bring("override", "Bird", tmp_path)
    ops.bake()
    limb = find("Bird").children[0].name
    pin = point(find(limb)) - point(find("Bird"))
    record({"Bird": lambda time: time + 1j}, 1)
    reopen(tmp_path / "shot.blend")
    ops.bake()
    assert place(find(limb), 0.5) == approx(0.5 + 1j + pin, abs=1e-3)


def test_an_overridden_puppet_is_tracked_from_a_video(scene, tmp_path, shoot):
    ops.add_from_files(directory=str(shoot.puppets))
    bring("override", "snail", tmp_path)
    settings = bpy.context.scene.video_puppetry
    settings.source = "VIDEO"
    settings.video = str(shoot.video)
    ops.gather_puppets()
    ops.track_video()
    reopen(tmp_path / "shot.blend")
    assert miss(shoot, "snail", 37, 1.5, ("snail", None)) < 1


def test_a_linked_puppet_is_not_recorded(scene, tmp_path, shoot):
    add("bee")
    bring("linked", "bee", tmp_path)
    settings = bpy.context.scene.video_puppetry
    settings.source = "VIDEO"
    settings.video = str(shoot.video)
    with pytest.raises(RuntimeError, match=r"linked from asset.blend.*Library Override"):
        ops.perform()
    assert not settings.takes and Activity.running is None


def test_a_linked_scene_records_nothing_and_says_why(scene, tmp_path, shoot):
    add("bee")
    scene.video_puppetry.source = "VIDEO"
    scene.video_puppetry.video = str(shoot.video)
    reopen(tmp_path / "asset.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "asset.blend"), link=True) as (available, loaded):
        loaded.scenes = available.scenes
    bpy.context.window.scene = loaded.scenes[0]
    for operator in (ops.perform, ops.bake, ops.add_scene, ops.add_from_files):
        with pytest.raises(RuntimeError, match=r"poll\(\).*This scene is linked from asset.blend"):
            operator()
    assert ops.copy_diagnostics.poll()


def test_new_rigs_go_into_the_scene_when_an_overridden_collection_is_active(scene, tmp_path):
    make_kim()
    bring("override", "Kim", tmp_path)
    view_layer = bpy.context.view_layer
    view_layer.active_layer_collection = view_layer.layer_collection.children[0]
    ops.add_doll()
    reopen(tmp_path / "shot.blend")
    assert {"Doll", "Doll Body"} <= set(bpy.context.scene.objects.keys())


def change_library(folder, change):
    """Save the shot, change Kim in its own file, and open the shot again."""
    save(folder / "shot.blend")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "asset.blend"))
    bpy.context.scene.collection.children.link(bpy.data.collections["Asset"])
    select_only(bpy.context, find("Kim"))
    change(find("Kim"))
    save(folder / "asset.blend")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))


def test_a_performance_outlasts_the_resync_of_its_override(scene, tmp_path):
    def add_hat(rig):
        hat = bpy.data.objects.new("Hat", None)
        hat.parent = rig
        bpy.data.collections["Asset"].objects.link(hat)

    make_kim()
    do_pads(find(bring("override", "Kim", tmp_path)), tmp_path)
    wanted = motion("Kim")
    change_library(tmp_path, add_hat)
    assert "Hat" in bpy.context.scene.objects and wanted[:, 0].max() > 0.2
    assert motion("Kim") == approx(wanted, abs=1e-3)


@pytest.mark.parametrize("index", [0, 1])
def test_the_shots_own_pose_outlasts_the_removal_of_its_librarys(scene, tmp_path, index):
    def remove_pose(rig):
        rig.video_puppetry_character.bin.poses.remove(index)

    rig = make_kim()
    ops.add_character()
    add_poses(rig)
    rig = find(bring("override", "Kim", tmp_path))
    ops.add_character()
    rig.pose.bones["Head"].rotation_quaternion = 0.9, 0.4, 0, 0
    ops.add_pose(name="Mine")
    perform(rig, {"body: Mine": 1})
    wanted = motion("Kim")
    change_library(tmp_path, remove_pose)
    ops.bake()
    assert motion("Kim") == approx(wanted, abs=1e-3)
    perform(find("Kim"), {"body: Pose": 0.5, "body: Pose 2": 0.5})
    assert "not one of its poses any more" in bpy.context.scene.video_puppetry.notes


def test_edited_weights_move_with_the_film(scene, tmp_path):
    rig = make_kim()
    rig.animation_data_clear()
    do_pads(rig, tmp_path)
    for curve in fcurves_of(rig.video_puppetry_character.weights):
        for key in curve.keyframe_points:
            key.co_ui.y *= 0.5
    ops.bake()
    wanted = motion("Kim")
    scene.frame_start = 1001
    ops.move_film()
    assert motion("Kim", later=1000) == approx(wanted, abs=1e-4)
    assert wanted[:, 0].max() == approx(0.25, abs=0.01) and not scene.video_puppetry.notes
