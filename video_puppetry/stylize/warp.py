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
    """The settings of a time warp."""

    slow_in: float = 0.7  # from 0, which changes nothing, to 1, which comes to a stop
    slow_out: float = 0.7
    keeps_duration: bool = True  # if not, the speed between keys is kept instead
    pins: Collection[int] = ()  # frames that keep their place, without slowing
    protected: Sequence[tuple[int, int]] = ()  # first and last frames of ranges that play as they are


def usable_keys(keys: Collection[int], count: int, timing: Timing) -> list[int]:
    """Return, in order, the keys that can be slowed: not at an end of `count` frames, and not protected."""

    def is_protected(key: int) -> bool:
        return any(first <= key <= last for first, last in timing.protected)

    return sorted(key for key in set(keys) if 0 < key < count - 1 and not is_protected(key))


def warp(keys: Collection[int], count: int, frame_time: float, timing: Timing) -> Array:
    """Return the fractional input frame that each output frame shows, for an input of `count` frames.

    Every key falls on a whole output frame.
    """
    slowed = set(usable_keys(keys, count, timing))
    fixed = {0, count - 1, *timing.pins, *itertools.chain(*timing.protected)}
    knots = sorted(slowed | {frame for frame in fixed if 0 <= frame < count})
    segments = [np.zeros(1)]
    for first, last in itertools.pairwise(knots):
        slow_out = timing.slow_out if first in slowed else 0.0
        slow_in = timing.slow_in if last in slowed else 0.0
        ease = min(LONGEST_EASE / frame_time, (last - first) / 2)  # frames
        lost = (slow_out + slow_in) * ease / 2  # input frames that the two dips fall behind by
        frames = last - first
        if not timing.keeps_duration:
            frames += round(lost)
        elapsed = np.arange(1, frames + 1)
        dip_out = _dip(elapsed, ease)
        dip_in = ease / 2 - _dip(frames - elapsed, ease)
        dipped = first + elapsed - slow_out * dip_out - slow_in * dip_in
        # What the dips lose is made up between them.
        shortfall = last - first + lost - frames
        share_made_up = (elapsed - dip_out - dip_in) / (frames - ease)
        segments.append(dipped + shortfall * share_made_up)
    return np.concatenate(segments)


def _dip(frames: Array, ease: float) -> Array:
    """Return the integral of a weight that falls from 1 to 0 over `ease` frames, flat at both ends."""
    x = np.minimum(frames / ease, 1)
    return ease * (x - x**4 * (2.5 - 3 * x + x * x))
