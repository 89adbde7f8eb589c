"""Reading the mesh that a drawing's armature bends."""

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ...bending.folding import BentMesh
from .flat_rig import drawing_of, figure_of, rig_of


def bent_mesh_of(rig: bpy.types.Object) -> BentMesh:
    """Return the mesh of the drawing that a rig bends, with its weights as they are now."""
    obj = drawing_of(rig)
    if obj is None or rig_of(obj) != rig or not obj.data.polygons:
        raise PuppetryError(f'"{rig.name}" has lost its drawing. Choose the puppet, and press Edit Skeleton')
    figure = figure_of(rig)
    mesh = obj.data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    bones = {
        group.index: figure.names.index(group.name)
        for group in obj.vertex_groups
        if group.name in figure.names
    }
    weights = np.zeros((len(points), len(figure.names)))
    for vertex in mesh.vertices:
        for member in vertex.groups:
            if member.group in bones:
                weights[vertex.index, bones[member.group]] = member.weight
    weights[weights.sum(1) == 0, 0] = 1
    return BentMesh(
        figure, points[:, ::2] @ [1, 1j], points[:, 1], triangles, weights / weights.sum(1, keepdims=True)
    )
