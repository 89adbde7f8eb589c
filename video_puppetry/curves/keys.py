"""Keyframes for one channel."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array


@dataclass(frozen=True)
class Keys:
    """The keyframes of one F-curve, and how to interpolate them. Each array has one entry a key."""

    frames: Array
    values: Array
    stepped: bool = False  # hold each value until the next key
    slopes: Array | None = None  # change per frame, for Bezier keys; without them, lines join the keys
    smooth: bool = False  # Bezier keys whose slopes Blender chooses
    slopes_in: Array | None = None  # before each key, where that may differ from `slopes`

    def without_repeats(self) -> "Keys":
        """Return the same curve without needless keys. One with slopes loses keys only if it is flat."""
        changes = self.values[1:] != self.values[:-1]
        needed = np.r_[True, changes]
        if not self.stepped:
            needed[:-1] |= changes
            needed[-1] |= changes.any()  # a closing hold is part of an action's length
        if self.slopes is None:
            return Keys(self.frames[needed], self.values[needed], self.stepped, smooth=self.smooth)
        if changes.any() or self.slopes.any():
            return self
        return Keys(self.frames[:1], self.values[:1])
