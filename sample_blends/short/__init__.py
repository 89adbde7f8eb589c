"""The makings of cutout_short.blend."""
