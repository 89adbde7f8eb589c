"""Small pictures of a pose, as a wooden figure. They are drawn with NumPy, so they need no OpenCV."""

from typing import Any

import numpy as np

from ...common.arrays import Array
from .pose import JOINT_INDEX, figure_of, heading_of, turned

_VIEW = np.radians(55)  # between the figure's front and the viewer
_SPAN = 2.3  # metres across a picture
_GROUND = 0.2  # metres from a picture's bottom to a joint that rests on the floor
_HORIZON = 0.17  # metres from a picture's bottom to the top of the floor
_HEADROOM = 0.1  # metres above the highest joint
# Colours are RGB, from 0 to 1.
_WOOD = (0.87, 0.69, 0.45)
_LEFT = (0.95, 0.56, 0.36)
_RIGHT = (0.62, 0.72, 0.8)
_BACKGROUND = (0.16, 0.16, 0.17)
_FLOOR = (0.22, 0.22, 0.23)
# Each one's two joints, its radius in metres at each, and its colour.
_CAPSULES: tuple[Any, ...] = (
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
    """Draw a pose's (BONES, 3) directions as (size, size, 3) RGB from 0 to 1, bottom row first.

    The view is set for a figure that faces `heading`, in radians. By default it is set for this pose,
    and centred on it. The hips are `height` metres up, or higher if a joint would be under the floor.
    """
    points = _framed_joints(directions, heading, height)
    points *= size / _SPAN
    picture = np.empty((size, size, 3), np.float32)
    picture[:] = _BACKGROUND
    picture[: round(_HORIZON * size / _SPAN)] = _FLOOR
    depth = np.full((size, size), np.inf, np.float32)
    neck = points[JOINT_INDEX["neck"]]
    crown = points[JOINT_INDEX["head"]]
    capsules = [
        (points[JOINT_INDEX[start]], points[JOINT_INDEX[end]], *style) for start, end, *style in _CAPSULES
    ]
    capsules.append((0.4 * neck + 0.6 * crown, 0.25 * neck + 0.75 * crown, 0.085, 0.1, _WOOD))  # the head
    capsules.sort(key=lambda capsule: -capsule[0][1] - capsule[1][1])  # farthest first
    for start, end, start_radius, end_radius, colour in capsules:
        radii = np.array([start_radius, end_radius]) * size / _SPAN
        _draw_capsule(picture, depth, np.array([start, end]), radii, colour)
    return picture


def _framed_joints(directions: Array, heading: float | None, height: float) -> Array:
    """Return (JOINTS, 3) metres from the picture's bottom left corner: X across, Y away and Z up."""
    facing = heading_of(directions) if heading is None else heading
    points = turned(figure_of(directions), _VIEW - facing)
    points[:, 2] += _GROUND + max(-points[:, 2].min(), height)
    centre = points[:, 0].mean() if heading is None else 0
    points[:, 0] += _SPAN / 2 - centre
    points[:, 2] -= max(points[:, 2].max() + _HEADROOM - _SPAN, 0)
    return points


def _draw_capsule(picture: Array, depth: Array, ends: Array, radii: Array, colour: tuple[float, ...]) -> None:
    """Draw a shaded, tapering capsule into a picture and its depth buffer.

    Its (2, 3) `ends` and (2,) `radii` are in pixels. X is across, Y is away and Z is up.
    """
    low = np.clip(ends.min(0) - radii.max() - 1, 0, len(picture)).astype(int)
    high = np.clip(ends.max(0) + radii.max() + 2, 0, len(picture)).astype(int)
    box = np.s_[low[2] : high[2], low[0] : high[0]]
    rows, columns = np.ogrid[box]
    # Vectors in the picture are complex numbers.
    from_start = columns - ends[0, 0] + 1j * (rows - ends[0, 2])
    axis = complex(ends[1, 0] - ends[0, 0], ends[1, 2] - ends[0, 2])
    share = np.clip((from_start * axis.conjugate()).real / (abs(axis) ** 2 + 1e-6), 0, 1)  # along the axis
    radius = radii[0] + share * (radii[1] - radii[0])
    from_axis = from_start - share * axis
    bulge = np.sqrt(np.maximum(1 - np.abs(from_axis / radius) ** 2, 0))  # toward the viewer, in radii
    distance = ends[0, 1] + share * (ends[1, 1] - ends[0, 1]) - radius * bulge
    coverage = np.clip(radius - np.abs(from_axis) + 0.5, 0, 1) * (distance < depth[box])
    light = np.clip(0.5 + 0.42 * bulge + 0.2 * (from_axis.imag - from_axis.real) / radius, 0.25, 1)
    picture[box] += coverage[..., None] * (light[..., None] * colour - picture[box])
    depth[box] = np.where(coverage > 0.5, distance, depth[box])
