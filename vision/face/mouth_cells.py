"""The square that every mouth is drawn in, whether it is a stock one or the user's own.

Its unit is half the width of the mouth at rest. The lips meet at 0, and y runs down.
"""

import numpy as np

from ...common.arrays import Array

ORDER = "ABCDEFGHX"  # as on Rhubarb's chart
UNIT = 80  # pixels
SIDE = 4 * UNIT
ORIGIN = UNIT * complex(2, 1.6)  # from the square's top left corner, in pixels


def corners_in_units(window: tuple[slice, slice]) -> Array:
    """Return the corners of some rows and columns of the square as x + iz, anticlockwise from bottom left."""
    rows, columns = window
    x = np.array([columns.start, columns.stop, columns.stop, columns.start])
    y = np.array([rows.stop, rows.stop, rows.start, rows.start])
    return np.conj(x + 1j * y - ORIGIN) / UNIT
