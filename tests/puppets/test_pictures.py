"""Pages, transparent art and layered files, as they arrive in the cast."""

import bpy
import cv2
import numpy as np
import pytest
from support import cutting, layered, pages
from support.blender import render, steps_of
from support.footage import drawing
from support.production import bring, find, reopen

from puppetry.operators.puppets.matte import box_drawing
from puppetry.operators.puppets.scissors import cut_with_scissors
from puppetry.video_puppetry.blender.core import images
from puppetry.video_puppetry.blender.puppets import cast, joints
from puppetry.video_puppetry.blender.puppets.cutouts import load_cutout
from puppetry.video_puppetry.blender.puppets.picture_import import add_pictures
from puppetry.video_puppetry.blender.puppets.skins import art_of
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.vision.images import write_image

ops = bpy.ops.video_puppetry


@pytest.fixture
def page(tmp_path):
    """A photo of a large snail and a small bee, and their true mattes."""
    paper = pages.blank_page((800, 440))
    snail = pages.draw_on(paper, drawing("snail"), (540, 220), 380)
    bee = pages.draw_on(paper, drawing("bee"), (150, 220), 190)
    write_image(tmp_path / "page.jpg", pages.photographed(paper))
    return tmp_path / "page.jpg", snail, bee


def add(path):
    ops.add_from_files(directory=str(path.parent), files=[{"name": path.name}])


def add_art(folder, name, art):
    write_image(folder / f"{name}.png", art)
    add(folder / f"{name}.png")
    return find(name)


def activate(name):
    ops.gather_puppets()
    cast.choose(bpy.context.scene, find(name))


def cropped(art):
    left, top, width, height = cv2.boundingRect(art[..., 3].copy())
    return art[top : top + height, left : left + width]


def picture_of(path):
    scene = bpy.context.scene
    scene.render.resolution_x = 480
    scene.render.resolution_y = 270
    ops.set_up_stage()
    scene.video_puppetry.backdrop_color = 0, 0, 0
    return render(scene, path)


def test_the_drawings_of_a_page_share_its_photo_and_keep_their_sizes(scene, page):
    add(page[0])
    snail, bee = scene.video_puppetry.cast.objects
    assert (snail.name, bee.name) == ("page 1", "page 2")
    assert snail.video_puppetry.photo == bee.video_puppetry.photo
    bpy.context.view_layer.update()
    assert snail.dimensions.x / bee.dimensions.x == pytest.approx(2, rel=0.1)
    bee.video_puppetry.threshold = 0.4
    assert pages.overlap(load_cutout(bee).matte, page[2], 2) > 0.95
    ops.remove_puppet()
    assert pages.overlap(load_cutout(snail).matte, page[1], 2) > 0.95
    ops.remove_puppet()
    assert len(bpy.data.images) == 0


def test_in_a_window_the_user_chooses_among_the_drawings(scene, page):
    with steps_of(lambda activity: add_pictures(activity, [page[0]]), has_window=True) as user:
        assert user.activity.view.offers[Request.RECORD] == "Add 2 Puppets"
        user.click((0.68, 0.5))
        user.drag([(0.01, 0.01), (0.3, 0.1)])
        assert "looks blank" in user.activity.view.title
        user.ask(Request.RECORD)
    (bee,) = scene.video_puppetry.cast.objects
    assert pages.overlap(load_cutout(bee).matte, page[2], 2) > 0.95


def test_cancelling_the_choice_adds_nothing(scene, page):
    with steps_of(lambda activity: add_pictures(activity, [page[0], page[0]]), has_window=True) as user:
        user.ask(Request.STOP)
    assert (len(bpy.data.objects), user.activity.changed_file) == (0, False)


@pytest.mark.parametrize("kind", ["local", "override"])
def test_a_box_cuts_a_puppet_afresh_from_its_whole_photo(scene, page, tmp_path, kind):
    add(page[0])
    ops.remove_puppet()
    activate(bring(kind, "page 1", tmp_path))
    with steps_of(box_drawing) as user:
        user.drag([(0.02, 0.2), (0.37, 0.8)])
        user.ask(Request.STOP)
    reopen(tmp_path / "shot.blend")
    assert pages.overlap(load_cutout(find("page 1")).matte, page[2], 2) > 0.95
    assert np.abs(np.mean([vertex.co for vertex in find("page 1").data.vertices], axis=0)).max() < 0.3
    find("page 1").video_puppetry.threshold = 0.45
    assert pages.overlap(load_cutout(find("page 1")).matte, page[2], 2) > 0.95


def test_what_lies_off_the_paper_can_be_painted_back(scene, shoot):
    add(shoot.puppets / "snail.png")
    ops.paint_matte()
    canvas = find("snail").video_puppetry.canvas
    assert canvas.size[:] == (640, 360)
    pixels = images.image_rgba(canvas).copy()
    pixels[170:190, 5:300] = 1
    canvas.pixels.foreach_set(pixels[::-1].ravel())
    before = art_of(find("snail")).shape[1]
    ops.finish_painting()
    assert art_of(find("snail")).shape[1] > before + 200


def test_a_doubt_is_shown_until_it_is_dealt_with(scene, tmp_path):
    paper = cv2.circle(pages.blank_page((400, 400)), (400, 200), 150, (20, 190, 230), -1)
    sun = add_art(tmp_path, "sun", pages.photographed(paper))
    assert "draw a box" in sun.video_puppetry.doubt
    ops.accept_cutout()
    assert sun.video_puppetry.doubt == ""


def sticker():
    art = np.zeros((120, 120, 4), np.uint8)
    cv2.circle(art, (60, 60), 50, (255, 255, 255, 255), -1, cv2.LINE_AA)
    return cv2.circle(art, (60, 60), 46, (40, 40, 200, 255), -1, cv2.LINE_AA)


def glow():
    y, x = np.mgrid[-60:60, -60:60]
    alpha = np.clip(255 - 4.6 * np.hypot(x, y), 0, 255)
    return np.dstack([np.full((120, 120, 3), (60, 220, 250)), alpha]).astype(np.uint8)


def ghost():
    art = drawing("snail").copy()
    art[..., 3] = art[..., 3] * 0.4
    return art


@pytest.mark.parametrize("make", [sticker, glow, ghost])
def test_a_picture_with_alpha_is_never_repainted(scene, tmp_path, make):
    add_art(tmp_path, "art", make())
    reopen(tmp_path / "shot.blend")
    assert np.array_equal(cropped(art_of(find("art"))), cropped(make()))
    ops.reset_matte()
    assert np.array_equal(cropped(art_of(find("art"))), cropped(make()))


def test_a_ghost_bakes_and_renders_translucent(scene, tmp_path):
    add_art(
        tmp_path,
        "ghost",
        cv2.circle(np.zeros((200, 200, 4), np.uint8), (100, 100), 80, (255, 255, 255, 102), -1),
    )
    assert ops.bake() == {"FINISHED"}
    middle = picture_of(tmp_path / "out.png")[125:145, 230:250].mean()
    assert (middle / 255) ** 2.2 == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("suffix", [".psd", ".ora", ".kra", ""])
def test_layers_become_one_character_that_looks_like_the_picture(scene, tmp_path, suffix):
    paints, truth = layered.character()
    add_art(tmp_path, "flat", layered.art_of(paints).flattened())
    flat = cropped(np.dstack([picture := picture_of(tmp_path / "flat-out.png"), picture.max(axis=2) > 60]))
    ops.remove_puppet()
    (folder := tmp_path / "art").mkdir()
    if suffix:
        layered.write_layered(folder / f"hero{suffix}", layered.grouped(paints))
    else:
        layered.write_pictures(folder, paints, "{from_back} {name}.png")
    ops.add_from_files(directory=str(folder))
    reopen(tmp_path / "shot.blend")
    pieces = {obj.name.lstrip("0123456789 "): obj for obj in cast.puppets_of(bpy.context.scene).values()}
    assert {name: obj.parent for name, obj in pieces.items()} == {
        name: pieces.get(parent) for name, (parent, _) in truth.items()
    }
    assert all(
        cast.pinned_to(obj) == obj.parent and not cast.warning_of(bpy.context.scene, obj)
        for obj in pieces.values()
        if obj.parent
    )
    jointed = cropped(np.dstack([picture := picture_of(tmp_path / "out.png"), picture.max(axis=2) > 60]))
    assert jointed.shape == pytest.approx(flat.shape, abs=1)
    assert cv2.absdiff(cv2.resize(jointed, flat.shape[1::-1]), flat)[..., :3].mean() < 9


def test_drawings_that_only_share_a_canvas_stay_apart(scene, tmp_path):
    for name in ("sun", "bee"):
        write_image(tmp_path / f"{name}.png", cv2.resize(drawing(name), (300, 300)))
    ops.add_from_files(directory=str(tmp_path))
    assert [obj.parent for obj in scene.objects] == [None, None]


def snip(name, *loops):
    art = art_of(find(name))
    whole = cutting.doll_art()
    corner = np.subtract(cv2.boundingRect(whole[..., 3].copy())[:2], cv2.boundingRect(art[..., 3].copy())[:2])
    with steps_of(cut_with_scissors) as user:
        for loop in loops:
            user.drag(cutting.loop_on_preview(loop, art, corner))
        user.ask(Request.STOP)


@pytest.mark.parametrize("kind", ["local", "override"])
def test_scissors_make_pinned_pieces_and_the_picture_stays_as_it_was(scene, tmp_path, kind):
    doll = add_art(tmp_path, "doll", cutting.doll_art())
    doll.rotation_euler.y = 0.3
    doll.scale.x = -1.2
    activate(bring(kind, "doll", tmp_path))
    before = picture_of(tmp_path / "before.png")
    tracked = load_cutout(find("doll")).matte
    snip("doll", cutting.ARM, cutting.FOREARM, cutting.HEAD)
    reopen(tmp_path / "shot.blend")
    arm, forearm, head = (find(f"doll Piece {number}") for number in (1, 2, 3))
    assert [cast.pinned_to(piece) for piece in (arm, forearm, head)] == [find("doll"), arm, find("doll")]
    assert np.array_equal(load_cutout(find("doll")).matte, tracked)
    assert np.count_nonzero(cv2.absdiff(picture_of(tmp_path / "after.png"), before).max(axis=2) > 90) < 25
    shoulder = joints.origin_at_rest(arm)
    elbow = joints.origin_at_rest(forearm)
    arm.video_puppetry.rest_angle = 1
    assert joints.origin_at_rest(arm) == pytest.approx(shoulder)
    assert abs(joints.origin_at_rest(forearm) - elbow) > 0.3
    assert np.count_nonzero(cv2.absdiff(picture_of(tmp_path / "posed.png"), before).max(axis=2) > 90) > 500


def test_what_was_pinned_on_a_piece_goes_with_it(scene, tmp_path):
    add_art(tmp_path, "doll", cutting.doll_art())
    snip("doll", [(190, 55), (215, 55), (215, 80), (190, 80)])
    eye = find("doll Piece 1")
    place = joints.origin_at_rest(eye)
    snip("doll", cutting.HEAD)
    assert eye.parent.parent == find("doll")
    assert joints.origin_at_rest(eye) == pytest.approx(place, abs=1e-5)
    assert joints.depth_at_rest(eye) < joints.depth_at_rest(eye.parent) < joints.depth_at_rest(find("doll"))
