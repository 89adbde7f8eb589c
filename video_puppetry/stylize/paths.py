"""Cartoon timing for a paper puppet."""

import numpy as np

from ...common.arrays import Array
from .cartoon import exaggerated
from .moments import keys_of_paths
from .warp import Timing, warp

_TYPICAL_PUPPET = 1.5  # metres


def stylized(
    place: Array, turn: Array, size: Array, rate: float, slowing: float, cartoon: float
) -> list[Array]:
    """The duration is kept, so that other takes and the sound still fit."""
    paths = np.c_[place.real, place.imag] / _TYPICAL_PUPPET, turn[:, None]
    times = warp(keys_of_paths(paths, len(place), 1 / rate), len(place), 1 / rate, Timing(slowing, slowing))
    return [
        np.interp(times, np.arange(len(place)), exaggerated(values, cartoon, 1 / rate))
        for values in (place, turn, size)
    ]
