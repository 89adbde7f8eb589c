"""A ball or a paper puppet under the camera, as a point above the pad map."""

import statistics

from ...common.arrays import Size
from ...vision.records import PaperPose, TrackState
from .pad_map import Point3

BALLS = ("ball 1", "ball 2")
_HIGHEST = 0.35  # where the height is 1, as a share of the way from the table to the camera
_CALIBRATION_FRAMES = 8


class Marker:
    """Turns one tracked object's poses into points above the pad map.

    It must lie on the table when first seen, since its height comes from how much larger it looks.
    """

    def __init__(self, centre: complex = 0j) -> None:
        self._centre = centre  # in pixels of its photo
        self._resting_scales = list[float]()

    def point(self, pose: PaperPose | None, size: Size) -> Point3 | None:
        """Return the point for a pose in a frame of `size` pixels, or None if there is no pose."""
        if pose is None or not pose.gain:
            return None
        scale = abs(pose.gain)
        if len(self._resting_scales) < _CALIBRATION_FRAMES and pose.state == TrackState.TRACKED:
            self._resting_scales.append(scale)
        distance = (
            statistics.median(self._resting_scales or [scale]) / scale
        )  # from the camera; the table is 1
        # What is lifted seems to move away from the middle of the picture.
        place = (pose.gain * self._centre + pose.shift - complex(*size) / 2) * distance
        return 0.5 + place.real / size[0], 0.5 - place.imag / size[1], (1 - distance) / _HIGHEST
