"""Points and a head's angles from a phone or a tracker, by Open Sound Control."""

import math
import time
from collections.abc import Iterator
from typing import Self

from pythonosc.osc_message import OscMessage, ParseError

from ...common.errors import PuppetryError
from . import sockets

ADDRESSES = ("/puppetry/point", "/puppetry/head", "/puppetry/left", "/puppetry/right")
_STALE = 30.0  # seconds. A phone sends only while a control moves
_BUNDLE = b"#bundle\0"
_BUNDLE_HEADER = 16  # bytes: that mark and a time tag
_LENGTH_FIELD = 4  # bytes before each element of a bundle


class OscInput:
    """Listens for OSC, and keeps the latest three numbers of each address. Use it in a `with` block."""

    def __init__(self, port: int, is_open: bool, is_online: bool) -> None:
        if is_open and not is_online:
            raise PuppetryError(
                "For OSC from other devices, turn on Preferences > System > Network > Allow Online Access"
            )
        host = sockets.EVERYWHERE if is_open else sockets.LOOPBACK
        self._address = (host, port)
        self._socket = sockets.open_socket(self._address)
        self._values: dict[str, tuple[float, list[float]]] = {}  # by OSC address: when they came, and x, y, z
        self._accepted = 0
        self._dropped = 0
        self._last_message = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def lines(self) -> list[str]:
        """Status text for the viewport: how many messages came, and the last one."""
        counts = f"{self._accepted} messages"
        if self._dropped:
            counts += f", {self._dropped} not understood"
        lines = [f"OSC at {self._address[0]}:{self._address[1]}: {counts}"]
        if self._last_message:
            lines.append(f"Last: {self._last_message}")
        return lines

    def poll(self) -> None:
        """Read the datagrams that have arrived, without waiting."""
        for data in sockets.waiting(self._socket):
            self.put(data)

    def put(self, data: bytes) -> None:
        """Store the messages in one datagram, and count those that are not understood."""
        for message in _messages_in(data):
            try:
                self._store(OscMessage(message))
                self._accepted += 1
            except (ParseError, ValueError, IndexError, OverflowError):
                self._dropped += 1

    def _store(self, message: OscMessage) -> None:
        """Keep a message's numbers, or raise ValueError.

        It has three, or two at an address that ends in /xy, or one at /x, /y or /z, as a fader sends.
        """
        self._last_message = "".join(filter(str.isprintable, f"{message.address} {message.params}"))[:60]
        address, _, suffix = message.address.rpartition("/")
        if suffix in ("x", "y", "z"):
            first = "xyz".index(suffix)
            count = 1
        elif suffix == "xy":
            first = 0
            count = 2
        else:
            address = message.address
            first = 0
            count = 3
        numbers = message.params
        are_usable = all(
            type(number) in (int, float) and math.isfinite(number) and abs(number) < 1e4 for number in numbers
        )
        if address not in ADDRESSES or len(numbers) != count or not are_usable:
            raise ValueError(address)
        _, values = self._values.get(address, (0, [0.0] * 3))
        values[first : first + count] = map(float, numbers)
        self._values[address] = (time.monotonic(), values)

    def get(self, name: str) -> tuple[float, float, float] | None:
        """Return the latest numbers at /puppetry/`name`, or None if none have come lately."""
        arrived, (x, y, z) = self._values.get(f"/puppetry/{name}", (-math.inf, [0.0] * 3))
        return (x, y, z) if time.monotonic() - arrived < _STALE else None


def _messages_in(data: bytes) -> Iterator[bytes]:
    """Yield a datagram's messages in order. Bundles are opened here, as python-osc can hang on a bad one."""
    pending = [data]
    while pending:
        element = pending.pop()
        if not element.startswith(_BUNDLE):
            yield element
            continue
        offset = _BUNDLE_HEADER
        contents = []
        while offset + _LENGTH_FIELD < len(element):
            start = offset + _LENGTH_FIELD
            end = start + int.from_bytes(element[offset:start], "big")
            contents.append(element[start:end])
            offset = end
        pending += reversed(contents)
