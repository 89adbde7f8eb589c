"""A live take's footage: JPEG pictures with their exact times, readable however abruptly it ends."""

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
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb", buffering=0)
        self._file.write(_MAGIC + b"%02d" % FORMAT)

    def add(self, time: float, picture: Array) -> None:
        jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 88))[1].tobytes()
        self._file.write(_FRAME.pack(time, len(jpeg)) + jpeg)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def index_reel(path: Path) -> list[tuple[float, int, int]]:
    """The time, offset and length of every whole picture."""
    if not path.is_file():
        raise PuppetryError(f"This take's footage is not on this computer any more ({path})")
    frames = []
    end = path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC or not (digits := file.read(2)).isdigit():
            raise PuppetryError(f"This take's footage is damaged ({path})")
        check_format("This take's footage", int(digits), FORMAT)
        while len(header := file.read(_FRAME.size)) == _FRAME.size:
            time, length = _FRAME.unpack(header)
            if file.tell() + length > end:
                break
            frames.append((time, file.tell(), length))
            file.seek(length, 1)
    return frames


def read_kept_footage(path: Path) -> Iterator[tuple[float, Array]]:
    frames = index_reel(path)
    with path.open("rb") as file:
        for time, offset, length in frames:
            file.seek(offset)
            try:
                yield time, decode(file.read(length))
            except ValueError as error:
                raise PuppetryError(f"This take's footage is damaged after {time:.1f} s") from error
