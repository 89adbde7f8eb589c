"""From a stream of picture pairs to the doll's pose."""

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

# pixels
_STILL = 2.0
_MOVED = 5.0


class Reading(NamedTuple):
    blobs: Sequence[Blobs]  # of each picture
    joints: dict[str, Array]
    problem: str = ""


class DollReader:
    """Two webcams are not in step, so a view counts only when the doll is still, and then only once."""

    def __init__(self, rig: StereoCalibration, paints: Array, build: DollMeasurements) -> None:
        self._rig = rig
        self._paints = paints
        self._build = build
        self.merged_views = MergedViews(build)
        self.is_swapped = False
        self._before: Blobs = []
        self._taken: Blobs = []
        self._problem = ""

    def start_again(self) -> None:
        self.merged_views.clear()
        self._taken = []
        self.is_swapped = False

    def read(self, pictures: Sequence[Array], is_still: bool = False) -> Reading:
        size_of(pictures, ("The left picture", "The right picture"), self._rig.size)
        left, right = (find_blobs(picture, self._paints) for picture in pictures)
        is_still = is_still or _strays(left, self._before, _STILL) <= 1
        self._before = left
        if is_still and (not any(left) or _strays(left, self._taken, _MOVED)):
            self._taken = left
            try:
                is_placed = self.merged_views.add(triangulate(self._rig, left, right, self._build))
                self._problem = (
                    "" if is_placed else "Too few joints are shared with the last view. Turn it back a little"
                )
            except PuppetryError as error:
                self._problem = str(error)
        return Reading(
            (left, right), name_joints(self.merged_views.marks, self._build, self.is_swapped), self._problem
        )


def _strays(blobs: Blobs, others: Blobs, pixels: float) -> int:
    """How many have none of their paint nearby among the others."""
    if not others:
        return 99
    pairs = zip(blobs, others, strict=True)
    return sum(
        all(math.dist(blob[:2], one[:2]) > pixels for one in old) for own, old in pairs for blob in own
    )
