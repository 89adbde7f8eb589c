"""Fewer keys for nearly the same motion."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array

_LONGEST_SPAN = 96  # frames at which the search starts; it bounds the rounds that a jagged curve needs
_BLOCK = 80 * _LONGEST_SPAN


def slopes_of(curve: Array) -> Array:
    """Change a frame. It is never much steeper than the gentler side, so a cut or a hold does not ring."""
    if np.iscomplexobj(curve):
        return slopes_of(curve.real) + 1j * slopes_of(curve.imag)
    steps = np.pad(np.diff(curve), 1, mode="edge") if len(curve) > 1 else np.zeros(2)
    most = 3 * np.minimum(np.abs(steps[1:]), np.abs(steps[:-1]))
    return np.clip((steps[1:] + steps[:-1]) / 2, -most, most)


def needed_keys(curves: Sequence[Array], tolerance: float, musts: Array | None = None) -> Array:
    """The indices at which to key some curves so that their errors, added up, stay within a tolerance.

    This is Ramer-Douglas-Peucker with cubics between keys, splitting every span at once.
    """
    values = np.array(curves)
    slopes = np.array([slopes_of(curve) for curve in curves])
    index = np.arange(values.shape[1])
    keyed = (index % _LONGEST_SPAN == 0) | (index == index[-1])
    if musts is not None:
        keyed[musts] = True
    # Spans do not affect one another, so a long curve goes in blocks that fit the processor's cache.
    for block in (slice(start, start + _BLOCK + 1) for start in range(0, len(index), _BLOCK)):
        _split_spans(values[:, block], slopes[:, block], keyed[block], tolerance)
    return np.flatnonzero(keyed)


def _split_spans(values: Array, slopes: Array, keyed: Array, tolerance: float) -> None:
    """Adds to `keyed` in place."""
    index = np.arange(len(keyed))
    while True:
        keys = np.flatnonzero(keyed)
        span = np.cumsum(keyed) - 1
        left = keys[span]
        right = keys[np.minimum(span + 1, len(keys) - 1)]
        share = (index - left) / np.maximum(right - left, 1)
        rise = (values[:, right] - values[:, left]) * (share * share * (3 - 2 * share))
        lean = (slopes[:, left] * (1 - share) - slopes[:, right] * share) * ((index - left) * (1 - share))
        error = np.abs(values[:, left] + rise + lean - values).sum(0)
        splits = (error == np.maximum.reduceat(error, keys)[span]) & (error > tolerance)
        if not splits.any():
            return
        keyed |= splits
