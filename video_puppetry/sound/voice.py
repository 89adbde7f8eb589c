"""A puppet's spoken line in its place in a scene."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array
from .cues import Cue
from .loudness import LEVEL_RATE
from .mouth_shapes import CLOSURES


@dataclass(frozen=True)
class Voice:
    """One sound that moves a puppet's mouth. `times` are (frames,) seconds, and `rate` is frames a second."""

    puppet_id: str  # the id of the puppet that speaks, or what stands for a 3D character
    start: float  # seconds of film at which the untrimmed sound starts
    first: float  # it is heard from here
    end: float  # until here
    speed: float  # seconds of the sound for each second of film
    openness: Array  # of the mouth, from 0 to 1, at LEVEL_RATE
    cues: Sequence[Cue] = ()
    keeps_closures: bool = False  # a closure that is shorter than a frame still shows

    def openness_at(self, times: Array, rate: float) -> Array:
        """Return the widest that the mouth opens during each frame, so that no short word is lost."""
        film_times = times[:, None] + np.array([0.1, 0.5, 0.9]) / rate
        sound_times = (film_times - self.start) * self.speed
        index = np.round(sound_times * LEVEL_RATE).astype(int)
        sounding = (index >= 0) & (index < len(self.openness)) & self._is_heard(times + 0.5 / rate)[:, None]
        return (self.openness[np.where(sounding, index, 0)] * sounding).max(1)

    def shapes_at(self, times: Array, rate: float) -> Array:
        """Return Rhubarb's letter for the middle of each frame, or "" if it is not heard or has no cues."""
        if not self.cues:
            return np.full(len(times), "")
        starts, shapes = zip(*self.cues, strict=True)
        mid_frames = times + 0.5 / rate
        sound_times = (mid_frames - self.start) * self.speed
        cues_begun = np.searchsorted(starts, sound_times, side="right")
        letters = np.array(["X", *shapes])[cues_begun]  # at rest before the first cue
        if self.keeps_closures:
            middles = (np.array(starts[:-1]) + starts[1:]) / 2
            is_closure = np.isin(shapes[:-1], list(CLOSURES))
            half_frame = 0.5 * self.speed / rate
            first, end = np.searchsorted(
                middles[is_closure], [sound_times - half_frame, sound_times + half_frame]
            )
            closures = np.append(np.array(shapes[:-1])[is_closure], "")
            letters = np.where(end > first, closures[first], letters)
        return np.where(self._is_heard(mid_frames), letters, "")

    def _is_heard(self, times: Array) -> Array:
        return (times >= self.first) & (times < self.end)
