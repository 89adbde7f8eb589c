"""Performing together over a network."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
