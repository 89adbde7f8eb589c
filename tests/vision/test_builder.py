from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.footage import SIZE, built, drawing, portrait, prop
from support.pages import overlap

from puppetry.common.errors import PuppetryError
from puppetry.vision.builder import art, checks
from puppetry.vision.builder.build import build, cut_matte
from puppetry.vision.builder.page import Page
from puppetry.vision.builder.regions import Regions
from puppetry.vision.builder.sheets import Shape
from puppetry.vision.images import on_white, read_image
from puppetry.vision.sample.tabletop import Tabletop


def page(ink=40, gap=0, width=3, noise=2.0):
    """A round face on a page, with a gap of some degrees in its outline, and its true matte."""
    picture = np.full((400, 500, 3), 225, np.uint8)
    cv2.ellipse(picture, (250, 200), (120, 120), 0, gap, 360, (ink,) * 3, width, cv2.LINE_AA)
    for x in (210, 290):
        cv2.circle(picture, (x, 170), 14, (ink,) * 3, width, cv2.LINE_AA)
    grain = np.random.default_rng(0).normal(0, noise, picture.shape)
    return np.clip(picture + grain, 0, 255).astype(np.uint8), cv2.circle(
        np.zeros((400, 500), np.uint8), (250, 200), 121, 255, -1
    )


@pytest.mark.parametrize("name", ["snail", "bee", "sun", "balloon"])
@pytest.mark.parametrize("with_table", [True, False])
def test_a_cutout_on_a_table_loses_its_paper_and_keeps_its_limbs(name, with_table):
    photo, placement = portrait(name)
    sprite = prop(name, (0, 0, 0, 0, 1)).sprite
    alpha = cv2.resize(
        drawing(name)[..., 3], (sprite.shape[1] - 44, sprite.shape[0] - 44), interpolation=cv2.INTER_AREA
    )
    truth = cv2.warpAffine(np.pad(alpha, 22), placement[:2], SIZE)
    matte = build(photo, Tabletop(SIZE).shoot([]) if with_table else None).matte_in_picture()
    assert overlap(matte, truth) > 0.88
    assert (matte[truth > 200] > 127).mean() > 0.99
    assert (matte[cv2.dilate(truth, np.ones((9, 9))) == 0] > 127).sum() < 10, (
        "a scrap of table or paper was kept"
    )


def test_a_pale_table_is_told_from_paper_when_the_light_has_changed():
    drawn, truth = page()
    table = np.full((600, 800, 3), (205, 208, 214), np.uint8)
    photo = table.copy()
    photo[150:450, 250:550] = drawn[50:350, 100:400]
    photo = (photo * np.linspace(0.6, 0.9, 800)[:, None]).astype(np.uint8)
    result = build(photo, table)
    assert overlap(result.matte_in_picture()[100:500, 150:650], truth) > 0.95
    assert (result.cutout.paper > 127).sum() == pytest.approx(300 * 300, rel=0.05)


@pytest.mark.parametrize(
    "style", [{"ink": 205, "width": 1}, {"gap": 12}, {"gap": 50}, {"ink": 190, "gap": 6, "noise": 5}]
)
def test_faint_pencil_and_gaps_still_enclose_the_character(style):
    picture, truth = page(**style)
    assert overlap(build(picture).matte_in_picture(), truth) > 0.95


def test_a_hard_shadow_is_not_ink_and_is_balanced_away():
    picture, truth = page()
    shade = cv2.GaussianBlur(np.where(np.arange(500) > 270, 0.62, 1.0)[None], (0, 0), 6)[..., None]
    result = build((picture * shade * [0.8, 0.92, 1]).astype(np.uint8))
    assert overlap(result.matte_in_picture(), truth) > 0.95
    shown = result.page.shown(True, np.s_[:, :])
    assert shown[250, 170].min() > 235
    assert shown[250, 345].min() > 225


def test_alpha_is_the_matte():
    result = build(drawing("bee"))
    assert result.shape == Shape.PAPER
    assert np.array_equal(result.matte_in_picture(), drawing("bee")[..., 3])


@pytest.mark.parametrize(
    ("picture", "table", "cause"),
    [
        (page(ink=225)[0], None, "looks blank"),
        (np.full((300, 300, 3), 255, np.uint8), None, "looks blank"),
        (np.zeros((300, 300, 4), np.uint8), None, "transparent"),
        (np.zeros((4, 300, 3), np.uint8), None, "300 by 4"),
        (Tabletop(SIZE).shoot([]), Tabletop(SIZE).shoot([]), "empty table"),
    ],
)
def test_a_picture_without_a_drawing_is_refused_with_the_cause(picture, table, cause):
    with pytest.raises(PuppetryError, match=cause):
        build(picture, table)


def test_the_threshold_decides_about_a_faint_mark():
    picture, _ = page()
    cv2.line(picture, (370, 200), (440, 200), (214,) * 3, 3)
    cutout = build(picture).cutout
    low, high = (
        cut_matte(Page(cutout.photo, cutout.paper, level), Shape.DRAWING, None) for level in (0.1, 0.9)
    )
    assert (low[200, 420], high[200, 420]) == (255, 0)


def test_a_click_cuts_one_area_and_another_brings_it_back():
    cutout = build(page()[0]).cutout
    regions = Regions(Page(cutout.photo, cutout.paper))
    eye = (210 / 500, 170 / 400)
    cut = regions.toggle(cutout.matte, eye)
    assert (cut[170, 210], cut[170, 290], cut[250, 250]) == (0, 255, 255)
    assert overlap(regions.toggle(cut, eye), cutout.matte) > 0.999


def test_a_click_restores_a_body_whose_outline_has_a_wide_gap():
    picture, truth = page(gap=50)
    picture[150:190, 190:310] = 225  # with eyes in it, it would be filled unasked
    cutout = build(picture).cutout
    assert overlap(cutout.matte, truth) < 0.5
    assert overlap(Regions(Page(cutout.photo, cutout.paper)).toggle(cutout.matte, (0.48, 0.58)), truth) > 0.85


def test_white_paint_keeps_and_black_paint_cuts():
    cutout = build(page()[0]).cutout
    canvas = art.matte_preview(cutout, 500)
    canvas[10:30, 10:30] = 255
    canvas[70:90, 240:260] = 0
    wanted = cutout.matte.copy()
    wanted[10:30, 10:30] = 255
    wanted[70:90, 240:260] = 0
    assert np.array_equal(art.painted_matte(cutout, canvas), wanted)


def test_a_plain_shape_gets_a_warning_and_a_face_does_not():
    disc = cv2.circle(np.full((400, 400, 3), 230, np.uint8), (200, 200), 110, (40, 40, 200), -1, cv2.LINE_AA)
    assert "detail" in checks.detail_warning(build(disc).cutout)
    assert checks.detail_warning(built("sun").cutout) == ""


def test_a_second_photo_of_a_drawing_is_a_lookalike_at_any_turn():
    cast = {name: built(name).cropped().cutout for name in ("snail", "bee", "sun")}
    signatures = {name: checks.signature(cutout) for name, cutout in cast.items()}
    again = build(Tabletop(SIZE).shoot([prop("bee", (0, 300, 180, 130, 1.4))])).cropped().cutout
    assert checks.find_lookalike(again, signatures, cast.get) == "bee"
    assert checks.find_lookalike(built("balloon").cropped().cutout, signatures, cast.get) is None


def test_sharper_art_is_lined_up_with_the_photo():
    photo = built("snail").cropped().cutout
    sharp = build(np.ascontiguousarray(np.rot90(drawing("snail")))).cutout
    gain, shift, recognised = checks.line_up(sharp, photo)
    matrix = np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag]])
    assert recognised
    assert overlap(cv2.warpAffine(sharp.matte, matrix, photo.matte.shape[::-1]), photo.matte) > 0.9
    assert not checks.line_up(replace(sharp, photo=on_white(sharp.photo) * 0), photo)[2]


@pytest.mark.parametrize("name", ["char1", "char2", "char3", "char4"])
def test_real_pages_come_out_whole(test_data, name):
    matte = build(read_image(test_data / f"data/pages/{name}.png")).matte_in_picture()
    loose = cv2.imread(str(test_data / f"data/pages/{name}.mask.png"), cv2.IMREAD_GRAYSCALE)
    assert (matte[cv2.erode(loose, np.ones((9, 9))) > 127] > 127).mean() > 0.98
    assert (matte[cv2.dilate(loose, np.ones((9, 9))) == 0] > 127).mean() < 0.01
