import sys

import bpy
import cv2
import numpy as np
import pytest
from short import drawings
from support.blender import add_cast, render
from support.footage import drawing
from support.takes import outline

from puppetry.video_puppetry.blender.puppets import cast
from puppetry.video_puppetry.blender.puppets.cutouts import load_cutout
from puppetry.vision.images import on_white, write_image

ops = bpy.ops.video_puppetry


@pytest.fixture
def snail(scene, shoot):
    ops.add_from_files(directory=str(shoot.puppets), files=[{"name": "snail.png"}])
    return bpy.data.objects["snail"]


def area(obj):
    return (load_cutout(obj).matte > 127).sum()


def paint(obj, rows, level):
    ops.paint_matte()
    canvas = obj.video_puppetry.canvas
    pixels = np.array(canvas.pixels[:], np.float32).reshape(canvas.size[1], -1, 4)
    pixels[::-1][rows, :, :3] = level
    canvas.pixels.foreach_set(pixels.ravel())


def test_a_puppet_renders_in_its_own_colors_with_the_backdrop_showing_round_it(scene, tmp_path):
    art = np.zeros((200, 200, 4), np.uint8)
    art[20:180, 20:100] = (30, 60, 220, 255)
    art[20:100, 100:180] = (200, 140, 20, 255)
    write_image(tmp_path / "flag.png", art)
    ops.add_from_files(directory=str(tmp_path))
    scene.render.resolution_x = 160
    scene.render.resolution_y = 90
    ops.set_up_stage()
    ops.set_up_stage()
    scene.video_puppetry.backdrop_color = 0, 1, 0
    picture = render(scene, tmp_path / "out.png")
    assert len(scene.objects) == 3
    for (x, y), color in {
        (70, 58): (30, 60, 220),
        (96, 36): (200, 140, 20),
        (96, 60): (0, 255, 0),
        (0, 0): (0, 255, 0),
    }.items():
        assert picture[y, x].tolist() == pytest.approx(color, abs=2)


def test_a_blank_page_is_named_and_the_other_pictures_are_added(scene, tmp_path):
    write_image(tmp_path / "a blank.png", np.full((300, 300, 3), 240, np.uint8))
    name = "Zoë's bee [1].v2" if sys.platform == "win32" else 'Zoë\'s "bee" [1].v2'  # Windows forbids "
    write_image(tmp_path / f"{name}.png", drawing("bee"))
    with pytest.raises(RuntimeError, match=r"a blank.png: the paper looks blank"):
        ops.add_from_files(directory=str(tmp_path))
    assert [obj.name for obj in scene.objects] == [name]


def test_an_empty_folder_is_named(scene, tmp_path):
    with pytest.raises(RuntimeError, match="no pictures"):
        ops.add_from_files(directory=str(tmp_path))


def test_a_lookalike_is_warned_of(snail, shoot):
    ops.add_from_files(directory=str(shoot.puppets))
    assert [bpy.data.objects[name].video_puppetry.warning[:18] for name in ("bee", "snail.001")] == [
        "",
        'Looks like "snail"',
    ]


def test_settings_cut_again_without_piling_up_images(snail):
    before = area(snail)
    images = len(bpy.data.images)
    snail.video_puppetry.shape = "PAPER"
    assert area(snail) > 1.15 * before
    snail.video_puppetry.shape = "DRAWING"
    assert (area(snail), len(bpy.data.images)) == (before, images)


def test_paint_survives_a_new_threshold_until_it_is_reset(snail):
    whole = area(snail)
    paint(snail, np.s_[:60], 0)
    ops.finish_painting()
    snail.video_puppetry.threshold = 0.51
    assert (load_cutout(snail).matte[:60] > 127).sum() == 0
    ops.reset_matte()
    assert area(snail) == pytest.approx(whole, rel=0.02)


def test_painting_everything_away_is_refused(snail):
    whole = area(snail)
    paint(snail, np.s_[:], 0)
    with pytest.raises(RuntimeError, match="nothing"):
        ops.finish_painting()
    ops.finish_painting(discard=True)
    assert area(snail) == whole


def test_sharper_art_takes_the_photo_s_place_on_screen(scene, snail, tmp_path):
    scene.render.resolution_x = 240
    scene.render.resolution_y = 136
    ops.set_up_stage()
    before = render(scene, tmp_path / "before.png")
    write_image(
        tmp_path / "scan.jpg",
        np.pad(np.rot90(on_white(drawing("snail"))), ((60, 60), (60, 60), (0, 0)), constant_values=255),
    )
    ops.replace_art(filepath=str(tmp_path / "scan.jpg"))
    assert max(snail.video_puppetry.art.size) > 400
    assert 0 < cv2.absdiff(render(scene, tmp_path / "after.png"), before)[40:96, 85:155].mean() < 12
    ops.restore_art()
    assert np.array_equal(render(scene, tmp_path / "again.png"), before)


def test_puppets_are_appended_whole_and_nothing_else_comes_with_them(scene, shoot, tmp_path):
    add_cast(scene, shoot)
    ops.set_up_stage()
    wanted = area(bpy.data.objects["bee"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cast.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.append_puppets(filepath=str(tmp_path / "cast.blend"))
    assert sorted(bpy.data.objects.keys()) == ["bee", "snail", "sun"]
    assert (len(bpy.data.cameras), len(bpy.data.materials), area(bpy.data.objects["bee"])) == (0, 3, wanted)
    assert all(image.packed_file for image in bpy.data.images)
    with pytest.raises(RuntimeError, match="no puppets"):
        ops.append_puppets(filepath=str(tmp_path / "cast.blend"))
    with pytest.raises(RuntimeError, match=r"not a \.blend"):
        ops.append_puppets(filepath=str(shoot.table))


def test_a_duplicate_becomes_a_puppet_of_its_own(scene, snail):
    twin = snail.copy()
    before = snail.dimensions.copy()
    scene.collection.objects.link(twin)
    ops.gather_puppets()
    twin.video_puppetry.shape = "PAPER"
    bpy.context.view_layer.update()
    assert len(cast.puppets_of(scene)) == 2
    assert list(cast.armed_puppets(scene).values()) == [snail]
    assert snail.dimensions == before
    assert area(twin) > area(snail)


def test_removing_a_puppet_removes_its_pictures(snail):
    ops.remove_puppet()
    assert [len(blocks) for blocks in (bpy.data.objects, bpy.data.images, bpy.data.materials)] == [0, 0, 0]


def test_every_operator_and_property_has_a_tooltip(snail, scene):
    kinds = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    assert len(kinds) > 15
    assert [kind.identifier for kind in kinds if not kind.description] == []
    groups = [
        cls.bl_rna for cls in bpy.types.PropertyGroup.__subclasses__() if cls.__name__.startswith("VideoP")
    ]
    assert len(groups) > 10
    for kind in (*kinds, *groups):
        assert [
            p.identifier
            for p in kind.properties
            if p.is_runtime and not p.description and p.identifier != "name"
        ] == []


def test_pieces_from_one_canvas_keep_their_sizes_against_one_another(scene, tmp_path):
    art = {"Bird": drawings.bird(), "Beak": drawings.bird_pieces()["Beak"]}
    for name, picture in art.items():
        write_image(tmp_path / f"{name}.png", picture)
    ops.add_from_files(directory=str(tmp_path))
    scales = [
        np.ptp(outline(name).real) / np.ptp(np.flatnonzero(one[..., 3].max(0) > 127))
        for name, one in art.items()
    ]
    assert scales[0] == pytest.approx(scales[1], rel=0.1)


def test_a_chosen_device_is_kept_in_its_own_setting(scene):
    ops.choose_camera(name="Overhead")
    ops.choose_microphone(name="Headset")
    ops.choose_doll_camera(name="Side", side="right")
    film = scene.video_puppetry
    real = scene.video_puppetry_search.real
    assert (film.camera, film.microphone, real.left, real.right) == ("Overhead", "Headset", "", "Side")
