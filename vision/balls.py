"""Finding a coloured ball in a picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from .records import PaperPose, TrackState

_HUE_SLACK = 12  # of 180
_LEAST_RADIUS = 4  # pixels
_LEAST_SATURATION = 70  # of 255


def hue_of(color: Sequence[float]) -> tuple[int, int]:
    """Return the hue (of 180) and saturation (of 255) of an RGB colour from 0 to 1. Refuse a grey one."""
    bgr_pixel = np.multiply([[color[::-1]]], 255).astype(np.uint8)
    hue, saturation, _ = cv2.cvtColor(bgr_pixel, cv2.COLOR_BGR2HSV)[0, 0].tolist()
    if saturation < _LEAST_SATURATION:
        raise PuppetryError(
            "The ball's color is too grey to find. Use a bright ball, and pick its color again"
        )
    return hue, saturation


def find_ball(hsv: Array, color: Sequence[float]) -> PaperPose | None:
    """Find the largest round patch of an RGB colour in an HSV picture, or return None.

    The pose's gain is its radius and the shift its centre, in pixels. Both come from the circle round its
    outline, since fingers may hide some of it.
    """
    hue, saturation = hue_of(color)
    is_near_hue = np.abs((np.arange(256) - hue + 90) % 180 - 90) <= _HUE_SLACK
    same_hue = cv2.LUT(hsv[..., 0], is_near_hue.astype(np.uint8))
    vivid = cv2.inRange(hsv, (0, 0.6 * saturation, 40), (255, 255, 255))
    mask = cv2.morphologyEx(same_hue & vivid, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    best = None
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), radius = cv2.minEnclosingCircle(outline)
        is_round = cv2.contourArea(outline) > 0.5 * math.pi * radius**2
        best_radius = abs(best.gain) if best else 0
        if is_round and radius > max(_LEAST_RADIUS, best_radius):
            best = PaperPose(TrackState.TRACKED, complex(radius + 0.5), complex(x, y))
    return best
