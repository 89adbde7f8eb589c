"""Pictures, filtered for the size at which they are drawn, so that fine lines do not shimmer."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .linear_light import opaque_to_linear, opaque_to_srgb, to_linear, to_srgb

_STEPS = 4  # levels to a halving of size. With fewer, a slow zoom would jump in sharpness
_FILTER_VARIANCE = 0.28**2  # in pixels squared, of Cycles' filter at a width of 1
_OVERSAMPLING = 2  # texels of a level to a pixel, at which sharpness does not depend on the sub-pixel place
_FINEST_STEP = -_STEPS  # magnified more than twice, a picture needs no filtering
_BAND = 100_000  # pixels that are converted at once, which bounds the memory
_KEPT_BYTES = 120_000_000
_LONGEST_SIDE = 32_000  # texels. OpenCV's warps count them in 16 bits
_BORDERS = {"EXTEND": cv2.BORDER_REPLICATE, "REPEAT": cv2.BORDER_WRAP, "MIRROR": cv2.BORDER_REFLECT}


class PictureFacts(NamedTuple):
    """What is known of a picture without its pixels."""

    size: Size
    is_opaque: bool
    has_clear_edge: bool
    ink: tuple[float, float, float, float]  # the least U and V of what is not transparent, then the greatest

    def border(self, extension: str) -> int:
        """Return OpenCV's border mode for one of Blender's extensions."""
        if extension == "CLIP" or (extension == "EXTEND" and self.has_clear_edge):
            return int(cv2.BORDER_CONSTANT)  # since a filtered level's edge may not be quite clear
        return int(_BORDERS[extension])


class Textures:
    """The pictures in a folder, with their most recently used levels. Threads may share it."""

    def __init__(self, folder: Path, filter_width: float) -> None:
        self._folder = folder
        self._filter_width = filter_width  # pixels
        self._facts: dict[str, PictureFacts] = {}
        self._levels: OrderedDict[tuple, Array] = OrderedDict()
        self._lock = threading.RLock()

    def facts(self, picture: str) -> PictureFacts:
        """Return a picture's size and where it is transparent."""
        if picture not in self._facts:
            alpha = np.ascontiguousarray(self._pixels(picture)[..., 3])
            rows, columns = alpha.shape
            left, top, width, height = cv2.boundingRect(alpha)
            has_clear_edge = not (alpha[[0, -1]].any() or alpha[:, [0, -1]].any())
            ink = (left / columns, 1 - (top + height) / rows, (left + width) / columns, 1 - top / rows)
            self._facts[picture] = PictureFacts((columns, rows), alpha.min() == 255, has_clear_edge, ink)
        return self._facts[picture]

    def level(self, picture: str, uv_per_pixel: tuple[float, float]) -> Array:
        """Return premultiplied sRGB bytes to sample bilinearly, where a pixel spans so much of U and V."""
        size = self.facts(picture).size
        texels = (
            max(span * side * self._filter_width, 1e-3) for span, side in zip(uv_per_pixel, size, strict=True)
        )
        across, down = (max(round(_STEPS * math.log2(span)), _FINEST_STEP) for span in texels)
        return self._kept((picture, across, down), lambda: self._filtered_level(picture, across, down))

    def _pixels(self, picture: str) -> Array:
        return np.asarray(np.load(self._folder / picture, mmap_mode="r"))

    def _kept(self, key: tuple, make: Callable[[], Array]) -> Array:
        """Return the level with a key, which is made if need be, and forget the oldest if room is short."""
        with self._lock:
            if key not in self._levels:
                level = make()
                while (
                    self._levels
                    and sum(kept.nbytes for kept in self._levels.values()) + level.nbytes > _KEPT_BYTES
                ):
                    self._levels.popitem(last=False)
                self._levels[key] = level
            self._levels.move_to_end(key)
            return self._levels[key]

    def _filtered_level(self, picture: str, across: int, down: int) -> Array:
        """Make the level at which a pixel spans 2 ** (step / _STEPS) of the picture's texels on each axis."""
        facts = self.facts(picture)
        halvings = max(min(across, down) // _STEPS - 1, 0)
        pixels = self._halved(picture, halvings)
        if max(across, down) > _FINEST_STEP or max(facts.size) > _LONGEST_SIDE:
            width, blur_across = _level_side(facts.size[0], 2 ** (across / _STEPS))
            height, blur_down = _level_side(facts.size[1], 2 ** (down / _STEPS))
            pixels = _shrunk(pixels, (width, height), (blur_across, blur_down), facts.is_opaque)
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)

    def _halved(self, picture: str, halvings: int) -> Array:
        """Return a picture at a half, a quarter and so on of its size, from which levels are made sooner."""
        if halvings == 0:
            return self._pixels(picture)
        facts = self.facts(picture)
        width, height = (math.ceil(side / 2**halvings) for side in facts.size)
        return self._kept(
            (picture, halvings),
            lambda: _shrunk(self._halved(picture, halvings - 1), (width, height), (0, 0), facts.is_opaque),
        )


def _level_side(side: int, span: float) -> tuple[int, float]:
    """Return a level's texels along a side of which a pixel spans `span`, and the variance to blur it by."""
    texels = min(max(round(side * _OVERSAMPLING / span), 1), side, _LONGEST_SIDE)
    reduction = side / texels
    # Averaging the texels, and sampling them bilinearly, blur by this much more than the picture's own do.
    blurred = (1 - reduction**-2) / 4
    return texels, min(max(_FILTER_VARIANCE * (span / reduction) ** 2 - blurred, 0), 0.5)


def _shrunk(pixels: Array, size: Size, variances: tuple[float, float], is_opaque: bool) -> Array:
    """Shrink and blur sRGB bytes with straight alpha, in linear light."""
    decode, encode = (opaque_to_linear, opaque_to_srgb) if is_opaque else (to_linear, to_srgb)
    rows = max(_BAND // pixels.shape[1], 1)
    linear = np.empty((len(pixels), size[0], 4), np.uint16)
    for top in range(0, len(pixels), rows):
        band = decode(pixels[top : top + rows])
        linear[top : top + rows] = cv2.resize(band, (size[0], len(band)), interpolation=cv2.INTER_AREA).clip(
            max=65535
        )
    if len(linear) != size[1]:
        linear = cv2.resize(linear, size, interpolation=cv2.INTER_AREA)
    across, down = (np.array([variance / 2, 1 - variance, variance / 2]) for variance in variances)
    cv2.sepFilter2D(linear, -1, across, down, dst=linear, borderType=cv2.BORDER_REPLICATE)
    result = np.empty(linear.shape, np.uint8)
    for top in range(0, len(linear), rows):
        result[top : top + rows] = encode(linear[top : top + rows])
    return result
