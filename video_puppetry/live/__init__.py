"""The link to the capture process, and what the panels may know of it."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
