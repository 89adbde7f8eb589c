"""Checks whether an MP4 or MOV file is complete, from the sizes of its boxes."""

import struct
from pathlib import Path


def is_mp4(path: Path) -> bool:
    """Return whether a file starts as an MP4 or MOV file does, whatever its suffix."""
    with path.open("rb") as file:
        return file.read(8)[4:] == b"ftyp"


def is_cut_short(path: Path) -> bool:
    """Return whether a file is an MP4 or MOV that ends before its last box does."""
    if not is_mp4(path):
        return False
    _, end = _boxes(path)
    return end > path.stat().st_size


def is_whole(path: Path) -> bool:
    """Return whether a file is a finished MP4 or MOV. Its table of contents, `moov`, is written last."""
    if not (path.is_file() and is_mp4(path)):
        return False
    kinds, end = _boxes(path)
    return b"moov" in kinds and end <= path.stat().st_size


def _boxes(path: Path) -> tuple[set[bytes], int]:
    """Return the kinds of the top-level boxes, and the byte at which the last says that it ends."""
    kinds = set()
    end = 0
    length = path.stat().st_size
    with path.open("rb") as file:
        while end + 16 <= length:
            file.seek(end)
            size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
            kinds.add(kind)
            if size == 1:  # the true size follows, in 64 bits
                size = long_size
            if size < 8:  # it runs to the end of the file
                break
            end += size
    return kinds, end
