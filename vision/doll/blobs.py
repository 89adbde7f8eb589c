"""Finding the painted joints in one picture of a black doll before black paper."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array
from .paints import BALLS, PAINTS, unit

# levels of 255
_DARKEST = 36
_LEAST_COLOUR = 20
_FARTHEST = math.cos(math.radians(14))  # between a pixel's tint and a paint's
_GLANCE = 3  # pixels between those that are looked at first, to find where the doll is
_SMALLEST = 14  # pixels
# Gains of blue and red that are tried, for a light whose colour has changed.
_CASTS = np.exp(
    [(blue, 0, red) for blue in np.linspace(-0.36, 0.36, 9) for red in np.linspace(-0.36, 0.36, 9)]
).astype("f4")


class Blob(NamedTuple):
    x: float
    y: float
    area: float


def find_blobs(picture: Array, paints: Array) -> list[list[Blob]]:
    """For each paint, its two largest regions. The head has one."""
    x, y, width, height = _GLANCE * np.array(cv2.boundingRect(_painted(picture[::_GLANCE, ::_GLANCE].copy())))
    x = max(x - 2 * _GLANCE, 0)
    y = max(y - 2 * _GLANCE, 0)
    picture = cv2.medianBlur(picture[y : y + height + 4 * _GLANCE, x : x + width + 4 * _GLANCE], 3)
    where = np.flatnonzero(_painted(picture))
    if len(where) < _SMALLEST:
        return [[] for _ in PAINTS]
    tints = unit(picture.reshape(-1, 3)[where].astype(np.float32))
    likeness = tints @ _in_this_light(np.asarray(paints, np.float32), tints[:: 1 + len(where) // 400]).T
    rows, columns = np.divmod(where, picture.shape[1])
    top = rows.min() - 1
    left = columns.min() - 1
    groups = np.zeros((rows.max() - top + 2, columns.max() - left + 2), np.uint8)
    groups[rows - top, columns - left] = (likeness.argmax(1) + 1) * (likeness.max(1) > _FARTHEST)
    return [
        [
            Blob(blob.x + left + x, blob.y + top + y, blob.area)
            for blob in _regions(groups == paint + 1)[: BALLS[paint]]
        ]
        for paint in range(len(PAINTS))
    ]


def _painted(picture: Array) -> Array:
    blue, green, red = cv2.split(picture)
    bright = cv2.max(cv2.max(blue, green), red)
    return ((bright > _DARKEST) & (bright - cv2.min(cv2.min(blue, green), red) > _LEAST_COLOUR)).view(
        np.uint8
    )


def _in_this_light(paints: Array, tints: Array) -> Array:
    """The paints' tints under the cast that explains the picture best."""
    options = unit(_CASTS[:, None] * paints)
    misses = 1 - (options.reshape(-1, 3) @ tints.T).reshape(len(_CASTS), len(paints), -1).max(1)
    return options[(np.minimum(misses, 0.02).mean(1) + 0.002 * (np.log(_CASTS) ** 2).sum(1)).argmin()]


def _regions(mask: Array) -> list[Blob]:
    """Largest first. Opening takes off the fringe where two other colours meet."""
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    blobs = []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        sums = cv2.moments(outline)
        if sums["m00"] > 0 and (area := sums["m00"] + cv2.arcLength(outline, True) / 2) >= _SMALLEST:
            blobs.append(Blob(sums["m10"] / sums["m00"], sums["m01"] / sums["m00"], area))
    return sorted(blobs, key=lambda blob: -blob.area)
