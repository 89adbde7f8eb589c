"""Mixes the sound of an export, through Blender, so that the user's own strips and fades are heard."""

import time
from pathlib import Path

import bpy

from ....common.errors import PuppetryError
from ..film.soundtrack import sound_strips

_BLOCK = 128  # samples. A sound starts, and its volume changes, only between two blocks
_PATIENCE = 10.0  # seconds for which an unfinished file may stay the same size


def has_sound(scene: bpy.types.Scene) -> bool:
    """Return whether a scene has a sound strip or a speaker."""
    return bool(sound_strips(scene)) or _has_speaker(scene)


def mix_down(scene: bpy.types.Scene, frames: range, path: Path) -> None:
    """Write the sound of some frames as a stereo WAV."""
    copy = scene.copy()
    try:
        _keep_only_sound(copy, frames)
        with bpy.context.temp_override(scene=copy, view_layer=copy.view_layers[0]):
            bpy.ops.sound.mixdown(
                filepath=str(path),
                container="WAV",
                codec="PCM",
                format="S16",
                accuracy=_BLOCK,
                relative_path=False,
                check_existing=False,
            )
        _wait_until_whole(path)
    except RuntimeError as error:
        raise PuppetryError(f"Cannot mix the sound ({str(error).strip()})") from error
    finally:
        # This also clears Blender 5.2's job, which in the background would block the next one.
        bpy.data.scenes.remove(copy)


def _has_speaker(scene: bpy.types.Scene) -> bool:
    return any(obj.type == "SPEAKER" for obj in scene.objects)


def _keep_only_sound(scene: bpy.types.Scene, frames: range) -> None:
    """Set a spare scene up for the mix, before which Blender evaluates all that it holds at every frame."""
    scene.frame_start = frames[0]
    scene.frame_end = frames[-1] + frames.step - 1
    scene.render.ffmpeg.audio_channels = "STEREO"
    scene.render.ffmpeg.audio_mixrate = 48_000
    scene.render.use_lock_interface = False
    scene.property_unset("video_puppetry")  # which points to every puppet
    scene.pop("video_puppetry", None)  # Blender 5 keeps a second copy from an older file
    if not _has_speaker(scene):
        for members in (scene.collection.children, scene.collection.objects):
            for member in list(members):
                members.unlink(member)


def _wait_until_whole(path: Path) -> None:
    """Wait for the mix, which Blender 5.2 writes in a job that Python cannot see."""
    size = 0
    deadline = time.monotonic() + _PATIENCE
    while not _is_whole(path):
        time.sleep(0.01)
        if path.exists() and path.stat().st_size > size:
            size = path.stat().st_size
            deadline = time.monotonic() + _PATIENCE
        if time.monotonic() > deadline:
            raise PuppetryError("Cannot mix the sound. Is the disk for temporary files full?")


def _is_whole(path: Path) -> bool:
    """Return whether a WAV's header states its length, which is the last thing to be written."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        return int.from_bytes(file.read(8)[4:], "little") == path.stat().st_size - 8
