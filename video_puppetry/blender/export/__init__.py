"""Reads the evaluated scene for the compositor, or has Blender render it."""
