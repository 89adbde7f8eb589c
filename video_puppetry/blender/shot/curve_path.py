"""Reading a curve object as a path on the ground."""

from itertools import pairwise

import bpy
import numpy as np
from mathutils import Vector
from mathutils.geometry import interpolate_bezier

from ....common.errors import PuppetryError
from ...shot.body import on_ground
from ...shot.steering import Path

_STEPS = 32  # points between two of a curve's own


def path_of(curve: bpy.types.Object) -> Path:
    """Return a curve's one spline as it is seen from above, or raise if that is no path."""
    splines = curve.data.splines[:] if curve.type == "CURVE" else []
    if len(splines) != 1:
        raise PuppetryError(f'"{curve.name}" has {len(splines)} splines. Steer along a curve that has one')
    spline = splines[0]
    points = _bezier_points(spline) if spline.type == "BEZIER" else _evaluated_points(curve)
    if spline.use_cyclic_u:
        points += points[:1]
    bpy.context.view_layer.update()
    places = np.array([curve.matrix_world @ point for point in points]).reshape(-1, 3)
    path = Path(on_ground(places), spline.use_cyclic_u)
    if path.distances[-1] < 1e-4:
        raise PuppetryError(f'"{curve.name}" has no length when it is seen from above')
    return path


def _bezier_points(spline: bpy.types.Spline) -> list[Vector]:
    knots = spline.bezier_points[:] + spline.bezier_points[: int(spline.use_cyclic_u)]
    spans = pairwise(knots)
    return [
        point
        for a, b in spans
        for point in interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, _STEPS)
    ]


def _evaluated_points(curve: bpy.types.Object) -> list[Vector]:
    """Return the points along a NURBS or a polyline, without any thickness that it has."""
    line = curve.data.copy()
    holder = bpy.data.objects.new("Path", line)
    try:
        line.dimensions = "3D"
        line.bevel_mode = "ROUND"
        line.bevel_depth = line.extrude = line.offset = 0
        line.splines[0].resolution_u = _STEPS
        return [vertex.co.copy() for vertex in holder.to_mesh().vertices]
    finally:
        bpy.data.batch_remove([holder, line])
