"""The latest of something, passed between two processes through a mapped file.

Neither side ever waits. A slow reader misses messages, which is what a live picture wants.
"""

import mmap
import struct
import zlib
from pathlib import Path

_HEADER = struct.Struct("<QII")  # number, length, checksum


class Mailbox:
    def __init__(self, path: Path, capacity: int = 0) -> None:
        """The side that gives a capacity creates it."""
        with path.open("w+b" if capacity else "r+b") as file:
            if capacity:
                file.write(bytes(_HEADER.size + capacity))
                file.flush()
            self._memory = mmap.mmap(file.fileno(), 0)
        self._number = 0

    def post(self, message: bytes) -> None:
        self._number += 1
        self._memory[_HEADER.size : _HEADER.size + len(message)] = message
        self._memory[: _HEADER.size] = _HEADER.pack(self._number, len(message), zlib.crc32(message))

    def collect(self) -> bytes | None:
        """The message, if there is a new one and it was not being overwritten."""
        number, length, checksum = _HEADER.unpack_from(self._memory)
        if number == self._number:
            return None
        message = self._memory[_HEADER.size : _HEADER.size + length]
        if zlib.crc32(message) != checksum:
            return None
        self._number = number
        return message

    def close(self) -> None:
        self._memory.close()
