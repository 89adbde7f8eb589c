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


class OscInput:
    def __init__(self, port: int, is_open: bool, is_online: bool) -> None:
        if is_open and not is_online:
            raise PuppetryError(
                "For OSC from other devices, turn on Preferences > System > Network > Allow Online Access"
            )
        self._address = sockets.EVERYWHERE if is_open else sockets.LOOPBACK, port
        self._socket = sockets.open_socket(self._address)
        self._values: dict[str, tuple[float, list[float]]] = {}
        self._count = 0
        self._dropped = 0
        self._last = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def lines(self) -> list[str]:
        counts = f"{self._count} messages" + f", {self._dropped} not understood" * bool(self._dropped)
        return [
            f"OSC at {self._address[0]}:{self._address[1]}: {counts}",
            *[f"Last: {self._last}"] * bool(self._last),
        ]

    def poll(self) -> None:
        for data in sockets.waiting(self._socket):
            self.put(data)

    def put(self, data: bytes) -> None:
        for message in _messages_in(data):
            try:
                self._take(OscMessage(message))
                self._count += 1
            except (ParseError, ValueError, IndexError, OverflowError):
                self._dropped += 1

    def _take(self, message: OscMessage) -> None:
        """Three numbers, or one at an address that ends in /x, /y or /z, as a fader sends."""
        self._last = "".join(filter(str.isprintable, f"{message.address} {message.params}"))[:60]
        address, _, axis = message.address.rpartition("/")
        first, count = ("xyz".index(axis), 1) if axis in ("x", "y", "z") else (0, 2 if axis == "xy" else 3)
        address = message.address if count == 3 else address
        numbers = message.params
        are_usable = all(
            type(one) in (int, float) and math.isfinite(one) and abs(one) < 1e4 for one in numbers
        )
        if address not in ADDRESSES or len(numbers) != count or not are_usable:
            raise ValueError(address)
        values = self._values.get(address, (0, [0.0] * 3))[1]
        values[first : first + count] = map(float, numbers)
        self._values[address] = time.monotonic(), values

    def get(self, name: str) -> tuple[float, float, float] | None:
        at, (x, y, z) = self._values.get(f"/puppetry/{name}", (-math.inf, [0.0] * 3))
        return (x, y, z) if time.monotonic() - at < _STALE else None


def _messages_in(data: bytes) -> Iterator[bytes]:
    """Bundles are opened here, since the library's own way can be sent round a loop for ever."""
    pending = [data]
    while pending:
        if not (data := pending.pop()).startswith(_BUNDLE):
            yield data
            continue
        at = 16
        inner = []
        while at + 4 < len(data):
            end = at + 4 + int.from_bytes(data[at : at + 4], "big")
            inner.append(data[at + 4 : (at := end)])
        pending += reversed(inner)
