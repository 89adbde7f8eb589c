"""Performing a character by blending its poses (Mapes et al. 2011, the Geppetto system)."""

from ..deferred import defer_modules

__getattr__ = defer_modules(__name__)
