"""Reading and writing still pictures, as 8-bit BGR or BGRA arrays."""

import io
import re
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from .layers.reading import LAYERED_SUFFIXES, read_flattened
from .records import Cutout

LARGEST_FILE = 1_000_000_000  # bytes
# The EXIF orientation tag, in either byte order.
_WEBP_TURN = re.compile(rb"EXIF.{0,999}?(?:\x01\x12\0\x03\0\0\0\x01\0(.)|\x12\x01\x03\0\x01\0\0\0(.))", re.S)
_MIRRORED_ORIENTATIONS = (2, 4, 5, 7)
_QUARTER_TURNS = {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}  # anticlockwise, by EXIF orientation
_HEIF_SUFFIXES = (".heic", ".heif", ".hif")
_PILLOW_SUFFIXES = (*_HEIF_SUFFIXES, ".avif", ".gif", ".tga", ".qoi")
_OPENCV_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".jp2")
# GIF is left out, since one that is given as footage is a video and not a frame of a sequence.
FLAT_SUFFIXES = tuple(suffix for suffix in _OPENCV_SUFFIXES + _PILLOW_SUFFIXES if suffix != ".gif")
SUFFIXES = FLAT_SUFFIXES + LAYERED_SUFFIXES
_AS_PNG = "Export it as PNG"
_AS_LAYERS = "Export it as PSD to keep its layers, or as PNG"
# The formats that are not read: their endings, what they are, and what to do.
_OTHER_FORMATS = (
    (".svg .svgz", "an SVG drawing", _AS_PNG),
    (".pdf", "a PDF", _AS_PNG),
    (".ai", "an Illustrator file", _AS_LAYERS),
    (".eps", "an EPS drawing", _AS_PNG),
    (".xcf", "a GIMP file", "Export it as OpenRaster to keep its layers, or as PNG"),
    (".procreate", "a Procreate file", _AS_LAYERS),
    (".clip", "a Clip Studio file", _AS_LAYERS),
    (".af .afphoto .afdesign", "an Affinity file", _AS_LAYERS),
    (".sai .sai2", "a PaintTool SAI file", _AS_LAYERS),
    (".mdp", "a MediBang or FireAlpaca file", _AS_LAYERS),
    (".pxd", "a Pixelmator file", _AS_LAYERS),
    (".pdn", "a Paint.NET file", _AS_PNG),
    (".ase .aseprite", "an Aseprite file", _AS_PNG),
    (".krz", "a Krita archival file", "Save it as .kra"),
    (".jxl", "a JPEG XL picture", _AS_PNG),
    (".exr", "an OpenEXR picture", _AS_PNG),
    (".ico", "an icon", _AS_PNG),
    (".dng .cr2 .cr3 .nef .arw .raf .orf .rw2 .pef", "a camera raw photo", "Export it as JPEG"),
)
_NOT_READ = {
    suffix: f"is {kind}, which is not read. {advice}"
    for suffixes, kind, advice in _OTHER_FORMATS
    for suffix in suffixes.split()
}
_DISPLAY_P3 = 12  # among the colour primaries of ITU-T H.273


class TooLargeError(ValueError):
    """Raised for a picture with more pixels than are decoded. Its text is that limit."""


def read_image(path: Path) -> Array:
    """Return the picture upright, with an alpha channel only if some of it is transparent."""
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise PuppetryError(f"{path.name} {_NOT_READ[suffix]}")
    if suffix in LAYERED_SUFFIXES:
        return _without_idle_alpha(read_flattened(path))
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PuppetryError(f"{path.name} is over {LARGEST_FILE // 1_000_000} MB. Save it smaller")
        # OpenCV cannot open paths with accents on Windows, so it is only given the bytes.
        data = path.read_bytes()
        return _decode_with_pillow(data) if suffix == ".tga" else decode(data)  # a TGA has no signature
    except OSError as error:
        raise PuppetryError(f"Cannot read {path}: {error.strerror}") from error
    except TooLargeError as error:
        raise PuppetryError(f"{path.name} has over {error} pixels. Save it smaller") from error
    except ValueError as error:
        if suffix in _OPENCV_SUFFIXES + _PILLOW_SUFFIXES:
            raise PuppetryError(f"{path.name} is damaged, or is not the format that its name says") from error
        raise PuppetryError(f"{path.name} is not in a picture format that is read. {_AS_PNG}") from error


def read_colour(path: Path) -> Array:
    """Return a picture file upright as BGR, with any transparency laid on white."""
    return on_white(read_image(path))


def decode(data: bytes) -> Array:
    """Decode a picture file's bytes to upright BGR, or BGRA if it is transparent. Raise ValueError if bad."""
    if data[4:8] == b"ftyp" or data.startswith((b"GIF8", b"qoif")) or _is_tiff_with_alpha(data):
        return _decode_with_pillow(data)
    buffer = np.frombuffer(data, np.uint8)
    try:
        upright = _decode_webp(data) if data[8:12] == b"WEBP" else cv2.imdecode(buffer, cv2.IMREAD_COLOR)
        is_jpeg = data.startswith(b"\xff\xd8")
        stored = upright if is_jpeg else cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise TooLargeError("a billion") from error
        raise ValueError("not a picture") from error
    if upright is None or stored is None:
        raise ValueError("not a picture")
    if stored.ndim < 3 or stored.shape[2] != 4:
        return upright
    if stored.dtype == np.uint16:
        stored = (stored >> 8).astype(np.uint8)
    return _turned_like(stored, upright) if _is_transparent(stored[..., 3]) else upright


def _is_transparent(alpha: Array) -> bool:
    """Return whether an alpha channel is meant. Screenshots and photos have specks and seams that are not."""
    clear = (alpha < 250).astype(np.uint8)
    patches = cv2.morphologyEx(clear, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return bool(cv2.countNonZero(clear) > 0.01 * alpha.size or cv2.countNonZero(patches) > 0.001 * alpha.size)


def _without_idle_alpha(picture: Array) -> Array:
    return picture if _is_transparent(picture[..., 3]) else np.ascontiguousarray(picture[..., :3])


def _is_tiff_with_alpha(data: bytes) -> bool:
    """Return whether it is a TIFF with alpha, which OpenCV would multiply into the colours or drop."""
    if not data.startswith((b"II*\0", b"MM\0*")):
        return False
    from PIL.TiffImagePlugin import TiffImageFile

    with suppress(SyntaxError, OSError):  # Pillow knows fewer kinds of TIFF than OpenCV does
        return TiffImageFile(io.BytesIO(data)).mode in ("RGBA", "LA")
    return False


def _decode_with_pillow(data: bytes) -> Array:
    """Decode a HEIF, AVIF, GIF, TGA, QOI or TIFF file's first picture to upright BGR or BGRA."""
    import pillow_heif
    from PIL import Image, ImageOps

    from .layers.colour import ColourConverter, display_p3_to_srgb

    pillow_heif.register_heif_opener()
    try:
        opened = Image.open(io.BytesIO(data), formats=("AVIF", "HEIF", "GIF", "QOI", "TIFF", "TGA"))
        rgba = np.asarray(ImageOps.exif_transpose(opened).convert("RGBA"))
    except Image.DecompressionBombError as error:
        raise TooLargeError("178 million") from error
    except (OSError, SyntaxError, EOFError, RuntimeError, IndexError) as error:
        raise ValueError("not a picture") from error
    # Phones save these two in Display P3, which looks dull if it is taken for sRGB.
    profile = opened.info.get("icc_profile") if opened.format in ("AVIF", "HEIF") else None
    colour = ColourConverter([]).to_bgr(rgba[..., :3], "RGB", profile)
    if not profile and (opened.info.get("nclx_profile") or {}).get("color_primaries") == _DISPLAY_P3:
        colour = display_p3_to_srgb(colour)
    return _without_idle_alpha(np.dstack([colour, rgba[..., 3]]))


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
        picture = decode(photo)
        original = picture if picture.shape[2] == 4 else None
        return Cutout(on_white(picture), decode_mask(paper), decode_mask(matte), original)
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


def list_images(folder: Path, suffixes: tuple[str, ...] = (*SUFFIXES, ".gif")) -> list[Path]:
    """Return the pictures in a folder by name, with numbers in numeric order and hidden files left out."""
    if not folder.is_dir():
        raise PuppetryError(f"There is no folder {folder}")
    files = sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=_natural_order)
    if paths := [path for path in files if path.suffix.lower() in suffixes]:
        return paths
    others = [f"{path.name} {cause}" for path in files if (cause := _NOT_READ.get(path.suffix.lower()))]
    raise PuppetryError(". ".join([f"There are no pictures (such as PNG or JPEG) in {folder}", *others[:1]]))


def _natural_order(path: Path) -> str:
    """Return a sort key that puts 2.png before 10.png."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.casefold())
