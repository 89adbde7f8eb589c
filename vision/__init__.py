"""Pixels to measurements. Nothing here knows about Blender."""
