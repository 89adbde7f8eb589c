"""A character's line in its place in a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...common.arrays import Array
from .loudness import LEVEL_RATE

if TYPE_CHECKING:
    from .cues import Cue


@dataclass(frozen=True)
class Voice:
    character: str
    start: float  # seconds of film
    first: float  # it is heard from here
    end: float
    speed: float  # seconds of the sound for each second of film
    openness: Array  # at LEVEL_RATE
    cues: Sequence["Cue"] = ()

    def openness_at(self, times: Array, rate: float) -> Array:
        """The widest that it opens while each frame is on screen, so that no short word is lost."""
        moments = (times[:, None] + np.array([0.1, 0.5, 0.9]) / rate - self.start) * self.speed
        index = np.round(moments * LEVEL_RATE).astype(int)
        sounding = (index >= 0) & (index < len(self.openness)) & self._is_heard(times + 0.5 / rate)[:, None]
        return (self.openness[np.where(sounding, index, 0)] * sounding).max(1)

    def shapes_at(self, times: Array, rate: float) -> Array:
        if not self.cues:
            return np.full(len(times), "")
        starts, shapes = zip(*self.cues, strict=True)
        moments = (times + 0.5 / rate - self.start) * self.speed
        sounding = self._is_heard(times + 0.5 / rate)
        return np.where(
            sounding, np.array(["X", *shapes])[np.searchsorted(starts, moments, side="right")], ""
        )

    def _is_heard(self, times: Array) -> Array:
        return (times >= self.first) & (times < self.end)
