"""Drawing a scene with the compositor and with Cycles, and reading exported films with FFmpeg's own tools."""

import json
import shutil
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest

from puppetry.video_puppetry.blender.export.draw_lists import write_draw_lists
from puppetry.video_puppetry.export.formats import FilmFormat, Output
from puppetry.vision.compositor import draw_list_file
from puppetry.vision.compositor.compositor import Compositor
from puppetry.vision.compositor.textures import Textures
from support.takes import add, record

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg and ffprobe on the PATH")


def set_size(width, height):
    render = bpy.context.scene.render
    render.resolution_x = width
    render.resolution_y = height
    render.resolution_percentage = 100


def small_film(seconds=0.5, size=(320, 180)):
    """A snail crosses a blue stage at 2 m a second."""
    snail = add("snail")
    record({"snail": lambda time: 2 * time - 1 + 0j}, seconds)
    set_size(*size)
    bpy.ops.video_puppetry.set_up_stage()
    bpy.context.scene.video_puppetry.backdrop_color = (0.05, 0.2, 0.8)
    return snail


def _read(folder, frames):
    render = bpy.context.scene.render
    output = Output(folder, FilmFormat.PNG, (render.resolution_x, render.resolution_y), Fraction(24), frames)
    work = write_draw_lists(bpy.context.scene, output, (), folder)
    try:
        while True:
            next(work)
    except StopIteration as end:
        return output.size, end.value


def obstacle(frames=range(1, 2)):
    """Why Blender would have to render, or ""."""
    with tempfile.TemporaryDirectory() as name:
        return _read(Path(name), frames)[1]


def drawn(frames):
    """The compositor's RGB frames."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        size, why_not = _read(Path(name), frames)
        assert not why_not
        compositor = Compositor(size, False, Textures(Path(name), bpy.context.scene.cycles.filter_width))
        with Path(name, draw_list_file.FILE_NAME).open("rb") as file:
            return [
                compositor.draw(one)[..., :3] for one in draw_list_file.read_draw_lists(file, len(frames))
            ]


def still(frame):
    return drawn(range(frame, frame + 1))[0]


def cycles(frame, samples=32):
    """Cycles' RGB frame, with enough samples that its own noise does not count."""
    scene = bpy.context.scene
    scene.cycles.samples = samples
    if hasattr(scene.render.image_settings, "media_type"):
        scene.render.image_settings.media_type = "IMAGE"
    scene.render.image_settings.file_format = "PNG"
    scene.frame_set(frame)
    with tempfile.TemporaryDirectory() as name:
        scene.render.filepath = f"{name}/frame.png"
        bpy.ops.render.render(write_still=True)
        return cv2.imread(scene.render.filepath)[..., ::-1]


def psnr(first, second):
    return cv2.PSNR(np.ascontiguousarray(first), np.ascontiguousarray(second))


def streams(path):
    """ffprobe's facts on each stream, by "video" and "audio"."""
    command = ["ffprobe", "-v", "error", "-count_packets", "-show_streams", "-of", "json", path]
    result = subprocess.run(command, capture_output=True, check=True)
    assert result.stderr == b""
    return {stream["codec_type"]: stream for stream in json.loads(result.stdout)["streams"]}


def decoded(path):
    """(frames, rows, columns, RGBA), converted as the file's own tags say."""
    video = streams(path)["video"]
    decoder = ["-c:v", "libvpx-vp9"] if video["codec_name"] == "vp9" else []  # FFmpeg's own drops the alpha
    output = ["-fps_mode", "passthrough", "-sws_flags", "accurate_rnd+full_chroma_int", "-pix_fmt", "rgba"]
    data = subprocess.check_output(
        ["ffmpeg", "-v", "error", *decoder, "-i", path, *output, "-f", "rawvideo", "-"]
    )
    return np.frombuffer(data, np.uint8).reshape(-1, video["height"], video["width"], 4)


def heard(path, rate=8000):
    """(samples, 1) of a film's sound, from the time of its first picture on."""
    output = ["-af", "aresample=first_pts=0", "-ac", "1", "-ar", str(rate), "-f", "f32le", "-"]
    samples = np.frombuffer(
        subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, *output]), np.float32
    )
    found = streams(path)
    start = float(found["video"]["start_time"]) - min(float(one["start_time"]) for one in found.values())
    return samples[round(start * rate) :, None]
