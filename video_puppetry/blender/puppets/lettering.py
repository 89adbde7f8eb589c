"""Titles as meshes, which render anywhere without their font."""

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ...film.sprites import Lettering

_CURVE_STEPS = 6  # straight pieces to each curve of a letter


def lettering_mesh(name: str, lettering: Lettering) -> bpy.types.Mesh:
    """Make an upright mesh of some text, with its middle at the origin and no material."""
    text = bpy.data.curves.new(name, "FONT")
    obj = bpy.data.objects.new(name, text)
    try:
        if lettering.font:
            text.font = bpy.data.fonts[lettering.font]
        text.size = lettering.size
        text.align_x = "CENTER"
        text.resolution_u = _CURVE_STEPS
        longest_word = max(lettering.text.split(), key=len)
        text.text_boxes[0].width = max(lettering.room.real, 1.02 * _width_of(obj, longest_word))
        text.body = lettering.text
        mesh = bpy.data.meshes.new_from_object(obj)
    finally:
        bpy.data.batch_remove([obj, text])
    if not mesh.vertices:
        bpy.data.meshes.remove(mesh)
        raise PuppetryError(f'The font has no letters for "{lettering.text}"')
    x, y, _ = np.array([vertex.co for vertex in mesh.vertices]).T
    scale = min(lettering.room.real / np.ptp(x), lettering.room.imag / np.ptp(y), 1)
    points = np.c_[x - (x.min() + x.max()) / 2, np.zeros(len(x)), y - (y.min() + y.max()) / 2] * scale
    mesh.vertices.foreach_set("co", points.ravel())
    mesh.materials.clear()
    mesh.name = name
    mesh.update()
    return mesh


def _width_of(obj: bpy.types.Object, word: str) -> float:
    """Return the width that a word needs to stay on one line. Scripts without spaces may break anywhere."""
    obj.data.body = f"|{word[:24]}|"
    width = np.ptp([vertex.co.x for vertex in obj.to_mesh().vertices] or [0])
    obj.to_mesh_clear()
    return float(width)
