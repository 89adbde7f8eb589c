import cv2
import numpy as np
import pytest
from support.cutting import ARM, BADGE, FOREARM, HEAD, SHIRT, SLEEVE_ON_BODY, doll_art, loop_on_preview

from puppetry.common.errors import PuppetryError
from puppetry.vision.builder.cut_figure import CutFigure


def cut(*loops, art=None):
    art = doll_art() if art is None else art
    figure = CutFigure.whole(art)
    for loop in loops:
        figure = figure.cut_along(loop_on_preview(loop, art))
    return figure


def posed(figure, degrees):
    """The figure's colours and opacity, with each piece turned on its pin."""
    height, width = figure.parts[0].art.shape[:2]
    picture = np.zeros((height, width, 4))
    matrices = {-1: np.eye(3)}
    for index in figure.back_to_front():
        part = figure.parts[index]
        turn = cv2.getRotationMatrix2D((part.pin.real, part.pin.imag), degrees if index else 0, 1)
        matrices[index] = matrices[part.parent] @ np.vstack([turn, (0, 0, 1)])
        art = cv2.warpAffine(part.art, matrices[index][:2], (width, height))
        alpha = art[..., 3:] / 255
        picture = picture * (1 - alpha) + np.dstack([art[..., :3], np.full((height, width), 255)]) * alpha
    return picture


@pytest.mark.parametrize("opacity", [255, 102])
def test_at_rest_the_pieces_make_the_same_picture(opacity):
    art = doll_art()
    art[art[..., 3] > 0, 3] = opacity
    assert np.abs(posed(cut(HEAD, ARM, FOREARM, art=art), 0) - posed(cut(art=art), 0)).max() < 2


@pytest.mark.parametrize("loops", [(ARM, FOREARM), (FOREARM, ARM)])
def test_a_forearm_hangs_from_its_arm_whichever_is_cut_first(loops):
    parts = cut(*loops).parts
    forearm = max(parts[1:], key=lambda part: part.pin.real)
    arm = parts[forearm.parent]
    assert arm.parent == 0
    assert arm.pin == pytest.approx(265 + 165j, abs=4)
    assert forearm.pin == pytest.approx(330 + 165j, abs=4)


@pytest.mark.parametrize("degrees", [-40, 40])
def test_no_gap_opens_at_a_joint(degrees):
    figure = cut(HEAD, ARM)
    solid = np.uint8(posed(figure, degrees)[..., 3] > 127)
    assert cv2.connectedComponents(solid)[0] == 2
    for part in figure.parts[1:]:
        disc = cv2.circle(np.zeros_like(solid), (round(part.pin.real), round(part.pin.imag)), 12, 1, -1)
        assert solid[disc > 0].all()


@pytest.mark.parametrize(
    ("loop", "pixel", "pin"), [(BADGE, (200, 220), 220 + 200j), (SLEEVE_ON_BODY, (250, 170), 170 + 175j)]
)
def test_the_body_is_filled_in_behind_a_piece_that_lay_over_it(loop, pixel, pin):
    body, piece = cut(loop).parts
    assert body.art[pixel].tolist() == pytest.approx([*SHIRT, 255], abs=12)
    assert piece.art[pixel].tolist() == doll_art()[pixel].tolist() != [*SHIRT, 255]
    assert piece.pin == pytest.approx(pin, abs=8)


def test_a_fingertip_that_the_loop_missed_goes_with_the_arm():
    body, arm = cut([(265, 130), (387, 130), (387, 200), (265, 200)]).parts
    assert (body.art[165, 389, 3], arm.art[165, 389, 3]) == (0, 255)


@pytest.mark.parametrize(
    ("loop", "cause"),
    [([(5, 5), (60, 5), (60, 60)], "none of"), ([(-20, -20), (440, -20), (440, 440), (-20, 440)], "all of")],
)
def test_a_loop_round_nothing_or_everything_is_refused(loop, cause):
    with pytest.raises(PuppetryError, match=cause):
        cut(loop)
