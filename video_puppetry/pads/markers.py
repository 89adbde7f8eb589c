"""A ball or a paper puppet under the camera, as a point above the pad map."""

import statistics

from ...common.arrays import Size
from ...vision.records import PaperPose, TrackState
from .pad_map import Point3

BALLS = ("ball 1", "ball 2")
_HIGHEST = 0.35  # of the way from the desk to the camera
_FIRST_LOOKS = 8


class Marker:
    """It must lie on the desk when first seen, since its height is how much larger it looks."""

    def __init__(self, centre: complex = 0j) -> None:
        # the centre is in pixels of its photo
        self._centre = centre
        self._sizes = list[float]()

    def point(self, pose: PaperPose | None, size: Size) -> Point3 | None:
        if pose is None or not pose.gain:
            return None
        if len(self._sizes) < _FIRST_LOOKS and pose.state == TrackState.TRACKED:
            self._sizes.append(abs(pose.gain))
        nearness = statistics.median(self._sizes or [abs(pose.gain)]) / abs(pose.gain)
        # What is lifted seems to move away from the middle of the picture.
        place = (pose.gain * self._centre + pose.shift - complex(*size) / 2) * nearness
        return 0.5 + place.real / size[0], 0.5 - place.imag / size[1], (1 - nearness) / _HIGHEST
