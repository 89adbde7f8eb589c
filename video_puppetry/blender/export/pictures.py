"""Hands Blender's images to the compositor as files of pixels, with any paint that is not saved yet."""

from pathlib import Path

import bpy
import numpy as np

from ....common.srgb import srgb_of
from ..core.images import image_rgba


class PictureFiles:
    """Writes each image once, into a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[tuple[int, bool], tuple[str, bool]] = {}

    def file_of(self, image: bpy.types.Image, uses_alpha: bool) -> tuple[str, bool]:
        """Return the name of an image's file, as a Paint takes it, and whether all its pixels are opaque."""
        key = (image.session_uid, uses_alpha)
        if key not in self._written:
            name = f"picture {len(self._written)}.npy"
            rgba = image_rgba(image)
            if image.is_float:  # such as a 16-bit PNG, which Blender holds premultiplied, in linear light
                straight = rgba[..., :3] / np.maximum(rgba[..., 3:], 1e-6)
                rgba[..., :3] = srgb_of(straight.clip(0, 1))
            if image.alpha_mode == "NONE":
                rgba[..., 3] = 1
            if not uses_alpha and rgba[..., 3].min() < 1:  # Cycles then shows it over black
                rgba[..., :3] *= rgba[..., 3:]
                rgba[..., 3] = 1
            rgba *= 255
            pixels = np.rint(rgba, out=rgba).astype(np.uint8, order="C")
            np.save(self._folder / name, pixels)
            self._written[key] = name, bool(pixels[..., 3].min() == 255)
        return self._written[key]
