"""Drawing only: the sidebar, its lists, and what the viewport shows during a performance."""

import bpy

from . import (
    cast,
    effects,
    home,
    mocap,
    motion,
    overlay,
    pads,
    perform,
    real_doll,
    scenes,
    search,
    sound,
    source,
    stage,
    texture,
)

_CLASSES = [
    cls
    for module in (
        home,
        source,
        cast,
        motion,
        scenes,
        perform,
        effects,
        sound,
        stage,
        mocap,
        search,
        real_doll,
        texture,
        pads,
    )
    for cls in module.CLASSES
]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
