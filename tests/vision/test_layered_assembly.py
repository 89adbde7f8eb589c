"""Layers, and sets of pictures, become one jointed character."""

import random
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.footage import drawing
from support.layered import ARM_POSES, SIZE, Paint, art_of, block, capsule, character, grouped, write_pictures

from puppetry.vision.images import list_images, read_image
from puppetry.vision.layers.assembly import assemble
from puppetry.vision.layers.reading import art_of_pictures

INK = 30, 30, 30


def parents_in(pieces):
    return {one.layer.name: None if one.parent is None else pieces[one.parent].layer.name for one in pieces}


def assemble_unnamed(art):
    """Assemble art with its names taken off, and put them back."""
    unnamed = {replace(layer, name="?"): layer for layer in art.layers}
    return [replace(one, layer=unnamed[one.layer]) for one in assemble(replace(art, layers=tuple(unnamed)))]


@pytest.mark.parametrize("pose", ARM_POSES)
@pytest.mark.parametrize("join", [assemble, assemble_unnamed])
def test_the_overlaps_give_the_tree_and_the_pins(pose, join):
    paints, truth = character(pose)
    pieces = join(art_of(paints))
    assert list(parents_in(pieces).items()) == [(name, parent) for name, (parent, _) in truth.items()]
    assert max(abs(one.pin - truth[one.layer.name][1]) for one in pieces) < 8


def test_pins_are_in_the_pixels_of_a_large_canvas():
    paints, truth = character()
    large = [replace(one, pixels=cv2.resize(one.pixels, None, fx=4, fy=4), left=-90) for one in paints]
    pieces = assemble(art_of(large, (1600, 2080)))
    assert max(abs(one.pin + 90 - 4 * truth[one.layer.name][1]) for one in pieces) < 4 * 8


@pytest.mark.parametrize("pose", ARM_POSES)
def test_groups_that_follow_the_joints_give_the_same_tree(pose):
    """The two legs, and the two eyes, share a group without one carrying the other."""
    paints, truth = character(pose)
    wanted = {name: parent for name, (parent, _) in truth.items()}
    assert parents_in(assemble_unnamed(art_of(grouped(paints)))) == wanted


def test_a_group_overrules_the_overlaps():
    paints = grouped(character()[0])
    paints[2].members.append(capsule("pendant", 200 + 230j, 200 + 230j, 9, INK))
    assert parents_in(assemble(art_of(paints)))["pendant"] == "head"


def test_a_large_head_with_hair_hangs_from_a_small_body():
    paints = [
        capsule("hair", 200 + 150j, 200 + 190j, 125, INK),
        capsule("leg a", 185 + 380j, 180 + 460j, 12, INK),
        capsule("leg b", 205 + 380j, 220 + 460j, 12, INK),
        capsule("body", 200 + 300j, 200 + 350j, 45, INK),
        capsule("arm", 232 + 305j, 290 + 350j, 10, INK),
        capsule("head", 200 + 170j, 200 + 170j, 105, INK),
        capsule("eye a", 160 + 170j, 160 + 170j, 22, INK),
        capsule("pupil", 162 + 172j, 162 + 172j, 8, INK),
        capsule("eye b", 240 + 170j, 240 + 170j, 22, INK),
        capsule("halo", 170 + 8j, 230 + 8j, 4, INK),
    ]
    wanted = ["head", "body", "body", None, "body", "body", "head", "eye a", "head", "hair"]
    assert list(parents_in(assemble_unnamed(art_of(paints))).values()) == wanted


def test_a_plain_background_is_left_out_and_scenery_carries_nothing():
    paints, truth = character()
    paper = block("paper", 0, 0, *SIZE, (250, 250, 250, 255))
    wanted = {name: parent for name, (parent, _) in truth.items()}
    assert parents_in(assemble(art_of([paper, *paints]))) == wanted
    assert parents_in(assemble(art_of([paper]))) == {"paper": None}
    paper.pixels[400:, :, :3] = 90
    assert parents_in(assemble(art_of([paper, *paints]))) == wanted | {"paper": "body"}


def test_hidden_layers_are_kept_and_carry_nothing_visible():
    paints, truth = character()
    sketch = capsule("sketch", 200 + 150j, 200 + 380j, 150, INK, is_visible=False)
    paints.insert(7, capsule("open mouth", 200 + 140j, 200 + 140j, 14, INK, is_visible=False))
    wanted = {name: parent for name, (parent, _) in truth.items()} | {"sketch": "body", "open mouth": "head"}
    assert parents_in(assemble_unnamed(art_of([sketch, *paints]))) == wanted


def test_any_layers_make_one_tree():
    chance = random.Random(0)

    def stack(depth):
        for _ in range(chance.randint(1, 4)):
            name = chance.choice(["hand", "arm", "body", "head", "eye", "?"])
            box = [chance.randint(-20, 60) for _ in "xy"] + [chance.choice([1, 4, 15, 40, 90]) for _ in "wh"]
            one = (
                Paint(name, members=list(stack(depth - 1)))
                if depth and chance.random() < 0.4
                else block(name, *box)
            )
            yield replace(one, is_visible=chance.random() < 0.8)

    for _ in range(150):
        pieces = assemble(art_of(list(stack(2)), (60, 60)))
        assert [one.parent for one in pieces].count(None) == 1
        for piece in pieces:
            height, width = piece.layer.pixels.shape[:2]
            assert -1 <= piece.pin.real - piece.layer.left <= width
            assert -1 <= piece.pin.imag - piece.layer.top <= height
            for _ in pieces:
                if piece.parent is not None:
                    assert pieces[piece.parent].layer.is_visible or not piece.layer.is_visible
                    piece = pieces[piece.parent]
            assert piece.parent is None


def art_in(folder):
    return art_of_pictures({path.stem: read_image(path) for path in list_images(folder)})


@pytest.mark.parametrize(
    "pattern", ["kim_{from_front:04}_{name}.png", "Kim 2-{from_back}.png", "{from_front:03} {name}.png"]
)
def test_numbers_in_names_give_the_order_from_either_end(pattern, tmp_path):
    paints = [block("paper", 0, 0, *SIZE), *character("over body")[0]]
    write_pictures(tmp_path, paints, pattern)
    art = art_in(tmp_path)
    assert (np.array_equal(art.flattened(), art_of(paints).flattened()), art.warnings) == (True, ())


def test_without_numbers_details_are_on_top_and_the_guess_is_named(tmp_path):
    paints, truth = character()
    write_pictures(tmp_path, paints)
    art = art_in(tmp_path)
    names = [layer.name for layer in art.layers]
    assert (names.index("head") < names.index("left eye"), "guessed" in art.warnings[0]) == (True, True)
    assert parents_in(assemble(art)) == {name: parent for name, (parent, _) in truth.items()}


def test_photoshops_names_give_groups():
    body, head, eye = (one.pixels for one in character()[0][2:5])
    art = art_of_pictures({"a_0000_body": body, "a_0000s_0000_eye": eye, "a_0000s_0001_head": head})
    assert [(one.name, one.groups) for one in art.layers] == [("body", ()), ("head", (0,)), ("eye", (0,))]


def centred(name):
    picture = cv2.resize(drawing(name), None, fx=0.5, fy=0.5)
    left, top = (np.array(SIZE) - picture.shape[1::-1]) // 2
    return art_of([Paint(name, picture, left, top)]).flattened()


NOT_LAYERS = {
    "characters": lambda: [centred("bee"), centred("snail")],
    "frames": lambda: [art_of(character(pose)[0]).flattened() for pose in ARM_POSES],
    "a rolling ball": lambda: [capsule("", x + 99j, x + 99j, 30, INK).pixels for x in range(50, 300, 50)],
    "apart": lambda: [character()[0][at].pixels for at in (0, 3, 11)],
    "photos": lambda: [block("", 0, 0, *SIZE).pixels] * 3,
    "two sizes": lambda: [character()[0][2].pixels, character()[0][3].pixels[1:]],
    "one": lambda: [centred("bee")],
}


@pytest.mark.parametrize("kind", NOT_LAYERS)
def test_other_sets_of_pictures_are_not_layers(kind):
    assert art_of_pictures({str(at): picture for at, picture in enumerate(NOT_LAYERS[kind]())}) is None


def test_two_legs_that_overlap_in_a_side_view_both_hang_from_the_body():
    paints = [
        capsule("far", 205 + 290j, 215 + 470j, 16, (90, 50, 20)),
        capsule("near", 195 + 290j, 190 + 470j, 16, (130, 70, 30)),
        capsule("trunk", 200 + 150j, 200 + 250j, 70, (50, 60, 200)),
    ]
    assert parents_in(assemble_unnamed(art_of(paints))) == {"far": "trunk", "near": "trunk", "trunk": None}
