"""Undoing Apply Transform and Set Origin on puppets, without moving anything on the stage.

Both move a mesh away from its object's origin, but a take places the origin. So each puppet notes where its
picture lies in its mesh, and a move of the whole mesh is handed back to the object.
"""

import json
import math
from collections.abc import Collection

import bpy
import numpy as np
from mathutils import Matrix

from ....common.arrays import Array
from . import rest_transforms

_TOLERANCE = 1e-4  # metres


def _placement(obj: bpy.types.Object) -> Array | None:
    """Return the 4x4 matrix from (u, 0, v) to a mesh's points, or None if the mesh is not upright."""
    mesh = obj.data
    if obj.mode == "EDIT" or not (mesh.loops and mesh.uv_layers.active):
        return None
    points = np.array([mesh.vertices[loop.vertex_index].co for loop in mesh.loops])
    uvs = np.array([(*corner.vector, 1) for corner in mesh.uv_layers.active.uv])
    across, up, origin = np.linalg.lstsq(uvs, points, rcond=None)[0]
    matrix = np.r_[np.c_[across, (0, 1, 0), up, origin], [(0, 0, 0, 1)]]
    is_upright = max(abs(across[1]), abs(up[1])) < _TOLERANCE
    return matrix if is_upright and abs(np.linalg.det(matrix)) > _TOLERANCE**2 else None


def note_placement(obj: bpy.types.Object) -> None:
    """Take a puppet's mesh as it is now for its true one. In Edit Mode that waits until it is next used."""
    placement = _placement(obj)
    text = "" if placement is None else json.dumps(placement.round(7).tolist())
    if obj.video_puppetry.mesh_placement != text:
        obj.video_puppetry.mesh_placement = text


def undo_applied(puppets: Collection[bpy.types.Object]) -> None:
    """Move back each mesh that has been moved as a whole, and move its object the other way."""
    moves = {obj: move for obj in puppets if (move := _mesh_move(obj)) is not None}
    for mesh, move in {obj.data: move for obj, move in moves.items()}.items():  # duplicates may share one
        mesh.transform(move.inverted())
        mesh.update()
    children = {child for obj in moves for child in obj.children}
    for obj in moves.keys() | children:
        to_parent = moves.get(obj.parent, Matrix()).inverted() @ obj.matrix_parent_inverse
        basis = obj.matrix_basis @ moves.get(obj, Matrix())
        if obj.parent and obj.video_puppetry.is_pinned:  # a limb's transform is in its parent's own space
            basis = to_parent @ basis
            to_parent = Matrix()
        obj.matrix_parent_inverse = to_parent
        if obj in moves or obj.video_puppetry.is_pinned:
            _set_basis(obj, basis)


def _mesh_move(obj: bpy.types.Object) -> Matrix | None:
    """Return how a puppet's mesh has been moved since its placement was noted, or None if it has not."""
    placement = _placement(obj)
    if placement is None or not obj.video_puppetry.mesh_placement or obj.data.library:
        note_placement(obj)
        return None
    noted = np.array(json.loads(obj.video_puppetry.mesh_placement))
    if np.abs(placement - noted).max() < _TOLERANCE:
        return None
    return Matrix((placement @ np.linalg.inv(noted)).tolist())


def _set_basis(obj: bpy.types.Object, basis: Matrix) -> None:
    """Set an object's transform as a puppet has it: turned about Y alone, and mirrored only in X."""
    across = complex(*basis.col[0].xz)
    up = complex(*basis.col[2].xz)
    is_mirrored = (across.conjugate() * up).imag < 0
    obj.matrix_basis = Matrix()
    values = dict(zip("xyz", basis.translation, strict=True))
    values["turn"] = math.atan2(up.real, up.imag)
    values["scale_x"] = -abs(across) if is_mirrored else abs(across)
    values["scale_z"] = abs(up)
    rest_transforms.set_values(obj, values)
