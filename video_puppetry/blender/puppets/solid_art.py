"""Where a puppet's art is solid enough for the mouse to pick it."""

import bpy

from ....common.arrays import Array
from ...film.mesh import PuppetMesh
from ..core.images import image_rgba

_SOLID_ALPHA = 0.3  # art that is more opaque can be picked


class SolidArt:
    """Reads each puppet's art once. It holds no Blender data, since undo may free it."""

    def __init__(self) -> None:
        self._masks: dict[str, Array] = {}  # by puppet id

    def mask_of(self, obj: bpy.types.Object) -> Array:
        """Return whether each pixel of a puppet's art is solid, as (rows, columns). It must have art."""
        puppet = obj.video_puppetry
        if puppet.id not in self._masks:
            self._masks[puppet.id] = image_rgba(puppet.art)[..., 3] > _SOLID_ALPHA
        return self._masks[puppet.id]

    def covers(self, obj: bpy.types.Object, mesh: PuppetMesh | None, point: complex) -> bool:
        """Return whether a puppet's art is solid at a point of its own space."""
        uv = mesh.uv_at(point) if mesh else None
        if uv is None or not (0 <= uv.real < 1 and 0 < uv.imag <= 1 and obj.video_puppetry.art):
            return False
        solid = self.mask_of(obj)
        return bool(solid[int((1 - uv.imag) * solid.shape[0]), int(uv.real * solid.shape[1])])
