"""What the add-on holds in memory about the open file. Loading a file replaces it, and none is saved.

A module that needs to remember something defines a StatePart, and gets it from `state_part`.
"""

from typing import Self, TypeVar, cast


class StatePart:
    """One module's share of the state. It is made without arguments, when it is first asked for."""

    def close(self) -> None:
        """Release whatever needs more than being forgotten."""

    def for_next_file(self) -> Self | None:
        """Return the part that the next file starts with, if anything must outlast this file."""
        return None


_Part = TypeVar("_Part", bound=StatePart)
_parts: dict[type, StatePart] = {}


def state_part(kind: type[_Part]) -> _Part:
    """Return the open file's part of a kind. Do not keep it across a file load."""
    if kind not in _parts:
        _parts[kind] = kind()
    return cast(_Part, _parts[kind])


def replace_state() -> None:
    """Start afresh for another file."""
    for kind, part in list(_parts.items()):
        successor = part.for_next_file()
        if successor is not part:
            _parts.pop(kind).close()
        if successor is not None:
            _parts[kind] = successor


def clear_state() -> None:
    """Drop everything, as the add-on is disabled."""
    while _parts:
        _parts.popitem()[1].close()
