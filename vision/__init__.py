"""Reads cameras and pictures, and measures puppets and the doll in them. It knows nothing of Blender."""
