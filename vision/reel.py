"""A live take's footage: JPEG pictures with their exact times, readable however abruptly it ends."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2

from .images import decode
from .records import Array, PuppetryError

_MAGIC = b"VPREEL01"  # the digits are the format's version
_FRAME = struct.Struct("<dI")  # seconds, bytes of JPEG


class ReelWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb", buffering=0)
        self._file.write(_MAGIC)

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
    frames, end = [], path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise PuppetryError(f"{path} is damaged, or was saved by a newer Video Puppetry")
        while len(header := file.read(_FRAME.size)) == _FRAME.size:
            time, length = _FRAME.unpack(header)
            if file.tell() + length > end:
                break
            frames.append((time, file.tell(), length))
            file.seek(length, 1)
    return frames


def read_reel(path: Path) -> Iterator[tuple[float, Array]]:
    frames = index_reel(path)
    with path.open("rb") as file:
        for time, offset, length in frames:
            file.seek(offset)
            try:
                yield time, decode(file.read(length))
            except ValueError as error:
                raise PuppetryError(f"This take's footage is damaged after {time:.1f} s") from error
