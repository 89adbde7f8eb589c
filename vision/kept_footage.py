"""A live take's footage: JPEG pictures with their exact times, readable however abruptly it ends."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2

from ..common.arrays import Array
from ..common.errors import PuppetryError, check_format
from .images import decode

FORMAT = 1
_MAGIC = b"VPREEL"  # and the format, as two digits
_FRAME = struct.Struct("<dI")  # seconds, bytes of JPEG


class KeptFootageWriter:
    """Writes pictures to a file of kept footage, unbuffered so that a crash loses none."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb", buffering=0)
        self._file.write(_MAGIC + b"%02d" % FORMAT)

    def add(self, time: float, picture: Array) -> None:
        """Append a BGR picture with its time in seconds."""
        jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 88))[1].tobytes()
        self._file.write(_FRAME.pack(time, len(jpeg)) + jpeg)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def index_kept_footage(path: Path) -> list[tuple[float, int, int]]:
    """Return the time in seconds, and the offset and length in bytes, of every complete picture."""
    if not path.is_file():
        raise PuppetryError(f"This take's footage is not on this computer any more ({path})")
    frames = []
    end = path.stat().st_size
    with path.open("rb") as file:
        magic = file.read(len(_MAGIC))
        digits = file.read(2)
        if magic != _MAGIC or not digits.isdigit():
            raise PuppetryError(f"This take's footage is damaged ({path})")
        check_format("This take's footage", int(digits), FORMAT)
        while True:
            header = file.read(_FRAME.size)
            if len(header) != _FRAME.size:
                break
            time, length = _FRAME.unpack(header)
            if file.tell() + length > end:
                break
            frames.append((time, file.tell(), length))
            file.seek(length, os.SEEK_CUR)
    return frames


def read_kept_footage(path: Path) -> Iterator[tuple[float, Array]]:
    """Yield the time in seconds and the BGR picture of every complete frame."""
    frames = index_kept_footage(path)
    with path.open("rb") as file:
        for time, offset, length in frames:
            file.seek(offset)
            try:
                yield time, decode(file.read(length))
            except ValueError as error:
                raise PuppetryError(f"This take's footage is damaged after {time:.1f} s") from error
