"""Retargeting, stylizing, texturing, the pose pads and the user's own keys, one after another on one rig."""

import bpy
import numpy as np
import pytest
from mathutils import Euler
from pytest import approx
from support.rigs import retarget
from support.walks import walk

from puppetry.video_puppetry.blender.core import nla_stack
from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.rigs.armatures import add_armature, select_only
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.curves.keys import Keys
from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry
KEYS = (7, 37, 55)  # frames that have keys. The reaction is on the second
REACTS = approx([0, 40, 0], abs=1)


def give_walk(rig, frame=None):
    source = add_armature(bpy.context, "walk", walk(0.625, 4), False)
    bpy.context.scene.frame_set(frame or 1)
    retarget(source, rig, as_strip=frame is not None)
    bpy.data.objects.remove(source)
    select_only(bpy.context, rig)


@pytest.fixture
def kim(scene):
    """It walks, with a key on every sixth frame. Its one pose turns an arm by 40 degrees."""
    give_walk(rig := add_mannequin(bpy.context, "Kim"))
    for curve in fcurves_of(rig):
        keys = [(frame, curve.evaluate(frame)) for frame in range(1, 62, 6)]
        curve.keyframe_points.clear()
        for key in keys:
            curve.keyframe_points.insert(*key)
    scene.frame_set(1)
    ops.add_character()
    rig.video_puppetry_character.noise = 0
    rig.pose.bones["UpperArm.L"].rotation_quaternion @= Euler((0.7, 0, 0)).to_quaternion()
    ops.add_pose(name="start")
    return rig


def react(rig, lets_go=0.8):
    """For the second second of the film."""
    key = rig.video_puppetry_character.id
    samples = [
        TrackedFrame(at, {}, {key: {"body": 1, "body: start": float(0.2 < at < lets_go)}})
        for at in np.arange(31) / 30
    ]
    takes.add_take(bpy.context.scene, new_id(), Take.of((0, 0), samples), {key: rig.name}, Plan(start=1))
    ops.bake()


def arms(rig, frames=KEYS):
    return [
        bpy.context.scene.frame_set(at) or rig.pose.bones["UpperArm.L"].matrix_basis.to_quaternion()
        for at in frames
    ]


def turned(rig, before, frames=KEYS):
    return [
        np.degrees(2 * np.arccos(min(abs(a.dot(b)), 1)))
        for a, b in zip(arms(rig, frames), before, strict=True)
    ]


def travel(rig, frames=KEYS):
    return np.array([bpy.context.scene.frame_set(at) or rig.pose.bones["Hips"].head.y for at in frames])


def fix(rig):
    bpy.context.scene.frame_set(10)
    rig.pose.bones["Hips"].location.x += 0.05
    rig.pose.bones["Hips"].keyframe_insert("location")


def cycle(rig):
    for curve in fcurves_of(rig):
        curve.modifiers.new("CYCLES").mode_after = (
            "REPEAT_OFFSET" if "location" in curve.data_path else "REPEAT"
        )


@pytest.fixture
def steps(kim, tmp_path):
    (tmp_path / "walk.bvh").write_text(bvh_text(walk(0.55)))

    def mute():
        bpy.context.scene.video_puppetry.takes[0].mute ^= True

    def stylize():
        ops.stylize()
        kim.video_puppetry_mocap.slow_in = kim.video_puppetry_mocap.slow_out = 0

    return {
        "react": lambda: react(kim),
        "fix": lambda: fix(kim),
        "strip": lambda: give_walk(kim, 120),
        "texture": lambda: ops.texture_from_files(directory=str(tmp_path), files=[{"name": "walk.bvh"}]),
        "update": ops.update_texture,
        "bake-down": ops.bake_textures,
        "untexture": ops.remove_texture,
        "stylize": stylize,
        "apply": ops.apply_style,
        "unstylize": ops.remove_style,
        "mute": mute,
        "untake": lambda: ops.remove(item="TAKE"),
        "unlist": lambda: ops.edit_pads(action="REMOVE"),
        "idle": lambda: bpy.context.scene.frame_set(50) or ops.edit_pads(action="IDLE"),
    }


@pytest.mark.parametrize(
    "story",
    [
        "react fix strip",
        "react fix texture update",
        "react fix mute mute",
        "react texture bake-down",
        "texture react fix bake-down",
        "texture react untexture",
        "texture strip react update untexture",
        "texture strip bake-down react",
        "stylize react fix apply",
        "stylize react unstylize",
        "react stylize apply",
        "react untake stylize unstylize react",
        "texture react untake fix react",
        "strip fix react",
        "react idle",
        "react unlist strip",
    ],
)
def test_no_step_loses_doubles_or_hides_another(kim, steps, story):
    walked = travel(kim)
    swung = arms(kim)
    for step in story.split():
        steps[step]()
        assert travel(kim) == approx(walked, abs=0.01), step
    for _ in ("before a bake", "after one"):
        assert turned(kim, swung) == REACTS
        assert "strip" not in story or travel(kim, [170])[0] < walked[-1] - 1.5
        ops.bake()


def test_a_pose_that_is_held_when_a_take_ends_lets_go_of_the_walk(kim):
    before = arms(kim)
    react(kim, lets_go=9)
    assert turned(kim, before) == REACTS


def test_a_cycle_goes_on_under_a_take_and_under_a_few_textured_frames(kim, steps):
    cycle(kim)
    walked = travel(kim, frames := (31, 151, 241))
    for step in ("react", "untake"):
        steps[step]()
        assert travel(kim, frames) == approx(walked, abs=0.01)
    ops.add_texture()
    layer = kim.video_puppetry_texture.layer
    layer.use_range = True
    layer.first = 8
    layer.last = 18
    for step in ("texture", "bake-down"):
        steps[step]()
        assert travel(kim, frames) == approx(walked, abs=0.01)


def test_a_pose_is_replaced_on_a_frame_where_it_is_performed(scene, kim):
    before = arms(kim)
    react(kim)
    scene.frame_set(37)
    kim.pose.bones["UpperArm.L"].rotation_quaternion @= Euler((np.radians(6), 0, 0)).to_quaternion()
    ops.edit_pose(action="REPLACE")
    assert turned(kim, before) == approx([0, 46, 0], abs=1)


def test_keyed_lip_sync_stays_and_a_renamed_bone_is_reported(scene, kim):
    kim.children[0].shape_key_add()
    talk = kim.children[0].shape_key_add(name="talk")
    talk.value = 0
    ops.add_shape_faces()
    for frame, talk.value in ((1, 0), (20, 0.8), (40, 0)):
        talk.keyframe_insert("value", frame=frame)
    kim.pose.bones["UpperArm.L"].name = "Arm"
    react(kim)
    scene.frame_set(20)
    assert (talk.value, 'no bone "UpperArm.L"' in scene.video_puppetry.notes) == (approx(0.8, abs=0.01), True)


def test_a_strip_still_plays_after_an_action_is_retargeted(scene):
    give_walk(rig := add_mannequin(bpy.context, "Kim"), 120)
    placed = travel(rig, [170])
    give_walk(rig)
    assert (travel(rig, [170]), travel(rig)[-1] < -2) == (approx(placed), True)


def stack_of(rig):
    data = rig.animation_data
    tracks = [
        (track.name, [(s.action, s.blend_type, s.mute) for s in track.strips]) for track in data.nla_tracks
    ]
    return tracks, data.action, data.action_blend_type, data.action_influence, data.use_nla


@pytest.mark.parametrize("story", ["", "react", "react fix", "texture react fix", "strip fix"])
def test_an_edit_that_fails_leaves_the_stack_and_the_motion_as_they_were(scene, kim, steps, story):
    for step in story.split():
        steps[step]()
    before = (stack_of(kim), set(bpy.data.actions), travel(kim).tolist(), arms(kim))
    with pytest.raises(ZeroDivisionError), nla_stack.editing(scene, kim, nla_stack.Layer.TEXTURE):
        nla_stack.push_down(kim, nla_stack.TEXTURED_KEYS)
        lift = {('pose.bones["Hips"].location', 1): Keys(np.zeros(1), np.ones(1))}
        nla_stack.set_layer_keys(kim, "Half Made", lift)
        with nla_stack.keying_alone(kim, "Also Half Made", keeps_keys=False):
            raise ZeroDivisionError
    assert (stack_of(kim), set(bpy.data.actions), travel(kim).tolist(), arms(kim)) == before


@pytest.mark.parametrize(
    ("first", "second", "advice"),
    [
        ("texture", give_walk, "Bake them down first, or use As Strip"),
        ("stylize", give_walk, "Press Apply or Remove"),
        ("stylize", lambda rig: give_walk(rig, 120), "Press Apply or Remove"),
        ("stylize texture", lambda _: ops.apply_style(), "Bake them down or remove them"),
        ("stylize texture", lambda _: ops.remove_style(), "Bake them down or remove them"),
    ],
)
def test_a_workflow_that_another_is_in_the_way_of_is_refused_with_advice(kim, steps, first, second, advice):
    for step in first.split():
        steps[step]()
    before = stack_of(kim)
    with pytest.raises(RuntimeError, match=advice):
        second(kim)
    assert stack_of(kim) == before


def test_the_cartoon_layer_goes_under_a_performance_that_replaces_the_arm(kim, steps):
    kim.video_puppetry_character.adds = False
    steps["stylize"]()
    react(kim)
    performed = arms(kim)
    kim.video_puppetry_mocap.cartoon = 3
    assert [track.name for track in kim.animation_data.nla_tracks] == ["Stylized", "Cartoon", "Performance"]
    assert turned(kim, performed) == approx([0, 0, 0], abs=0.1)
