"""The small camera picture that shows what the tracker sees."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..common.arrays import Array
from .records import PaperPose, TrackState
from .tracking.model import Model

INSET_SIZE = 400  # pixels along the longest side
_BALL_OUTLINE = np.exp(2j * np.pi * np.arange(24) / 24)
_TRACKED_BGR = (110, 240, 90)
_LOST_BGR = (60, 150, 255)
_SUBPIXEL_BITS = 3  # OpenCV draws with fixed-point coordinates


def draw_inset(picture: Array, poses: Mapping[str, PaperPose], models: Mapping[str, Model]) -> Array:
    """Return a small copy of a BGR picture with each puppet outlined. A pose without a model is a ball."""
    ratio = INSET_SIZE / max(picture.shape[:2])
    inset = cv2.resize(picture, None, fx=ratio, fy=ratio)
    for name, pose in poses.items():
        outline = models[name].outline if name in models else _BALL_OUTLINE
        placed = (pose.gain * outline + pose.shift) * ratio * 2**_SUBPIXEL_BITS
        points = np.c_[placed.real, placed.imag].astype(np.int32)
        colour = _TRACKED_BGR if pose.state == TrackState.TRACKED else _LOST_BGR
        cv2.polylines(inset, [points], True, colour, 2, cv2.LINE_AA, _SUBPIXEL_BITS)
    return inset
