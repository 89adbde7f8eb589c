"""What an effect keeps from one stretch of frames to the next.

A bake hands an effect a whole scene at once, and a performance hands it one frame at a time. An effect
that looks into the past only through these methods gives the same result both ways.
"""

from typing import Any

import numpy as np

from ...common.arrays import Array


class Memory:
    """Each method takes one value a frame, and a name that tells that use from the others."""

    def __init__(self) -> None:
        self.kept: dict[str, Any] = {}
        self.times = np.zeros(0)
        self.steps = np.zeros(0)  # seconds since the frame before

    def before(self, name: str, values: Array, first: Any = None) -> Array:
        """The value of the frame before."""
        earlier = self.kept.get(name, values[0] if first is None else first)
        self.kept[name] = values[-1]
        return np.concatenate(([earlier], values[:-1]))

    def change(self, name: str, values: Array) -> Array:
        return values - self.before(name, values)

    def onsets(self, name: str, when: Array) -> Array:
        """Where something becomes true."""
        return when & ~self.before(name, when, False)

    def total(self, name: str, values: Array) -> Array:
        sums = self.kept.get(name, 0) + np.cumsum(values)
        self.kept[name] = sums[-1]
        return sums

    def hold(self, name: str, values: Array, when: Array, first: Any = None) -> Array:
        """The value at the latest frame where `when` was true."""
        earlier = self.kept.get(name, values[0] if first is None else first)
        if len(when) == 1:
            held = values if when[0] else np.array([earlier])
        else:
            latest = np.maximum.accumulate(np.where(when, np.arange(len(when)), -1))
            held = np.where(latest < 0, earlier, values[latest])
        self.kept[name] = held[-1]
        return held

    def lately(self, name: str, when: Array, seconds: float) -> Array:
        """Whether it was true at any time in the last few seconds."""
        return self.times - self.hold(name, self.times, when, -np.inf) <= seconds + 1e-6

    def ease(self, name: str, values: Array, half_life: float) -> Array:
        """Follow the values smoothly."""
        eased = self.kept.get(name, values[0] * 1.0)
        result = []
        shares = 1 - 0.5 ** (self.steps / max(half_life, 1e-6))
        for value, share in zip(values.tolist(), shares.tolist(), strict=True):
            eased += share * (value - eased)
            result.append(eased)
        self.kept[name] = eased
        return np.array(result)
