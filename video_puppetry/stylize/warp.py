"""The time warp of slow in and slow out.

Playback speed dips smoothly on each side of a key. It is normal at the ends, so a loop stays seamless.
"""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array

LONGEST_EASE = 0.3  # seconds on each side of a key


@dataclass(frozen=True)
class Timing:
    slow_in: float = 0.7  # from 0, which changes nothing, to 1, which comes to a stop
    slow_out: float = 0.7
    keeps_duration: bool = True  # or else the speed between keys
    pins: Collection[int] = ()  # frames that keep their place, without slowing
    protected: Sequence[tuple[int, int]] = ()  # first and last frames of ranges that play as they are


def usable_keys(keys: Collection[int], count: int, timing: Timing) -> list[int]:
    return sorted(
        k for k in set(keys) if 0 < k < count - 1 and not any(a <= k <= b for a, b in timing.protected)
    )


def warp(keys: Collection[int], count: int, frame_time: float, timing: Timing) -> Array:
    """The frame of the input for each frame of the output. Every key falls on a whole frame."""
    slowed = set(usable_keys(keys, count, timing))
    fixed = {0, count - 1, *timing.pins, *itertools.chain(*timing.protected)}
    knots = sorted(slowed | {frame for frame in fixed if 0 <= frame < count})
    parts = [np.zeros(1)]
    for first, last in itertools.pairwise(knots):
        leaving = timing.slow_out * (first in slowed)
        arriving = timing.slow_in * (last in slowed)
        ease = min(LONGEST_EASE / frame_time, (last - first) / 2)
        lost = (leaving + arriving) * ease / 2
        frames = last - first + (0 if timing.keeps_duration else round(lost))
        elapsed = np.arange(1, frames + 1)
        after = _dip(elapsed, ease)
        before = ease / 2 - _dip(frames - elapsed, ease)
        # What the dips lose is made up between them.
        between = (elapsed - after - before) / (frames - ease)
        parts.append(
            first + elapsed - leaving * after - arriving * before + (last - first + lost - frames) * between
        )
    return np.concatenate(parts)


def _dip(frames: Array, ease: float) -> Array:
    """The integral of a weight that falls from 1 to 0 over `ease` frames, flat at both ends."""
    x = np.minimum(frames / ease, 1)
    return ease * (x - x**4 * (2.5 - 3 * x + x * x))
