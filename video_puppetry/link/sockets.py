"""Datagram sockets that never keep Blender waiting, and the rules for where they may reach."""

import ipaddress
import socket
import time
from collections.abc import Iterator
from typing import TypeAlias

from ...common.errors import PuppetryError

Address: TypeAlias = tuple[str, int]

LOOPBACK = "127.0.0.1"
EVERYWHERE = "0.0.0.0"
_BUDGET = 0.002  # seconds a tick, so that a flood cannot freeze the interface


def is_local(host: str) -> bool:
    """Return whether a host is "localhost" or a loopback address. Nothing is looked up."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def addresses_in(text: str, usual_port: int) -> list[Address]:
    """Parse text such as "192.168.1.20, studio:7402" into hosts and ports. Nothing is looked up."""
    addresses = []
    for entry in text.replace(",", " ").split():
        host, colon, port = entry.partition(":")
        is_valid_port = port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536
        if not host or (colon and not is_valid_port):
            raise PuppetryError(f'"{entry}" is not an address. Give one such as 192.168.1.20:{usual_port}')
        addresses.append((host, int(port or usual_port)))
    return addresses


def resolved(address: Address) -> Address:
    """Return an address with its host looked up as an IPv4 address."""
    try:
        return socket.gethostbyname(address[0]), address[1]
    except (OSError, UnicodeError) as error:
        raise PuppetryError(f'No computer is called "{address[0]}"') from error


def open_socket(address: Address | None) -> socket.socket:
    """Open a non-blocking UDP socket that listens at `address`, or with None only sends."""
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.setblocking(False)
    if address:
        try:
            opened.bind(address)
        except OSError as error:
            opened.close()
            raise PuppetryError(
                f"Cannot listen on port {address[1]}: {error.strerror}. Choose another"
            ) from error
    return opened


def waiting(opened: socket.socket) -> Iterator[bytes]:
    """Yield the datagrams that have arrived, for as long as a tick can spare, the caller's time included."""
    deadline = time.perf_counter() + _BUDGET
    while time.perf_counter() < deadline:
        try:
            yield opened.recv(2048)
        except BlockingIOError:
            return
        except OSError:  # Windows reports an earlier packet that nobody took, or one that is too long
            continue
