"""The ids that puppets, characters, scenes and takes keep when they are renamed."""

import uuid


def new_id() -> str:
    """Return a random id of 12 hexadecimal digits."""
    return uuid.uuid4().hex[:12]
