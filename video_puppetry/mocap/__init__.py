"""Motion capture: clips, their file formats, and finding the human in a skeleton."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
