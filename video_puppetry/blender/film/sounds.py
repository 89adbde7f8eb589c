"""Sounds in a scene: reading them through Blender's audio library, and whose voice they are."""

import base64
import json
import tempfile
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...sound import loudness
from ...sound.stretch import stretched
from ...sound.voice import Voice
from ...sound.wav import WavWriter
from ..core.frame_rate import rate_of
from ..core.ids import new_id
from ..core.updates import suspend_baking
from . import timeline
from .timeline import Span

LARGEST_PACKED = 64_000_000  # bytes; a larger file, such as a film, stays where it is


@contextmanager
def file_of(sound: bpy.types.Sound) -> Iterator[Path]:
    if not sound.packed_file:
        path = Path(bpy.path.abspath(sound.filepath, library=sound.library))
        if not path.is_file():
            raise PuppetryError(
                f"The sound file {path} is missing. Put it back, or use File > External Data to find it"
            )
        yield path
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"sound.{bpy.path.clean_name(Path(sound.filepath).suffix[1:])}")
        path.write_bytes(sound.packed_file.data)
        yield path


def audio_library() -> Any:
    """Blender's, or None in the builds of some Linux distributions."""
    try:
        import aud
    except ImportError:
        return None
    return aud


def decode(path: Path, known_as: str) -> tuple[Array, float]:
    """(N, channels) samples, and their rate."""
    aud = audio_library()
    failure = RuntimeError if aud is None else aud.error
    try:
        if aud is None:
            samples, rate = mixed_down(path)
        else:
            sound = aud.Sound(str(path)).cache()  # data() on a bad file would abort Blender; this raises
            samples = sound.data()
            rate = sound.specs[0]
    except failure as error:
        cause = (
            "it is damaged, or holds no sound"
            if bpy.app.build_options.audaspace
            else "this Blender has no audio"
        )
        raise PuppetryError(f"Cannot read {known_as}: {cause}") from error
    if len(samples) == 0:
        raise PuppetryError(f"Cannot read {known_as}: it is empty")
    return np.nan_to_num(samples), rate


def strips_of(scene: bpy.types.Scene) -> Any:
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def mixed_down(path: Path) -> tuple[Array, float]:
    """Decode a file by playing it in a scene of its own."""
    scene = bpy.data.scenes.new("Decoding")
    before = set(bpy.data.sounds)
    try:
        scene.render.fps = 100
        scene.frame_end = strips_of(scene).new_sound("Sound", str(path), 1, 1).frame_final_end - 1
        with (
            tempfile.TemporaryDirectory() as folder,
            bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]),
        ):
            target = str(Path(folder, "mix.wav"))
            bpy.ops.sound.mixdown(
                filepath=target, container="WAV", codec="PCM", format="S16", relative_path=False
            )
            with wave.open(target) as wav:
                rate = wav.getframerate()
                data = np.frombuffer(wav.readframes(wav.getnframes()), "<i2")
                samples = data.reshape(-1, wav.getnchannels()) / 32768
        return samples[: scene.frame_end * rate // scene.render.fps], rate
    finally:
        bpy.data.batch_remove([scene, *set(bpy.data.sounds) - before])


def load_sound(path: Path) -> tuple[bpy.types.Sound, Array, float]:
    if not path.is_file():
        raise PuppetryError(f"There is no sound file {path}")
    samples, rate = decode(path, path.name)
    sound = bpy.data.sounds.load(str(path))
    if path.stat().st_size <= LARGEST_PACKED:
        sound.pack()
    return sound, samples, rate


def add_sound(
    scene: bpy.types.Scene, path: Path, scene_id: str, start: float, speaker: bpy.types.Object | None
) -> Any:
    sound, samples, rate = load_sound(path)
    settings = scene.video_puppetry
    scene_id = timeline.find_scene(scene, scene_id).id
    with suspend_baking():
        stored = settings.sounds.add()
        stored.name = path.stem
        stored.id = new_id()
        stored.sound = sound
        stored.seconds = len(samples) / rate
        levels = np.max([loudness.levels(channel, rate) for channel in samples.T[:3]], axis=0)
        stored.levels = base64.b64encode(levels.astype("<f2").tobytes()).decode()
        stored.scene_id = scene_id
        stored.start = start
        stored.character = speaker
    settings.active_sound = len(settings.sounds) - 1
    return stored


def release_sound(sound: bpy.types.Sound | None) -> None:
    if sound is not None and sound.users == 0:
        bpy.data.sounds.remove(sound)


def at_speed(stored: Any, speed: float) -> bpy.types.Sound:
    """Its recording at another pace and the same pitch. The latest is kept in the file."""
    if stored.sound is None:
        raise PuppetryError(f'The sound "{stored.name}" has lost its recording. Remove it and add it again')
    if abs(speed - 1) < 1e-4:
        return stored.sound
    if stored.paced is None or abs(stored.paced_speed - speed) > 1e-5:
        with file_of(stored.sound) as path:
            samples, rate = decode(path, stored.name)
        with tempfile.TemporaryDirectory() as folder:
            with WavWriter(Path(folder, "paced.wav"), round(rate), samples.shape[1]) as wav:
                wav.add(stretched(samples, rate, speed))
            paced = bpy.data.sounds.load(str(Path(folder, "paced.wav")))
            paced.pack()
        old = stored.paced
        stored.paced = paced
        stored.paced_speed = speed
        release_sound(old)
        name_packed(paced, f"{stored.name} x{speed:.2f}")
    return stored.paced


def name_packed(sound: bpy.types.Sound, name: str) -> None:
    """For a WAV that has no file of its own. Unpacking names one after this path."""
    sound.name = name
    sound.filepath = f"//sounds/{bpy.path.clean_name(name)}.wav"


def placement(stored: Any, span: Span, rate: float) -> tuple[int, int, int, float]:
    """In whole frames from the scene's first, as strips need: where it begins, and is heard from and until.

    Last comes its speed.
    """
    pace = rate if stored.runs_on else span.pace
    begins = round(stored.start * span.pace)
    first = max(begins + round(stored.trim_start * pace), 0)
    end = begins + round((stored.seconds - stored.trim_end) * pace)
    return begins, first, end if stored.runs_on else min(end, span.frames), rate / pace


def voices_in(scene: bpy.types.Scene, span: Span) -> list[Voice]:
    rate = rate_of(scene)
    voices = []
    spans = {one.id: one for one in timeline.lay_out(scene)}
    for stored in scene.video_puppetry.sounds:
        if stored.mute or not stored.character or not (own := spans.get(stored.scene_id)):
            continue
        *frames, speed = placement(stored, own, rate)
        start, first, end = ((frame + own.first - span.first) / rate for frame in frames)
        if end > 0 and (own.id == span.id or stored.runs_on):
            levels = np.frombuffer(base64.b64decode(stored.levels), "<f2").astype(float)
            openness = loudness.openness(levels, stored.threshold)
            cues = json.loads(stored.cues or "[]")
            voices.append(Voice(stored.character.video_puppetry.id, start, first, end, speed, openness, cues))
    return voices
