"""A puppet's skeleton in Blender: adding, editing, posing, copying and keeping it."""

import bpy
import numpy as np
import pytest
from support import cutting, takes
from support.blender import render, steps_of
from support.figures import drawn_figures
from support.figures.measuring import add_drawing, exported, joint, path_of, points_of, psnr, retarget
from support.production import bring, duplicate, find, reopen, save

from puppetry.operators.puppets.scissors import cut_with_scissors
from puppetry.video_puppetry.blender.bending.joint_editor import Pointer, PointerAction
from puppetry.video_puppetry.blender.bending.posing import Poser
from puppetry.video_puppetry.blender.bending.skeleton_editor import edit_skeleton
from puppetry.video_puppetry.blender.puppets import cast, cutouts, joints, puppet_skeletons
from puppetry.video_puppetry.blender.puppets.skins import art_of, placed_art
from puppetry.video_puppetry.blender.rigs.flat_rig import drawing_of, rig_of
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.vision.bending.preview import SkeletonPreview

ops = bpy.ops.video_puppetry


def on_preview(obj, point):
    """Where a point of a puppet's own space is in the skeleton's editor."""
    art = placed_art(obj)
    return SkeletonPreview(art.pixels, 960).fractions(art.pixel(point))


def drag(obj, start, end):
    poser = Poser(obj)
    for action, point in zip(PointerAction, (start, (start + end) / 2, end), strict=True):
        poser.handle(bpy.context.scene, Pointer(action, point, 0.05))
    return poser


def raise_arm(rig):
    rig.pose.bones["UpperArm.L"].rotation_euler.z = 1.2


def test_at_rest_it_is_the_same_picture_and_removing_it_leaves_a_card(scene, tmp_path):
    obj = add_drawing(drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0]))
    ops.set_up_stage()
    corners = points_of(obj)
    [flat] = exported(tmp_path / "flat", [1], "720")
    ops.add_skeleton()
    assert len(obj.data.polygons) > 300
    assert psnr(flat, exported(tmp_path / "bent", [1], "720")[0]) > 40
    ops.remove_skeleton()
    assert points_of(obj) == pytest.approx(corners, abs=1e-4)
    assert (len(bpy.data.armatures), len(obj.modifiers), len(obj.vertex_groups)) == (0, 0, 0)


def test_a_bent_drawing_renders_in_cycles_as_it_exports_and_its_arm_can_pass_behind(
    scene, kid, rig, tmp_path
):
    rig.pose.bones["UpperArm.L"].rotation_euler.z = -1.7
    scene.render.resolution_x = 480
    scene.render.resolution_y = 270
    ops.set_up_stage()
    place = (joint(rig, "Forearm.L") + joint(rig, "Hand.L")) / 2 * 60
    pixel = round(135 - place.imag), round(240 + place.real)
    [drawn] = exported(tmp_path, [1])
    assert psnr(render(scene, tmp_path / "cycles.png"), drawn) > 27
    assert drawn[pixel] == pytest.approx(drawn_figures.SKIN, abs=12)
    for _ in range(2):
        ops.change_chain(chain="Left Arm", change="BACKWARD")
    assert exported(tmp_path, [1])[0][pixel] == pytest.approx(drawn_figures.SHIRT, abs=12)


def test_the_editor_moves_a_joint_adds_a_chain_and_keeps_the_animation(scene, kid, rig, clip):
    retarget(clip("walk"), kid)
    before = path_of(rig, "Foot.R", range(1, 30, 4))
    elbow = complex(*rig.data.bones["Forearm.L"].head_local.xz)
    crown = complex(*rig.data.bones["Head"].tail_local.xz)
    with steps_of(edit_skeleton) as user:
        user.drag([on_preview(kid, elbow), on_preview(kid, elbow + 0.5j)])
        user.ask(Request.BACK)
        user.drag([on_preview(kid, elbow), on_preview(kid, elbow + 0.1 - 0.05j)])
        user.drag([on_preview(kid, crown + 0.15 - 0.2j), on_preview(kid, crown + 0.7)])
        user.ask(Request.DELETE)
        assert "Click the joint" in user.activity.view.title
        user.ask(Request.STOP)
    assert complex(*rig.data.bones["Forearm.L"].head_local.xz) == pytest.approx(elbow + 0.1 - 0.05j, abs=0.01)
    assert rig.data.bones["Chain 1.001"].parent.parent.name == "Head"
    assert path_of(rig, "Foot.R", range(1, 30, 4)) == pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize("change", ["matte", "origin", "scissors", "apply"])
def test_changing_the_puppet_keeps_its_skeleton_and_its_animation(change, scene, kid, rig, clip):
    retarget(clip("wave, right"), kid)
    scene.frame_set(20)
    hand = joint(rig, "Hand.R")
    if change == "matte":
        matte = cutouts.load_cutout(kid).matte
        matte[: len(matte) // 5] = 0
        cutouts.repair_matte(kid, matte)
    elif change == "origin":
        joints.move_origin(kid, 0.3 - 0.4j)
    elif change == "scissors":
        with steps_of(cut_with_scissors) as user:
            user.drag(cutting.loop_on_preview([(90, -5), (290, -5), (290, 125), (90, 125)], art_of(kid)))
            user.ask(Request.STOP)
    else:
        kid.location.x += 1
        hand += 1
        bpy.context.view_layer.objects.active = kid
        for obj in scene.objects:
            obj.select_set(obj == kid)
        bpy.ops.object.transform_apply()
        ops.bake()
    scene.frame_set(20)
    assert joint(rig, "Hand.R") == pytest.approx(hand, abs=1e-3)
    assert np.abs(points_of(kid) - hand).min() < 0.07


def test_a_dragged_hand_has_ik_and_feet_stay_under_dragged_hips(scene, kid, rig):
    goal = joint(rig, "Hand.L") - 0.25 + 0.5j
    drag(kid, joint(rig, "Hand.L"), goal)
    assert joint(rig, "Hand.L") == pytest.approx(goal, abs=1e-3)
    feet = [joint(rig, name, end) for name in ("Foot.L", "Foot.R") for end in ("head", "tail")]
    hips = joint(rig, "Hips")
    scene.tool_settings.use_keyframe_insert_auto = True
    poser = drag(kid, hips, hips - 0.25j)
    scene.frame_set(5)
    assert joint(rig, "Hips") == pytest.approx(hips - 0.25j, abs=1e-3)
    assert [
        joint(rig, name, end) for name in ("Foot.L", "Foot.R") for end in ("head", "tail")
    ] == pytest.approx(feet, abs=1e-3)
    poser.undo(scene)
    assert joint(rig, "Hips") == pytest.approx(hips, abs=1e-4)


def test_a_duplicate_gets_an_armature_of_its_own(scene, kid, rig):
    copy = duplicate(kid)
    ops.gather_puppets()
    before = points_of(copy)
    raise_arm(rig)
    assert drawing_of(rig_of(copy)) == copy
    assert points_of(copy) == pytest.approx(before)
    ops.change_chain(chain="Head", change="LOOSE")
    assert not any(chain.is_loose for chain in puppet_skeletons.local_skeleton(copy).chains)


def test_an_appended_puppet_brings_its_skeleton_at_rest_and_removing_it_leaves_nothing(kid, clip, tmp_path):
    at_rest = points_of(kid)
    retarget(clip("wave, right"), kid)
    save(tmp_path / "cast.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.append_puppets(filepath=str(tmp_path / "cast.blend"))
    assert points_of(find("kid")) == pytest.approx(at_rest, abs=1e-5)
    raise_arm(find("kid Skeleton"))
    assert np.abs(points_of(find("kid")) - at_rest).max() > 0.4
    ops.remove_puppet()
    assert not bpy.data.objects


@pytest.mark.parametrize("is_rigged_in_library", [False, True])
def test_an_override_takes_a_skeleton_and_mocap_and_keeps_them(is_rigged_in_library, scene, clip, tmp_path):
    add_drawing(drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0]))
    if is_rigged_in_library:
        ops.add_skeleton()
    bring("override", "kid", tmp_path)
    ops.gather_puppets()
    cast.choose(bpy.context.scene, find("kid"))
    if not is_rigged_in_library:
        ops.add_skeleton()
    ops.change_chain(chain="Head", change="LOOSE")
    at_rest = points_of(find("kid"))
    retarget(clip("walk"), find("kid"))
    bpy.context.scene.frame_set(25)
    walking = points_of(find("kid"))
    reopen(tmp_path / "shot.blend")
    bpy.context.scene.frame_set(25)
    assert np.abs(walking - at_rest).min() > 0.2
    assert points_of(find("kid")) == pytest.approx(walking, abs=1e-4)


def test_a_renamed_bone_is_named_and_the_editor_puts_it_back(scene, kid, rig, clip):
    rig.data.bones["Shin.L"].name = "Calf"
    ops.bake()
    assert 'no bone "Shin.L"' in scene.video_puppetry.notes
    with steps_of(edit_skeleton) as user:
        user.ask(Request.STOP)
    retarget(clip("walk"), kid)
    assert scene.video_puppetry.notes == ""


def test_painted_weights_outlast_what_does_not_move_a_joint(kid):
    kid.vertex_groups["Head"].add([0], 50.0, "REPLACE")
    place = kid.data.vertices[0].co.xz.copy()
    ops.change_chain(chain="Head", change="LOOSE")
    ops.set_facing(facing="RIGHT")
    joints.move_origin(kid, 0j)
    vertex = min(kid.data.vertices, key=lambda vertex: (vertex.co.xz - place).length)
    assert kid.vertex_groups["Head"].weight(vertex.index) >= 0.5
    assert abs(place.y - 1) > 0.5  # it is nowhere near the head


def test_shape_keys_are_never_left_on_a_mesh_that_they_do_not_fit(kid):
    kid.shape_key_add()
    before = points_of(kid)
    ops.change_chain(chain="Head", change="LOOSE")
    for change in (lambda: ops.change_chain(chain="Left Arm", change="FREE"), ops.remove_skeleton):
        with pytest.raises(RuntimeError, match="has shape keys"):
            change()
    assert points_of(kid) == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("mode", ["ACTIONS", "SCENE"])
def test_gltf_has_the_skin_and_the_motion(mode, scene, kid, rig, clip, tmp_path):
    source = clip("wave, right")
    retarget(source, kid)
    bpy.data.actions.remove(source.animation_data.action)
    bpy.data.objects.remove(source)
    if mode == "SCENE":
        takes.add_effect("Walk", character=kid)
        takes.record({"kid": lambda time: complex(time - 2, 0.5)}, 1)
    scene.frame_set(20)
    posed = points_of(kid)
    bpy.ops.export_scene.gltf(
        filepath=str(tmp_path / "kid.glb"), export_animation_mode=mode, export_anim_scene_split_object=False
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "kid.glb"))
    bpy.context.scene.frame_set(20)
    [skinned] = (obj for obj in bpy.context.scene.objects if obj.modifiers)
    assert np.abs(points_of(skinned)[:, None] - posed).min(1).max() < 2e-3
