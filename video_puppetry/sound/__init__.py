"""Sound as arrays: how loud a voice is, its mouth cues, and changing its pace."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
