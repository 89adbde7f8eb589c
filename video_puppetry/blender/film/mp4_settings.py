"""Output settings for an H.264 MP4."""

from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ....common.files import check_writable
from .soundtrack import sound_strips


def set_mp4_output(scene: bpy.types.Scene, path: Path) -> None:
    """Set a scene's output to an H.264 MP4 at `path`, with AAC audio if the sequencer has sound."""
    if not bpy.app.build_options.codec_ffmpeg:
        raise PuppetryError("This Blender was built without FFmpeg, so it cannot write an MP4")
    check_writable(path)
    render = scene.render
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.image_settings.color_mode = "RGB"
    render.ffmpeg.format = "MPEG4"
    render.ffmpeg.codec = "H264"
    render.ffmpeg.constant_rate_factor = "HIGH"
    if sound_strips(scene):
        render.ffmpeg.audio_codec = "AAC"
        render.use_sequencer = True
    render.use_file_extension = True
    filepath = str(path)
    if bpy.app.version >= (4, 5):  # braces in an output path are a template
        filepath = filepath.replace("{", "{{").replace("}", "}}")
    render.filepath = filepath
    make_sides_even(render)


def make_sides_even(render: bpy.types.RenderSettings) -> None:
    """Round the rendered width and height up to even numbers of pixels, which H.264 needs."""
    width = render.resolution_x * render.resolution_percentage // 100
    height = render.resolution_y * render.resolution_percentage // 100
    if width % 2 or height % 2:
        render.resolution_x = width + width % 2
        render.resolution_y = height + height % 2
        render.resolution_percentage = 100
