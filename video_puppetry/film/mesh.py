"""The surface that a puppet's art is drawn on. It may have any shape and any number of faces."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array

_ART_CORNERS = (0j, 1 + 0j, 1 + 1j, 1j)  # anticlockwise from the bottom left
_ROUNDING = 1e-9  # so that a point on an edge between two triangles is in both


@dataclass(frozen=True)
class PuppetMesh:
    """A puppet's triangles, and where on its art their corners are."""

    points: Array  # (triangles, 3) as x + iz, in metres of the puppet's own space
    uvs: Array  # (triangles, 3) as u + iv, from 0 at the art's bottom left to 1 + 1j at its top right

    @property
    def bounds(self) -> list[complex]:
        """The corners of the whole art in the puppet's own space, anticlockwise from the bottom left.

        A corner that the mesh does not reach is where the best flat fit of the art puts it.
        """
        points = self.points.ravel()
        uvs = self.uvs.ravel()
        origin, across, up = np.linalg.lstsq(
            np.c_[np.ones(len(uvs)), uvs.real, uvs.imag], points, rcond=None
        )[0]
        return [
            complex(next(iter(points[uvs == corner]), origin + corner.real * across + corner.imag * up))
            for corner in _ART_CORNERS
        ]

    def uv_at(self, point: complex) -> complex | None:
        """Return the place on the art that shows at a point of the puppet's own space, if any does."""
        offsets = self.points - point
        # Twice the area between the point and the edge opposite each corner.
        areas = (np.conj(np.roll(offsets, -1, axis=1)) * np.roll(offsets, -2, axis=1)).imag
        totals = areas.sum(1, keepdims=True)
        weights = np.divide(areas, totals, out=np.full_like(areas, -1), where=totals != 0)
        inside = np.flatnonzero((weights >= -_ROUNDING).all(1))
        return complex(weights[inside[0]] @ self.uvs[inside[0]]) if len(inside) else None
