"""Finding the painted joints in one picture of a black doll before black paper."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from .paints import BALLS, PAINTS, unit

_DARKEST = 36  # of 255, in a painted pixel's brightest channel
_LEAST_COLOUR = 20  # of 255, between its brightest channel and its darkest
_FARTHEST = math.cos(math.radians(14))  # between a pixel's tint and a paint's
_COARSE_STEP = 3  # pixels between those that are looked at first, to find where the doll is
_SMALLEST = 14  # pixels
# Gains of blue and red that are tried, for a light whose colour has changed.
_CASTS = np.exp(
    [(blue, 0, red) for blue in np.linspace(-0.36, 0.36, 9) for red in np.linspace(-0.36, 0.36, 9)]
).astype("f4")


class Blob(NamedTuple):
    """A region of one paint in a picture: its centre and its area, in pixels."""

    x: float
    y: float
    area: float


def find_blobs(picture: Array, paints: Array) -> list[list[Blob]]:
    """Return each paint's two largest regions in a BGR picture, or one for the head. `paints` is (7, 3)."""
    coarse = picture[::_COARSE_STEP, ::_COARSE_STEP].copy()
    x, y, width, height = _COARSE_STEP * np.array(cv2.boundingRect(_painted(coarse)))
    margin = 2 * _COARSE_STEP
    x = max(x - margin, 0)
    y = max(y - margin, 0)
    picture = cv2.medianBlur(picture[y : y + height + 2 * margin, x : x + width + 2 * margin], 3)
    painted = np.flatnonzero(_painted(picture))
    if len(painted) < _SMALLEST:
        return [[] for _ in PAINTS]
    tints = unit(picture.reshape(-1, 3)[painted].astype(np.float32))
    paint_tints = _in_this_light(np.asarray(paints, np.float32), tints[:: 1 + len(painted) // 400])
    likeness = tints @ paint_tints.T
    rows, columns = np.divmod(painted, picture.shape[1])
    top = rows.min() - 1
    left = columns.min() - 1
    # Each pixel's paint, counted from 1, or 0 if it is like none.
    labels = np.zeros((rows.max() - top + 2, columns.max() - left + 2), np.uint8)
    labels[rows - top, columns - left] = (likeness.argmax(1) + 1) * (likeness.max(1) > _FARTHEST)
    blobs = []
    for paint in range(len(PAINTS)):
        largest = _regions(labels == paint + 1)[: BALLS[paint]]
        blobs.append([Blob(blob.x + left + x, blob.y + top + y, blob.area) for blob in largest])
    return blobs


def _painted(picture: Array) -> Array:
    """Return a uint8 mask of the pixels that are bright and colourful enough to be paint."""
    blue, green, red = cv2.split(picture)
    brightest = cv2.max(cv2.max(blue, green), red)
    darkest = cv2.min(cv2.min(blue, green), red)
    is_painted = (brightest > _DARKEST) & (brightest - darkest > _LEAST_COLOUR)
    return is_painted.view(np.uint8)


def _in_this_light(paints: Array, tints: Array) -> Array:
    """Return the paints' tints, (7, 3), under the colour cast that best explains the pixels' `tints`."""
    options = unit(_CASTS[:, None] * paints)
    misses = 1 - (options.reshape(-1, 3) @ tints.T).reshape(len(_CASTS), len(paints), -1).max(1)
    cast_strengths = (np.log(_CASTS) ** 2).sum(1)
    costs = np.minimum(misses, 0.02).mean(1) + 0.002 * cast_strengths
    return options[costs.argmin()]


def _regions(mask: Array) -> list[Blob]:
    """Return a mask's regions, largest first. Opening takes off the fringe where two other colours meet."""
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    blobs = []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        moments = cv2.moments(outline)
        if moments["m00"] <= 0:
            continue
        area = moments["m00"] + cv2.arcLength(outline, True) / 2  # the outline halves the edge pixels
        if area >= _SMALLEST:
            blobs.append(Blob(moments["m10"] / moments["m00"], moments["m01"] / moments["m00"], area))
    return sorted(blobs, key=lambda blob: -blob.area)
