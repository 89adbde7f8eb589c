"""Telling whoever bakes that a setting has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

listeners: list[Callable[[bpy.types.Scene], None]] = []
_holds: list[None] = []


def changed(settings: Any, _context: object = None) -> None:
    """The update function of every property that the film depends on."""
    owner = settings.id_data
    if not _holds:
        for scene in [owner] if isinstance(owner, bpy.types.Scene) else owner.users_scene:
            for listener in listeners:
                listener(scene)


@contextmanager
def suspend_baking() -> Iterator[None]:
    """Change several settings without baking after each."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def setting(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    """A property that cannot be animated."""
    return kind(name=name, description=description, **{"options": set(), **options})


def baked_setting(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    """A setting that the film depends on."""
    return setting(kind, name, description, **{"update": changed, **options})
