"""Draws flat, unlit films as Blender would render them, from lists of pictures and meshes."""
