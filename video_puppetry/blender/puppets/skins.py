"""Writing a drawing's bendable mesh and its weights. Importing this loads OpenCV."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.bending.skin import skin_of
from ....vision.images import decode
from ....vision.skeleton_records import Skeleton
from ...film.stage_space import LAYER_GAP
from ..core.images import image_bytes
from .cast import drawn_image
from .image_planes import mesh_of

LIMB_GAP = 0.003  # metres between two layers of one drawing
_BONE_GAP = 0.1  # of that, between the bones of a chain, which may fold over itself


class PlacedArt(NamedTuple):
    """A picture, and where it lies in an object's own space."""

    pixels: Array  # BGRA
    top_left: complex  # metres, as x + iz
    across: complex  # one pixel to the right
    down: complex

    @property
    def corners(self) -> list[complex]:
        """The picture's corners, anticlockwise from bottom left."""
        height, width = self.pixels.shape[:2]
        bottom_left = self.top_left + height * self.down
        return [
            bottom_left,
            bottom_left + width * self.across,
            self.top_left + width * self.across,
            self.top_left,
        ]

    def local(self, pixels: Array | complex) -> Array:
        """Convert pixels, as x + iy, to the object's space."""
        centres = np.asarray(pixels) + (0.5 + 0.5j)
        return self.top_left + centres.real * self.across + centres.imag * self.down

    def pixel(self, point: complex) -> complex:
        """Convert a point of the object's space to a pixel."""
        return complex(_coordinates(point - self.top_left, self.across, self.down)) - (0.5 + 0.5j)


def art_of(obj: bpy.types.Object) -> Array:
    """Return a puppet's art as BGRA, with its mouth and eyes as they were drawn."""
    if (image := drawn_image(obj)) is None:
        raise PuppetryError(f'The puppet "{obj.name}" has lost its picture. Remove it and add it again')
    try:
        picture = decode(image_bytes(image))
    except ValueError as error:
        raise PuppetryError(f'The picture of "{obj.name}" cannot be read') from error
    return (
        picture if picture.shape[2] == 4 else np.pad(picture, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    )


def placed_art(obj: bpy.types.Object) -> PlacedArt:
    """Return a puppet's art as it was drawn, and where its mesh has that at rest."""
    mesh = mesh_of(obj)
    if mesh is None:
        raise PuppetryError(f'The mesh of "{obj.name}" has no faces or no UV map')
    pixels = art_of(obj)
    bottom_left, _, top_right, top_left = mesh.bounds
    return PlacedArt(
        pixels, top_left, (top_right - top_left) / pixels.shape[1], (bottom_left - top_left) / len(pixels)
    )


def write_skin(
    mesh: bpy.types.Mesh,
    art: PlacedArt,
    skeleton: Skeleton,
    blurred: Sequence[complex] | None = None,
    layer_gap: float = LIMB_GAP,
) -> None:
    """Make a mesh the skin of some art, for a skeleton in the same space.

    `blurred` has the corners of a larger picture to show instead, anticlockwise from bottom left.
    """
    corners = blurred or art.corners
    reach = max(-0.5 - art.pixel(corners[3]).real, 0) if blurred else 0
    skin = skin_of(art.pixels, skeleton.mapped(art.pixel), reach)
    write_mesh(
        mesh, art.local(skin.points), skin.triangles[:, ::-1], skin.weights, skeleton, corners, layer_gap
    )


def write_mesh(
    mesh: bpy.types.Mesh,
    points: Array,
    triangles: Array,
    weights: Array,
    skeleton: Skeleton,
    corners: Sequence[complex],
    layer_gap: float = LIMB_GAP,
) -> None:
    """Fill a mesh with points as x + iz, in its skeleton's layers, that show a picture with some corners."""
    depths = weights @ _bone_depths(skeleton, layer_gap)
    # EEVEE draws the faces of a see-through mesh in their order, so the furthest come first.
    triangles = triangles[np.argsort(-depths[triangles].mean(1), kind="stable")]
    mesh.clear_geometry()
    mesh.from_pydata(np.c_[points.real, depths, points.imag].tolist(), [], triangles.tolist())
    uvs = _coordinates(points - corners[0], corners[1] - corners[0], corners[3] - corners[0])[
        triangles.ravel()
    ]
    mesh.uv_layers.new().uv.foreach_set("vector", np.c_[uvs.real, uvs.imag].ravel())
    holder = bpy.data.objects.new(".Weights", mesh)  # only an object that is no override can add groups
    holder.vertex_groups.clear()
    for (name, *_), column in zip(skeleton.bones(), weights.T, strict=True):
        group = holder.vertex_groups.new(name=name)
        for index in np.flatnonzero(column).tolist():
            group.add([index], column[index], "REPLACE")
    bpy.data.objects.remove(holder)
    mesh.update()


def _bone_depths(skeleton: Skeleton, layer_gap: float) -> Array:
    """Return each bone's Y, within its puppet's slice of depth."""
    layers = np.array(
        [chain.layer + _BONE_GAP * index for chain in skeleton.chains for index in range(len(chain.bones))]
    )
    return -layers * min(layer_gap, 0.4 * LAYER_GAP / max(np.abs(layers).max(), 1))


def _coordinates(offsets: Array | complex, first: complex, second: complex) -> Array:
    """Return how many of two vectors make up some offsets, as first + 1j * second."""
    area = (np.conj(first) * second).imag
    return np.asarray(((np.conj(offsets) * second).imag + 1j * (np.conj(first) * offsets).imag) / area)
