"""Retargeting onto skinned bodies of many builds, judged by their evaluated bones and mesh."""

import json
import random

import bpy
import numpy as np
import pytest
from mathutils import Euler
from pytest import approx
from support.figures.skinned_bodies import FINGERS, character, heads, skin_of
from support.fuzzing import damaged
from support.production import bring, find, reopen
from support.rigs import degrees_apart, limbs, retarget, rigify
from support.skeletons import bump, clip_of
from support.walks import walk

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.blender.mocap import bone_maps
from puppetry.video_puppetry.blender.rigs import skeletons
from puppetry.video_puppetry.blender.rigs.armatures import add_armature, edit_bones, select_only
from puppetry.video_puppetry.blender.rigs.sampling import rotations_of
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.live.ui_state import ui_state
from puppetry.video_puppetry.mocap.feet import unit

ops = bpy.ops.video_puppetry
FRAMES = range(1, 48, 2)
JOINTS = (("thigh", "shin", "foot"), ("upperarm", "forearm", "hand"))
ROOT = {"root": ("", 0, 0, 0), "hips": ("root", 0, 0, 0.95)}
TWISTED = {
    "armtwist": ("upperarm", 0.34, 0.005, 1.44),
    "forearm": ("armtwist", 0.48, 0.01, 1.44),
    "wristtwist": ("forearm", 0.61, 0.005, 1.44),
    "hand": ("wristtwist", 0.74, 0, 1.44),
}
MMD = {
    "thigh": "足",
    "shin": "ひざ",
    "foot": "足首",
    "toe": "つま先",
    "collar": "肩",
    "upperarm": "腕",
    "forearm": "ひじ",
}
MMD |= {
    "hand": "手首",
    "armtwist": "腕捩",
    "wristtwist": "手捩",
    "hips": "下半身",
    "spine": "上半身",
    "chest": "上半身2",
}
MMD |= {"neck": "首", "head": "頭"}
KINECT = {
    "thigh": "Hip",
    "shin": "Knee",
    "foot": "Ankle",
    "toe": "Foot",
    "upperarm": "Shoulder",
    "forearm": "Elbow",
}
KINECT |= {"hand": "Wrist", "palm": "Hand"}
VRM = {"thigh": "UpperLeg", "shin": "LowerLeg", "upperarm": "UpperArm", "forearm": "LowerArm"}
WORDS = {"L": "Left", "R": "Right", "": ""}


def plain(part, side):
    return f"{part}.{side}" if side else part


BUILDS = {
    "biped": (
        {"thigh": ("spine", 0.09, 0, 0.9), "collar": ("neck", 0.04, 0, 1.44)},
        lambda part, side: f"Bip01 {side} {part}",
    ),
    "vrm": ({}, lambda part, side: f"{WORDS[side]}{VRM.get(part, part.title())}Bone"),
    "mmd": (TWISTED, lambda part, side: {"L": "左", "R": "右", "": ""}[side] + MMD[part]),
    "kinect": (
        {"palm": ("hand", 0.83, 0, 1.44)},
        lambda part, side: KINECT.get(part, part.title()) + WORDS[side],
    ),
    "loose feet": (ROOT | {"foot": ("root", 0.09, 0, 0.1)}, plain),
    "sides exchanged": ({}, lambda part, side: plain(part, {"L": "R", "R": "L", "": ""}[side])),
    "no names": (
        ROOT | {"ik": ("root", 0.09, 0, 0.1)},
        lambda part, side: f"b{sum(map(ord, part * 3 + side))}{len(part)}{ord(part[0])}",
    ),
}


@pytest.fixture
def walker(scene):
    return add_armature(bpy.context, "walk", walk(0.6, 4), False)


def limb_places(rig, named=plain, frames=FRAMES):
    names = [named(part, side) for limb in JOINTS for side in "LR" for part in limb]
    return heads(rig, names, frames).reshape(-1, 4, 3, 3)


def degrees_between(one, other):
    return np.degrees(np.arccos(np.clip((unit(one) * unit(other)).sum(-1), -1, 1)))


@pytest.mark.parametrize("build", BUILDS)
def test_each_build_walks_forward_with_no_map_and_no_warning(walker, build):
    changes, named = BUILDS[build]
    rig = character(changes, named, bare=("root", "ik"))
    if build == "vrm":
        rig.rotation_euler.z = np.pi
        bpy.ops.object.transform_apply()
    retarget(walker, rig, clear_arms=False)
    moved = limb_places(rig, named)
    wanted = limbs(walker, FRAMES)
    assert degrees_apart(wanted, moved) < 0.5 and not ui_state().problem
    travel, source_travel = (one[-1, :2, 0].mean(0) - one[0, :2, 0].mean(0) for one in (moved, wanted))
    assert travel[:2] == approx(source_travel[:2], rel=0.15, abs=0.02)
    pelvis = heads(rig, [named("hips", "")], FRAMES)[:, 0]
    assert np.linalg.norm(pelvis - moved[:, :2, 0].mean(1), axis=1).max() < 0.06
    toes = heads(rig, [named("toe", "L")], FRAMES)[:, 0] - moved[:, 0, 2]
    assert (toes[:, :2] @ unit(source_travel[:2])).mean() > 0.08


def test_a_body_with_no_hands_and_connected_hips_travels_on_an_override(scene, tmp_path):
    rig = character(ROOT | {"hand": None}, bare=["root"])
    with edit_bones(rig) as bones:
        bones["root"].tail = bones["hips"].head
        bones["hips"].use_connect = True
    rig = find(bring("override", "Kim", tmp_path))
    retarget(add_armature(bpy.context, "walk", walk(0.6, 4), False), rig)
    reopen(tmp_path / "shot.blend")
    wanted = limbs(find("walk"), FRAMES)
    hips = heads(find("Kim"), ["hips"], FRAMES)[:, 0]
    assert np.linalg.norm(hips[-1] - hips[0]) == approx(
        np.linalg.norm(wanted[-1, 0, 0] - wanted[0, 0, 0]), rel=0.15
    )
    forearm = find("Kim").pose.bones["forearm.L"]
    assert degrees_between(np.array(forearm.y_axis), wanted[-1, 2, 2] - wanted[-1, 2, 1]) < 0.5
    select_only(bpy.context, find("Kim"))
    ops.recognize_bones()  # the table has no hand, and works all the same
    assert skeletons.humanoid_in(find("Kim"))


@pytest.mark.parametrize("name", ["smpl_walk", "genesis_names", "along_x", "hero"])
def test_the_shared_skeletons_follow_a_walk(scene, test_data, name):
    def imported(stem):
        ops.import_mocap(directory=str(test_data / "cases"), files=[{"name": f"{stem}.bvh"}])
        return bpy.context.object

    source, rig = imported("walk"), imported(name)
    retarget(source, rig)
    moved = limbs(rig, range(1, 20))
    assert degrees_apart(limbs(source, range(1, 20)), moved) < 2 and not ui_state().problem
    assert np.ptp(moved[..., 2], axis=(1, 2)).min() > 1
    expected = {
        "smpl_walk": {"L_Ankle", "L_Wrist"},
        "genesis_names": {"lThighBend", "lShldrBend", "lForearmBend"},
    }
    assert expected.get(name, set()) <= set(skeletons.recognised_bones(rig))


@pytest.mark.parametrize("foot", [0.2, 0.6])
def test_soles_stay_on_the_floor_and_arms_out_of_a_stocky_trunk(walker, foot):
    rig = character(girth=0.3, foot=foot)
    retarget(walker, rig, lock_feet=True)
    soles = np.array([skin_of(rig, [f"foot.{side}", f"toe.{side}"], FRAMES)[..., 2].min(1) for side in "LR"])
    assert np.abs(soles.min(0)).max() < 0.016

    def nearest_to_spine():
        arms = heads(rig, ["spine", "forearm.L", "hand.L", "hand.R"], FRAMES)
        return np.linalg.norm((arms[:, 1:] - arms[:, :1])[..., :2], axis=2).min()

    assert nearest_to_spine() > 0.28
    retarget(walker, rig, clear_arms=False)
    assert nearest_to_spine() < 0.25


def test_hands_that_bear_weight_are_planted_whatever_the_arms_length(scene):
    upside_down = {"Hips": lambda t: np.pi + 0.1 * np.sin(3 * t)}
    upside_down |= {f"{side}Arm": lambda t: np.pi - 0.1 * np.sin(3 * t) for side in ("Left", "Right")}
    rise = bump(1, 1, 1)
    pitches = {
        name: lambda t, curve=curve: curve(t) * np.clip(3 * rise(t), 0, 1)
        for name, curve in upside_down.items()
    }
    source = add_armature(
        bpy.context,
        "handstand",
        clip_of(2, height=lambda t: 90 + 20 * np.clip(3 * rise(t), 0, 1), **pitches),
        False,
    )
    rig = character({"hand": ("forearm", 0.64, 0, 1.44)})
    retarget(source, rig, lock_feet=True)
    hands = skin_of(rig, ["hand.L"], range(20, 30))
    assert np.abs(hands[..., 2].min(1)).max() < 0.005 and np.ptp(hands.mean(1), axis=0).max() < 0.005


def bends(rig, finger, side, frame):
    ways = np.diff(
        heads(rig, [f"hand.{side}", *(f"{finger}{number}.{side}" for number in (1, 2, 3))], [frame])[0],
        axis=0,
    )
    return degrees_between(ways[1:], ways[:-1])


@pytest.mark.parametrize("mirror", [False, True])
def test_fingers_take_the_bends_of_a_hand_that_rests_differently(scene, mirror):
    source = character(FINGERS)
    for name, curl in (("index1.L", -0.6), ("index2.L", -1.1), ("thumb2.L", -0.5)):
        source.pose.bones[name].rotation_quaternion = Euler((curl, 0, 0)).to_quaternion()
        source.pose.bones[name].keyframe_insert("rotation_quaternion", frame=1)
    source.pose.bones["hips"].keyframe_insert("location", frame=4)
    # Its palms face forward, and its fingers are bent already.
    rig = character(
        {
            name: (parent, x, -0.2 * (x - 0.74) ** 2 * 9, 1.44 - y)
            for name, (parent, x, y, _) in FINGERS.items()
        }
    )
    retarget(source, rig, mirror=mirror, clear_arms=False)
    side = "LR"[mirror]
    assert bends(rig, "index", side, 2) == approx(bends(source, "index", "L", 2), abs=0.5)
    assert bends(rig, "thumb", side, 2)[1] == approx(bends(source, "thumb", "L", 2)[1], abs=0.5)
    ways = [
        np.diff(heads(one, [f"index2.{own}", f"index3.{own}"], [2])[0], axis=0)
        for one, own in ((source, "L"), (rig, side))
    ]
    assert degrees_between(ways[0] * (1 - 2 * mirror, 1, 1), ways[1]) < 12


def test_rigify_takes_fingers_and_gives_them(rigify_file, scene):
    source = character(FINGERS)
    source.pose.bones["index2.L"].rotation_quaternion = Euler((-1.1, 0, 0)).to_quaternion()
    for frame in (1, 3):
        source.pose.bones["index2.L"].keyframe_insert("rotation_quaternion", frame=frame)
    rig = rigify(rigify_file)
    retarget(source, rig)
    ways = np.diff(heads(rig, [f"DEF-f_index.0{number}.L" for number in (1, 2, 3)], [2])[0], axis=0)
    assert degrees_between(*ways) == approx(np.degrees(1.1), abs=1)
    other = character(FINGERS)
    retarget(rig, other)
    assert bends(other, "index", "L", 2) == approx(bends(source, "index", "L", 2), abs=1)


def test_a_source_whose_fingers_rest_in_one_line_gives_a_relaxed_hand(scene):
    source = character({name: (parent, x, 0, z) for name, (parent, x, _, z) in FINGERS.items()})
    source.pose.bones["hips"].keyframe_insert("location", frame=3)
    rig = character(FINGERS)
    retarget(source, rig)
    assert bends(rig, "index", "L", 3)[1] == approx(22, abs=1)


def test_a_hand_relaxes_toward_its_palm_unless_it_is_posed(walker):
    rig = character(FINGERS)
    retarget(walker, rig)
    assert bends(rig, "pinky", "R", 5)[1] > bends(rig, "index", "R", 5)[1] == approx(22, abs=1)
    hand = rig.pose.bones["hand.R"]
    at_rest = hand.bone.matrix_local @ hand.matrix.inverted() @ rig.pose.bones["index3.R"].head
    assert at_rest.z < 1.425
    other = character(FINGERS)
    other.pose.bones["index2.L"].rotation_quaternion = Euler((1.4, 0, 0)).to_quaternion()
    retarget(walker, other)
    assert bends(other, "index", "L", 5)[1] == approx(80, abs=1)


@pytest.mark.parametrize("changes", [TWISTED, {"wristtwist": ("forearm", 0.61, 0.005, 1.44)}])
def test_a_twist_bone_takes_its_share_of_the_wrists_roll(scene, changes):
    source = character()
    source.pose.bones["hand.L"].rotation_quaternion = Euler((0, np.radians(80), 0)).to_quaternion()
    for frame in (1, 3):
        source.pose.bones["hand.L"].keyframe_insert("rotation_quaternion", frame=frame)
    rig = character(changes)
    retarget(source, rig)
    scene.frame_set(2)
    turns = rotations_of(
        np.array([rig.pose.bones[name].matrix for name in ("forearm.L", "wristtwist.L", "hand.L")])
    )
    assert np.degrees(quaternions.angle_between(turns[:-1], turns[1:])) == approx([40, 40], abs=2)


def test_root_motion_and_a_game_rigs_ik_bones_leave_the_body_as_it_was(walker):
    extras = {
        "ik_foot": ("root", 0.09, 0, 0.1),
        "ik_hand": ("root", 0.74, 0, 1.44),
        "knee_pole": ("root", 0.09, -0.5, 0.5),
    }
    rig = character(ROOT | extras, bare=["root", *extras])
    retarget(walker, rig)
    before = limb_places(rig)
    assert np.ptp(heads(rig, ["root"], FRAMES), axis=0).max() == 0
    retarget(walker, rig, root_motion=True)
    assert limb_places(rig) == approx(before, abs=1e-4)
    root, hips, ik_foot, foot, ik_hand, hand, pole, knee = heads(
        rig, ["root", "hips", "ik_foot.L", "foot.L", "ik_hand.R", "hand.R", "knee_pole.L", "shin.L"], FRAMES
    ).swapaxes(0, 1)
    assert root[:, :2] == approx(hips[:, :2], abs=0.1) and root[:, 2] == approx(0, abs=1e-5)
    assert np.r_[ik_foot, ik_hand] == approx(np.r_[foot, hand], abs=1e-4)
    assert np.linalg.norm(pole - knee, axis=1) == approx(0.47, abs=0.01)
    retarget(walker, character(), root_motion=True)
    assert "no root bone" in ui_state().problem


def test_a_tree_of_empties_is_a_source(scene, walker):
    empties = {bone.name: bpy.data.objects.new(bone.name, None) for bone in walker.pose.bones}
    for bone in walker.pose.bones:
        scene.collection.objects.link(empties[bone.name])
        empties[bone.name].parent = bone.parent and empties[bone.parent.name]
    for frame in range(1, 14):
        scene.frame_set(frame)
        for bone in walker.pose.bones:
            world = bone.matrix @ bone.bone.matrix_local.to_3x3().to_4x4().inverted()
            above = (
                bone.parent
                and bone.parent.matrix @ bone.parent.bone.matrix_local.to_3x3().to_4x4().inverted()
            )
            empties[bone.name].matrix_basis = above.inverted() @ world if above else world
            for path in ("location", "rotation_euler"):
                empties[bone.name].keyframe_insert(path)
    rig = character()
    retarget(list(empties.values())[3], rig, clear_arms=False)
    assert degrees_apart(limbs(walker, range(1, 14)), limb_places(rig, frames=range(1, 14))) < 0.5


def spoil_travel(rig):
    limit = rig.pose.bones["hips"].constraints.new("LIMIT_LOCATION")
    limit.use_min_x = limit.use_max_x = limit.use_min_y = limit.use_max_y = True


def spoil_arm(rig):
    limit = rig.pose.bones["upperarm.L"].constraints.new("LIMIT_ROTATION")
    limit.owner_space = "LOCAL"
    limit.use_limit_x = limit.use_limit_y = limit.use_limit_z = True


def spoil_facing(rig):
    ops.recognize_bones()
    for entry in rig.video_puppetry_mocap.bones:
        entry.bone = bpy.utils.flip_name(entry.bone)


def spoil_skin(rig):
    rig.children[0].vertex_groups["spine"].name = "root"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (spoil_travel, "does not travel"),
        (spoil_arm, "Upper Arm L"),
        (spoil_facing, "face backward"),
        (spoil_skin, 'tears at "root"'),
    ],
)
def test_a_wrong_result_is_named(walker, spoil, words):
    rig = character(ROOT | {"pelvis": ("hips", 0, 0, 0.9)}, bare=["root"])
    rig.data.bones["root"].use_deform = True
    spoil(rig)
    if spoil is spoil_skin:
        ops.recognize_bones()
        rig.video_puppetry_mocap.bones["Hips"].bone = "hips"
    retarget(walker, rig)
    assert words in ui_state().problem


def test_an_extra_pair_follows_and_the_map_is_a_preset(scene, tmp_path):
    source = character({"wag": ("hips", 0, 0.1, 0.9)})
    source.pose.bones["wag"].rotation_quaternion = Euler((0.7, 0, 0)).to_quaternion()
    for frame in (1, 3):
        source.pose.bones["wag"].keyframe_insert("rotation_quaternion", frame=frame)
    first = character({"tail": ("hips", 0, 0.1, 0.9)}, lambda part, side: f"one:{plain(part, side)}")
    ops.add_bone_pair()
    pair = first.video_puppetry_mocap.pairs[0]
    pair.source, pair.bone = "wag", "one:tail"
    ops.show_bone_map()
    assert bone_maps.shown_map(first).items() >= {"one:tail": "wag", "one:shin.R": "Shin R"}.items()
    ops.save_bone_map(filepath=str(tmp_path / "é map"))
    preset = tmp_path / "é map.json"
    second = character({"tail": ("hips", 0, 0.1, 0.9)}, lambda part, side: f"two:{plain(part, side)}")
    second.rotation_euler.z = 2
    ops.load_bone_map(filepath=str(preset))
    retarget(source, second)
    scene.frame_set(2)
    tail = second.matrix_world.to_3x3() @ second.pose.bones["two:tail"].y_axis
    assert tail[:] == approx(source.pose.bones["wag"].y_axis[:], abs=0.01)
    with pytest.raises(PuppetryError, match="is for another rig"):
        bone_maps.load_map(source, preset)
    assert not source.video_puppetry_mocap.bones
    good = preset.read_bytes()
    chance = random.Random(0)
    for data in [
        json.dumps({"format": 2}).encode(),
        b"[]",
        *(damaged(good, chance, True) for _ in range(100)),
    ]:
        preset.write_bytes(data)
        try:
            bone_maps.load_map(second, preset)
        except PuppetryError as error:
            assert "é map.json" in str(error)
        assert all(
            entry.bone in ("", *second.data.bones.keys()) for entry in second.video_puppetry_mocap.bones
        )
