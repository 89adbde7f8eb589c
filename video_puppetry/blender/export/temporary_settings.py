"""Changes settings for the length of an export."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any


@contextmanager
def temporary_settings(changes: Sequence[tuple[Any, str, Any]]) -> Iterator[None]:
    """Set each (owner, name, value) that this Blender has, and put the old values back afterwards.

    They are put back in the same order, since a later setting's choices may depend on an earlier one.
    """
    known = [(owner, name, value) for owner, name, value in changes if hasattr(owner, name)]
    before = [(owner, name, getattr(owner, name)) for owner, name, _ in known]
    try:
        _set(known)
        yield
    finally:
        _set(before)


def _set(changes: Sequence[tuple[Any, str, Any]]) -> None:
    for owner, name, value in changes:
        if getattr(owner, name) != value:
            setattr(owner, name, value)
