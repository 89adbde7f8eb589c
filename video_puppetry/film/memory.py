"""What an effect keeps from one stretch of frames to the next.

A bake hands an effect a whole scene at once, and a performance hands it one frame at a time. An effect
that looks into the past only through these methods gives the same result both ways.
"""

from typing import Any

import numpy as np

from ...common.arrays import Array


class Memory:
    """An effect's past. Each method takes and returns (frames,) arrays, and `name` tells its uses apart."""

    def __init__(self) -> None:
        self.kept: dict[str, Any] = {}  # by name; an effect may keep anything else here
        self.times = np.zeros(0)  # seconds, of this stretch's frames
        self.steps = np.zeros(0)  # seconds since the frame before

    def before(self, name: str, values: Array, first: Any = None) -> Array:
        """Return the value of the frame before. The very first frame gets `first`, or else its own value."""
        earlier = self.kept.get(name, values[0] if first is None else first)
        self.kept[name] = values[-1]
        return np.concatenate(([earlier], values[:-1]))

    def change(self, name: str, values: Array) -> Array:
        """Return the difference from the frame before, which is 0 on the very first frame."""
        return values - self.before(name, values)

    def onsets(self, name: str, when: Array) -> Array:
        """Return a mask of the frames at which `when` becomes true."""
        return when & ~self.before(name, when, False)

    def total(self, name: str, values: Array) -> Array:
        """Return the running sum since the very first frame."""
        sums = self.kept.get(name, 0) + np.cumsum(values)
        self.kept[name] = sums[-1]
        return sums

    def hold(self, name: str, values: Array, when: Array, first: Any = None) -> Array:
        """Return the value at the latest frame where `when` was true.

        Until there is one, that is `first`, or else the very first value.
        """
        earlier = self.kept.get(name, values[0] if first is None else first)
        if len(when) == 1:  # a shortcut for performances
            result = values if when[0] else np.array([earlier])
        else:
            latest = np.maximum.accumulate(np.where(when, np.arange(len(when)), -1))
            result = np.where(latest < 0, earlier, values[latest])
        self.kept[name] = result[-1]
        return result

    def lately(self, name: str, when: Array, seconds: float) -> Array:
        """Return whether `when` was true at any time in the last `seconds`."""
        last_true = self.hold(name, self.times, when, -np.inf)
        return self.times - last_true <= seconds + 1e-6

    def ease(self, name: str, values: Array, half_life: float) -> Array:
        """Follow the values smoothly, closing half of the gap every `half_life` seconds."""
        eased = self.kept.get(name, values[0] * 1.0)  # a mask becomes a number
        result = []
        shares = 1 - 0.5 ** (self.steps / max(half_life, 1e-6))
        for value, share in zip(values.tolist(), shares.tolist(), strict=True):
            eased += share * (value - eased)
            result.append(eased)
        self.kept[name] = eased
        return np.array(result)
