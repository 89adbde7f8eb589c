"""The outlines of layers at a small size, and how they overlap. Points are complex, in those small pixels."""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array
from .document import ArtLayer
from .regions import window

_WORKING_SIZE = 512  # pixels across the layers together
_REACH = 2  # pixels of gap across which two layers still touch
_LIMB_ELONGATION = 1.6


class LayerShape:
    """A layer's solid part, with its holes filled so that line art counts as the shape that it encloses."""

    def __init__(self, layer: ArtLayer, step: int) -> None:
        """Each pixel of the silhouette is `step` pixels of the canvas wide."""
        self.left = layer.left // step - _REACH
        self.top = layer.top // step - _REACH
        height, width = (side // step + 2 + 2 * _REACH for side in layer.pixels.shape[:2])
        corner = self.left * step - layer.left, self.top * step - layer.top
        alpha = window(layer.pixels[..., 3], *corner, (height * step, width * step))
        alpha = cv2.resize(alpha.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
        solid = (alpha >= 0.4 * alpha.max()).astype(np.uint8)
        outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        self.mask = cv2.drawContours(solid, outlines, -1, 1, cv2.FILLED)
        self.area = int(self.mask.sum())
        self.centre = complex(self._points(self.mask).mean())
        self._grown = cv2.dilate(self.mask, np.ones((2 * _REACH + 1,) * 2, np.uint8))
        self.outline = np.concatenate(outlines)[:, 0] @ np.array([1, 1j]) + complex(self.left, self.top)

    def _points(self, mask: Array) -> Array:
        rows, columns = np.nonzero(mask)
        return columns + self.left + 1j * (rows + self.top)

    def _here(self, other: "LayerShape", mask: Array) -> Array:
        return window(mask, self.left - other.left, self.top - other.top, self.mask.shape)

    def is_near(self, other: "LayerShape") -> bool:
        """Return whether the two rectangles overlap."""
        return (
            -self.mask.shape[1] < self.left - other.left < other.mask.shape[1]
            and -self.mask.shape[0] < self.top - other.top < other.mask.shape[0]
        )

    def overlap(self, other: "LayerShape") -> int:
        """Return the area that the two share. It is 1 if they only touch."""
        if not self.is_near(other):
            return 0
        shared = np.count_nonzero(self.mask & self._here(other, other.mask))
        return int(shared or (self.mask & self._here(other, other._grown)).any())

    def contact(self, other: "LayerShape") -> Array:
        """Return the points that the two share, or else those where this one touches the other."""
        shared = self.mask & self._here(other, other.mask)
        return self._points(shared if shared.any() else self.mask & self._here(other, other._grown))

    def holds(self, point: complex) -> bool:
        """Return whether a point is on it, or within reach of it."""
        row = round(point.imag) - self.top
        column = round(point.real) - self.left
        return bool(window(self._grown, column, row, (1, 1))[0, 0])

    @cached_property
    def is_elongated(self) -> bool:
        """Whether it is long and thin, as a limb is."""
        offsets = self._points(self.mask) - self.centre
        spread = np.mean(np.abs(offsets) ** 2) + 1 / 6
        bias = abs(np.mean(offsets**2))
        return bool(spread + bias >= _LIMB_ELONGATION**2 * (spread - bias))

    @cached_property
    def _depth(self) -> Array:
        return cv2.distanceTransform(self.mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[self.mask > 0]

    @cached_property
    def width(self) -> float:
        """The diameter of the largest circle in it."""
        return 2 * float(self._depth.max())

    @cached_property
    def ends(self) -> tuple[complex, complex]:
        """The centres of its two rounded ends, with the upper one first."""
        points = self._points(self.mask)
        tip = points[np.abs(points - self.centre).argmax()]
        other_tip = points[np.abs(points - tip).argmax()]
        # Depth grows as fast as the distance from a tip until the centre of that end, and then slowly.
        centres = [points[(self._depth - 0.5 * np.abs(points - one)).argmax()] for one in (tip, other_tip)]
        centres.sort(key=lambda centre: centre.imag)
        return complex(centres[0]), complex(centres[1])

    @cached_property
    def length(self) -> float:
        """The distance from tip to tip, roughly."""
        return abs(self.ends[0] - self.ends[1]) + self.width


def working_step(layers: Sequence[ArtLayer]) -> int:
    """Return how many pixels of the canvas make one of these layers' silhouettes."""
    width = max(one.left + one.pixels.shape[1] for one in layers) - min(one.left for one in layers)
    height = max(one.top + one.pixels.shape[0] for one in layers) - min(one.top for one in layers)
    longest = max(max(one.pixels.shape[:2]) for one in layers)
    # A stray layer far from the others must not shrink them to nothing.
    return math.ceil(min(max(width, height), 4 * longest) / _WORKING_SIZE)


def overlaps(shapes: Sequence[LayerShape]) -> Array:
    """Return the area that each pair shares, with zeros on the diagonal."""
    areas = np.zeros((len(shapes), len(shapes)))
    for index, shape in enumerate(shapes):
        areas[index, :index] = [shape.overlap(other) for other in shapes[:index]]
    return areas + areas.T
