"""The film's sound in the sequencer, and playing it while a take is recorded."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ....common.errors import PuppetryError
from ..core.frame_rate import rate_of
from . import sounds, strip_frames
from .evaluation import EvaluatedFilm
from .timeline import Span

_BAKED_MARK = "video_puppetry_sound"  # the custom property of each strip that a bake made


class SoundStrip(NamedTuple):
    """A strip that the sequencer should have. Its times are frames of the timeline."""

    name: str
    sound: bpy.types.Sound
    volume: float
    begins: int  # where the untrimmed sound starts
    first: int  # the first frame on which it is heard
    end: int | None  # None plays it out


def sound_strips(scene: bpy.types.Scene) -> list[Any]:
    """Return all the sound strips in the sequencer, both the add-on's and the user's."""
    if not scene.sequence_editor:
        return []
    return [strip for strip in sounds.strips_of(scene) if strip.type == "SOUND"]


def write_sound(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Put the film's sounds, and those that its effects set off, in the sequencer."""
    wanted = list(_stored_sounds(scene, [span for span, _ in evaluated.scenes], notes))
    for span, film in evaluated.scenes:
        for time, name, volume in film.sounds:
            frame = span.first + round(time * film.scene_data.rate)
            wanted.append(SoundStrip(name, bpy.data.sounds[name], volume, frame, frame, None))
    _replace_strips(scene, wanted, notes)


def _stored_sounds(scene: bpy.types.Scene, spans: Sequence[Span], notes: list[str]) -> Iterator[SoundStrip]:
    """Yield a strip for each stored sound that is heard. Why any cannot be read is added to `notes`."""
    for span, stored in itertools.product(spans, scene.video_puppetry.sounds):
        if stored.scene_id != span.id or stored.mute:
            continue
        *frames, speed = sounds.placement(stored, span, rate_of(scene))
        begins, first, end = (span.first + frame for frame in frames)
        if end <= first:
            continue
        try:
            sound = sounds.at_speed(stored, speed)
        except PuppetryError as error:
            notes.append(str(error))
        else:
            yield SoundStrip(stored.name, sound, stored.volume, begins, first, end)


def _replace_strips(scene: bpy.types.Scene, wanted: Iterable[SoundStrip], notes: list[str]) -> None:
    """Replace the add-on's own strips, and leave the user's alone."""
    playable = []
    for planned in wanted:
        try:
            if not planned.sound.packed_file:
                with sounds.file_of(planned.sound):
                    pass  # it raises if the file is missing
            playable.append(planned)
        except PuppetryError as error:
            notes.append(str(error))
    settings = scene.video_puppetry
    old_strips = [strip for strip in sound_strips(scene) if _BAKED_MARK in strip]
    rows = [
        (planned.name, planned.sound.name, planned.volume, planned.begins, planned.first, planned.end)
        for planned in playable
    ]
    fingerprint = repr((rate_of(scene), rows))
    if len(old_strips) == len(playable) and (fingerprint == settings.baked_sound or not playable):
        return
    old_sounds = {strip.sound for strip in old_strips}
    for strip in old_strips:
        sounds.strips_of(scene).remove(strip)
    for planned in playable:
        try:
            _add_strip(scene, planned)
        except RuntimeError:
            notes.append(f"Cannot read the sound {planned.name}: it is damaged, or holds no sound")
    for sound in old_sounds:
        sounds.release_sound(sound)
    settings.baked_sound = fingerprint
    scene.sync_mode = "AUDIO_SYNC"


def _add_strip(scene: bpy.types.Scene, planned: SoundStrip) -> None:
    """Add a locked sound strip, on the lowest channel that is free from its beginning on."""
    strips = sounds.strips_of(scene)
    busy_channels = {strip.channel for strip in strips if strip_frames.end_of(strip) > planned.begins}
    channel = next(number for number in itertools.count(1) if number not in busy_channels)
    # A strip can only be made from a file.
    with sounds.file_of(planned.sound) as path:
        strip = strips.new_sound(planned.name, str(path), channel, planned.begins)
    loaded = strip.sound
    strip.sound = planned.sound
    sounds.release_sound(loaded)
    if planned.end is not None and planned.end < strip_frames.end_of(strip):
        strip_frames.trim_end(strip, planned.end)
    strip_frames.trim_start(strip, planned.first)
    strip[_BAKED_MARK] = True
    strip.volume = planned.volume
    strip.lock = True
    strip.show_waveform = True


class Monitor:
    """Plays the sequencer's sound from any moment and at any speed. It holds no Blender data."""

    def __init__(self, scene: bpy.types.Scene, last_frame: float) -> None:
        rate = rate_of(scene)
        self._device: Any = None
        self.cannot_play = False  # there is sound, and this Blender cannot play it
        self._loaded: dict[str, Any] = {}  # aud's sounds, by the name of Blender's
        self._clips = []  # each one's name, volume, and three times in seconds of the timeline
        for strip in sound_strips(scene):
            is_heard = not strip.mute and strip.sound and strip_frames.first_of(strip) <= last_frame
            if is_heard and self._load(strip.sound):
                begins = strip_frames.beginning_of(strip) / rate
                first = strip_frames.first_of(strip) / rate
                end = strip_frames.end_of(strip) / rate
                self._clips.append((strip.sound.name, strip.volume, begins, first, end))

    def mix(self, now: float, speed: float) -> list[Any]:
        """Return what is left to hear after `now` seconds of the timeline, as sounds to start at once."""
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
        """Play from `now` seconds of the timeline, in place of whatever is playing."""
        self.stop()
        for sound in self.mix(now, speed):
            self._play(sound)

    def fire(self, name: str, volume: float) -> None:
        """Play the sound of that name at once, over the others, as when an effect sets it off."""
        sound = bpy.data.sounds.get(name)
        if sound and self._load(sound):
            self._play(self._loaded[name].volume(volume))

    def stop(self) -> None:
        """Silence all that is playing."""
        if self._device is not None:
            self._device.stopAll()

    def _load(self, sound: bpy.types.Sound) -> bool:
        """Decode a sound into memory unless it is there already, and return whether it can be played."""
        aud = sounds.audio_library()
        if aud is None:
            self.cannot_play = True
            return False
        try:
            if sound.name not in self._loaded:
                with sounds.file_of(sound) as path:
                    self._loaded[sound.name] = aud.Sound(str(path)).cache()
        except (PuppetryError, aud.error):  # the bake has said so
            return False
        return True

    def _play(self, sound: Any) -> None:
        """Start one of aud's sounds, unless Blender runs in the background or has no audio device."""
        aud = sounds.audio_library()
        if bpy.app.background or bpy.context.preferences.system.audio_device == "None":
            return
        try:
            self._device = self._device or aud.Device()
            self._device.play(sound)
        except aud.error:  # a take is still worth having on a computer without speakers
            self._clips = []
