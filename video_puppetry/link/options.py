"""How one end of the link is set up."""

from dataclasses import dataclass

PORT = 7401


@dataclass(frozen=True)
class LinkOptions:
    """Where one Blender listens, whom it sends to, and what it is allowed to reach."""

    listens: bool = False
    port: int = PORT
    is_open: bool = False  # to other computers
    peers: str = ""  # addresses to send to, such as "192.168.1.20, studio:7402"
    passphrase: str = ""
    delay: float = 0.18  # seconds by which the others are played late, to hide jitter
    is_online: bool = False  # Blender's Allow Online Access
