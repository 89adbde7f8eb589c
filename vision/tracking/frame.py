"""A video frame at the resolutions that tracking needs."""

import cv2

from ...common.arrays import Array

SOFTENING = 0.9  # pixels of blur on every level: it tames noise and widens what alignment can reach


class Frame:
    """A grey, slightly blurred image pyramid. Level 0 has the full size, and each next level half of that."""

    def __init__(self, picture: Array, time: float, precision: float = 0.1) -> None:
        self.time = time  # seconds
        self.precision = precision  # pixels; a fit stops at a step that is smaller
        self.grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        self.size = self.grey.shape[1], self.grey.shape[0]
        self._levels = [cv2.GaussianBlur(self.grey, (5, 5), SOFTENING)]
        while min(self._levels[-1].shape) >= 32:
            self._levels.append(cv2.pyrDown(self._levels[-1]))

    @property
    def coarsest(self) -> int:
        """The index of the smallest level."""
        return len(self._levels) - 1

    def level(self, index: int) -> Array:
        """Return the grey picture that is 2**index times smaller than the frame."""
        return self._levels[index]
