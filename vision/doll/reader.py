"""Reads the doll's pose from a stream of picture pairs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .anatomy import DollMeasurements
from .blobs import find_blobs
from .calibration import size_of
from .sides import name_joints
from .stereo import StereoCalibration
from .view_merging import MergedViews
from .views import Blobs, triangulate

_STILL = 2.0  # pixels that a blob may move between frames while the doll counts as still
_MOVED = 5.0  # pixels that a blob must move for the doll to give a new view


class Reading(NamedTuple):
    """The blobs in one pair of pictures, and the doll's pose as far as it is known."""

    blobs: Sequence[Blobs]  # of each picture
    joints: dict[str, Array]  # millimetres, with Z up
    problem: str = ""


class DollReader:
    """Builds up the doll's pose from views of it.

    Two webcams are not in step, so a view counts only when the doll is still, and then only once.
    """

    def __init__(self, rig: StereoCalibration, paints: Array, build: DollMeasurements) -> None:
        self._calibration = rig
        self._paints = paints
        self._measurements = build
        self.merged_views = MergedViews(build)
        self.is_swapped = False
        self._previous_blobs: Blobs = []
        self._last_view_blobs: Blobs = []
        self._problem = ""

    def start_again(self) -> None:
        """Forget the views so far, and any swap of left and right."""
        self.merged_views.clear()
        self._last_view_blobs = []
        self.is_swapped = False

    def read(self, pictures: Sequence[Array], is_still: bool = False) -> Reading:
        """Read a left and a right BGR picture. `is_still` skips the check that the doll is at rest."""
        size_of(pictures, ("The left picture", "The right picture"), self._calibration.size)
        left_picture, right_picture = pictures
        left = find_blobs(left_picture, self._paints)
        right = find_blobs(right_picture, self._paints)
        is_still = is_still or _count_moved(left, self._previous_blobs, _STILL) <= 1
        self._previous_blobs = left
        if is_still and (not any(left) or _count_moved(left, self._last_view_blobs, _MOVED)):
            self._last_view_blobs = left
            self._problem = self._add_view(left, right)
        joints = name_joints(self.merged_views.marks, self._measurements, self.is_swapped)
        return Reading((left, right), joints, self._problem)

    def _add_view(self, left: Blobs, right: Blobs) -> str:
        """Merge one view with the others. Return why that failed, or an empty string."""
        try:
            is_placed = self.merged_views.add(triangulate(self._calibration, left, right, self._measurements))
        except PuppetryError as error:
            return str(error)
        return "" if is_placed else "Too few joints are shared with the last view. Turn it back a little"


def _count_moved(blobs: Blobs, earlier: Blobs, pixels: float) -> int:
    """Count the blobs with no earlier one of their paint within `pixels`. With no earlier frame, give 99."""
    if not earlier:
        return 99
    count = 0
    for paint_blobs, earlier_blobs in zip(blobs, earlier, strict=True):
        for blob in paint_blobs:
            if all(math.dist(blob[:2], other[:2]) > pixels for other in earlier_blobs):
                count += 1
    return count
