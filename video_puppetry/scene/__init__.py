"""Reads and writes Blender data."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
