"""Blender's connection to the worker, and the state that is held in memory while the add-on runs."""
