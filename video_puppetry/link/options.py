"""How one end of the link is set up."""

from dataclasses import dataclass

PORT = 7401


@dataclass(frozen=True)
class LinkOptions:
    listens: bool = False
    port: int = PORT
    is_open: bool = False  # to other computers
    peers: str = ""
    passphrase: str = ""
    delay: float = 0.18  # seconds
    is_online: bool = False
