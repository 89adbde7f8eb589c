"""The frame that is being drawn, as sRGB bytes with straight alpha.

Most of a drawing is opaque or clear, so only its few other pixels need blending in linear light.
"""

from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .draw_list import Window
from .linear_light import WHITE, on_all_channels, opaque_to_linear, opaque_to_srgb, to_linear, to_srgb


def packed(pixels: Array) -> Array:
    """View RGBA bytes as one integer a pixel, in a row, which NumPy picks and places far sooner."""
    return pixels.view(np.uint32).reshape(-1)


def unpacked(pixels: Array) -> Array:
    """View packed pixels as (1, pixels, RGBA) bytes."""
    return pixels.view(np.uint8).reshape(1, -1, 4)


class Block(NamedTuple):
    """Opaque pixels in a rectangle."""

    window: Window
    pixels: Array  # (rows, columns, RGBA)
    mask: Array | None  # not 0 at the pixels that count, or None if all do


class Dots(NamedTuple):
    """Opaque pixels that are scattered. Of two in one place, the later one shows."""

    places: Array  # row * width + column
    pixels: Array  # packed


class Blend(NamedTuple):
    """Translucent pixels that are scattered. No two are in one place."""

    places: Array
    linear: Array  # (1, pixels, RGBA)
    behind: Array  # the same shape: how much of what is behind them shows

    @staticmethod
    def of(places: Array, pixels: Array, opacity: Array | float) -> "Blend":
        """Make one from packed, premultiplied sRGB pixels, and one opacity or one for each."""
        straight = cv2.cvtColor(unpacked(pixels), cv2.COLOR_mRGBA2RGBA)
        alpha = on_all_channels((straight[..., 3] * np.float32(1 / 255) * opacity).astype(np.float32))
        straight[..., 3] = 255
        return Blend(places, opaque_to_linear(straight) * alpha, 1 - alpha)


class Wash(NamedTuple):
    """One translucent color over the whole frame, as in a fade."""

    color: Array  # RGBA bytes
    opacity: float


Patch: TypeAlias = Block | Dots | Blend | Wash


class Canvas:
    """A frame onto which patches are drawn from back to front."""

    def __init__(self, size: Size, is_transparent: bool) -> None:
        self.pixels = np.empty((size[1], size[0], 4), np.uint8)
        self._packed = packed(self.pixels)
        self._decode = to_linear if is_transparent else opaque_to_linear
        self._encode = to_srgb if is_transparent else opaque_to_srgb
        self._is_transparent = is_transparent

    def fill(self, color: Array) -> None:
        """Give every pixel the same RGBA bytes."""
        self._packed.fill(packed(color)[0])

    def draw(self, patch: Patch) -> None:
        """Draw a patch over what is there."""
        match patch:
            case Block(window, pixels, None):
                self.pixels[window] = pixels
            case Block(window, pixels, mask):
                cv2.copyTo(pixels, mask, self.pixels[window])
            case Dots(places, pixels):
                self._packed[places] = pixels
            case Blend(places, linear, behind):
                under = self._decode(unpacked(self._packed.take(places)))
                under *= behind
                under += linear
                self._packed[places] = packed(self._encode(under))
            case Wash(color, opacity):
                self._wash(color, opacity)

    def _wash(self, color: Array, opacity: float) -> None:
        linear = opaque_to_linear(color.reshape(1, 1, 4)) * np.float32(opacity)
        if self._is_transparent:
            for row in range(len(self.pixels)):
                band = self.pixels[row : row + 1]
                band[:] = to_srgb(to_linear(band) * (1 - opacity) + linear)
            return
        ramp = opaque_to_linear(on_all_channels(np.arange(256, dtype=np.uint8)[None]))
        ramp[..., 3] = WHITE
        cv2.LUT(self.pixels, opaque_to_srgb(ramp * (1 - opacity) + linear), dst=self.pixels)
