"""Converts a paint program's colours to 8-bit sRGB."""

import io

import cv2
import numpy as np
from PIL import Image, ImageCms

from ...common.arrays import Array

_SRGB = ImageCms.createProfile("sRGB")
_P3_TO_SRGB = np.array([[1.0983, -0.0786, -0.0196], [0, 1.0421, -0.0421], [0, -0.2249, 1.2249]])  # BGR


def to_bytes(values: Array) -> Array:
    """Return unsigned integers of any depth, or floats from 0 to 1, as 8 bits."""
    return values if values.dtype == np.uint8 else _levels(values).round().astype(np.uint8)


def _levels(values: Array) -> Array:
    """Return values as floats from 0 to 255."""
    if values.dtype.kind == "f":
        return np.nan_to_num(values.astype(np.float32)).clip(0, 1) * np.float32(255)
    return values * np.float32(255 / np.iinfo(values.dtype).max)


def linear_to_srgb(light: Array) -> Array:
    """Return linear light from 0 to 1 with sRGB's curve."""
    light = np.nan_to_num(light).clip(0, 1)
    return np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def display_p3_to_srgb(bgr: Array) -> Array:
    """Return 8-bit BGR in Display P3, which has sRGB's curve and wider primaries, as sRGB."""
    levels = np.arange(256, dtype=np.float32) / 255
    light = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return to_bytes(linear_to_srgb(cv2.transform(light[bgr], _P3_TO_SRGB)))


class ColourConverter:
    """Converts colours to sRGB, and adds to `warnings` where it cannot do so exactly."""

    def __init__(self, warnings: list[str]) -> None:
        self._warnings = warnings
        self._transforms: dict[tuple[str, bytes | None], ImageCms.ImageCmsTransform | None] = {}

    def to_bgr(self, colour: Array, mode: str, profile: bytes | None) -> Array:
        """Return (height, width, channels) in Pillow's mode L, RGB, CMYK or LAB as 8-bit BGR."""
        if (mode, profile) not in self._transforms:
            self._transforms[mode, profile] = self._transform(mode, profile)
        if colour.dtype == np.uint8 or mode not in ("L", "RGB") or not profile:
            return self._converted(to_bytes(colour), mode, profile)[..., ::-1]
        # Pillow converts only 8 bits, at which a linear profile's shadows would be banded.
        levels = _levels(colour)
        floor = levels.clip(0, 254).astype(np.uint8)
        low = self._converted(floor, mode, profile).astype(np.float32)
        high = self._converted(floor + np.uint8(1), mode, profile)
        return (low + (high - low) * (levels - floor)).round().astype(np.uint8)[..., ::-1]

    def _transform(self, mode: str, profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
        if mode == "LAB":
            return ImageCms.buildTransform(ImageCms.createProfile("LAB"), _SRGB, mode, "RGB")
        if not profile:
            if mode == "CMYK":
                self._warnings.append("The file is CMYK with no colour profile, so its colours may differ")
            return None
        try:
            return ImageCms.buildTransform(
                io.BytesIO(profile),
                _SRGB,
                mode,
                "RGB",
                ImageCms.Intent.RELATIVE_COLORIMETRIC,
                ImageCms.Flags.BLACKPOINTCOMPENSATION,
            )
        except ImageCms.PyCMSError:
            self._warnings.append("The file's colour profile cannot be used, so its colours may differ")
            return None

    def _converted(self, colour: Array, mode: str, profile: bytes | None) -> Array:
        bands = [Image.fromarray(np.ascontiguousarray(band)) for band in np.moveaxis(colour, 2, 0)]
        picture = Image.merge(mode, bands)
        transform = self._transforms[mode, profile]
        return np.asarray(transform.apply(picture) if transform else picture.convert("RGB"))
