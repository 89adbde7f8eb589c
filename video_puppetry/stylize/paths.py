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
    """Return a puppet's place, turn and size with slow in, slow out and the cartoon filter applied.

    Each is (frames,): `place` is complex, in metres, and `turn` is in radians. `rate` is in frames a second.
    The duration is kept, so that other takes and the sound still fit.
    """
    count = len(place)
    frame_time = 1 / rate
    paths = [np.c_[place.real, place.imag] / _TYPICAL_PUPPET, turn[:, None]]
    keys = keys_of_paths(paths, count, frame_time)
    input_frames = warp(keys, count, frame_time, Timing(slow_in=slowing, slow_out=slowing))
    return [
        np.interp(input_frames, np.arange(count), exaggerated(values, cartoon, frame_time))
        for values in (place, turn, size)
    ]
