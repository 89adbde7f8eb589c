"""What depends on where the camera looks: layers that move with it, and how far backdrops must reach."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .part import Part
from .sprites import Backdrop


class CameraPath(NamedTuple):
    """What the camera sees of the stage. Each array is (frames,)."""

    place: Array  # its middle in metres from the whole view's, as x + iz
    share: Array  # its size, as a share of the whole view's
    turn: Array  # radians, anticlockwise

    def corners(self, view: complex) -> Array:
        """Return the picture's (4, frames) corners, from the whole view's middle."""
        halves = np.array([[view], [-view], [view.conjugate()], [-view.conjugate()]]) / 2
        return self.place + halves * self.share * np.exp(1j * self.turn)


def follow_camera(parts: Mapping[str, Part], camera: CameraPath, view_middle: complex) -> None:
    """Move the parts that have parallax, so that each seems to pan and zoom less than the stage, or more."""
    for part in parts.values():
        if not part.parallax:
            continue
        own_share = camera.share ** (1 - part.parallax)  # of the part's own view
        # It is panned by the same fraction of its room as the stage is, so it runs out no sooner.
        is_zoomed = camera.share < 0.999
        pan = np.where(
            is_zoomed, (1 - own_share) / np.where(is_zoomed, 1 - camera.share, 1), 1 - part.parallax
        )
        scale = camera.share / own_share
        part.place = view_middle + camera.place + scale * (part.place - view_middle - pan * camera.place)
        part.grow(scale)


def reach_of(points: Array) -> complex:
    """Return how far some points lie to either side + 1j * how far up or down."""
    return complex(np.abs(points.real).max(initial=0), np.abs(points.imag).max(initial=0))


def extend_backdrops(parts: Mapping[str, Part], corners: Array) -> None:
    """Have each backdrop reach to the picture's (4, frames) corners, wherever it shows."""
    for part in parts.values():
        if not isinstance(part.sprite, Backdrop):
            continue
        reach = reach_of(part.transform.undo(corners)[:, part.visible])
        # A row of hills goes on to the sides, but must not appear again in the sky.
        is_strip = part.rest.scale_z < 1 or part.rest.place.imag != 0
        part.sprite = replace(part.sprite, reach=complex(reach.real, 0 if is_strip else reach.imag))
