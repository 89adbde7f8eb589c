"""Whether an MP4 or MOV file is all there, from the sizes of its boxes."""

import struct
from pathlib import Path


def is_mp4(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8)[4:] == b"ftyp"


def is_cut_short(path: Path) -> bool:
    return is_mp4(path) and _boxes(path)[1] > path.stat().st_size


def is_whole(path: Path) -> bool:
    """A film's table of contents is written last."""
    if not (path.is_file() and is_mp4(path)):
        return False
    kinds, end = _boxes(path)
    return b"moov" in kinds and end <= path.stat().st_size


def _boxes(path: Path) -> tuple[set[bytes], int]:
    """Their kinds, and where the last says that it ends."""
    kinds = set()
    end = 0
    length = path.stat().st_size
    with path.open("rb") as file:
        while end + 16 <= length:
            file.seek(end)
            size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
            kinds.add(kind)
            if (size := long_size if size == 1 else size) < 8:  # it runs to the end of the file
                break
            end += size
    return kinds, end
