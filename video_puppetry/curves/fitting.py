"""Fitting curves with the fewest Bezier keys for a given price of error, by dynamic programming.

Between two keys a curve is the cubic through their values that is nearest to the frames in between.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...common.arrays import Array
from .keys import Keys

_SPANS = np.array([*range(1, 15), 16, 18, 20, 24, 28, 32, 40, 48, 64, 96])  # frames between two keys


@cache
def _bulges(span: int) -> tuple[Array, Array]:
    """Return the (2, span + 1) shapes that a cubic's two handles add to a line, and their pseudo-inverse."""
    shares = np.linspace(0, 1, span + 1)
    shapes = np.array([shares * (1 - shares) ** 2, shares**2 * (1 - shares)])
    return shapes, np.linalg.pinv(shapes)


@cache
def _residual_matrix(span: int) -> Array:
    """Return the matrix that takes a row of values over a span to what its best cubic misses them by."""
    shapes, inverse = _bulges(span)
    shares = np.linspace(0, 1, span + 1)
    off_line = np.eye(span + 1)
    off_line[0] -= 1 - shares
    off_line[-1] -= shares
    return off_line - off_line @ inverse @ shapes


class CurveFitter:
    """Chooses keys for some (curves, frames) values, as often as their weights change."""

    def __init__(self, values: Array) -> None:
        self.values = values
        count = values.shape[1]
        # The summed squared error of each span, by its last frame, its length and its curve.
        self._errors = np.full((count, len(_SPANS), len(values)), np.inf, np.float32)
        for index, span in enumerate(_SPANS[count > _SPANS].tolist()):
            misses = sliding_window_view(values, span + 1, axis=1) @ _residual_matrix(span)
            self._errors[span:, index] = np.einsum("cfs,cfs->fc", misses, misses) * (span > 3)

    def keyed(self, weights: Array) -> Array:
        """Return the (curves, frames) mask of keys with the least sum of keys and weighted squared error."""
        curves, count = self.values.shape
        summed = np.cumsum(weights.T + 1e-12, axis=0)
        totals = np.zeros((count, curves))
        chosen = np.zeros((count, curves), int)
        for last in range(1, count):
            firsts = np.maximum(last - _SPANS, 0)
            mean_weights = (summed[last] - summed[firsts]) / _SPANS[:, None]
            costs = totals[firsts] + self._errors[last] * np.maximum(mean_weights, 1e-12)
            chosen[last] = costs.argmin(0)
            totals[last] = costs.min(0) + 1
        keyed = np.zeros((curves, count), bool)
        rows = np.arange(curves)
        frames = np.full(curves, count - 1)
        while frames.any():
            keyed[rows, frames] = True
            frames = np.maximum(frames - _SPANS[chosen[frames, rows]], 0)
        keyed[:, 0] = True
        return keyed

    def fitted(self, keyed: Array) -> tuple[Array, Array, Array]:
        """Return the curves' values with a mask of keys, and their slopes into and out of each key."""
        result = self.values.copy()
        slopes_in, slopes_out = np.zeros((2, *keyed.shape))
        rows, frames = np.nonzero(keyed)
        spans = np.diff(frames)  # negative from one curve to the next
        for span in np.unique(spans[spans > 0]).tolist():
            starts = np.flatnonzero(spans == span)
            row = rows[starts]
            first = frames[starts]
            window = row[:, None], first[:, None] + np.arange(span + 1)
            values = self.values[window]
            rise = values[:, -1] - values[:, 0]
            line = values[:, :1] + rise[:, None] * np.linspace(0, 1, span + 1)
            shapes, inverse = _bulges(span)
            pulls = (values - line) @ inverse
            result[window] = line + pulls @ shapes
            slopes_out[row, first] = (rise + pulls[:, 0]) / span
            slopes_in[row, first + span] = (rise - pulls[:, 1]) / span
        slopes_in[:, 0] = slopes_out[:, 0]
        slopes_out[:, -1] = slopes_in[:, -1]
        return result, slopes_in, slopes_out

    def keys(self, keyed: Array, frames: Array) -> list[Keys]:
        """Return each curve's keys for a mask. `frames` are those of the scene."""
        _, slopes_in, slopes_out = self.fitted(keyed)
        return [
            Keys(frames[mask], values[mask], slopes=out[mask], slopes_in=into[mask])
            for mask, values, into, out in zip(keyed, self.values, slopes_in, slopes_out, strict=True)
        ]
