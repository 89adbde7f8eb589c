"""Images that live inside the .blend."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError

_JPEG_FIRST_BYTE = 0xFF


def store_image(owner: Any, slot: str, name: str, data: bytes) -> bpy.types.Image:
    """Put the bytes of a PNG or JPEG in an image property, in place of the image that was there.

    It is a new image each time: undo keeps the old pixels of one that is changed in place.
    """
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    extension = "jpg" if data[0] == _JPEG_FIRST_BYTE else "png"
    # "Unpack Resources" names the file after this path.
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.{extension}"
    old_image = getattr(owner, slot)
    setattr(owner, slot, image)
    if old_image is not None:
        release_image(old_image)
    image.name = name  # which the old image may have had until now
    return image


def release_image(image: bpy.types.Image) -> None:
    """Remove an image from the file if nothing uses it."""
    if image.users == 0 and not image.library:
        bpy.data.images.remove(image)


def image_bytes(image: bpy.types.Image) -> bytes:
    """Return the contents of an image's file, whether that is packed or on disk."""
    if image.packed_file:
        return bytes(image.packed_file.data)
    try:
        return Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    except OSError as error:
        raise PuppetryError(
            f'The picture "{image.name}" is not packed, and {image.filepath} is missing'
        ) from error


def image_pixels(image: bpy.types.Image) -> Array:
    """Return (rows, columns, 3) BGR bytes, top row first, including any paint that is not saved yet."""
    bgr = image_rgba(image)[..., 2::-1]
    return (bgr * 255).round().astype(np.uint8)


def image_rgba(image: bpy.types.Image) -> Array:
    """Return (rows, columns, 4) RGBA from 0 to 1, top row first."""
    width, height = image.size
    pixels = np.empty(width * height * 4, np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(height, width, 4)[::-1]


def packed_image(name: str, rgba: Array) -> bpy.types.Image:
    """Make a packed image from (rows, columns, 4) RGBA from 0 to 1, top row first."""
    image = bpy.data.images.new(name, rgba.shape[1], rgba.shape[0], alpha=True)
    image.pixels.foreach_set(rgba[::-1].astype(np.float32).ravel())
    image.pack()
    return image


def set_preview(image: bpy.types.Image, picture: Array, icon: Array) -> None:
    """Give an image its thumbnails from square BGRA pictures, without Blender's background job."""
    preview = image.preview_ensure()
    for part, pixels in (("image", picture), ("icon", icon)):
        setattr(preview, f"{part}_size", pixels.shape[:2])
        rgba = pixels[::-1, :, (2, 1, 0, 3)].astype(np.float32) / 255
        rgba[..., :3] *= rgba[..., 3:]  # previews have premultiplied alpha
        getattr(preview, f"{part}_pixels_float").foreach_set(rgba.ravel())
