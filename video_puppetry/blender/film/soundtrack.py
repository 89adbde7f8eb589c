"""The film's sound in the sequencer, and playing it while a take is recorded."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ....common.errors import PuppetryError
from ..core.frame_rate import rate_of
from . import sounds
from .evaluation import EvaluatedFilm
from .timeline import Span

_OURS = "video_puppetry_sound"


class SoundStrip(NamedTuple):
    name: str
    sound: bpy.types.Sound
    volume: float
    begins: int
    first: int  # the first frame on which it is heard
    end: int | None  # None plays it out


def sound_strips(scene: bpy.types.Scene) -> list[Any]:
    return (
        [strip for strip in sounds.strips_of(scene) if strip.type == "SOUND"] if scene.sequence_editor else []
    )


def write_sound(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Put the film's sounds, and those that its effects set off, in the sequencer."""
    wanted = list(_stored_sounds(scene, [span for span, _ in evaluated.scenes], notes))
    for span, film in evaluated.scenes:
        for time, name, volume in film.sounds:
            frame = span.first + round(time * film.scene_data.rate)
            wanted.append(SoundStrip(name, bpy.data.sounds[name], volume, frame, frame, None))
    _replace_strips(scene, wanted, notes)


def _stored_sounds(scene: bpy.types.Scene, spans: Sequence[Span], notes: list[str]) -> Iterator[SoundStrip]:
    for span, stored in itertools.product(spans, scene.video_puppetry.sounds):
        if stored.scene_id == span.id and not stored.mute:
            *frames, speed = sounds.placement(stored, span, rate_of(scene))
            begins, first, end = (span.first + frame for frame in frames)
            try:
                if end > first:
                    yield SoundStrip(
                        stored.name, sounds.at_speed(stored, speed), stored.volume, begins, first, end
                    )
            except PuppetryError as error:
                notes.append(str(error))


def _replace_strips(scene: bpy.types.Scene, wanted: Iterable[SoundStrip], notes: list[str]) -> None:
    """Replace the add-on's own strips, and leave the user's alone."""
    playable = []
    for planned in wanted:
        try:
            if not planned.sound.packed_file:
                with sounds.file_of(planned.sound):
                    pass
            playable.append(planned)
        except PuppetryError as error:
            notes.append(str(error))
    settings = scene.video_puppetry
    ours = [strip for strip in sound_strips(scene) if _OURS in strip]
    recipe = repr(
        (rate_of(scene), [(planned.name, planned.sound.name, *planned[2:]) for planned in playable])
    )
    if len(ours) == len(playable) and (recipe == settings.baked_sound or not playable):
        return
    played = {strip.sound for strip in ours}
    for strip in ours:
        sounds.strips_of(scene).remove(strip)
    for planned in playable:
        try:
            _add_strip(scene, planned)
        except RuntimeError:
            notes.append(f"Cannot read the sound {planned.name}: it is damaged, or holds no sound")
    for sound in played:
        sounds.release_sound(sound)
    settings.baked_sound = recipe
    scene.sync_mode = "AUDIO_SYNC"


def _add_strip(scene: bpy.types.Scene, planned: SoundStrip) -> None:
    strips = sounds.strips_of(scene)
    busy = {strip.channel for strip in strips if strip.frame_final_end > planned.begins}
    channel = next(number for number in itertools.count(1) if number not in busy)
    # A strip can only be made from a file.
    with sounds.file_of(planned.sound) as path:
        strip = strips.new_sound(planned.name, str(path), channel, planned.begins)
    loaded = strip.sound
    strip.sound = planned.sound
    sounds.release_sound(loaded)
    if planned.end is not None and planned.end < strip.frame_final_end:
        strip.frame_final_end = planned.end
    strip.frame_final_start = planned.first
    strip[_OURS] = True
    strip.volume = planned.volume
    strip.lock = True
    strip.show_waveform = True


class Monitor:
    """Plays the sequencer's sound from any moment and at any speed. It keeps no Blender data."""

    def __init__(self, scene: bpy.types.Scene, last_frame: float) -> None:
        rate = rate_of(scene)
        self._device: Any = None
        self.is_mute = False  # there is sound, and this Blender cannot play it
        self._loaded: dict[str, Any] = {}
        self._clips = []  # with times in seconds of the timeline
        for strip in sound_strips(scene):
            if (
                not strip.mute
                and strip.sound
                and strip.frame_final_start <= last_frame
                and self._load(strip.sound)
            ):
                frames = strip.frame_start, strip.frame_final_start, strip.frame_final_end
                self._clips.append((strip.sound.name, strip.volume, *(frame / rate for frame in frames)))

    def mix(self, now: float, speed: float) -> list[Any]:
        """What is left to hear, as sounds that all start at once."""
        return [
            self._loaded[name]
            .limit(max(first, now) - begins, end - begins)
            .volume(volume)
            .delay(max(first - now, 0))
            .pitch(speed)
            for name, volume, begins, first, end in self._clips
            if end > now
        ]

    def play_from(self, now: float, speed: float) -> None:
        self.stop()
        for sound in self.mix(now, speed):
            self._play(sound)

    def fire(self, name: str, volume: float) -> None:
        if (sound := bpy.data.sounds.get(name)) and self._load(sound):
            self._play(self._loaded[name].volume(volume))

    def stop(self) -> None:
        if self._device is not None:
            self._device.stopAll()

    def _load(self, sound: bpy.types.Sound) -> bool:
        if (aud := sounds.audio_library()) is None:
            self.is_mute = True
            return False
        try:
            if sound.name not in self._loaded:
                with sounds.file_of(sound) as path:
                    self._loaded[sound.name] = aud.Sound(str(path)).cache()
        except (PuppetryError, aud.error):  # the bake has said so
            return False
        return True

    def _play(self, sound: Any) -> None:
        aud = sounds.audio_library()
        if bpy.app.background or bpy.context.preferences.system.audio_device == "None":
            return
        try:
            self._device = self._device or aud.Device()
            self._device.play(sound)
        except aud.error:  # a take is still worth having on a computer without speakers
            self._clips = []
