"""Making properties that mark the film for baking when they change, and telling the bake of such changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy


def _ignore(_scene: bpy.types.Scene) -> None:
    """Do nothing, until the add-on is registered."""


@dataclass
class BakeHooks:
    """How to reach the bake, which joins every workflow and so cannot be imported by one."""

    on_change: Callable[[bpy.types.Scene], object] = _ignore
    bake: Callable[[bpy.types.Scene], object] = _ignore
    suspensions: int = 0


_hooks = BakeHooks()


def connect(
    on_change: Callable[[bpy.types.Scene], object], bake: Callable[[bpy.types.Scene], object]
) -> None:
    """Name the functions that `changed` and `bake_now` call."""
    _hooks.on_change = on_change
    _hooks.bake = bake


def changed(settings: Any, _context: object = None) -> None:
    """Mark the film as changed in each scene that has these settings. It serves as an update function."""
    if _hooks.suspensions:
        return
    owner = settings.id_data
    for scene in [owner] if isinstance(owner, bpy.types.Scene) else owner.users_scene:
        _hooks.on_change(scene)


def bake_now(scene: bpy.types.Scene) -> None:
    """Bake a scene's film, even with Auto Bake off."""
    _hooks.bake(scene)


@contextmanager
def suspend_baking() -> Iterator[None]:
    """Change several settings without baking after each."""
    _hooks.suspensions += 1
    try:
        yield
    finally:
        _hooks.suspensions -= 1


def setting(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    """Make a property that cannot be animated."""
    return kind(name=name, description=description, **{"options": set(), **options})


def baked_setting(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    """Make a property that cannot be animated, and that marks the film for baking when it changes."""
    return setting(kind, name, description, **{"update": changed, **options})
