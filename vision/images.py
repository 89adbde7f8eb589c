"""Reading and writing still pictures, as 8-bit BGR or BGRA arrays."""

import re
from pathlib import Path

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from .records import Cutout

LARGEST_FILE = 1_000_000_000  # bytes
_WEBP_TURN = re.compile(rb"EXIF.{0,999}?(?:\x01\x12\0\x03\0\0\0\x01\0(.)|\x12\x01\x03\0\x01\0\0\0(.))", re.S)
SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif")


class TooLargeError(ValueError):
    """Past OpenCV's own limit."""


def read_image(path: Path) -> Array:
    """Return the picture upright, with an alpha channel only if some of it is transparent."""
    if path.suffix.lower() in (".heic", ".heif"):
        raise PuppetryError(f"{path.name} is a HEIC photo, which cannot be read. Export it as JPEG or PNG")
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PuppetryError(f"{path.name} is over {LARGEST_FILE // 1_000_000} MB. Save it smaller")
        # OpenCV cannot open paths with accents on Windows, so it is only given the bytes.
        return decode(path.read_bytes())
    except OSError as error:
        raise PuppetryError(f"Cannot read {path}: {error.strerror}") from error
    except TooLargeError as error:
        raise PuppetryError(f"{path.name} has over a billion pixels. Save it smaller") from error
    except ValueError as error:
        raise PuppetryError(f"{path.name} is damaged, or is not a PNG, JPEG, WebP, TIFF or BMP") from error


def read_colour(path: Path) -> Array:
    return on_white(read_image(path))


def decode(data: bytes) -> Array:
    buffer = np.frombuffer(data, np.uint8)
    try:
        upright = _webp(data) if data[8:12] == b"WEBP" else cv2.imdecode(buffer, cv2.IMREAD_COLOR)
        is_jpeg = data.startswith(b"\xff\xd8")
        stored = upright if is_jpeg else cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise TooLargeError from error
        raise ValueError("not a picture") from error
    if upright is None or stored is None:
        raise ValueError("not a picture")
    if stored.ndim < 3 or stored.shape[2] != 4:
        return upright
    if stored.dtype == np.uint16:
        stored = (stored >> 8).astype(np.uint8)
    # Screenshots and exported photos often have a few transparent pixels that mean nothing.
    return _turned_like(stored, upright) if (stored[..., 3] < 128).mean() > 0.01 else upright


def _webp(data: bytes) -> Array | None:
    """Upright, without alpha. Only some versions of OpenCV read a WebP's EXIF tag."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None or not (tag := _WEBP_TURN.search(data)):
        return picture
    number = (tag[1] or tag[2])[0]
    side = picture[:, ::-1] if number in (2, 4, 5, 7) else picture
    return np.ascontiguousarray(np.rot90(side, {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}.get(number, 0)))


def _turned_like(stored: Array, upright: Array) -> Array:
    """OpenCV applies the EXIF turn only when it drops alpha, so find the turn that it applied."""
    turns = [np.rot90(side, count) for side in (stored, stored[:, ::-1]) for count in range(4)]
    fitting = [turn for turn in turns if turn.shape[:2] == upright.shape[:2]]
    best = min(fitting, key=lambda turn: cv2.norm(turn[::3, ::3, :3], upright[::3, ::3], cv2.NORM_L1))
    return np.ascontiguousarray(best)


def on_white(picture: Array) -> Array:
    """A picture with alpha as it would be printed."""
    if picture.shape[2] == 3:
        return picture
    alpha = cv2.cvtColor(picture[..., 3], cv2.COLOR_GRAY2BGR)
    return 255 - cv2.multiply(255 - picture[..., :3], alpha, scale=1 / 255)


def decode_mask(data: bytes) -> Array:
    return np.ascontiguousarray(decode(data)[..., 1])


def decode_cutout(photo: bytes, paper: bytes, matte: bytes) -> Cutout:
    try:
        return Cutout(on_white(decode(photo)), decode_mask(paper), decode_mask(matte))
    except ValueError as error:
        raise PuppetryError(
            "A puppet's stored photo is damaged. Remove the puppet and add it again"
        ) from error


def encode_photo(picture: Array) -> bytes:
    """Exact where that is cheap. A large photo as PNG would be slow to write and ten times the size."""
    if picture.shape[0] * picture.shape[1] < 500_000:
        return encode_png(picture)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 95))[1].tobytes()


def encode_png(picture: Array) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def write_image(path: Path, picture: Array) -> None:
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def shrink(picture: Array, longest: int) -> Array:
    """The picture with no side longer than `longest`."""
    height, width = picture.shape[:2]
    ratio = longest / max(height, width)
    if ratio >= 1:
        return picture
    size = max(1, round(width * ratio)), max(1, round(height * ratio))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def resize_like(picture: Array, other: Array) -> Array:
    grows = picture.shape[0] < other.shape[0]
    return cv2.resize(
        picture, other.shape[1::-1], interpolation=cv2.INTER_LINEAR if grows else cv2.INTER_AREA
    )


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder, numbered ones in numeric order, hidden ones left out."""
    if not folder.is_dir():
        raise PuppetryError(f"There is no folder {folder}")
    paths = [p for p in folder.iterdir() if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]
    if not paths:
        raise PuppetryError(f"There are no pictures (PNG, JPEG, WebP, TIFF or BMP) in {folder}")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.casefold()))
