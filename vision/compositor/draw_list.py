"""What the compositor draws in one frame. Importing this does not load OpenCV.

Pixels count from the picture's top left corner, so the first pixel's centre is at (0.5, 0.5).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from ...common.arrays import Array, Size

Window: TypeAlias = tuple[slice, slice]  # rows and columns of the frame

UNIT_SQUARE = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]], float)  # its corners, as columns
_ROUNDING = 1e-5  # of Blender's single-precision coordinates, as a share of their size


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles in an object's own space, and where on a picture their corners are."""

    points: Array  # (points, 3)
    triangles: Array  # (triangles, 3) indices of points
    uvs: Array  # (triangles, 3, 2), from 0 at the picture's bottom left to 1 at its top right

    @cached_property
    def columns(self) -> Array:
        """The points as (4, points) homogeneous columns, for a matrix to multiply."""
        return np.vstack([self.points.T, np.ones(len(self.points))])

    @cached_property
    def parallelogram(self) -> tuple[Array, Array] | None:
        """The (4, 3) and (2, 3) maps from the unit square to its points and UVs, if it has such maps."""
        corners = self.triangles.ravel().tolist()
        if len(corners) != 6 or len(set(corners)) != 4:
            return None
        values = np.vstack([self.columns[:, corners], self.uvs.reshape(6, 2).T])
        origin, opposite = (index for index, point in enumerate(corners) if corners.count(point) == 1)
        sides = values[:, [(origin + 1) % 3, (origin + 2) % 3]] - values[:, [origin]]
        affine = np.c_[sides, values[:, origin]]
        misfit = np.abs(affine.sum(1) - values[:, opposite]).max()
        has_seam = np.unique(values, axis=1).shape[1] != 4
        return None if has_seam or misfit > _ROUNDING * np.abs(values).max() else (affine[:4], affine[4:])


class Paint(NamedTuple):
    """What covers a surface: a picture, or else one color."""

    picture: str = ""  # the name of a .npy file of (rows, columns, RGBA) sRGB bytes, with straight alpha
    extension: str = "EXTEND"  # what shows beyond the picture's edge, as Blender's Image Texture names it
    color: tuple[float, float, float] = (0, 0, 0)  # linear RGB
    opacity: float = 1.0
    is_solid: bool = False  # it hides all that is behind it


class Card(NamedTuple):
    """A layer that shows as a parallelogram. Its maps are (3, 3) and (2, 3) matrices."""

    to_pixels: Array  # from the unit square
    to_square: Array  # from pixels
    to_uv: Array  # from the unit square

    def covers(self, size: Size) -> bool:
        """Return whether it fills a whole frame."""
        corners = self.to_square @ (UNIT_SQUARE * [[size[0]], [size[1]], [1]])
        return bool(corners[:2].min() > -_ROUNDING and corners[:2].max() < 1 + _ROUNDING)


@dataclass(frozen=True, eq=False)
class DrawLayer:
    """One painted surface, as the camera sees it in one frame."""

    key: int  # the same in every frame
    surface: Surface
    paint: Paint
    matrix: Array  # (4, 4), from its points to x * w and y * w in pixels, the depth in metres, and w

    @cached_property
    def projected(self) -> Array:
        """The surface's points after the matrix, as (4, points) columns."""
        return self.matrix @ self.surface.columns

    @cached_property
    def depths(self) -> tuple[float, float]:
        """The depths of its nearest and its furthest point."""
        return float(self.projected[2].min()), float(self.projected[2].max())

    @cached_property
    def card(self) -> Card | None:
        """The layer as a parallelogram, or None if it is another shape, in perspective, or edge on."""
        if self.surface.parallelogram is None:
            return None
        to_points, to_uv = self.surface.parallelogram
        across, down, _, (w_across, w_down, w) = self.matrix @ to_points
        area = across[0] * down[1] - across[1] * down[0]
        if abs(w_across) + abs(w_down) >= _ROUNDING * w or abs(area) < _ROUNDING:
            return None
        to_pixels = np.array([across / w, down / w, (0, 0, 1)])
        return Card(to_pixels, np.linalg.inv(to_pixels), to_uv)

    def hides_all_behind(self, size: Size) -> bool:
        """Return whether it is solid and fills a whole frame."""
        return self.paint.is_solid and self.card is not None and self.card.covers(size)


class DrawList(NamedTuple):
    """All that shows in one frame."""

    layers: Sequence[DrawLayer]
    background: tuple[float, float, float]  # linear RGB, unless the film is transparent
    clip: tuple[float, float]  # the least and the greatest depth that the camera sees
