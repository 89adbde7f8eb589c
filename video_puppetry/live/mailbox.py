"""The latest of something, passed between two processes through a mapped file.

Neither side ever waits. A slow reader misses messages, which is what a live picture wants.
"""

import mmap
import struct
import zlib
from pathlib import Path

_HEADER = struct.Struct("<QII")  # number, length, checksum


class Mailbox:
    """Holds one message at a time, which one process posts and another collects."""

    def __init__(self, path: Path, capacity: int = 0) -> None:
        """Open the mailbox's file, or create it if a capacity in bytes is given."""
        with path.open("w+b" if capacity else "r+b") as file:
            if capacity:
                file.write(bytes(_HEADER.size + capacity))
                file.flush()
            self._memory = mmap.mmap(file.fileno(), 0)
        self._number = 0

    def post(self, message: bytes) -> None:
        """Replace the last message, whether or not it was collected."""
        self._number += 1
        self._memory[_HEADER.size : _HEADER.size + len(message)] = message
        self._memory[: _HEADER.size] = _HEADER.pack(self._number, len(message), zlib.crc32(message))

    def collect(self) -> bytes | None:
        """Return the message, or None if there is no new one or it is being overwritten."""
        number, length, checksum = _HEADER.unpack_from(self._memory)
        if number == self._number:
            return None
        message = self._memory[_HEADER.size : _HEADER.size + length]
        if zlib.crc32(message) != checksum:
            return None
        self._number = number
        return message

    def close(self) -> None:
        """Unmap the file."""
        self._memory.close()
