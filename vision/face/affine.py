"""Laying the pieces of a figure into one picture."""

from collections.abc import Callable

import cv2
import numpy as np

from ...common.arrays import Array


class AffineMap:
    """A map of points, as x + iy, that OpenCV can warp a picture by."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix

    @staticmethod
    def of(convert: Callable[[complex], complex]) -> "AffineMap":
        """Return the map that does what a function of one point does."""
        origin = convert(0j)
        columns = np.array([convert(1 + 0j) - origin, convert(1j) - origin, origin])
        return AffineMap(np.array([columns.real, columns.imag]))

    @property
    def inverse(self) -> "AffineMap":
        """The map back."""
        return AffineMap(cv2.invertAffineTransform(self.matrix))

    def __call__(self, points: Array | complex) -> Array:
        across, down, origin = self.matrix[0] + 1j * self.matrix[1]
        return origin + points.real * across + points.imag * down

    def warped(self, picture: Array, shape: tuple[int, int]) -> Array:
        """Return a BGRA picture moved by this map into one of some rows and columns."""
        shrinking = 1 / np.abs(np.linalg.det(self.matrix[:, :2])) ** 0.5
        pixels = cv2.cvtColor(picture, cv2.COLOR_RGBA2mRGBA)
        if shrinking > 1.2:
            pixels = cv2.GaussianBlur(pixels, (0, 0), 0.4 * shrinking)
        return cv2.cvtColor(cv2.warpAffine(pixels, self.matrix, shape[::-1]), cv2.COLOR_mRGBA2RGBA)
