"""Output settings for an H.264 MP4."""

from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ....common.files import check_writable
from .soundtrack import sound_strips


def prepare_film(scene: bpy.types.Scene, path: Path) -> None:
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
    # From 4.5, braces in an output path are a template.
    render.filepath = (
        str(path).replace("{", "{{").replace("}", "}}") if bpy.app.version >= (4, 5) else str(path)
    )
    make_sides_even(render)


def make_sides_even(render: bpy.types.RenderSettings) -> None:
    sides = [
        side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y)
    ]
    if any(side % 2 for side in sides):
        render.resolution_x, render.resolution_y = (side + side % 2 for side in sides)
        render.resolution_percentage = 100
