"""Whole pages, as phones and webcams photograph them."""

import cv2
import numpy as np
import pytest
from support import pages
from support.footage import SIZE, drawing, prop
from support.pages import overlap

from puppetry.common.errors import PuppetryError
from puppetry.vision.builder import doubts
from puppetry.vision.builder.art import display_art
from puppetry.vision.builder.build import build, cut_matte, find_puppets
from puppetry.vision.builder.choosing import Choice
from puppetry.vision.builder.page import Page
from puppetry.vision.builder.ruling import without_ruling
from puppetry.vision.images import read_image
from puppetry.vision.sample.tabletop import Tabletop

SHADOWS = {
    "corner": [(0, 0.55), (0.5, 0.5), (0.62, 1), (0, 1)],
    "phone": [(0.35, 1), (0.38, 0.45), (0.58, 0.45), (0.62, 1)],
}
WHOLE = np.s_[:, :]


def figure_page(ruling=None, **style):
    page = pages.blank_page((600, 800), ruling, spacing=30)
    return page, pages.draw_on(page, pages.stick_figure(**style), (320, 400), 500)


def three_drawings():
    page = pages.blank_page((1000, 500))
    places = {"snail": (180, 300), "sun": (500, 230), "bee": (820, 170)}
    truths = [pages.draw_on(page, drawing(name), (x, 250), side) for name, (x, side) in places.items()]
    return pages.photographed(page), truths


def only(picture, **options):
    (puppet,) = find_puppets(picture, **options)
    return puppet


@pytest.mark.parametrize(("middle", "axes"), [((560, 40), (330, 260)), ((300, 600), (270, 520))])
def test_a_filled_drawing_that_runs_off_the_photo_is_not_taken_for_the_table(middle, axes):
    page = pages.blank_page((600, 600))
    truth = cv2.ellipse(np.zeros((600, 600), np.uint8), middle, axes, 0, 0, 360, 255, -1)
    page[truth > 0] = 20, 190, 230
    puppet = only(pages.photographed(page))
    assert overlap(puppet.matte_in_picture(), truth) > 0.97
    assert puppet.doubt == doubts.RUNS_OFF


def test_a_window_of_a_house_is_not_taken_for_the_sheet():
    page = pages.blank_page((600, 600))
    cv2.rectangle(page, (60, 60), (540, 540), (120, 50, 30), 9)
    for x in (330, 400):
        for y in (150, 220):
            cv2.rectangle(page, (x, y), (x + 70, y + 70), (120, 50, 30), 9)
    photo = pages.photographed(page)
    sharpened = cv2.addWeighted(photo, 1.7, cv2.GaussianBlur(photo, (0, 0), 5), -0.7, 0)
    truth = cv2.rectangle(np.zeros((600, 600), np.uint8), (55, 55), (545, 545), 255, -1)
    assert overlap(only(sharpened).matte_in_picture(), truth) > 0.98


@pytest.mark.parametrize("ruling", ["ruled", "squared"])
@pytest.mark.parametrize("bend", [0, 8])
def test_ruling_is_removed_inside_the_figure_too(ruling, bend):
    def cut(ruling):
        page, truth = figure_page(ruling)
        corners = [(-60, -40), (640, -90), (730, 840), (-80, 920)]
        photo, _ = pages.laid_on(np.zeros_like(page), page, corners, [truth], bend)
        return only(pages.photographed(photo))

    plain = cut(None)
    ruled = cut(ruling)
    assert overlap(ruled.cutout.matte, plain.cutout.matte) > 0.95
    blank = cv2.erode(np.uint8(plain.page.shown(True, WHOLE).min(axis=2) > 235), np.ones((7, 7))) > 0
    assert np.percentile(ruled.page.shown(True, WHOLE)[blank & (plain.cutout.matte > 0)], 1) > 235
    kept = Page(ruled.cutout.photo, ruled.cutout.paper, removes_ruling=False).shown(False, WHOLE)
    assert np.array_equal(kept, ruled.cutout.photo)


def test_a_drawn_fence_is_not_ruling():
    page = pages.blank_page((600, 600))
    for y in range(200, 400, 30):
        cv2.line(page, (150, y), (450, y), (120, 120, 120), 2)
    photo = pages.photographed(page)
    assert without_ruling(photo, np.ones((600, 600), np.uint8)) is photo


@pytest.mark.parametrize("shadow", SHADOWS)
@pytest.mark.parametrize("is_on_table", [False, True])
def test_a_hard_shadow_stays_out_of_the_matte_and_the_paper_inside_is_white(shadow, is_on_table):
    page, truth = figure_page()
    if is_on_table:
        table = np.full_like(page, (95, 140, 185))
        page, (truth,) = pages.laid_on(table, page, [(50, 40), (560, 60), (640, 770), (30, 750)], [truth])
    puppet = only(pages.photographed(pages.shaded(page, SHADOWS[shadow], 0.45)))
    assert overlap(puppet.matte_in_picture(), truth, 2) > 0.97
    assert puppet.doubt == ""
    assert np.percentile(puppet.page.shown(True, WHOLE)[cv2.erode(truth, np.ones((21, 21))) > 250], 20) > 240


def test_a_pale_fill_keeps_its_colour():
    page = pages.blank_page((600, 600))
    cv2.circle(page, (300, 300), 180, (190, 215, 240), -1)
    cv2.circle(page, (300, 300), 180, (70, 70, 70), 3)
    shown = only(pages.photographed(page)).page.shown(True, WHOLE)
    assert shown[280:320, 280:320].mean((0, 1)) == pytest.approx((205, 232, 255), abs=14)


def test_compression_leaves_no_specks_or_white_rim_round_a_marker_line():
    page = pages.blank_page((320, 320))
    cv2.circle(page, (160, 160), 110, (225, 160, 200), 6, cv2.LINE_AA)
    photo = cv2.resize(
        pages.photographed(page, noise=6, quality=45), (640, 640), interpolation=cv2.INTER_CUBIC
    )
    rows, columns = np.nonzero(only(photo).matte_in_picture() > 127)
    assert np.hypot(rows - 320.5, columns - 320.5).max() == pytest.approx(229, abs=4)


def test_each_drawing_on_a_page_is_a_puppet_and_stays_so_when_it_is_cut_again():
    photo, truths = three_drawings()
    puppets = find_puppets(photo)
    assert len(puppets) == 3
    for puppet, truth in zip(puppets, truths, strict=True):
        assert overlap(puppet.matte_in_picture(), truth, 2) > 0.95
        again = cut_matte(Page(photo, puppet.cutout.paper, 0.4), puppet.shape, puppet.area)
        assert overlap(again, truth, 2) > 0.93


@pytest.mark.parametrize("with_table", [True, False])
def test_each_cutout_on_a_table_is_a_puppet(with_table):
    places = {"snail": 120, "bee": 330, "sun": 530}
    photo = Tabletop(SIZE).shoot([prop(name, (0, x, 180, 0, 1)) for name, x in places.items()])
    puppets = find_puppets(photo, Tabletop(SIZE).shoot([]) if with_table else None)
    middles = sorted(np.nonzero(puppet.matte_in_picture())[1].mean() for puppet in puppets)
    assert middles == pytest.approx(list(places.values()), abs=20)
    assert build(photo).doubt == doubts.OTHERS_LEFT_OUT


def test_a_loose_head_belongs_to_its_body():
    page, truth = figure_page()
    page[:290] = page[14:304]
    page[290:304] = 244
    assert only(pages.photographed(page)).matte_in_picture()[truth > 200].mean() > 200


@pytest.mark.parametrize("colour", [(200, 120, 40), (60, 200, 240), (30, 30, 30)])
def test_a_box_picks_a_drawing_from_a_coloured_background(colour):
    page = pages.blank_page((900, 500), colour=colour)
    truth = pages.draw_on(page, pages.stick_figure(colour=(40, 40, 190)), (230, 250), 400, is_opaque=True)
    pages.draw_on(page, drawing("snail"), (650, 250), 350, is_opaque=True)
    puppet = only(pages.photographed(page, (1, 1, 1)), box=pages.box_round(truth))
    assert overlap(puppet.matte_in_picture(), truth, 2) > 0.95
    assert not puppet.white_balance


@pytest.mark.parametrize("margin", [0.05, 0.3])
def test_a_box_picks_a_drawing_that_is_held_up_to_a_webcam(margin):
    photo, truth = pages.held_up(pages.stick_figure())
    assert overlap(only(photo, box=pages.box_round(truth, margin)).matte_in_picture(), truth, 2) > 0.95


def test_a_neighbour_that_reaches_into_the_box_is_left_out():
    photo, truths = three_drawings()
    matte = only(photo, box=(650, 450, 300, 60)).matte_in_picture()
    assert overlap(matte, truths[1], 2) > 0.95


@pytest.mark.parametrize(
    ("box", "cause"), [((5000, 0, 6000, 90), "1000 by 500"), ((0, 0, 300, 60), "box looks blank")]
)
def test_a_box_without_a_drawing_is_refused_with_the_cause(box, cause):
    with pytest.raises(PuppetryError, match=cause):
        find_puppets(three_drawings()[0], box=box)


def test_a_picture_without_paper_warns_and_offers_the_box():
    puppets = find_puppets(pages.photographed(pages.room() * 0.5))
    assert all("box" in puppet.doubt for puppet in puppets)


def test_ink_that_is_left_out_warns():
    page, _ = figure_page()
    cv2.line(page, (0, 720), (450, 760), (40, 160, 60), 24)
    assert only(pages.photographed(page)).doubt == doubts.INK_LEFT_OUT


def test_drawings_are_unticked_merged_and_boxed():
    photo, truths = three_drawings()
    choice = Choice.among(find_puppets(photo), photo, "page.jpg", 500)
    assert len(choice.toggled((0.5, 0.02)).ticked) == 3
    two = choice.toggled((0.5, 0.5))
    assert two.preview()[125, 250].tolist() != choice.preview()[125, 250].tolist()
    (pair,) = two.with_ticked_merged().ticked
    assert overlap(pair.matte_in_picture(), truths[0] | truths[2], 2) > 0.95
    assert overlap(cut_matte(pair.page, pair.shape, pair.area), truths[0] | truths[2], 2) > 0.95
    boxed, snail = choice.boxed((0.36, 0.1), (1.1, 0.9)).ticked
    assert overlap(boxed.matte_in_picture(), truths[1] | truths[2], 2) > 0.95
    assert overlap(snail.matte_in_picture(), truths[0], 2) > 0.95


def test_a_cropped_puppet_keeps_its_place_in_a_large_picture():
    page = pages.blank_page((3000, 2000))
    truth = pages.draw_on(page, drawing("snail"), (2200, 600), 700)
    puppet = build(page.astype(np.uint8)).cropped()
    assert max(puppet.cutout.photo.shape) < 1200
    assert overlap(puppet.matte_in_picture(), truth, 3) > 0.97
    gain, shift = puppet.from_picture
    rows, columns = np.nonzero(truth > 127)
    _, corners = display_art(puppet.cutout, puppet.page, True)
    middle = gain * complex(columns.min() + columns.max(), rows.min() + rows.max()) / 2 + shift
    assert corners.mean() == pytest.approx(middle, abs=3)


@pytest.mark.parametrize("name", ["ruled", "squared"])
def test_the_shared_ruled_pages_match_the_plain_one(test_data, name):
    plain, ruled = (only(read_image(test_data / f"cases/paper/{one}.png")) for one in ("plain", name))
    assert overlap(ruled.cutout.matte, plain.cutout.matte) > 0.95


@pytest.mark.parametrize("name", ["sheet3.jpg", "table3.png"])
def test_real_drawings_side_by_side_are_three_puppets(test_data, name):
    assert len(find_puppets(read_image(test_data / "cases" / name))) == 3


def test_a_head_that_the_photo_clips_is_filled_and_the_space_between_clipped_legs_is_not():
    page = pages.blank_page((500, 500))
    cv2.circle(page, (250, 100), 120, (60, 60, 60), 4)
    for x in (215, 285):
        cv2.line(page, (x, 215), (x, 500), (60, 60, 60), 4)
    matte = only(pages.photographed(page)).matte_in_picture()
    assert (matte[100, 250], matte[400, 250], matte[400, 215]) == (255, 0, 255)


def test_a_faint_drawing_is_found_beside_a_bold_one():
    page = pages.blank_page((900, 500))
    pages.draw_on(page, pages.stick_figure(colour=(10, 10, 10), width=10), (220, 250), 400)
    truth = pages.draw_on(page, pages.stick_figure(colour=(225, 225, 225), width=3), (680, 250), 380)
    assert overlap(find_puppets(pages.photographed(page))[1].matte_in_picture(), truth, 2) > 0.9


def test_a_grey_fill_in_a_blurry_photo_is_not_taken_for_a_shadow():
    page = pages.blank_page((160, 160))
    cv2.rectangle(page, (66, 70), (94, 157), (150, 160, 170), -1)
    cv2.circle(page, (80, 50), 42, (40, 140, 30), -1)
    puppet = only(cv2.resize(pages.photographed(page, noise=1), (640, 640), interpolation=cv2.INTER_CUBIC))
    assert puppet.cutout.matte[400:600, 280:360].min() == 255
    assert puppet.page.shown(True, WHOLE)[400:600, 280:360].max() < 215


def test_the_space_between_raised_arms_and_the_head_stays_open():
    page = pages.blank_page((500, 600))
    cv2.circle(page, (250, 150), 55, (60, 60, 60), 4)
    cv2.line(page, (250, 205), (250, 520), (60, 60, 60), 4)
    cv2.ellipse(page, (250, 170), (150, 130), 0, -40, 220, (60, 60, 60), 4)
    matte = only(pages.photographed(page)).matte_in_picture()
    assert (matte[150, 250], matte[200, 150]) == (255, 0)


def test_pale_colouring_fills_an_outline_that_is_open():
    page = pages.blank_page((500, 500))
    page[150:400, 130:370] = 244, 228, 216
    cv2.polylines(page, [np.array([(130, 400), (130, 150), (370, 150), (370, 400)])], False, (70, 70, 70), 3)
    puppet = only(pages.photographed(page))
    assert puppet.cutout.matte[170:380, 150:350].min() == 255
    assert np.ptp(puppet.page.shown(True, WHOLE)[200:350, 180:320].mean((0, 1))) > 12
