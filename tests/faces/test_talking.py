"""Make It Talk on flat, jointed and bendable puppets, judged by the evaluated objects and their pictures."""

import bpy
import cv2
import numpy as np
import pytest
from pytest import approx
from support import films, layered
from support.blender import steps_of
from support.figures import drawn_figures
from support.figures.faces import KID_FACE, add_line, features, mark, shape_at
from support.figures.measuring import add_drawing, import_clip, retarget
from support.library import text_of
from support.production import bring, duplicate, find, reopen
from support.takes import add, add_effect, problems, record, shown

import puppetry
from puppetry.operators.puppets.face import make_it_talk
from puppetry.video_puppetry.blender.baking import bake
from puppetry.video_puppetry.blender.core.images import image_rgba
from puppetry.video_puppetry.blender.film import read_scene, timeline
from puppetry.video_puppetry.blender.puppets import cast, pieces
from puppetry.video_puppetry.blender.puppets.cutouts import cut_again
from puppetry.video_puppetry.blender.puppets.face_settings import features_of, mouth_piece
from puppetry.video_puppetry.blender.puppets.skins import art_of, placed_art
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of
from puppetry.video_puppetry.film.player import Player
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.vision.builder.cut_figure import CutFigure

ops = bpy.ops.video_puppetry
ART = drawn_figures.person()[0]
MIDDLES = {shape: 1 + round(24 * (1.1 + 0.2 * index)) for index, shape in enumerate("ABCDEFGHX")}


@pytest.fixture
def kid(scene, tmp_path):
    return add_drawing(drawn_figures.saved(tmp_path, "kid", ART))


def spot(obj):
    return complex(*obj.matrix_world.translation.xz)


def ink_left(obj):
    """How many dark pixels the shown art has where its features were drawn."""
    art = placed_art(obj)
    shown_art = image_rgba(obj.video_puppetry.art)
    is_dark = (shown_art[..., :3].max(2) < 0.55) & (shown_art[..., 3] > 0.2)
    centres = [art.pixel(feature.centre) for feature in features_of(obj)]
    return sum(
        is_dark[int(c.imag) - 9 : int(c.imag) + 9, int(c.real) - 18 : int(c.real) + 18].sum() for c in centres
    )


def blinks(frames):
    return [frame for frame in frames if len(features(" Eyelid", frame)) == 2]


@pytest.mark.parametrize("kind", ["local", "override"])
def test_a_flat_puppet_speaks_each_cue_and_blinks_without_the_add_on(kid, tmp_path, kind):
    drawn = art_of(kid)
    mark(find(bring(kind, "kid", tmp_path)), ART)
    add_line(tmp_path, find("kid"))
    reopen(tmp_path / "shot.blend")
    assert ink_left(find("kid")) == 0
    assert np.array_equal(art_of(find("kid")), drawn)
    assert {shape: shape_at(frame) for shape, frame in MIDDLES.items()} == {shape: shape for shape in MIDDLES}
    shut = blinks(range(1, 145))
    assert 2 <= len(shut) <= 9 and shut[0] > 12
    assert not features(" Eye.", shut[0]) and len(features(" Eye", 1)) == 2
    mouth = features(" Mouth ", MIDDLES["D"])[0].name
    puppetry.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    seen = []
    for shape in "DA":
        bpy.context.scene.frame_set(MIDDLES[shape])
        seen.append(not find(mouth).hide_render)
    puppetry.register()
    assert seen == [True, False]


def test_at_rest_only_the_mouth_differs_and_the_compositor_draws_it_as_cycles_does(kid, scene, tmp_path):
    ops.set_up_stage()
    films.set_size(240, 240)
    kid.scale = 9, 1, 9
    kid.location.z = -7
    bake(scene)
    before = films.still(1).astype(int)
    mark(kid, ART)
    kid.video_puppetry.nod = 0
    add_line(tmp_path, kid)
    rows, columns = np.nonzero(np.abs(films.still(1) - before).max(2) > 40)
    middle = spot(features(" Mouth ", 1)[0]).conjugate() * 30 + 120 + 120j
    assert len(rows) and np.abs(columns + 1j * rows - middle).max() < 36
    wide = films.still(MIDDLES["D"])
    assert np.count_nonzero(wide.max(2) < 110) > np.count_nonzero(before.max(2) < 110) + 200
    assert films.psnr(wide, films.cycles(MIDDLES["D"], samples=16)) > 34


def test_undo_and_remove_face_give_the_drawing_back(kid, scene):
    drawn = image_rgba(kid.video_puppetry.art)
    images = len(bpy.data.images)
    bpy.ops.ed.undo_push()
    mark(kid, ART)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert np.array_equal(image_rgba(find("kid").video_puppetry.art), drawn) and not features("", 1)
    bpy.ops.ed.redo()
    assert shape_at(1) == "X" and ink_left(find("kid")) == 0
    ops.remove_face()
    assert np.array_equal(image_rgba(find("kid").video_puppetry.art), drawn) and not features("", 1)
    assert len(bpy.data.images) == images


def test_settings_move_and_tint_the_mouth_and_a_new_cut_keeps_the_face(kid):
    mark(kid, ART)
    settings = kid.video_puppetry
    (mouth,) = features(" Mouth ", 1)
    place, size = spot(mouth), mouth.scale.x
    settings.mouth_offset = 0, -0.5
    settings.mouth_size = 2
    settings.mouth_color = 1, 0, 0
    (mouth,) = features(" Mouth ", 1)
    assert (spot(mouth) - place, mouth.scale.x) == approx((-1j * size, 2 * size), abs=2e-3)
    line = image_rgba(mouth.data.materials[0].node_tree.nodes.active.image)
    assert line[line[..., 3] > 0.9].mean(0) == approx((1, 0, 0, 1), abs=0.02)
    cut_again(kid)
    assert ink_left(kid) == 0
    copy = duplicate(kid)
    bake(bpy.context.scene)
    assert {obj.parent for obj in features(" Mouth ", 1)} == {kid, copy}


def test_a_still_puppet_nods_only_as_it_speaks_and_can_be_placed_by_hand(kid, scene, tmp_path):
    mark(kid, ART)
    assert kid.animation_data is None
    add_line(tmp_path, kid)
    kid.location.x = 2
    turns = []
    for frame in range(1, 145):
        scene.frame_set(frame)
        turns.append(abs(np.degrees(kid.rotation_euler.y)))
    assert max(turns[:22]) == 0 and 0.4 < max(turns) < 3 and turns[-1] < 0.05
    assert kid.location.x == 2


def test_layers_talk_with_a_head_that_nods_on_its_pin(scene, tmp_path):
    paints, _ = layered.character()
    root = add_drawing(layered.write_layered(tmp_path / "kid.ora", paints))
    mark(root, layered.art_of(paints).flattened(), (200 + 138j, 178 + 100j, 222 + 100j))
    add_line(tmp_path, root)
    assert mouth_piece(root) == find("mouth")
    assert not any(
        image_rgba(find(name).video_puppetry.art)[..., 3].max() > 0.1 for name in ("mouth", "left eye")
    )
    assert shape_at(MIDDLES["F"]) == "F" and blinks(range(1, 145))
    scene.frame_set(1)
    assert spot(features(" Mouth ", 1)[0]) == approx(spot(find("mouth")), abs=0.02)
    turns = dict.fromkeys(("head", "body"), 0)
    for frame in range(24, 70):
        scene.frame_set(frame)
        turns = {name: max(turns[name], abs(find(name).rotation_euler.y)) for name in turns}
    assert turns["body"] == 0 and 2 < np.degrees(turns["head"]) < 10


def test_a_head_that_is_cut_off_takes_the_face_with_it(kid, scene):
    mark(kid, ART)
    kid.video_puppetry.mood = "SAD"
    before = spot(features(" Mouth ", 1)[0])
    loop = [(0.3, 0.05), (0.7, 0.05), (0.7, 0.3), (0.3, 0.3)]
    pieces.add_pieces(scene, kid, CutFigure.whole(art_of(kid)).cut_along(loop))
    head = find("kid Piece 1")
    assert mouth_piece(kid) == head and head.video_puppetry.mood == "SAD" and not kid.video_puppetry.face
    assert ink_left(head) == 0
    assert spot(features(" Mouth ", 1)[0]) == approx(before, abs=0.01)


def test_on_a_bent_drawing_the_face_stays_on_the_head_which_nods(kid, scene, tmp_path):
    ops.add_skeleton()
    mark(kid, ART)
    add_line(tmp_path, kid)
    head = rig_of(kid).pose.bones["Head"]

    def on_head(frame):
        (mouth,) = features(" Mouth ", frame)
        return np.array((rig_of(kid).matrix_world @ head.matrix).inverted() @ mouth.matrix_world.translation)

    rest = on_head(1)
    leans = [(on_head(frame), np.degrees(head.y_axis.x)) for frame in range(24, 70, 2)]
    assert 2 < max(abs(lean) for _, lean in leans) < 10
    (tmp_path / "walk.bvh").write_text(text_of("walk"))
    retarget(import_clip(tmp_path / "walk.bvh"), kid)
    bake(scene)
    assert np.abs([on_head(frame) - rest for frame in (10, 30, 45)]).max() < 2e-3
    assert abs(spot(features(" Mouth ", 45)[0]).real) > 0.8


def test_a_worn_drawing_speaks_with_its_own_face_and_a_card_changes_the_mood(kid, scene, tmp_path):
    other = add_drawing(drawn_figures.saved(tmp_path, "other", cv2.flip(ART, 1)))
    mark(other, cv2.flip(ART, 1), [419 - pixel.conjugate() for pixel in KID_FACE])
    mark(kid, ART)
    add_line(tmp_path, kid)
    card, tear = add("sun", "bee")
    add_effect("StateSwap", character=kid, drawing=other, trigger=card)
    add_effect("ChangeMood", character=kid, trigger=tear)
    record({"sun": shown(1.3, 1.5), "bee": shown(4, 5)}, 6)
    assert not problems()
    (worn,) = features(" Mouth ", MIDDLES["C"])
    assert (worn.data.name, worn.parent) == ("other Mouth C", kid)
    happy, sad = (features(" Mouth ", frame)[0] for frame in (80, 110))
    assert happy != sad and shape_at(80) == shape_at(110) == "X"


def test_a_performance_shows_what_the_bake_keys_and_the_microphone_opens_the_mouth(kid, scene, tmp_path):
    mark(kid, ART)
    add_line(tmp_path, kid)
    data = read_scene.read_scene_data(scene, timeline.span_of(scene), read_scene.read_cast(scene), [])
    times = np.arange(144) / 24
    baked = Player(data, {}).play(times, {}, {})
    player = Player(data, {})
    live = [player.play(times[[index]], {}, {}) for index in range(len(times))]
    for key, part in baked.parts.items():
        assert [film[key].visible[0] for film in live] == part.visible.tolist()
        assert [film[key].turn[0] for film in live] == approx(part.turn.tolist(), abs=1e-9)
    film = player.play(np.array([6.5]), {}, {}, {kid.video_puppetry.id: 0.9})
    assert [part.sprite.shape for key, part in film.parts.items() if "Mouth" in key and part.visible[0]] == [
        "D"
    ]


def test_bad_clicks_are_explained_and_esc_with_no_mark_changes_nothing(kid, scene):
    with steps_of(make_it_talk) as user:
        user.click((0.02, 0.02))
        assert "off the drawing" in user.activity.view.title
        user.ask(Request.STOP)
    assert not user.activity.changed_file and not kid.video_puppetry.face
    add_effect("ChangeMood", character=kid, trigger=add("sun"))
    bake(scene)
    assert "Make It Talk" in problems()[0]
    cast.choose(scene, kid)
    assert not ops.remove_face.poll()
