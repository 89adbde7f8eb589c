"""Key reduction: choosing fewer keys that give nearly the same motion."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array

_LONGEST_SPAN = 96  # frames at which the search starts; it bounds the rounds that a jagged curve needs
_BLOCK = 80 * _LONGEST_SPAN  # frames


def slopes_of(curve: Array) -> Array:
    """Return the change per frame at each value of a real or complex (frames,) curve.

    A slope is never much steeper than its gentler side, so that a cut or a hold does not overshoot.
    """
    if np.iscomplexobj(curve):
        return slopes_of(curve.real) + 1j * slopes_of(curve.imag)
    steps = np.pad(np.diff(curve), 1, mode="edge") if len(curve) > 1 else np.zeros(2)
    steepest = 3 * np.minimum(np.abs(steps[1:]), np.abs(steps[:-1]))
    return np.clip((steps[1:] + steps[:-1]) / 2, -steepest, steepest)


def needed_keys(curves: Sequence[Array], tolerance: float, musts: Array | None = None) -> Array:
    """Return the indices at which to key (frames,) curves so that their summed error is within `tolerance`.

    `musts` are indices that are always keyed. The method is Ramer-Douglas-Peucker with cubics between keys,
    splitting every span at once.
    """
    values = np.array(curves)
    slopes = np.array([slopes_of(curve) for curve in curves])
    index = np.arange(values.shape[1])
    keyed = (index % _LONGEST_SPAN == 0) | (index == index[-1])
    if musts is not None:
        keyed[musts] = True
    # Spans do not affect one another, so a long curve goes in blocks that fit the processor's cache.
    for start in range(0, len(index), _BLOCK):
        block = slice(start, start + _BLOCK + 1)
        _split_spans(values[:, block], slopes[:, block], keyed[block], tolerance)
    return np.flatnonzero(keyed)


def _split_spans(values: Array, slopes: Array, keyed: Array, tolerance: float) -> None:
    """Key the worst frame of each span until all are within `tolerance`. The mask `keyed` is set in place."""
    index = np.arange(len(keyed))
    while True:
        keys = np.flatnonzero(keyed)
        span = np.cumsum(keyed) - 1
        left = keys[span]
        right = keys[np.minimum(span + 1, len(keys) - 1)]
        share = (index - left) / np.maximum(right - left, 1)
        # A cubic Hermite curve: an ease between the two values, plus the pull of the two slopes.
        rise = (values[:, right] - values[:, left]) * (share * share * (3 - 2 * share))
        pull = (slopes[:, left] * (1 - share) - slopes[:, right] * share) * ((index - left) * (1 - share))
        error = np.abs(values[:, left] + rise + pull - values).sum(0)
        worst_in_span = np.maximum.reduceat(error, keys)[span]
        splits = (error == worst_in_span) & (error > tolerance)
        if not splits.any():
            return
        keyed |= splits
