"""A scene's frame rate."""

import bpy


def rate_of(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)
