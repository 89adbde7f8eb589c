"""Finding a drawn mouth and eyes from clicks, and painting them out. The faces are drawn here."""

import cmath

import cv2
import numpy as np
import pytest
from pytest import approx

from puppetry.common.errors import PuppetryError
from puppetry.vision.face.marking import MarkedFace
from puppetry.vision.face.mouth_cells import ORDER
from puppetry.vision.face.retouching import area_of, painted_out
from puppetry.vision.face.stock_mouths import fitted_pen, stock_mouth
from puppetry.vision.face_records import Mood, MouthStyle, features_as_text, features_from_text

INK = (90, 30, 20, 255)
MOUTH = 200 + 268j
EYES = 160 + 170j, 240 + 170j


def face(skin=(170, 200, 240, 255), mouth="smile", pen=4, grain=0, has_features=True):
    art = np.zeros((400, 400, 4), np.uint8)
    cv2.circle(art, (200, 200), 150, skin, cv2.FILLED)
    cv2.circle(art, (200, 200), 150, INK, pen, cv2.LINE_AA)
    cv2.line(art, (200, 195), (200, 225), INK, pen, cv2.LINE_AA)
    for x in (160, 240) if has_features else ():
        cv2.circle(art, (x, 170), 20, INK, pen, cv2.LINE_AA)
        cv2.circle(art, (x, 170), 6, INK, cv2.FILLED, cv2.LINE_AA)
    if has_features and mouth:
        middle, angles = {"smile": (250, (10, 170)), "frown": (286, (190, 350)), "open": (268, (0, 360))}[
            mouth
        ]
        cv2.ellipse(art, (200, middle), (45, 18), 0, *angles, INK, pen, cv2.LINE_AA)
    art[..., :3] = np.clip(art[..., :3] + np.random.default_rng(0).normal(0, grain, (400, 400, 1)), 0, 255)
    return art


def marked(art, clicks=(MOUTH, *EYES)):
    result = MarkedFace(art)
    for click in clicks:
        result = result.with_click(click)
    return result


@pytest.mark.parametrize(
    "skin", [(170, 200, 240, 255), (255, 255, 255, 255), (60, 80, 110, 255), (0, 0, 0, 0)]
)
@pytest.mark.parametrize("mouth", ["smile", "frown", "open"])
def test_the_mouth_and_whole_eyes_are_painted_out_and_the_nose_stays(skin, mouth):
    art = face(skin, mouth)
    result = marked(art)
    blank = face(skin, has_features=False).astype(int)
    difference = np.abs(painted_out(art, result.features) - blank)
    assert difference[..., 3].max() < 20 and difference[blank[..., 3] > 0].max() < 20
    assert [abs(one.span) for one in result.features] == approx([93, 44, 44], abs=5)
    assert result.mood == (Mood.SAD if mouth == "frown" else Mood.HAPPY)
    assert skin[3] == 0 or result.features[0].ink == approx(INK[:3], abs=12)


@pytest.mark.parametrize("degrees", [25, -90, 180])
def test_the_mouth_leans_with_the_face(degrees):
    matrix = cv2.getRotationMatrix2D((200, 200), degrees, 1)
    turn = cmath.rect(1, -np.radians(degrees))
    clicks = [200 + 200j + (click - 200 - 200j) * turn for click in (MOUTH, *EYES)]
    result = marked(cv2.warpAffine(face(), matrix, (400, 400)), clicks)
    assert result.features[0].span == approx(93 * turn, abs=6)
    assert result.mood == Mood.HAPPY


@pytest.mark.parametrize(
    ("pen", "grain", "style"),
    [(4, 0, MouthStyle.CLEAN), (2, 5, MouthStyle.PENCIL), (9, 3, MouthStyle.MARKER)],
)
def test_the_stock_set_suits_the_line(pen, grain, style):
    assert marked(face(pen=pen, grain=grain)).style == style


def test_a_face_with_no_mouth_gets_one_in_the_ink_of_its_eyes():
    mouth, *_ = marked(face(mouth=None)).features
    assert (mouth.centre, mouth.outline) == (MOUTH, ())
    assert abs(mouth.span) == approx(72, abs=3) and mouth.ink == approx(INK[:3], abs=12)


def test_a_box_takes_a_mouth_that_runs_into_other_lines():
    art = face()
    cv2.line(art, (200, 225), (200, 268), INK, 4)
    cv2.line(art, (243, 255), (345, 235), INK, 4)
    (mouth,) = MarkedFace(art).with_box(148 + 244j, 250 + 278j).features
    area = area_of(art, mouth)
    assert area[268, 200] and area[256, 158] and not area[215, 200] and not area[244, 300]


def test_a_miss_and_a_second_click_on_one_feature_are_refused():
    with pytest.raises(PuppetryError, match="No eye"):
        marked(face(), (MOUTH, 110 + 240j))
    with pytest.raises(PuppetryError, match="Nothing is drawn"):
        marked(face(), [MOUTH]).with_box(100 + 230j, 120 + 250j)
    with pytest.raises(PuppetryError, match=r"No eye|already"):
        marked(face(), (MOUTH, EYES[0], EYES[0]))


def test_features_are_stored_as_text():
    features = marked(face()).features
    for read, written in zip(features_from_text(features_as_text(features)), features, strict=True):
        assert (read.kind, read.ink, read.outline) == (written.kind, written.ink, written.outline)
        assert (read.centre, read.span) == approx((written.centre, written.span), abs=0.01)


@pytest.mark.parametrize("style", ["PENCIL", "MARKER", "CLEAN"])
def test_a_stock_set_has_eighteen_mouths_that_open_as_their_sounds_do(style):
    pen = fitted_pen(MouthStyle(style), (40, 40, 40), 0.1)
    cells = {(mood, shape): stock_mouth(shape, mood, pen) for mood in Mood for shape in ORDER}
    assert len({cell.tobytes() for cell in cells.values()}) >= 16  # a round mouth has no corners to turn
    for mood in Mood:
        areas = [np.count_nonzero(cells[mood, shape][..., 3] > 127) for shape in "ABCD"]
        assert areas == sorted(areas)
    assert not any(cell[[0, -1], :, 3].any() or cell[:, [0, -1], 3].any() for cell in cells.values())
