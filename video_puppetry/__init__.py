"""Measurements to animation. Only scene/ knows about Blender."""
