"""A user's own mouths, from the printed page, another sheet, layers and files. The photos are simulated."""

import re
from xml.etree import ElementTree

import bpy
import cv2
import numpy as np
import pytest
from pytest import approx
from support import layered
from support.figures import drawn_figures
from support.figures.faces import add_line, features, mark
from support.figures.measuring import add_drawing
from support.production import bring, find, reopen

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.blender.core.images import image_rgba
from puppetry.vision.face.mouth_page import page_svg
from puppetry.vision.face.own_mouths import mouths_on_sheet
from puppetry.vision.images import write_image

ops = bpy.ops.video_puppetry
ART = drawn_figures.person()[0]
HEIGHTS = dict(zip("ABCDEFGHX", (4, 14, 24, 44, 34, 19, 9, 29, 1), strict=True))  # for a width of 50


def draw_mouth(picture, shape, middle, half_width):
    axes = round(half_width), round(half_width * HEIGHTS[shape] / 100)
    cv2.ellipse(picture, (round(middle.real), round(middle.imag)), axes, 0, 0, 360, (60, 30, 30, 255), 3)


def aspects(cells):
    boxes = {shape: cv2.boundingRect(np.uint8(cell[..., 3] > 100)) for shape, cell in cells.items()}
    return {shape: 100 * height / width for shape, (_, _, width, height) in boxes.items()}


def drawn_page(shapes, zoom=5):
    """The page as its own SVG has it, with mouths drawn between the ticks."""
    page = np.full((279 * zoom, 210 * zoom, 3), 255, np.uint8)
    paths = list(ElementTree.fromstring(page_svg()).iter("{http://www.w3.org/2000/svg}path"))
    for path in paths[:4]:
        left, top, size = map(float, re.findall(r"[\d.]+", path.get("transform")))
        for column, row in np.array(re.findall(r"M(\d) (\d)", path.get("d")), int):
            x, y = (
                np.round(zoom * (start + size * np.array([bit, bit + 1]))).astype(int)
                for start, bit in ((left, column), (top, row))
            )
            page[y[0] : y[1], x[0] : x[1]] = 0
    for shape, path in zip(HEIGHTS, paths[4:], strict=True):
        frame, lips, _, left, right = zoom * np.array(re.findall(r"M([\d.]+) ([\d.]+)", path.get("d")), float)
        cv2.rectangle(page, frame.astype(int), frame.astype(int) + 54 * zoom, (136, 136, 136), 2)
        if shape in shapes:
            draw_mouth(page, shape, complex((left[0] + right[0]) / 2, lips[1]), (right[0] - left[0]) / 2)
    return page


def photographed(page):
    """Sideways on a table, in perspective and in uneven, warm light."""
    height, width = page.shape[:2]
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = cv2.getPerspectiveTransform(
        corners, np.float32([(90, 1110), (160, 100), (1480, 60), (1560, 1150)])
    )
    photo = cv2.warpPerspective(page, matrix, (1650, 1220), borderValue=(50, 80, 120))
    light = np.linspace(0.55, 0.95, 1650)[:, None] * (0.85, 0.95, 1)
    noise = np.random.default_rng(0).normal(0, 2.5, (1220, 1650, 1))
    return np.clip(cv2.GaussianBlur(photo, (0, 0), 0.8) * light + noise, 0, 255).astype(np.uint8)


def test_a_photo_of_the_page_gives_each_box_its_shape_at_the_size_of_the_ticks():
    cells = mouths_on_sheet(photographed(drawn_page("ACDFX")), "page.jpg")
    assert aspects(cells) == approx({shape: HEIGHTS[shape] + 4 for shape in "ACDFX"}, abs=3)
    assert cv2.boundingRect(np.uint8(cells["X"][..., 3] > 100))[::2] == approx((78, 165), abs=5)
    assert cells["D"][128, 160] == approx((255, 255, 255, 255), abs=12)  # teeth stay white
    assert not cells["D"][:80, :, 3].any()


@pytest.mark.parametrize("paper", [(235, 240, 245), (0, 0, 0, 0)])
def test_any_sheet_is_read_in_rows(paper):
    sheet = np.full((500, 900, len(paper)), paper, np.uint8)
    for index, shape in enumerate("ABCDEF"):
        draw_mouth(sheet, shape, complex(150 + 290 * (index % 3), 130 + 220 * (index // 3) - 9 * index), 80)
    assert aspects(mouths_on_sheet(sheet, "sheet")) == approx(
        {one: HEIGHTS[one] + 3 for one in "ABCDEF"}, abs=3
    )
    with pytest.raises(PuppetryError, match="has 3 separate drawings"):
        mouths_on_sheet(sheet[:220], "sheet")


def mouth_layers(names, shown="X"):
    for name, shape in names.items():
        pixels = np.zeros((*layered.SIZE[::-1], 4), np.uint8)
        draw_mouth(pixels, shape, 200 + 138j, 60)
        yield layered.Paint(name, pixels, is_visible=shape in shown)


def shown_aspect(frame):
    image = features(" Mouth ", frame)[0].data.materials[0].node_tree.nodes.active.image
    return aspects({"": 255 * image_rgba(image)})[""]


@pytest.mark.parametrize(
    ("kind", "suffix", "names"),
    [
        ("local", ".psd", {"Mouth_rest": "X", "Mouth_MBP": "A", "Mouth_AI": "D"}),
        ("override", ".png", {"kid X": "X", "kid A": "A", "kid D": "D"}),
        ("local", ".kra", {"Neutral": "X", "M": "A", "Aa": "D"}),
    ],
)
def test_named_layers_and_files_speak_with_the_nearest_shapes_standing_in(
    scene, tmp_path, kind, suffix, names
):
    mark(add_drawing(drawn_figures.saved(tmp_path, "kid", ART)), ART)
    bring(kind, "kid", tmp_path)
    ops.gather_puppets()
    add_line(tmp_path, find("kid"))
    folder = tmp_path / "mouths é"
    folder.mkdir()
    if suffix == ".png":
        layered.write_pictures(folder, list(mouth_layers(names, "XAD")))
    else:
        arm = layered.block("Arm L", 10, 10, 30, 200)
        layered.write_layered(folder / f"set{suffix}", [arm, *mouth_layers(names)])
    ops.load_mouths(directory=str(folder), files=[{"name": path.name} for path in folder.iterdir()])
    reopen(tmp_path / "shot.blend")
    find("kid").video_puppetry.mood = "SAD"  # which was not drawn
    frames = {1: "X", 27: "A", 37: "D", 42: "D", 56: "A", 61: "D"}
    assert {frame: shown_aspect(frame) for frame in frames} == approx(
        {frame: HEIGHTS[shape] + 3 for frame, shape in frames.items()}, abs=2
    )


def test_a_set_that_cannot_speak_is_refused_and_the_page_is_saved(scene, tmp_path):
    kid = add_drawing(drawn_figures.saved(tmp_path, "kid", ART))
    mark(kid, ART)
    layered.write_layered(tmp_path / "shut.ora", list(mouth_layers({"A": "A", "X": "X"})))
    layered.write_layered(tmp_path / "unnamed.ora", list(mouth_layers({"Layer 1": "A", "Layer 2": "D"})))
    write_image(tmp_path / "blank.png", np.full((300, 300, 3), 255, np.uint8))
    for name, cause in (
        ("shut.ora", "an open one"),
        ("unnamed.ora", "is named"),
        ("blank.png", "has 0 separate"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            ops.load_mouths(directory=str(tmp_path), files=[{"name": name}])
    assert kid.video_puppetry.mouth_style == "CLEAN"
    kid.video_puppetry.mouth_style = "OWN"
    assert "Load Mouths" in scene.video_puppetry.notes
    ops.print_mouth_page(filepath=str(tmp_path / "page"))
    assert (tmp_path / "page.svg").read_text() == page_svg()
