"""Drawing only: the sidebar, its lists, and what the viewport shows during a performance."""

import bpy

from . import (
    cast,
    effects,
    film,
    home,
    link,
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
    takes,
    texture,
)

# Blender shows panels in the order that they are registered in.
_PAPER, _FILM = (source, cast, motion, takes, perform, effects), (film, sound, scenes, stage, link)
_MODULES = (home, *_PAPER, mocap, texture, search, real_doll, pads, *_FILM)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
