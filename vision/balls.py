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


def hue_of(color: Sequence[float]) -> tuple[int, int]:
    """The hue and saturation of red, green and blue from 0 to 1."""
    hue, saturation, _ = cv2.cvtColor(np.multiply([[color[::-1]]], 255).astype(np.uint8), cv2.COLOR_BGR2HSV)[
        0, 0
    ].tolist()
    if saturation < 70:
        raise PuppetryError(
            "The ball's color is too grey to find. Use a bright ball, and pick its color again"
        )
    return hue, saturation


def find_ball(hsv: Array, color: Sequence[float]) -> PaperPose | None:
    """Its radius as the gain, and its centre. Fingers may hide some of it, so it is judged by its outline."""
    hue, saturation = hue_of(color)
    near = np.abs((np.arange(256) - hue + 90) % 180 - 90) <= _HUE_SLACK
    mask = cv2.LUT(hsv[..., 0], near.astype(np.uint8)) & cv2.inRange(
        hsv, (0, 0.6 * saturation, 40), (255, 255, 255)
    )
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    best = None
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), radius = cv2.minEnclosingCircle(outline)
        is_round = cv2.contourArea(outline) > 0.5 * math.pi * radius**2
        if is_round and radius > max(_LEAST_RADIUS, abs(best.gain) if best else 0):
            best = PaperPose(TrackState.TRACKED, complex(radius + 0.5), complex(x, y))
    return best
