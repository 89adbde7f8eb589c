"""Titles as pictures, which render anywhere without their font, and fade as one piece with their outline."""

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.srgb import srgb_of
from ....vision.compositor.triangles import Triangles
from ...film.sprites import Lettering

_CURVE_STEPS = 8  # straight pieces to each curve of a letter
_LINE_PIXELS = 360  # from one line to the next, which is sharp at 4K
_LONGEST_SIDE = 3600  # pixels
_DARK_OUTLINE = (0.012, 0.01, 0.02)
_LIGHT_OUTLINE = (1.0, 1.0, 1.0)
_DARK_INK = 0.1  # the luminance below which the outline is light
_LUMINANCE = (0.2126, 0.7152, 0.0722)


def lettering_picture(lettering: Lettering) -> tuple[Array, complex]:
    """Return some text as (rows, columns, RGBA) from 0 to 1, and its width + 1j * its height in metres."""
    from scipy.ndimage import distance_transform_edt, gaussian_filter

    corners = _triangles_of(lettering)
    corners -= corners.min((0, 1))
    extent = corners.max((0, 1))
    shrink = min(lettering.room.real / extent[0], lettering.room.imag / extent[1], 1)
    line_pixels = min(_LINE_PIXELS, _LONGEST_SIDE * lettering.size / extent.max())
    margin = (lettering.weight + lettering.outline) * line_pixels + 4
    pixels = corners * line_pixels / lettering.size + margin
    width, height = np.ceil(pixels.max((0, 1)) + margin).astype(int).tolist()
    coverage = np.zeros((height, width), np.float32)
    covered = Triangles(np.dstack([pixels, np.ones(pixels.shape[:2])]), (width, height)).coverage()
    assert covered is not None
    coverage[covered[0]] = covered[1]
    distance = gaussian_filter(distance_transform_edt(coverage < 0.5), 0.8)  # pixels from the letters

    def within(share: float) -> Array:
        return np.clip(share * line_pixels + 1 - distance, 0, 1) if share else coverage

    ink = within(lettering.weight) if lettering.outline else np.ones_like(coverage)
    outline = _LIGHT_OUTLINE if np.dot(lettering.color, _LUMINANCE) < _DARK_INK else _DARK_OUTLINE
    ramp = srgb_of(np.linspace(outline, np.clip(lettering.color, 0, 1), 256)).astype(np.float32)
    rgba = np.dstack([ramp[np.rint(255 * ink).astype(int)], within(lettering.weight + lettering.outline)])
    return rgba[::-1], complex(width, height) * shrink * lettering.size / line_pixels


def _triangles_of(lettering: Lettering) -> Array:
    """Return the (triangles, 3, 2) corners of some text in metres, broken into centred lines."""
    text = bpy.data.curves.new("Title", "FONT")
    obj = bpy.data.objects.new("Title", text)
    try:
        if lettering.font:
            text.font = bpy.data.fonts[lettering.font]
        text.size = lettering.size
        text.align_x = "CENTER"
        text.resolution_u = _CURVE_STEPS
        text.space_character = 1 + 5 * lettering.weight
        longest_word = max(lettering.text.split(), key=len)
        text.text_boxes[0].width = max(lettering.room.real, 1.02 * _width_of(obj, longest_word))
        text.body = lettering.text
        mesh = obj.to_mesh()
        points = np.array([vertex.co.xy for vertex in mesh.vertices])
        triangles = [triangle.vertices[:] for triangle in mesh.loop_triangles]
    finally:
        bpy.data.batch_remove([obj, text])
    if not triangles:
        raise PuppetryError(f'The font has no letters for "{lettering.text}"')
    return np.asarray(points[np.array(triangles)])


def _width_of(obj: bpy.types.Object, word: str) -> float:
    """Return the width that a word needs to stay on one line. Scripts without spaces may break anywhere."""
    obj.data.body = f"|{word[:24]}|"
    width = np.ptp([vertex.co.x for vertex in obj.to_mesh().vertices] or [0])
    obj.to_mesh_clear()
    return float(width)
