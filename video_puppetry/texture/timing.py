"""Finding the time in a source that each frame of the animation is taken from."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from ...common.arrays import Array
from .fragments import RATE, FragmentMatch, Signal, values_at

_WINDOW = 0.12  # seconds over which a shift is judged
_MOST_SHIFT = 0.05  # seconds
_OVERHANG = 0.05  # seconds on each side of a run that its timing is also fitted to
_NEAR_KNOT = 0.3  # seconds outside a run, from where the source plays at a steady speed
_FAR_KNOT = 9  # seconds outside a run, which is further than any time that is asked for


def runs_of(path: Sequence[FragmentMatch]) -> list[list[FragmentMatch]]:
    """Group a path into runs of pieces that follow one another in their source."""
    runs: list[list[FragmentMatch]] = []
    previous = None
    for piece in path:
        if previous and previous.source == piece.source and previous.source_end == piece.source_start:
            runs[-1].append(piece)
        else:
            runs.append([piece])
        previous = piece
    return runs


def source_times(run: Sequence[FragmentMatch], times: Array, keyed: Signal, source: Signal) -> Array:
    """Map seconds of the animation, in a run and on either side of it, to seconds of the run's source.

    The speed changes smoothly.
    """
    # Each knot is a time in the animation and its time in the source.
    knots = np.array([(run[0].start, run[0].source_start), *((piece.end, piece.source_end) for piece in run)])
    extent = knots[-1] - knots[0]
    per_second = extent / extent[0]
    lead_in = knots[:1] - [[_FAR_KNOT], [_NEAR_KNOT]] * per_second
    lead_out = knots[-1:] + [[_NEAR_KNOT], [_FAR_KNOT]] * per_second
    knots = np.concatenate([lead_in, knots, lead_out])
    grid = np.arange(times[0], times[-1] + 2 / RATE, 1 / RATE)
    mapped = PchipInterpolator(knots[:, 0], knots[:, 1])(grid)
    in_run = (grid >= run[0].start - _OVERHANG) & (grid <= run[-1].end + _OVERHANG)
    in_animation = (grid >= 0) & (grid <= keyed.seconds)
    shift = _shift(values_at(keyed.angles, grid), source, mapped, in_run & in_animation)
    return PchipInterpolator(grid, mapped + shift)(times)


def _shift(wanted: Array, source: Signal, mapped: Array, inside: Array) -> Array:
    """Return the seconds to add to each `mapped` time, so that the source's angles fit `wanted` better.

    Only samples that are `inside` count. Cuts line up just one joint's reversals, but a footfall must
    line up between them as well, for all joints.
    """
    shift = np.zeros(len(mapped))
    stiffness = 0.02 * (np.gradient(wanted, axis=0) ** 2).sum(1).mean() * RATE**2 + 0.05
    half_sample = 0.5 / RATE
    for _ in range(3):  # Gauss-Newton steps
        times = mapped + shift
        ahead = values_at(source.angles, times + half_sample)
        behind = values_at(source.angles, times - half_sample)
        speed = (ahead - behind) * RATE
        miss = wanted - values_at(source.angles, times)
        miss -= miss[inside].mean(0)
        unshifted_miss = miss + speed * shift[:, None]
        pull = gaussian_filter1d(inside * (speed * unshifted_miss).sum(1), _WINDOW * RATE)
        weight = gaussian_filter1d(inside * (speed * speed).sum(1), _WINDOW * RATE)
        shift = _MOST_SHIFT * np.tanh(pull / (weight + stiffness) / _MOST_SHIFT)
    return shift
