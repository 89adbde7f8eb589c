"""Small pictures of a pose, as a wooden figure. They are drawn with NumPy, so they need no OpenCV."""

from typing import Any

import numpy as np

from ...common.arrays import Array
from .pose import AT, figure_of, heading_of, turned

_VIEW = np.radians(55)  # between the figure's front and the viewer
_SPAN = 2.3  # metres across a picture
_WOOD = (0.87, 0.69, 0.45)
_LEFT = (0.95, 0.56, 0.36)
_RIGHT = (0.62, 0.72, 0.8)
_BACKGROUND = (0.16, 0.16, 0.17)
_FLOOR = (0.22, 0.22, 0.23)
# From a joint to a joint, with the radius at each.
_SHAPES: tuple[Any, ...] = (
    ("hips", "neck", 0.1, 0.115, _WOOD),
    ("hip.L", "hip.R", 0.085, 0.085, _WOOD),
    ("shoulder.L", "shoulder.R", 0.06, 0.06, _WOOD),
    *(
        (f"{start}.{side}", f"{end}.{side}", *radii, colour)
        for side, colour in (("L", _LEFT), ("R", _RIGHT))
        for start, end, *radii in (
            ("hip", "knee", 0.08, 0.055),
            ("knee", "ankle", 0.058, 0.042),
            ("shoulder", "elbow", 0.055, 0.042),
            ("elbow", "wrist", 0.044, 0.038),
        )
    ),
)


def picture_of(directions: Array, size: int, heading: float | None = None, height: float = 0.0) -> Array:
    """(size, size, 3) from 0 to 1, bottom row first. The hips are `height` up, or as the floor needs."""
    points = turned(figure_of(directions), _VIEW - (heading_of(directions) if heading is None else heading))
    points[:, 2] += 0.2 + max(-points[:, 2].min(), height)
    points[:, 0] += _SPAN / 2 - (points[:, 0].mean() if heading is None else 0)
    points[:, 2] -= max(points[:, 2].max() + 0.1 - _SPAN, 0)
    picture = np.empty((size, size, 3), np.float32)
    depth = np.full((size, size), np.inf, np.float32)
    picture[:] = _BACKGROUND
    picture[: round(0.17 * size / _SPAN)] = _FLOOR
    points *= size / _SPAN
    neck = points[AT["neck"]]
    crown = points[AT["head"]]
    shapes = [(points[AT[start]], points[AT[end]], *rest) for start, end, *rest in _SHAPES]
    shapes.append((0.4 * neck + 0.6 * crown, 0.25 * neck + 0.75 * crown, 0.085, 0.1, _WOOD))
    for start, end, first, last, colour in sorted(shapes, key=lambda shape: -shape[0][1] - shape[1][1]):
        _draw(picture, depth, np.array([start, end]), np.array([first, last]) * size / _SPAN, colour)
    return picture


def _draw(picture: Array, depth: Array, ends: Array, radii: Array, colour: tuple[float, ...]) -> None:
    """A shaded, tapering capsule. X is across, Y is away and Z is up."""
    low, high = (
        np.clip(corner, 0, len(picture)).astype(int)
        for corner in (ends.min(0) - radii.max() - 1, ends.max(0) + radii.max() + 2)
    )
    box = np.s_[low[2] : high[2], low[0] : high[0]]
    rows, columns = np.ogrid[box]
    offset = columns - ends[0, 0] + 1j * (rows - ends[0, 2])
    along = complex(*(ends[1] - ends[0])[::2])
    share = np.clip((offset * along.conjugate()).real / (abs(along) ** 2 + 1e-6), 0, 1)
    radius = radii[0] + share * (radii[1] - radii[0])
    away = offset - share * along
    bulge = np.sqrt(np.maximum(1 - np.abs(away / radius) ** 2, 0))
    distance = ends[0, 1] + share * (ends[1, 1] - ends[0, 1]) - radius * bulge
    cover = np.clip(radius - np.abs(away) + 0.5, 0, 1) * (distance < depth[box])
    light = np.clip(0.5 + 0.42 * bulge + 0.2 * (away.imag - away.real) / radius, 0.25, 1)
    picture[box] += cover[..., None] * (light[..., None] * colour - picture[box])
    depth[box] = np.where(cover > 0.5, distance, depth[box])
