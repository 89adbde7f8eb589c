"""The small camera picture that shows what the tracker sees."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..common.arrays import Array
from .records import PaperPose, TrackState
from .tracking.model import Model

INSET_SIZE = 400
_BALL = np.exp(2j * np.pi * np.arange(24) / 24)
_TRACKED = (110, 240, 90)
_LOST = (60, 150, 255)


def draw_inset(picture: Array, poses: Mapping[str, PaperPose], models: Mapping[str, Model]) -> Array:
    ratio = INSET_SIZE / max(picture.shape[:2])
    inset = cv2.resize(picture, None, fx=ratio, fy=ratio)
    for name, pose in poses.items():
        outline = (pose.gain * (models[name].outline if name in models else _BALL) + pose.shift) * ratio * 8
        points = np.c_[outline.real, outline.imag].astype(np.int32)
        cv2.polylines(
            inset, [points], True, _TRACKED if pose.state == TrackState.TRACKED else _LOST, 2, cv2.LINE_AA, 3
        )
    return inset
