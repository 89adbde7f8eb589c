"""Pictures, shapes and text over the viewport, in its pixels."""

from typing import Any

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

_RING = np.exp(2j * np.pi * np.array([(step + 1) // 2 * (-1) ** step for step in range(16)]) / 16).tolist()


class _UploadedPicture(StatePart):
    """The latest picture and its texture, so that a redraw need not upload it again."""

    picture: Array | None = None
    texture: Any = None


def draw_picture(box: Box, picture: Array) -> None:
    uploaded = state_part(_UploadedPicture)
    if uploaded.picture is not picture:
        rgba = np.ones((*picture.shape[:2], 4), np.float32)
        np.multiply(picture[::-1, :, ::-1], np.float32(1 / 255), out=rgba[..., :3])
        data = gpu.types.Buffer("FLOAT", rgba.size, rgba.ravel())
        uploaded.texture = gpu.types.GPUTexture(picture.shape[1::-1], format="SRGB8_A8", data=data)
        uploaded.picture = picture
    shader = gpu.shader.from_builtin("IMAGE")
    batch = batch_for_shader(
        shader, "TRI_STRIP", {"pos": _corners(box), "texCoord": _corners(Box(0, 0, 1, 1))}
    )
    shader.uniform_sampler("image", uploaded.texture)
    batch.draw(shader)


def _corners(box: Box) -> list[tuple[float, float]]:
    return [(x, y) for y in (box.y, box.y + box.height) for x in (box.x, box.x + box.width)]


def draw_rectangle(box: Box, color: Color) -> None:
    draw_shape("TRI_STRIP", _corners(box), color)


def draw_disc(x: float, y: float, radius: float, color: Color) -> None:
    draw_shape("TRI_STRIP", [(x + radius * way.real, y + radius * way.imag) for way in _RING], color)


def draw_shape(kind: str, points: list[tuple[float, float]], color: Color) -> None:
    gpu.state.blend_set("ALPHA")
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    batch = batch_for_shader(shader, kind, {"pos": points})
    shader.uniform_float("color", color)
    batch.draw(shader)


def draw_centred(text: str, box: Box, y: float, size: float, color: Color) -> None:
    blf.size(0, size)
    if (width := blf.dimensions(0, text)[0]) > box.width:
        blf.size(0, 0.97 * size * box.width / width)
    draw_text(text, box.x + (box.width - blf.dimensions(0, text)[0]) / 2, y, color)


def draw_text(text: str, x: float, y: float, color: Color) -> None:
    blf.position(0, x, y, 0)
    blf.color(0, *color)
    blf.draw(0, text)


def shortened(text: str, size: float, width: float) -> str:
    """To fit a width. The size stays set for drawing it."""
    blf.size(0, size)
    fitting = text
    while len(text) > 1 and blf.dimensions(0, fitting)[0] > width:
        fitting = (text := text[:-1]) + "…"
    return fitting
