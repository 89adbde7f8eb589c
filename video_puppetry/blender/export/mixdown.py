"""Mixes the sound of an export, through Blender, so that the user's own strips and fades are heard."""

from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ..film.soundtrack import sound_strips
from .temporary_settings import frame_range_changes, temporary_settings

_BLOCK = 128  # samples. A sound starts, and its volume changes, only between two blocks


def has_sound(scene: bpy.types.Scene) -> bool:
    """Return whether a scene has a sound strip or a speaker."""
    return bool(sound_strips(scene)) or any(obj.type == "SPEAKER" for obj in scene.objects)


def mix_down(scene: bpy.types.Scene, frames: range, path: Path) -> None:
    """Write the sound of some frames as a stereo WAV."""
    changes = [
        *frame_range_changes(scene, range(frames[0], frames[-1] + frames.step)),
        (scene.render.ffmpeg, "audio_channels", "STEREO"),
        (scene.render.ffmpeg, "audio_mixrate", 48_000),
    ]
    with temporary_settings(changes), bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        try:
            bpy.ops.sound.mixdown(
                filepath=str(path),
                container="WAV",
                codec="PCM",
                format="S16",
                accuracy=_BLOCK,
                relative_path=False,
                check_existing=False,
            )
        except RuntimeError as error:
            raise PuppetryError(f"Cannot mix the sound ({str(error).strip()})") from error
