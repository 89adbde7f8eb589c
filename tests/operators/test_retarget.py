import itertools

import bpy
import numpy as np
import pytest
from moving import clip_of, kick, squat
from pytest import approx

from puppetry.video_puppetry.mocap import feet
from puppetry.video_puppetry.scene import rigs
from puppetry.video_puppetry.scene.actions import fcurves_of
from puppetry.video_puppetry.scene.armatures import add_armature

ops = bpy.ops.video_puppetry


def mixamo():
    """Y up in centimetres under a turned and scaled object, as from FBX. An A-pose, with odd rolls."""
    bones = [
        ("Hips", "", 0, 100, 0),
        ("Spine", "Hips", 0, 110, 0),
        ("Spine1", "Spine", 0, 122, 0),
        ("Spine2", "Spine1", 0, 135, 0),
    ]
    bones += [("Neck", "Spine2", 0, 150, 0), ("Head", "Neck", 0, 160, 0)]
    arm = (
        ("Shoulder", 6, 145, 0),
        ("Arm", 19, 143, 0),
        ("ForeArm", 39, 123, -1),
        ("Hand", 58, 104, 0),
        ("HandIndex1", 64, 98, 0),
    )
    leg = ("UpLeg", 9, 94, 0), ("Leg", 10, 53, 1), ("Foot", 11, 9, -2), ("ToeBase", 11, 0, 11)
    for (side, sign), (base, limb) in itertools.product(
        (("Left", 1), ("Right", -1)), (("Spine2", arm), ("Hips", leg))
    ):
        for part, x, y, z in limb:
            bones.append((side + part, base if part == limb[0][0] else bones[-1][0], sign * x, y, z))
    bpy.ops.object.armature_add(enter_editmode=True, rotation=(np.pi / 2, 0, 0))
    obj = bpy.context.object
    edited = obj.data.edit_bones
    edited.remove(edited[0])
    for index, (name, parent, *head) in enumerate(bones):
        bone = edited.new(f"mixamorig:{name}")
        bone.head, bone.tail = (
            head,
            next((one[2:] for one in bones if one[1] == name), np.add(head, (0, 5, 3))),
        )
        bone.parent, bone.roll = edited.get(f"mixamorig:{parent}"), index
    bpy.ops.object.mode_set(mode="OBJECT")
    obj.scale = 0.01, 0.01, 0.01
    obj.pose.bones["mixamorig:LeftArm"].rotation_mode = "ZXY"
    obj.pose.bones["mixamorig:LeftUpLeg"].rotation_mode = "AXIS_ANGLE"
    bpy.context.view_layer.update()
    return obj


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    path = tmp_path_factory.mktemp("rigify") / "rig.blend"
    bpy.data.libraries.write(str(path), {bpy.data.objects["rig"]})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.preferences.addon_disable(module="rigify")
    return path


@pytest.fixture(params=["mixamo", "rigify ik", "rigify fk", "rigify poles"])
def character(request, rigify_file, scene):
    if request.param == "mixamo":
        return mixamo()
    with bpy.data.libraries.load(str(rigify_file)) as (_, loaded):
        loaded.objects = ["rig"]
    (rig,) = loaded.objects
    scene.collection.objects.link(rig)
    for limb, side in itertools.product(("thigh", "upper_arm"), "LR"):
        switches = rig.pose.bones[f"{limb}_parent.{side}"]
        switches["IK_FK"], switches["pole_vector"] = float("fk" in request.param), "poles" in request.param
    rig.update_tag()
    bpy.context.view_layer.update()
    return rig


def retarget(source, target, **options):
    bpy.context.view_layer.objects.active = source
    for name, value in {"target": target, "lock_feet": False, **options}.items():
        setattr(source.video_puppetry_mocap, name, value)
    ops.retarget()


def limbs(obj, frames):
    """(frames, legs and arms, 3 joints, xyz) in the world."""
    bones, own = rigs.sample_matrices(
        bpy.context.scene, obj, rigs.recognised_bones(obj)[3:], np.array(frames)
    )
    return (own[:, None] @ bones)[..., :3, 3].reshape(-1, 4, 3, 3)


def degrees_apart(one, other):
    ways = [feet.unit(np.diff(joints, axis=2)) for joints in (one, other)]
    return np.degrees(np.arccos(np.clip((ways[0] * ways[1]).sum(-1), -1, 1))).mean()


def slides(source, target):
    """Metres that an ankle wanders in each contact, which is where the source's is low and slow."""
    for side in (0, 1):
        ankle, leg = source[:, side, 2], np.linalg.norm(np.diff(source[0, side], axis=0), axis=1).sum() / 0.85
        is_down = (np.linalg.norm(np.gradient(ankle, axis=0), axis=1) * 24 < 0.2 * leg) & (
            ankle[:, 2] < ankle[:, 2].min() + 0.05 * leg
        )
        for down, run in itertools.groupby(range(len(ankle)), is_down.__getitem__):
            if down and len(frames := list(run)) > 2:
                yield np.linalg.norm(np.ptp(target[frames, side, 2], axis=0))


def test_limbs_point_the_same_way_and_locked_feet_stay_on_the_ground(character):
    source, frames = add_armature(bpy.context, "clip", squat(), every_sample=False), range(1, 50)
    ground = limbs(character, [1])[0, 0, 2, 2]
    retarget(source, character)
    assert degrees_apart(limbs(source, frames), limbs(character, frames)) < 5
    retarget(source, character, lock_feet=True)
    moved = limbs(character, frames)
    assert np.ptp(moved[:, :2, 2], axis=0).max() < 0.005
    assert (moved[0, 0, 2, 2], np.ptp(moved[:, 0, 0, 2]) > 0.3) == (approx(ground, abs=0.03), True)


@pytest.mark.parametrize("character", ["mixamo", "rigify ik"], indirect=True)
def test_every_real_dialect_needs_no_mapping(scene, character, test_data):
    angles, slid = {}, {}
    for path in test_data.glob("data/mocap/dialects/*/*.bvh"):
        ops.import_mocap(directory=str(path.parent), files=[{"name": path.name}])
        source = bpy.context.object
        for curve in fcurves_of(source):  # two seconds of each are enough
            while len(curve.keyframe_points) > 1 and curve.keyframe_points[-1].co.x > 48:
                curve.keyframe_points.remove(curve.keyframe_points[-1], fast=True)
        frames = rigs.frames_of(scene, source)
        retarget(source, character)
        angles[path.name] = degrees_apart(performed := limbs(source, frames), limbs(character, frames))
        retarget(source, character, lock_feet=True)
        slid[path.name] = max(slides(performed, limbs(character, frames)), default=0)
        bpy.data.objects.remove(source)
    print(f"limbs within {max(angles.values()):.2f} degrees; slide {1000 * max(slid.values()):.1f} mm")
    assert {name: angle for name, angle in angles.items() if angle > 5} == {}
    assert {name: metres for name, metres in slid.items() if metres > 0.01} == {}


def test_mirrored_in_place_and_as_a_strip_that_keeps_the_user_s_keys(scene):
    clip, character = kick(), mixamo()
    clip.travel[0][:, 2] = 100 * clip.times
    source, finger = (
        add_armature(bpy.context, "clip", clip, every_sample=False),
        character.pose.bones["mixamorig:LeftHandIndex1"],
    )
    finger.scale.x = 2
    finger.keyframe_insert("scale", frame=1)
    retarget(source, character)
    assert limbs(character, [97])[0, 0, 0, 1] == approx(-4, abs=0.2)
    scene.frame_set(201)
    retarget(source, character, mirror=True, in_place=True, as_strip=True)
    finger.scale.x = 1
    early, late, last = limbs(character, [25, 225, 297])
    assert (early[0, 2, 2] > 0.7 > early[1, 2, 2], late[1, 2, 2] > 0.7 > late[0, 2, 2]) == (True, True)
    assert (last[0, 0, 1], finger.scale.x) == approx((0, 2), abs=0.05)
    assert character.pose.bones["mixamorig:LeftArm"].rotation_mode == "ZXY"


def test_a_double_spin_has_no_snap_in_any_rotation_mode(scene):
    source, character = (
        add_armature(bpy.context, "clip", clip_of(2, LeftArm=lambda t: 2 * np.pi * t), False),
        mixamo(),
    )
    retarget(source, character)
    for curve in fcurves_of(character):
        assert np.abs(np.diff([curve.evaluate(frame) for frame in range(1, 50)])).max() < 1.2, curve.data_path


def test_a_bone_that_is_not_recognised_is_asked_for_and_can_be_given(scene):
    source, character = add_armature(bpy.context, "clip", kick(), every_sample=False), mixamo()
    ops.recognize_bones()
    character.data.bones["mixamorig:LeftHand"].name = "paw"
    with pytest.raises(RuntimeError, match="found for its Hand L"):
        retarget(source, character)
    assert character.animation_data is None
    character.video_puppetry_mocap.bones["Hand L"].bone = "paw"
    retarget(source, character)
    scene.frame_set(25)
    assert (character.matrix_world @ character.pose.bones["mixamorig:LeftFoot"].head).z > 0.7


@pytest.mark.parametrize("kind", ["fbx", "gltf"])
def test_a_clip_from_blender_s_importers_is_a_source(scene, tmp_path, kind):
    bpy.ops.preferences.addon_enable(module={"fbx": "io_scene_fbx", "gltf": "io_scene_gltf2"}[kind])
    source, carrier = add_armature(bpy.context, "clip", kick(), every_sample=False), mixamo()
    retarget(source, carrier)
    path, wanted = str(tmp_path / {"fbx": "a.fbx", "gltf": "a.glb"}[kind]), limbs(source, range(20, 30))
    bpy.data.batch_remove([source, source.animation_data.action])
    getattr(bpy.ops.export_scene, kind)(filepath=path)
    bpy.data.objects.remove(carrier)
    getattr(bpy.ops.import_scene, kind)(filepath=path, **({"anim_offset": 0} if kind == "fbx" else {}))
    imported, character = next(obj for obj in scene.objects if obj.type == "ARMATURE"), mixamo()
    retarget(imported, character)
    assert (
        min(degrees_apart(wanted, limbs(character, range(20 + late, 30 + late))) for late in (-1, 0, 1)) < 1
    )
