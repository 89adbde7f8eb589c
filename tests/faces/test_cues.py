"""Mouth cues in Blender: finding and correcting them, and keying a 3D face from them."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx
from support.figures import drawn_figures
from support.figures.faces import CUES, add_line, mark, shape_at
from support.figures.measuring import add_drawing
from support.production import bring, find, reopen

from puppetry.video_puppetry.blender.baking import bake
from puppetry.video_puppetry.blender.core import nla
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import sounds, takes
from puppetry.video_puppetry.blender.rigs.armatures import select_only
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.sound.visemes import speaking_keys
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry
ART = drawn_figures.person()[0]
FRAMES = {shape: 1 + round(24 * (start + 0.1)) for start, shape in CUES[1:]}
OCULUS = [f"viseme_{name}" for name in ("sil", "PP", "FF", "SS", "nn", "aa", "E", "I", "O", "U")]
ARKIT = [
    "jawOpen",
    "mouthPucker",
    "mouthFunnel",
    "mouthPressLeft",
    "mouthPress_R",
    "mouthRollLower",
    "browDownLeft",
]
VROID = [f"Face.M_F00_000_00_Fcl_MTH_{name}" for name in ("Close", "A", "I", "U", "E", "O", "Joy")]


@pytest.fixture
def kid(scene, tmp_path):
    obj = add_drawing(drawn_figures.saved(tmp_path, "kid", ART))
    mark(obj, ART)
    return obj


def shapes(first, last):
    return "".join(shape_at(frame) for frame in range(first, last + 1))


def test_cues_are_corrected_one_by_one_and_undone(kid, scene, tmp_path):
    add_line(tmp_path, kid, [(0, "X"), (1, "C"), (1.25, "D"), (1.5, "X")]).start = 0.5
    assert shapes(36, 49) == "XCCCCCCDDDDDDX"
    scene.frame_set(39)
    bpy.ops.ed.undo_push()
    ops.set_cue(shape="A")
    assert shapes(36, 49) == "XCCAAAADDDDDDX"
    scene.frame_set(40)
    ops.jump_to_cue(forward=True)
    assert scene.frame_current == 43
    ops.move_cue(frames=-1)
    assert scene.frame_current == 42 and shapes(36, 49) == "XCCAAADDDDDDDX"
    scene.frame_set(40)
    ops.move_cue(frames=-1)
    with pytest.raises(RuntimeError, match="no frame to move it to"):
        ops.move_cue(frames=-1)
    ops.remove_cue()
    assert shapes(36, 49) == "XCCCCCDDDDDDDX"
    scene.frame_set(2)
    assert not ops.set_cue.poll()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert shapes(36, 49) == "XCCCCCCDDDDDDX"


def test_no_closure_is_lost_at_a_lower_rate_but_an_old_film_plays_as_it_did(kid, scene, tmp_path):
    starts = 1 + 0.27 * np.arange(5)
    cues = [(0, "D"), *(cue for start in starts.tolist() for cue in ((start, "A"), (start + 1 / 24, "D")))]
    stored = add_line(tmp_path, kid, cues)
    scene.render.fps = 12
    bake(scene)
    assert shapes(10, 30).count("DA") == 5
    stored.property_unset("keeps_closures")
    bake(scene)
    assert shapes(10, 30).count("DA") == 3


def test_a_voice_moves_by_loudness_until_it_is_listened_to(kid, scene, tmp_path):
    stored = add_line(tmp_path, kid, None)
    assert set(shapes(20, 40)) <= set("XBCD") and shape_at(28) == "D"
    stored.language = "OTHER"
    ops.sync_lips()
    cues = json.loads(stored.cues)
    assert cues[0] == [0, "X"] and cues[-1][1] == "X" and not scene.video_puppetry.is_stale


def make_kim(names):
    rig = add_mannequin(bpy.context, "Kim")
    rig.children[0].shape_key_add()
    for name in names:
        rig.children[0].shape_key_add(name=name).value = 0
    return rig


def values(frame):
    bpy.context.scene.frame_set(frame)
    keys = find("Kim").children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.shape_keys
    return {key.name: round(key.value, 2) for key in keys.key_blocks[1:] if abs(key.value) > 0.02}


@pytest.mark.parametrize(
    ("kind", "names", "strongest"),
    [
        ("local", OCULUS + ARKIT, {"A": "viseme_PP", "D": "viseme_aa", "F": "viseme_U", "G": "viseme_FF"}),
        (
            "override",
            ARKIT,
            {"A": "mouthPressLeft", "D": "jawOpen", "F": "mouthPucker", "G": "mouthRollLower"},
        ),
        ("local", VROID, {"A": VROID[0], "B": VROID[2], "D": VROID[1], "F": VROID[3]}),
    ],
)
def test_cues_drive_shape_keys_by_their_names(scene, tmp_path, kind, names, strongest):
    make_kim(names)
    add_line(tmp_path, find(bring(kind, "Kim", tmp_path)))
    reopen(tmp_path / "shot.blend")
    shown = {shape: values(FRAMES[shape]) for shape in strongest}
    assert {shape: max(keys, key=keys.get) for shape, keys in shown.items()} == strongest
    assert values(5) == values(100) == {} and strongest["D"] not in shown["A"]
    bpy.context.scene.frame_set(FRAMES["D"])
    sounds.active_sound(bpy.context.scene).character = None
    assert values(FRAMES["D"]) == {} and not nla.strip_named(
        find("Kim").children[0].data.shape_keys, nla.LIP_SYNC
    )


@pytest.mark.parametrize(
    "names", ["aiueo", "あいうえお", ["aa", "ih", "ou"], ["vrc.v_PP", "vrc.v_aa"], ["Mouth_Open"]]
)
def test_other_names_of_shape_keys_are_known(names):
    assert speaking_keys(["Basis", "blink", *names]).keys() == set(names)


def test_speech_adds_to_a_face_from_the_pads_and_to_keys_by_hand(scene, tmp_path):
    rig = make_kim(["smile", "jawOpen", "mouthPucker"])
    keys = rig.children[0].data.shape_keys
    keys.key_blocks["mouthPucker"].value = 0.1
    keys.key_blocks["mouthPucker"].keyframe_insert("value", frame=1)
    own_action = keys.animation_data.action
    stored = add_line(tmp_path, rig)
    assert values(FRAMES["F"])["mouthPucker"] == approx(0.9, abs=0.02) and values(5) == {"mouthPucker": 0.1}
    stored.mute = True
    assert keys.animation_data.action == own_action and not keys.animation_data.nla_tracks
    stored.mute = False
    select_only(bpy.context, rig)
    scene.frame_set(1)
    ops.add_character()
    ops.add_shape_faces()
    key = rig.video_puppetry_character.id
    samples = [
        TrackedFrame(time, {}, {key: {"face": 1, "face: smile": 1, "face: jawOpen": 0.2}})
        for time in range(7)
    ]
    takes.add_take(scene, new_id(), Take.of((0, 0), samples), {key: rig.name}, Plan())
    bake(scene)
    assert values(FRAMES["D"]) == approx({"smile": 1, "jawOpen": 0.82, "mouthPucker": 0.1}, abs=0.02)


def test_a_character_that_cannot_speak_is_named(scene, tmp_path):
    rig = make_kim(["smile"])
    add_line(tmp_path, rig)
    assert '"Kim" has no shape keys to speak with' in scene.video_puppetry.notes
    rig.children[0].shape_key_add(name="jawOpen").driver_add("value")
    assert any("has a driver" in note for note in bake(scene))
