"""Reading and writing still pictures, as 8-bit BGR or BGRA arrays."""

import re
from pathlib import Path

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from .records import Cutout

LARGEST_FILE = 1_000_000_000  # bytes
# The EXIF orientation tag, in either byte order.
_WEBP_TURN = re.compile(rb"EXIF.{0,999}?(?:\x01\x12\0\x03\0\0\0\x01\0(.)|\x12\x01\x03\0\x01\0\0\0(.))", re.S)
_MIRRORED_ORIENTATIONS = (2, 4, 5, 7)
_QUARTER_TURNS = {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}  # anticlockwise, by EXIF orientation
SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif")


class TooLargeError(ValueError):
    """Raised for a picture with more pixels than OpenCV will decode."""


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
    """Return a picture file upright as BGR, with any transparency laid on white."""
    return on_white(read_image(path))


def decode(data: bytes) -> Array:
    """Decode a picture file's bytes to upright BGR, or BGRA if it is transparent. Raise ValueError if bad."""
    buffer = np.frombuffer(data, np.uint8)
    try:
        upright = _decode_webp(data) if data[8:12] == b"WEBP" else cv2.imdecode(buffer, cv2.IMREAD_COLOR)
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
    transparent_share = (stored[..., 3] < 128).mean()
    return _turned_like(stored, upright) if transparent_share > 0.01 else upright


def _decode_webp(data: bytes) -> Array | None:
    """Decode a WebP to upright BGR. It is turned here, as only some versions of OpenCV read its EXIF tag."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None:
        return None
    tag = _WEBP_TURN.search(data)
    if not tag:
        return picture
    orientation = (tag[1] or tag[2])[0]
    if orientation in _MIRRORED_ORIENTATIONS:
        picture = picture[:, ::-1]
    return np.ascontiguousarray(np.rot90(picture, _QUARTER_TURNS.get(orientation, 0)))


def _turned_like(stored: Array, upright: Array) -> Array:
    """Turn and mirror BGRA `stored` to match `upright`. OpenCV applies EXIF only when it drops alpha."""
    turns = [np.rot90(side, count) for side in (stored, stored[:, ::-1]) for count in range(4)]
    fitting = [turn for turn in turns if turn.shape[:2] == upright.shape[:2]]
    best = min(fitting, key=lambda turn: cv2.norm(turn[::3, ::3, :3], upright[::3, ::3], cv2.NORM_L1))
    return np.ascontiguousarray(best)


def on_white(picture: Array) -> Array:
    """Return a picture as BGR, laid on white if it has alpha."""
    if picture.shape[2] == 3:
        return picture
    alpha = cv2.cvtColor(picture[..., 3], cv2.COLOR_GRAY2BGR)
    return 255 - cv2.multiply(255 - picture[..., :3], alpha, scale=1 / 255)


def decode_mask(data: bytes) -> Array:
    """Decode a grey picture file's bytes to one channel, (height, width)."""
    return np.ascontiguousarray(decode(data)[..., 1])


def decode_cutout(photo: bytes, paper: bytes, matte: bytes) -> Cutout:
    """Return the cutout that a puppet's three stored picture files hold."""
    try:
        return Cutout(on_white(decode(photo)), decode_mask(paper), decode_mask(matte))
    except ValueError as error:
        raise PuppetryError(
            "A puppet's stored photo is damaged. Remove the puppet and add it again"
        ) from error


def encode_photo(picture: Array) -> bytes:
    """Encode a small photo as PNG and a large one as JPEG, which is quicker and a tenth of the size."""
    if picture.shape[0] * picture.shape[1] < 500_000:
        return encode_png(picture)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 95))[1].tobytes()


def encode_png(picture: Array) -> bytes:
    """Return the bytes of a PNG file of a grey, BGR or BGRA picture."""
    return cv2.imencode(".png", picture)[1].tobytes()


def write_image(path: Path, picture: Array) -> None:
    """Save a picture in the format that the path's suffix names."""
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def shrink(picture: Array, longest: int) -> Array:
    """Scale a picture down to at most `longest` pixels a side. One that fits is returned, not copied."""
    height, width = picture.shape[:2]
    ratio = longest / max(height, width)
    if ratio >= 1:
        return picture
    size = max(1, round(width * ratio)), max(1, round(height * ratio))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def resize_like(picture: Array, other: Array) -> Array:
    """Return a picture scaled to the width and height of another."""
    grows = picture.shape[0] < other.shape[0]
    interpolation = cv2.INTER_LINEAR if grows else cv2.INTER_AREA
    return cv2.resize(picture, other.shape[1::-1], interpolation=interpolation)


def list_images(folder: Path) -> list[Path]:
    """Return the pictures in a folder by name, with numbers in numeric order and hidden files left out."""
    if not folder.is_dir():
        raise PuppetryError(f"There is no folder {folder}")
    paths = [p for p in folder.iterdir() if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]
    if not paths:
        raise PuppetryError(f"There are no pictures (PNG, JPEG, WebP, TIFF or BMP) in {folder}")
    return sorted(paths, key=_natural_order)


def _natural_order(path: Path) -> str:
    """Return a sort key that puts 2.png before 10.png."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.casefold())
