"""A scene's frame rate."""

import bpy


def rate_of(scene: bpy.types.Scene) -> float:
    """Return a scene's frames per second, which may be a fraction such as 29.97."""
    return float(scene.render.fps / scene.render.fps_base)
