"""The picture's shape, close-ups, titles, fades and layers, judged by the camera and by the frames."""

import bpy
import cv2
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support.films import cycles, drawn, psnr, set_size, small_film, still
from support.production import bring, find, reopen
from support.takes import add, add_effect, outline, problems, record

import puppetry
from puppetry.video_puppetry.blender.core.images import packed_image
from puppetry.video_puppetry.blender.film.effect_properties import values_of
from puppetry.video_puppetry.blender.rigs.armatures import select_only

ops = bpy.ops.video_puppetry
SHAPES = {"TALL": (180, 320), "SQUARE": (180, 180), "CLASSIC": (240, 180), "WIDE": (320, 180)}


def in_frame(name, frame):
    """A puppet's outline as (points, 2) shares of the picture, from its bottom left."""
    scene = bpy.context.scene
    scene.frame_set(frame)
    points = (Vector((point.real, -2, point.imag)) for point in outline(name))
    return np.array([world_to_camera_view(scene, scene.camera, point)[:2] for point in points])


def landscape():
    """Blue sky over green ground, which fills the lowest third."""
    rgba = np.full((90, 160, 4), (0, 0, 1, 1), float)
    rgba[60:] = 0, 1, 0, 1
    return packed_image("Landscape", rgba)


def last_effect():
    return values_of(bpy.context.scene.video_puppetry.effects[-1])


@pytest.mark.parametrize("owner", ["stage", "scene"])
def test_every_shape_keeps_the_actors_in_frame_and_on_the_ground(scene, owner):
    add("snail", "bee")
    record({"snail": lambda time: 5.4 * time - 2.7 - 1.1j, "bee": lambda time: 0.8j}, 1)
    set_size(320, 180)
    ops.set_up_stage()
    if owner == "stage":
        scene.video_puppetry.backdrop_image = landscape()
    else:
        scene.video_puppetry.scenes[0].backdrop = landscape()
    first = still(1)
    for shape, size in SHAPES.items():
        ops.set_up_stage(shape=shape)
        assert (scene.render.resolution_x, scene.render.resolution_y) == size
        points = np.concatenate([in_frame(name, frame) for name in ("snail", "bee") for frame in (1, 25)])
        assert 0 < points.min() < points.max() < 1
        assert np.ptp(points[:, 0]) > 0.85, "the view is no wider than it must be"
        picture = still(1)
        feet = round((1 - in_frame("snail", 1)[:, 1].min()) * size[1])
        assert (picture[feet, -2].tolist(), picture[0, 0].tolist()) == ([0, 255, 0], [0, 0, 255])
    assert np.array_equal(still(1), first)


def test_effects_follow_the_raised_view(scene):
    add("snail")
    record({"snail": lambda time: 5.4 * time - 2.7 - 1.1j}, 3)
    set_size(320, 180)
    ops.set_up_stage(shape="TALL")
    assert scene.video_puppetry.view_height > 1
    plain = still(8)
    scene.frame_set(1)
    ops.add_title(text="Hi")
    last_effect().height = 0.5
    last_effect().fade = 0
    rows = np.flatnonzero((still(8) != plain).any((1, 2)))
    assert rows.mean() == pytest.approx(160, abs=3)
    ops.add_fade()
    last_effect().ink = (1, 0, 0)
    assert still(1)[(0, -1), (0, -1)].tolist() == [[255, 0, 0]] * 2


@pytest.mark.parametrize("owner", ["stage", "scene"])
def test_a_pan_a_turn_or_a_zoom_out_never_runs_off_the_backdrop(scene, owner):
    small_film()
    scene.world = bpy.data.worlds.new("Void")
    if owner == "stage":
        scene.video_puppetry.backdrop_image = landscape()
    else:
        scene.video_puppetry.backdrop_color = (1, 0, 0)
        scene.video_puppetry.scenes[0].backdrop = landscape()
    bpy.data.objects["snail"].visible_camera = False
    camera = scene.camera
    for frame, x, turn, zoom in ((1, 0, 0, 8), (4, 9, 0, 8), (8, -3, 0.6, 8), (12, 0, 0, 30)):
        camera.location.x = x
        camera.rotation_euler.y = turn
        camera.data.ortho_scale = zoom
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_euler", frame=frame)
        camera.data.keyframe_insert("ortho_scale", frame=frame)
    ops.bake()
    frames = np.array(drawn(range(1, 13)))
    assert (frames[..., 0].max(), frames.max(3).min() > 120) == (0, True)


def test_a_close_up_fills_the_frame_follows_and_returns(scene):
    select_only(bpy.context, small_film(3))
    wide = in_frame("snail", 36)
    scene.frame_set(13)
    ops.add_close_up()
    for frame in (30, 45):
        close = in_frame("snail", frame)
        assert np.ptp(close[:, 1]) > 1.5 * np.ptp(wide[:, 1])
        assert close[:, 1].max() < 1
        assert (close[:, 0].min() + close[:, 0].max()) / 2 == pytest.approx(0.5, abs=0.2)
    for frame in (12, 62):
        scene.frame_set(frame)
        assert (scene.camera.data.ortho_scale, scene.camera.location.x) == pytest.approx((8, 0), abs=1e-3)


def test_layers_pass_at_their_own_pace(scene, tmp_path):
    small_film()
    bpy.data.objects["snail"].visible_camera = False
    scene.video_puppetry.backdrop_color = (0, 0, 0)
    for row, distance in enumerate((1, 0.5, -0.5)):
        picture = np.zeros((90, 160, 4), np.uint8)
        picture[30 * row : 30 * row + 30, 78:82] = 255
        cv2.imwrite(str(tmp_path / f"{row}.png"), picture)
        ops.add_backdrop_layer(filepath=str(tmp_path / f"{row}.png"), distance=distance)
    for frame, x in ((1, 0), (9, 1)):
        scene.camera.location.x = x
        scene.camera.keyframe_insert("location", frame=frame)
    ops.bake()
    before, after = ([np.flatnonzero(row).mean() for row in still(at)[30::60, :, 0]] for at in (1, 9))
    assert np.subtract(before, after) == pytest.approx([0, 20, 60], abs=1)  # the stage goes 40 pixels
    (tmp_path / "junk.png").write_text("junk")
    count = len(bpy.data.images)
    with pytest.raises(RuntimeError, match="not a picture"):
        ops.add_backdrop_layer(filepath=str(tmp_path / "junk.png"))
    assert len(bpy.data.images) == count


def test_a_fade_goes_through_black_between_scenes_only(scene):
    small_film(1)
    cut = scene.frame_end
    ops.add_scene()
    record({"snail": lambda time: 0j}, 1)
    ops.add_fade()
    levels = np.array([frame[0, 0, 2] for frame in drawn(range(1, scene.frame_end + 1))], int)
    assert (levels[[0, -1]].tolist(), levels[cut - 1 : cut + 1].tolist()) == ([231, 231], [0, 0])
    assert (np.diff(levels[:cut]) <= 0).all()
    assert np.abs(np.diff(levels)).max() < 45


@pytest.mark.parametrize("text", ["The End", "Überlänge " * 12, "三びきのこぶた", 'a"]\\ {b} %s'])
def test_a_title_fits_the_frame_and_shows_for_its_time(scene, text):
    small_film(3)
    plain = drawn(range(12, 73, 30))
    scene.frame_set(13)
    ops.add_title(text=text)
    last_effect().length = 2
    before, during, after = (
        ours != theirs for ours, theirs in zip(drawn(range(12, 73, 30)), plain, strict=True)
    )
    rows, columns = np.nonzero(during.any(2))
    assert (before.any(), after.any(), problems(), len(rows) > 400) == (False, False, [], True)
    assert (rows.min() > 0, columns.min() > 8, columns.max() < 312) == (True, True, True)


def test_the_shot_is_undone_and_renders_without_the_add_on_on_an_override(scene, tmp_path):
    bring("override", add("snail").name, tmp_path)
    record({"snail": lambda time: 2 * time - 1 - 1j}, 1)
    set_size(240, 136)
    ops.set_up_stage()
    select_only(bpy.context, find("snail"))
    plain = still(6)
    bpy.context.scene.frame_set(1)
    bpy.ops.ed.undo_push()
    ops.add_close_up()
    ops.add_title(text="Snail")
    ops.add_fade()
    add_effect("Shadows", characters=[find("snail")])
    ops.set_up_stage(shape="SQUARE")
    bpy.ops.ed.undo_push()
    framed = still(6)
    bpy.ops.ed.undo()
    assert np.array_equal(still(6), plain)
    bpy.ops.ed.redo()
    puppetry.unregister()
    try:
        reopen(tmp_path / "shot.blend")
        assert psnr(cycles(6), framed) > 36
    finally:
        puppetry.register()


def test_removing_a_title_leaves_nothing(scene):
    small_film()
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images, bpy.data.curves)
    before = [len(kind) for kind in kinds]
    ops.add_title(text="One")
    last_effect().words = "Two"
    ops.remove(item="EFFECT")
    assert [len(kind) for kind in kinds] == before
