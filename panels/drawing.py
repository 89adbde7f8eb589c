"""Pictures, shapes and text over the viewport, in its pixels."""

from typing import Any

import bpy
import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..common.arrays import Array
from ..video_puppetry.blender.core.viewport import Box
from ..video_puppetry.live.runtime_state import StatePart, state_part

Color = tuple[float, float, float, float]

WHITE = (1, 1, 1, 1)
GREY = (0.75, 0.75, 0.75, 1)
RED = (1, 0.3, 0.25, 1)
SHADE = (0.06, 0.06, 0.07, 0.97)
GREEN = (0.35, 0.95, 0.45, 1)
ORANGE = (1, 0.6, 0.25, 1)

# The viewport takes linear colours, so sRGB is decoded once: by the texture, or from 5.0 by the image shader.
_TEXTURE_FORMAT = "RGBA8" if bpy.app.version >= (5, 0) else "SRGB8_A8"

# Sixteen points of the unit circle, as complex numbers. They zigzag, so that a triangle strip fills it.
_ZIGZAG = (0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7, -8)
_RING = np.exp(2j * np.pi * np.array(_ZIGZAG) / len(_ZIGZAG)).tolist()


class _UploadedPicture(StatePart):
    """The latest picture and its texture, so that a redraw need not upload it again."""

    picture: Array | None = None
    texture: Any = None


def draw_picture(box: Box, picture: Array) -> None:
    """Draw a (rows, columns, 3) BGR picture of bytes, whose top row is first, stretched to fill a box."""
    uploaded = state_part(_UploadedPicture)
    if uploaded.picture is not picture:
        rows, columns = picture.shape[:2]
        rgba = np.ones((rows, columns, 4), np.float32)
        rgb = picture[::-1, :, ::-1]  # bottom row first, as a texture has it
        np.multiply(rgb, np.float32(1 / 255), out=rgba[..., :3])
        data = gpu.types.Buffer("FLOAT", rgba.size, rgba.ravel())
        uploaded.texture = gpu.types.GPUTexture((columns, rows), format=_TEXTURE_FORMAT, data=data)
        uploaded.picture = picture
    shader = gpu.shader.from_builtin("IMAGE")
    vertices = {"pos": _corners(box), "texCoord": _corners(Box(0, 0, 1, 1))}
    batch = batch_for_shader(shader, "TRI_STRIP", vertices)
    shader.uniform_sampler("image", uploaded.texture)
    batch.draw(shader)


def _corners(box: Box) -> list[tuple[float, float]]:
    """Return a box's corners in the order of a triangle strip."""
    return [(x, y) for y in (box.y, box.y + box.height) for x in (box.x, box.x + box.width)]


def draw_rectangle(box: Box, color: Color) -> None:
    """Fill a box with a colour."""
    draw_shape("TRI_STRIP", _corners(box), color)


def draw_disc(x: float, y: float, radius: float, color: Color) -> None:
    """Fill a circle round (x, y) with a colour."""
    draw_shape("TRI_STRIP", [(x + radius * point.real, y + radius * point.imag) for point in _RING], color)


def draw_shape(kind: str, points: list[tuple[float, float]], color: Color) -> None:
    """Draw points as a GPU primitive, such as "LINE_STRIP", in one colour. It leaves alpha blending on."""
    gpu.state.blend_set("ALPHA")
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    batch = batch_for_shader(shader, kind, {"pos": points})
    shader.uniform_float("color", color)
    batch.draw(shader)


def draw_centred(text: str, box: Box, y: float, size: float, color: Color) -> None:
    """Draw a line of text midway across a box, on the baseline `y`. It shrinks if it is too wide."""
    blf.size(0, size)
    width = text_width(text)
    if width > box.width:
        blf.size(0, 0.97 * size * box.width / width)
    draw_text(text, box.x + (box.width - text_width(text)) / 2, y, color)


def draw_text(text: str, x: float, y: float, color: Color) -> None:
    """Draw a line of text from the left end of its baseline, in the size that was last set."""
    blf.position(0, x, y, 0)
    blf.color(0, *color)
    blf.draw(0, text)


def text_width(text: str) -> float:
    """Return the width of a line of text in pixels, in the size that was last set."""
    return float(blf.dimensions(0, text)[0])


def shortened(text: str, size: float, width: float) -> str:
    """Return text that is cut with an ellipsis to fit `width` pixels. The size stays set for drawing it."""
    blf.size(0, size)
    fitting = text
    while len(text) > 1 and text_width(fitting) > width:
        text = text[:-1]
        fitting = text + "…"
    return fitting


def in_region(box: Box, region: bpy.types.Region) -> Box:
    """Convert a box from the window's pixels to a region's, which are what is drawn in."""
    return box._replace(x=box.x - region.x, y=box.y - region.y)
