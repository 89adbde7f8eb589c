"""When in its source each frame of the animation falls."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from ...common.arrays import Array
from .fragments import RATE, Piece, Signal, at

_WINDOW = 0.12  # seconds over which a shift is judged
_MOST_SHIFT = 0.05  # seconds


def runs_of(path: Sequence[Piece]) -> list[list[Piece]]:
    """Pieces that follow one another in their source."""
    runs: list[list[Piece]] = []
    for before, piece in zip([None, *path], path, strict=False):
        if before and (before.source, before.source_end) == (piece.source, piece.source_start):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def source_times(run: Sequence[Piece], times: Array, keyed: Signal, source: Signal) -> Array:
    """For seconds of the animation, in the run and on either side of it. The speed changes smoothly."""
    knots = np.array([(run[0].start, run[0].source_start), *((piece.end, piece.source_end) for piece in run)])
    steady = np.diff(knots[[0, -1]], axis=0)[0] / (knots[-1, 0] - knots[0, 0])
    knots = np.concatenate([knots[:1] - [[9], [0.3]] * steady, knots, knots[-1:] + [[0.3], [9]] * steady])
    dense = np.arange(times[0], times[-1] + 2 / RATE, 1 / RATE)
    mapped = PchipInterpolator(*knots.T)(dense)
    inside = (
        (dense >= run[0].start - 0.05)
        & (dense <= run[-1].end + 0.05)
        & (dense >= 0)
        & (dense <= keyed.seconds)
    )
    shift = _shift(at(keyed.angles, dense), source, mapped, inside)
    return PchipInterpolator(dense, mapped + shift)(times)


def _shift(wanted: Array, source: Signal, mapped: Array, inside: Array) -> Array:
    """Cuts only line up one joint's turns. A footfall must line up in between as well, for all of them."""
    shift = np.zeros(len(mapped))
    stiffness = 0.02 * (np.gradient(wanted, axis=0) ** 2).sum(1).mean() * RATE**2 + 0.05
    for _ in range(3):
        seen = at(source.angles, mapped + shift)
        speed = (
            at(source.angles, mapped + shift + 0.5 / RATE) - at(source.angles, mapped + shift - 0.5 / RATE)
        ) * RATE
        miss = wanted - seen
        miss -= miss[inside].mean(0)
        pull, weight = (
            gaussian_filter1d(inside * (speed * one).sum(1), _WINDOW * RATE)
            for one in (miss + speed * shift[:, None], speed)
        )
        shift = _MOST_SHIFT * np.tanh(pull / (weight + stiffness) / _MOST_SHIFT)
    return shift
