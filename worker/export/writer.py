"""What the writers of the formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np

from ...common.arrays import Array

_SPREAD = np.ones((5, 5), np.uint8)


class FilmWriter(ABC):
    """Writes one film."""

    @abstractmethod
    def prepare(self, pixels: Array) -> Any:
        """Convert a frame's RGBA bytes to what `write` takes. Several threads call it at once."""

    @abstractmethod
    def write(self, frames: Iterable[Any]) -> Iterator[float]:
        """Write all the prepared frames and finish the file, while yielding the share that is done."""


def with_spread_colors(pixels: Array) -> Array:
    """Spread colors into the clear pixels beside them, whose black would become a fringe in lossy video."""
    is_clear = cv2.inRange(cv2.extractChannel(pixels, 3), 0, 0)
    cv2.copyTo(cv2.bitwise_and(cv2.dilate(pixels, _SPREAD), (255, 255, 255, 0)), is_clear, pixels)
    return pixels
