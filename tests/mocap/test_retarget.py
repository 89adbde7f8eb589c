import bpy
import numpy as np
import pytest
from pytest import approx
from support.rigs import degrees_apart, limbs, mixamo, retarget, rigify, slides
from support.skeletons import clip_of, kick, squat

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.blender.mocap.retargeting import apply_clip
from puppetry.video_puppetry.blender.rigs import skeletons
from puppetry.video_puppetry.blender.rigs.armatures import add_armature
from puppetry.video_puppetry.blender.rigs.sampling import rotations_of, sample
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.files import humanoid_of
from puppetry.video_puppetry.retargeting.retarget import RetargetOptions

ops = bpy.ops.video_puppetry


@pytest.fixture(params=["mixamo", "rigify ik", "rigify fk", "rigify poles"])
def character(request, rigify_file, scene):
    if request.param == "mixamo":
        return mixamo()
    return rigify(rigify_file, request.param)


def test_limbs_point_the_same_way_and_locked_feet_stay_on_the_ground(character):
    source = add_armature(bpy.context, "clip", squat(), every_sample=False)
    frames = range(1, 50)
    ground = limbs(character, [1])[0, 0, 2, 2]
    retarget(source, character)
    # Rigify stretches an IK limb before it is dead straight, as this clip's arms are.
    most = 5 if skeletons.is_rigify(character) else 0.1
    assert degrees_apart(limbs(source, frames), limbs(character, frames)) < most
    retarget(source, character, lock_feet=True)
    moved = limbs(character, frames)
    assert np.ptp(moved[:, :2, 2], axis=0).max() < 0.005
    assert (moved[0, 0, 2, 2], np.ptp(moved[:, 0, 0, 2]) > 0.3) == (approx(ground, abs=0.03), True)


@pytest.mark.parametrize("character", ["mixamo", "rigify ik"], indirect=True)
def test_every_real_dialect_needs_no_mapping(scene, character, test_data):
    angles = {}
    slid = {}
    for path in test_data.glob("data/mocap/dialects/*/*.bvh"):
        ops.import_mocap(directory=str(path.parent), files=[{"name": path.name}])
        source = bpy.context.object
        for curve in fcurves_of(source):  # two seconds of each are enough
            while len(curve.keyframe_points) > 1 and curve.keyframe_points[-1].co.x > 48:
                curve.keyframe_points.remove(curve.keyframe_points[-1], fast=True)
        frames = skeletons.frames_of(scene, source)
        retarget(source, character)
        angles[path.name] = degrees_apart(performed := limbs(source, frames), limbs(character, frames))
        retarget(source, character, lock_feet=True)
        slid[path.name] = max(slides(performed, limbs(character, frames)), default=0)
        bpy.data.objects.remove(source)
    print(f"limbs within {max(angles.values()):.2f} degrees; slide {1000 * max(slid.values()):.1f} mm")
    assert {name: angle for name, angle in angles.items() if angle > 5} == {}
    assert {name: metres for name, metres in slid.items() if metres > 0.01} == {}


def test_mirrored_in_place_and_as_a_strip_that_keeps_the_user_s_keys(scene):
    clip = kick()
    character = mixamo()
    clip.travel[0][:, 2] = 100 * clip.times
    source = add_armature(bpy.context, "clip", clip, every_sample=False)
    finger = character.pose.bones["mixamorig:LeftHandIndex1"]
    finger.scale.x = 2
    finger.keyframe_insert("scale", frame=1)
    retarget(source, character)
    assert limbs(character, [97])[0, 0, 0, 1] == approx(-4, abs=0.2)
    scene.frame_set(201)
    retarget(source, character, mirror=True, in_place=True, as_strip=True)
    finger.scale.x = 1
    scene.frame_set(297)
    early, late, last = limbs(character, [25, 225, 297])
    assert (early[0, 2, 2] > 0.7 > early[1, 2, 2], late[1, 2, 2] > 0.7 > late[0, 2, 2]) == (True, True)
    assert (last[0, 0, 1], finger.scale.x) == approx((-4, 2), abs=0.1)  # it goes on from where it was
    assert character.pose.bones["mixamorig:LeftArm"].rotation_mode == "ZXY"


def test_a_strip_gives_way_to_the_motion_after_it(scene):
    character = mixamo()
    source = add_armature(bpy.context, "clip", kick(), every_sample=False)
    for frame in (1, 300, 120):
        scene.frame_set(frame)
        retarget(source, character, as_strip=True)
    assert (limbs(character, [25, 144, 324])[:, 0, 2, 2] > 0.7).all()


@pytest.mark.parametrize("character", ["rigify ik"], indirect=True)
def test_rigify_moves_where_its_root_is_whatever_its_other_controls_were_keyed_to(scene, character):
    source = add_armature(bpy.context, "clip", kick().frames(slice(70)), every_sample=False)
    retarget(source, character)
    plain = limbs(character, [25])
    bones = character.pose.bones
    bones["root"].location = (3, 2, 1)
    bones["hips"].rotation_quaternion = (0.9, 0.4, 0, 0)
    bones["hips"].keyframe_insert("rotation_quaternion")
    bpy.context.view_layer.update()
    retarget(source, character)
    assert limbs(character, [25]) == approx(np.add(plain, (3, 2, 1)), abs=0.002)


def test_a_double_spin_has_no_snap_in_any_rotation_mode(scene):
    source = add_armature(bpy.context, "clip", clip_of(2, LeftArm=lambda t: 2 * np.pi * t), False)
    character = mixamo()
    retarget(source, character)
    for curve in fcurves_of(character):
        assert np.abs(np.diff([curve.evaluate(frame) for frame in range(1, 50)])).max() < 1.2, curve.data_path


def test_a_bone_that_is_not_recognised_is_asked_for_and_can_be_given(scene):
    source = add_armature(bpy.context, "clip", kick(), every_sample=False)
    character = mixamo()
    ops.recognize_bones()
    character.data.bones["mixamorig:LeftHand"].name = "paw"
    with pytest.raises(RuntimeError, match="found for its Hand L"):
        retarget(source, character)
    assert character.animation_data is None
    character.video_puppetry_mocap.bones["Hand L"].bone = "paw"
    retarget(source, character)
    scene.frame_set(25)
    assert (character.matrix_world @ character.pose.bones["mixamorig:LeftFoot"].head).z > 0.7


def test_a_table_is_read_by_its_roles_names_and_may_leave_out_or_add_optional_ones(scene):
    character = mixamo()
    recognised = dict(skeletons.humanoid_in(character).roles)
    ops.recognize_bones()
    table = character.video_puppetry_mocap.bones
    table.move(0, len(table) - 1)
    table.remove(table.find("Head"))
    character.data.bones["mixamorig:LeftToeBase"].name = "claw"
    del recognised["Head"]
    toe = recognised.pop("Toe L")
    assert skeletons.humanoid_in(character).roles == recognised
    entry = table.add()
    entry.name = "Toe L"
    entry.bone = "claw"
    assert skeletons.humanoid_in(character).roles == recognised | {"Toe L": toe}
    source = add_armature(bpy.context, "clip", kick(), every_sample=False)
    retarget(source, character)
    assert degrees_apart(limbs(source, range(20, 30)), limbs(character, range(20, 30))) < 1


@pytest.mark.parametrize("kind", ["fbx", "gltf"])
def test_a_clip_from_blender_s_importers_is_a_source(scene, tmp_path, kind):
    bpy.ops.preferences.addon_enable(module={"fbx": "io_scene_fbx", "gltf": "io_scene_gltf2"}[kind])
    source = add_armature(bpy.context, "clip", kick(), every_sample=False)
    carrier = mixamo()
    retarget(source, carrier)
    path = str(tmp_path / {"fbx": "a.fbx", "gltf": "a.glb"}[kind])
    wanted = limbs(source, range(20, 30))
    bpy.data.batch_remove([source, source.animation_data.action])
    getattr(bpy.ops.export_scene, kind)(filepath=path)
    bpy.data.objects.remove(carrier)
    getattr(bpy.ops.import_scene, kind)(filepath=path, **({"anim_offset": 0} if kind == "fbx" else {}))
    imported = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    character = mixamo()
    retarget(imported, character)
    assert (
        min(degrees_apart(wanted, limbs(character, range(20 + late, 30 + late))) for late in (-1, 0, 1)) < 1
    )


def test_bones_whose_names_say_nothing_are_found_by_shape(scene):
    character = mixamo()
    named = [character.data.bones[name] for name in skeletons.recognised_bones(character)]
    for index, bone in enumerate(character.data.bones):
        bone.name = f"Knochen.{index:03}"
    assert skeletons.recognised_bones(character) == [bone.name for bone in named]


def test_a_pruned_rig_moves_as_the_whole_one_does(scene, rigify_file):
    character = rigify(rigify_file)
    retarget(add_armature(bpy.context, "clip", kick(), every_sample=False), character)
    counts = len(bpy.data.objects), len(bpy.data.armatures), len(bpy.data.scenes)
    scene.frame_set(25)
    whole = [character.pose.bones[name].head[:] for name in skeletons.recognised_bones(character)[3:]]
    assert limbs(character, range(1, 50))[24].reshape(-1, 3) == approx(np.array(whole), abs=1e-4)
    assert (len(bpy.data.objects), len(bpy.data.armatures), len(bpy.data.scenes)) == counts


def test_a_cancelled_retarget_changes_nothing(scene):
    character = mixamo()
    clip = kick()
    character.pose.bones["mixamorig:LeftLeg"].rotation_quaternion = 0.8, 0.6, 0, 0
    character.pose.bones["mixamorig:Head"].keyframe_insert("location")
    action = character.animation_data.action
    before = limbs(character, [25])
    work = apply_clip(scene, character, clip, humanoid_of(clip), RetargetOptions(), "kick", 1)
    assert next(done for done in work if done > 0.8) < 1
    work.close()
    assert (list(bpy.data.actions), character.animation_data.action) == ([action], action)
    assert (limbs(character, [25]), len(bpy.data.scenes)) == (approx(before), 1)


@pytest.mark.parametrize("character", ["rigify ik"], indirect=True)
def test_a_shrug_and_bent_toes_come_across(scene, character):
    source = mixamo()
    for name in ("LeftShoulder", "LeftToeBase"):
        bone = source.pose.bones[f"mixamorig:{name}"]
        for frame, angle in ((1, 0), (20, 0), (24, 0.5)):
            bone.rotation_quaternion = np.cos(angle / 2), np.sin(angle / 2), 0, 0
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    retarget(source, character)
    names = ["ORG-shoulder.L", "ORG-toe.L", "ORG-shoulder.R"]
    first, last = rotations_of(finish(sample(scene, character, names, np.array([1, 24]))).bones)
    assert quaternions.angle_between(first, last) == approx([0.5, 0.5, 0], abs=0.03)
