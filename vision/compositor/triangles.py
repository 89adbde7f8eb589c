"""Finds the pixels that triangles cover, for all of them at once. Neighbours share no pixel and leave no gap.

It works in homogeneous coordinates (Olano and Greer, 1997), so a triangle may reach behind the camera.
"""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array, Size
from .draw_list import Window

_SCANLINES = 8  # to a row of pixels, for the coverage of edges


class Fragments(NamedTuple):
    """Pixels of triangles. Each array is (fragments,), and a pixel occurs once for each triangle on it."""

    x: Array
    y: Array
    triangle: Array


def _counting(counts: Array) -> Array:
    """Return 0 up to each of the counts, end to end: [2, 3] gives [0, 1, 0, 1, 2]."""
    ends = np.cumsum(counts)
    return np.arange(counts.sum()) - np.repeat(ends - counts, counts)


class Triangles:
    """Triangles as the camera sees them."""

    def __init__(self, corners: Array, size: Size) -> None:
        """Take (triangles, 3 corners, 3) of x * w, y * w and w."""
        self._size = size
        # For each corner, a function of (x, y, 1) that is its weight over w, times a constant.
        edges = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
        determinants = (edges[:, 0] * corners[:, 0]).sum(1)
        self._edges = edges * np.sign(determinants)[:, None, None]
        self._scales = 1 / np.maximum(np.abs(determinants), 1e-12)
        w = corners[..., 2]
        self._is_affine = bool((w == 1).all())
        is_ahead = (w > 0).all(1)
        y = corners[..., 1] / np.where(w > 0, w, 1)
        x = corners[..., 0] / np.where(w > 0, w, 1)
        self._left = np.where(is_ahead, x.min(1), 0).clip(0, size[0])
        self._right = np.where(is_ahead, x.max(1), size[0]).clip(0, size[0])
        self._top = np.where(is_ahead, y.min(1), 0).clip(0, size[1])
        self._bottom = np.where(is_ahead, y.max(1), size[1]).clip(0, size[1])
        self._bottom[(np.abs(determinants) < 1e-9) | (w <= 0).all(1)] = 0
        self.areas = np.where(is_ahead, np.abs(determinants / np.where(w > 0, w, 1).prod(1)) / 2, 0)  # pixels

    def fragments(self) -> Fragments:
        """Return the pixels whose centres are in the triangles."""
        triangle, row, first, counts = self.runs()
        x = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        return Fragments(x, np.repeat(row, counts), np.repeat(triangle, counts))

    def runs(self) -> tuple[Array, Array, Array, Array]:
        """Return the triangle, the row, the first column and the length of each run of those pixels."""
        triangle, row, left, right = self._spans(1)
        first = np.ceil(left - 0.5).astype(np.intp)
        return triangle, row, first, np.ceil(right - 0.5).astype(np.intp) - first

    def planes(self, values: Array) -> Array:
        """Return the factors of a pixel's column, its row and 1 in some (triangles, 3 corners, values).

        They are (values, 3, triangles), and hold as they are where there is no perspective.
        """
        planes = (values.swapaxes(1, 2) @ self._edges).transpose(1, 2, 0) * self._scales
        planes[:, 2] += (planes[:, 0] + planes[:, 1]) / 2  # at the centres of pixels
        return planes

    def touching(self, cells: Array, side: int) -> Array:
        """Return whether each triangle's bounds meet a mask of the frame's squares of `side` pixels."""
        sums = np.pad(cells, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1)
        top, left = ((edge // side).astype(int) for edge in (self._top, self._left))
        bottom, right = ((edge // side).astype(int) + 1 for edge in (self._bottom, self._right))
        return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0

    def coverage(self, chosen: Array | None = None) -> tuple[Window, Array] | None:
        """Return the part of the frame that all or some touch, and how much of each pixel they cover."""
        _, scanline, left, right = self._spans(_SCANLINES, chosen)
        if not len(scanline):
            return None
        row = scanline // _SCANLINES
        rows = slice(int(row.min()), int(row.max()) + 1)
        columns = slice(int(left.min()), int(np.ceil(right.max())))
        shape = (rows.stop - rows.start, columns.stop - columns.start + 2)
        # Each end of a span is a step in coverage, which two pixels share. A running sum joins the steps.
        ends = np.r_[left, right] - columns.start
        signs = np.repeat([1 / _SCANLINES, -1 / _SCANLINES], len(left))
        places = np.tile(row - rows.start, 2) * shape[1] + ends.astype(np.intp)
        later = signs * (ends % 1)
        steps = np.bincount(np.r_[places, places + 1], np.r_[signs - later, later], shape[0] * shape[1])
        return (rows, columns), steps.reshape(shape).cumsum(1, dtype=np.float32)[:, :-2].clip(0, 1)

    def interpolated(self, values: Array, fragments: Fragments) -> list[Array]:
        """Return the float32 (fragments,) values of each of some (triangles, 3 corners, values)."""
        if not self._is_affine:
            values = np.dstack([values, np.ones(values.shape[:2])])
        planes = self.planes(values)
        x = fragments.x.astype(np.float32)
        y = fragments.y.astype(np.float32)
        results = [
            across.take(fragments.triangle) * x
            + down.take(fragments.triangle) * y
            + base.take(fragments.triangle)
            for across, down, base in planes.astype(np.float32, order="C")
        ]
        if self._is_affine:
            return results
        return [result / np.maximum(results[-1], 1e-9) for result in results[:-1]]

    def _spans(self, scanlines: int, chosen: Array | None = None) -> tuple[Array, Array, Array, Array]:
        """Return the triangle, the scanline, and the left and right x of each crossing of the two."""
        first = np.ceil(self._top * scanlines - 0.5).astype(np.intp)
        counts = np.maximum(np.ceil(self._bottom * scanlines - 0.5).astype(np.intp) - first, 0)
        if chosen is not None:
            counts *= chosen
        triangle = np.repeat(np.arange(len(counts)), counts)
        scanline = first[triangle] + _counting(counts)
        y = (scanline + 0.5) / scanlines
        left = np.zeros(len(y))
        right = np.full(len(y), float(self._size[0]))
        for edge in self._edges.transpose(1, 2, 0):
            slope, down, base = edge.take(triangle, axis=1)
            at_zero = down * y + base
            crossing = -at_zero / np.where(slope == 0, 1, slope)
            left = np.where(slope > 0, np.maximum(left, crossing), left)
            right = np.where(slope < 0, np.minimum(right, crossing), right)
            right[(slope == 0) & (at_zero < -1e-6)] = 0
        is_crossed = left < right
        return triangle[is_crossed], scanline[is_crossed], left[is_crossed], right[is_crossed]
