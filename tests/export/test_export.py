"""Export's formats and options. Files are checked with FFmpeg's own programs."""

import os
import signal

import bpy
import cv2
import numpy as np
import pytest
from support.blender import workers
from support.films import decoded, heard, needs_ffmpeg, psnr, set_size, small_film, still, streams
from support.production import bring, reopen
from support.takes import beeps, onsets, record

from puppetry.common.errors import PuppetryError
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.exporting import Export, export_film
from puppetry.video_puppetry.blender.film.sounds import strips_of
from puppetry.video_puppetry.export.formats import FilmFormat
from puppetry.video_puppetry.live.ui_state import Request, ui_state

pytestmark = needs_ffmpeg
ops = bpy.ops.video_puppetry


def export(path, **settings):
    for name, value in settings.items():
        setattr(bpy.context.scene.video_puppetry_export, name, value)
    assert ops.export_film(filepath=str(path)) == {"FINISHED"}
    return ui_state().export.path


def pictures(folder):
    return [cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in sorted(folder.iterdir())]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def settings_of(scene):
    render = scene.render
    owners = (render, render.image_settings, render.ffmpeg, scene.cycles, scene.view_settings)
    values = [getattr(owner, one.identifier) for owner in owners for one in owner.bl_rna.properties]
    hidden = [(obj.hide_render, obj.visible_camera) for obj in scene.objects]
    plain = [value for value in values if isinstance(value, str | int | float)]
    return plain, hidden, scene.frame_start, scene.frame_end, scene.frame_current


@pytest.mark.parametrize(
    ("file_format", "name", "codecs", "pixels"),
    [
        ("MP4", "film.mp4", ("h264", "aac"), "yuv420p"),
        ("WEBM", "film.webm", ("vp9", "opus"), "yuv420p"),
        ("PRORES", "film.mov", ("prores", "pcm_s16le"), "yuv444p12le"),
    ],
)
def test_a_video_has_its_frames_colors_and_sound(scene, tmp_path, file_format, name, codecs, pixels):
    small_film(1)
    ops.add_sound(filepath=beeps(tmp_path / "beeps.wav", [0.25, 0.7], 1, length=0.1))
    scene.frame_end = 24
    path = export(tmp_path / "film", file_format=file_format, transparent=False)
    video, sound = map(streams(path).get, ("video", "audio"))
    assert (path.name, (video["codec_name"], sound["codec_name"]), video["pix_fmt"]) == (name, codecs, pixels)
    assert (video["color_space"], video["color_primaries"], video["color_range"]) == ("bt709", "bt709", "tv")
    assert video["color_transfer"] == ("bt709" if file_format == "PRORES" else "iec61966-2-1")
    frames = decoded(path)
    assert (frames.shape, video["r_frame_rate"]) == ((24, 180, 320, 4), "24/1")
    assert frames[12, 5, 5, :3] == pytest.approx(still(13)[5, 5].astype(int), abs=2)
    assert psnr(frames[12, ..., :3], still(13)) > 31 > psnr(frames[12, ..., :3], still(14))
    assert onsets(heard(path), 8000) == pytest.approx([0.25, 0.7], abs=0.01)


@pytest.mark.parametrize(
    ("file_format", "engine"), [("WEBM", "AUTO"), ("PRORES", "AUTO"), ("PNG", "AUTO"), ("PNG", "BLENDER")]
)
def test_a_transparent_film_has_neither_backdrop_nor_cube(scene, tmp_path, file_format, engine):
    small_film(0.1)
    opaque = still(1)
    bpy.ops.mesh.primitive_cube_add()
    before = settings_of(scene)
    path = export(tmp_path / "film", file_format=file_format, transparent=True, engine=engine)
    frame = pictures(path)[0][..., (2, 1, 0, 3)] if file_format == "PNG" else decoded(path)[0]
    is_snail = np.abs(opaque.astype(int) - opaque[0, 0]).max(2) > 40
    is_near_snail = cv2.dilate(is_snail.astype(np.uint8), np.ones((9, 9))) > 0
    assert frame[~is_near_snail, 3].max() <= 8
    assert np.median(frame[is_snail, 3]) >= 250
    assert np.median(np.abs(frame[is_snail, :3].astype(int) - opaque[is_snail])) < 8
    assert (ui_state().export.obstacle, settings_of(scene)) == ("", before)


def test_a_gif_loops_keeps_time_and_has_a_palette_of_its_own(scene, tmp_path):
    small_film(1)
    scene.frame_end = 24
    path = export(tmp_path / "x.gif", gif_size="SCENE")  # though the panel says MP4
    frames = decoded(path)
    assert (path.name, len(frames), float(streams(path)["video"]["duration"])) == ("x.gif", 24, 1.0)
    assert b"NETSCAPE2.0\x03\x01\x00\x00" in path.read_bytes()
    assert psnr(frames[12, ..., :3], still(13)) > 38
    assert np.ptp(frames[:, :20], axis=0).max() == 0, "what stands still must not flicker"


def test_sound_is_within_a_frame_after_ten_minutes(scene, tmp_path):
    small_film(0.1, size=(16, 10))
    bpy.data.objects.remove(bpy.data.objects["snail"])
    scene.render.fps = 6
    scene.render.fps_base = 1.001
    ops.add_sound(filepath=beeps(tmp_path / "long.wav", [1, 599], 600, rate=11025))
    scene.frame_end = 3600
    path = export(tmp_path / "film.mp4")
    video = streams(path)["video"]
    assert (video["r_frame_rate"], float(video["duration"])) == ("6000/1001", pytest.approx(600.6, abs=0.001))
    assert onsets(heard(path), 8000) == pytest.approx([1, 599], abs=1 / 60)


def test_each_export_hears_the_user_s_own_strip_as_it_is_then_keyed(scene, tmp_path):
    small_film(0.1, size=(16, 10))
    scene.frame_end = 48
    scene.sequence_editor_create()
    strip = strips_of(scene).new_sound("Mine", beeps(tmp_path / "a.wav", [0.25, 1.5], 2, length=0.1), 3, 1)
    assert onsets(heard(export(tmp_path / "loud.mp4")), 8000) == pytest.approx([0.25, 1.5], abs=0.01)
    for frame, strip.volume in ((14, 1), (24, 0)):
        strip.keyframe_insert("volume", frame=frame)
    before = {(one.name, one.users) for one in bpy.data.user_map() if one.id_type != "IMAGE"}
    assert onsets(heard(export(tmp_path / "faded.mp4")), 8000) == pytest.approx([0.25], abs=0.01)
    assert {(one.name, one.users) for one in bpy.data.user_map() if one.id_type != "IMAGE"} == before


def test_one_scene_a_range_and_a_draft(scene, tmp_path):
    small_film(0.25)
    first_length = scene.frame_end
    ops.add_scene()
    record({"snail": lambda time: 2j * time}, 0.25)
    ops.add_sound(filepath=beeps(tmp_path / "beep.wav", [0.2], 0.3, length=0.05))
    folder = export(tmp_path / "scene", file_format="PNG", transparent=False, range="SCENE")
    numbers = sorted(int(path.stem) for path in folder.iterdir())
    assert numbers == list(range(first_length + 1, scene.frame_end + 1))
    assert np.array_equal(pictures(folder)[2][..., ::-1], still(first_length + 3))
    scene.video_puppetry.sounds[0].scene = scene.video_puppetry.scenes[1].name
    frames = {"range": "FRAMES", "first": first_length + 3, "last": first_length + 7}
    path = export(tmp_path / "draft", file_format="MP4", draft=True, **frames)
    assert decoded(path).shape == (5, 90, 160, 4)
    assert onsets(heard(path), 8000) == pytest.approx([0.2 - 2 / 24], abs=0.01)
    with pytest.raises(RuntimeError, match="Put the first before the last"):
        export(tmp_path / "none", last=2)


def test_motion_blur_is_as_blender_s(scene, tmp_path):
    small_film(0.1)
    record({"snail": lambda time: 16 * time - 2 + 0j}, 0.25)
    scene.cycles.samples = 48
    options = {"file_format": "PNG", "transparent": False, "range": "FRAMES", "first": 3, "last": 5}
    ours = pictures(export(tmp_path / "ours", motion_blur=True, **options))[1]
    [blenders] = pictures(export(tmp_path / "blender", engine="BLENDER", first=4, last=4))
    assert psnr(ours, blenders) > 36 > 30 > psnr(ours[..., ::-1], still(4))


def test_blender_renders_a_3d_shot_and_the_user_s_output_settings_stay(scene, tmp_path):
    small_film(0.1)
    set_size(161, 91)
    bpy.ops.mesh.primitive_monkey_add(location=(2, -5, 0))
    bpy.context.object.name = "Monkey"
    scene.render.filepath = "//mine/shot_###"
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.frame_set(2)
    before = settings_of(scene)
    frames = decoded(export(tmp_path / "film ##.mp4"))
    assert ui_state().export.obstacle == '"Monkey" is not a flat picture'
    assert (frames.shape, frames[0, 46, 121, :3].max() < 60) == ((scene.frame_end, 92, 162, 4), True)
    assert (settings_of(scene), names_in(tmp_path)) == (before, ["film ##.mp4"])


def test_the_released_button_writes_an_mp4_or_what_the_ending_says(scene, tmp_path):
    small_film(0.1)
    scene.video_puppetry_export.draft = True
    before = settings_of(scene)
    for name in ("a", "b.gif"):
        ops.render_film(filepath=str(tmp_path / name))
    assert (names_in(tmp_path), settings_of(scene)) == (["a.mp4", "b.gif"], before)
    assert decoded(tmp_path / "a.mp4").shape[1:3] == (180, 320)


@pytest.mark.parametrize(
    ("name", "film_format", "uses_compositor"),
    [("film.mp4", FilmFormat.MP4, True), ("film.mp4", FilmFormat.MP4, False), (".", FilmFormat.PNG, True)],
)
@pytest.mark.parametrize("ending", ["Esc", "crash"])
def test_a_stopped_export_keeps_the_earlier_film(scene, tmp_path, name, film_format, uses_compositor, ending):
    small_film(6)
    set_size(*((1280, 720) if uses_compositor else (32, 18)))
    earlier = tmp_path / ("0001.png" if film_format == FilmFormat.PNG else name)
    earlier.write_text("earlier")
    before = settings_of(scene)
    activity = Activity()
    request = Export(tmp_path / name, film_format, uses_compositor=uses_compositor)
    try:
        for _ in activity.run_here(export_film(activity, request, modal=False)):
            if activity.view.progress and activity.view.title != "Reading the film":
                if ending == "crash":
                    for worker in workers():
                        os.kill(worker, signal.SIGTERM)
                else:
                    activity.request(Request.STOP)
    except PuppetryError as error:
        activity.outcome = str(error)
    assert "The earlier film is kept" in activity.outcome
    assert (names_in(tmp_path), earlier.read_text()) == ([earlier.name], "earlier")
    assert (settings_of(scene), workers(), ops.play_film.poll()) == (before, [], False)


@pytest.mark.parametrize("kind", ["override", "linked"])
def test_a_puppet_from_a_library_is_drawn_after_reopening(scene, tmp_path, kind):
    snail = small_film()
    local = still(5)
    bring(kind, snail.name, tmp_path)
    set_size(320, 180)
    ops.set_up_stage()
    bpy.context.scene.video_puppetry.backdrop_color = (0.05, 0.2, 0.8)
    bpy.context.scene.video_puppetry_export.file_format = "PNG"
    reopen(tmp_path / "shot.blend")
    [picture] = pictures(export(tmp_path / "frames", range="FRAMES", first=5, last=5))
    assert (psnr(picture[..., ::-1], local) > 50, ui_state().export.obstacle) == (True, "")
