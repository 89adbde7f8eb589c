"""Undoing Apply Transform and Set Origin on puppets, without moving anything on the stage.

Both move a mesh away from its object's origin, but a take places the origin. So each puppet notes where some
of its vertices are, and a move of the whole mesh is handed back to the object.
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
_MOST_NOTED = 64  # vertices


def _landmarks(mesh: bpy.types.Mesh) -> Array:
    """Return the (N, 3) places of some of a mesh's vertices, spread through its list of them."""
    step = len(mesh.vertices) // _MOST_NOTED + 1
    return np.array([mesh.vertices[index].co for index in range(0, len(mesh.vertices), step)])


def note_placement(obj: bpy.types.Object) -> None:
    """Take a puppet's mesh as it is now for its true one. In Edit Mode, only forget the old note."""
    text = "" if obj.data.is_editmode else json.dumps(_landmarks(obj.data).round(7).tolist())
    if obj.video_puppetry.mesh_placement != text:
        obj.video_puppetry.mesh_placement = text


def undo_applied(puppets: Collection[bpy.types.Object]) -> None:
    """Move back each mesh that has been moved as a whole, and move its object the other way."""
    moves = {obj: move for obj in puppets if (move := _mesh_move(obj)) is not None}
    for mesh, move in {obj.data: move for obj, move in moves.items()}.items():  # duplicates may share one
        mesh.transform(move.inverted(), shape_keys=True)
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
    """Return how a puppet's whole mesh has moved since it was noted, or None. Any other change is noted."""
    noted = np.array(json.loads(obj.video_puppetry.mesh_placement or "[]"))
    points = _landmarks(obj.data)
    if noted.size and noted.shape == points.shape and not (obj.data.is_editmode or obj.data.library):
        if np.abs(points - noted).max() < _TOLERANCE:
            return None
        if (move := _upright_move(noted, points)) is not None:
            return move
    note_placement(obj)
    return None


def _upright_move(before: Array, after: Array) -> Matrix | None:
    """Return the transform between two sets of (N, 3) points, if it is exact and keeps them upright."""
    in_plane = np.c_[before[:, ::2], np.ones(len(before))]
    shifted = after - before * (0, 1, 0)
    (across, up, origin), _, rank, _ = np.linalg.lstsq(in_plane, shifted, rcond=None)
    matrix = np.r_[np.c_[across, (0, 1, 0), up, origin], [(0, 0, 0, 1)]]
    miss = np.abs(in_plane @ [across, up, origin] - shifted).max()
    is_exact = rank == 3 and max(miss, abs(across[1]), abs(up[1])) < _TOLERANCE
    return Matrix(matrix.tolist()) if is_exact and abs(np.linalg.det(matrix)) > _TOLERANCE**2 else None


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
