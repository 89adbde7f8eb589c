"""From takes and settings to the motion of everything in the film.

The stage is flat. A point is the complex number x + iz in metres, and turns are anticlockwise radians.
"""
