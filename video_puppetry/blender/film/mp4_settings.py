"""Blender's own output settings for an H.264 MP4, which the files that the add-on makes are saved with."""

import bpy

from .soundtrack import sound_strips


def set_mp4_output(scene: bpy.types.Scene, name: str) -> None:
    """Have Render Animation write an MP4 beside the .blend, with AAC audio if the sequencer has sound."""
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
    render.filepath = f"//{name}"
    render.resolution_x += render.resolution_x % 2  # H.264 needs even sides
    render.resolution_y += render.resolution_y % 2
