"""When legs step. Two sets of legs take turns, and the set that stands does not move over the ground.

Lengths are in legs, along the stage's X. Steps are driven by where the standing foot is and not by
a clock, so starting, stopping and backing up need no rules of their own.
"""

import math
from dataclasses import dataclass, field

_TIDYING = 0.22  # seconds for a step that only brings the feet together
_LONGEST_REACH = 0.8


@dataclass
class Gait:
    offsets: list[float] = field(default_factory=lambda: [0.0, 0.0])  # of each set's feet from rest
    standing: int = 0
    progress: float = 0.0  # of the swinging set's step
    way: float = 1.0

    def advance(self, move: float, seconds: float, reach: float, leap: float, idle: bool) -> None:
        """The hips have moved. Feet land `reach` ahead of rest, and a run is `leap` in the air each step."""
        if idle:
            self._tidy(move, seconds)
            return
        if move * self.way < 0:
            # The swinging foot has a new place to go. It stays as high, and has the time to get there.
            self.way = -self.way
            self.progress = min(self.progress, 1 - self.progress)
        distance = min(abs(move), 20.0)
        while distance > 0:
            left = max(self.way * self.offsets[self.standing] + reach + leap, 1e-3)
            step = min(distance, left)
            self.offsets[self.standing] -= self.way * step
            self._swing(step / left, self.way * reach)
            distance -= step

    def pose(self, reach: float, leap: float) -> tuple[float, float, float, float, float]:
        """Each set's offset, each set's lift from 0 to 1, and how far through a leap it is, or 0."""
        offsets = list(self.offsets)
        lifts = [0.0, 0.0]
        beyond = -self.way * offsets[self.standing] - reach
        airborne = min(beyond / leap, 1.0) if leap > 0.02 and beyond > 0 else 0.0
        lifts[1 - self.standing] = math.sin(math.pi * self.progress) ** 0.7
        # In the air, the leg that pushed off trails.
        offsets = [
            math.copysign(min(abs(o), reach + 0.2 * (abs(o) - reach)), o) if leap > 0.02 else o
            for o in offsets
        ]
        first, second = (min(max(offset, -_LONGEST_REACH), _LONGEST_REACH) for offset in offsets)
        return first, second, lifts[0], lifts[1], airborne

    def mirror(self) -> None:
        self.offsets = [-offset for offset in self.offsets]

    def _tidy(self, move: float, seconds: float) -> None:
        self.offsets[self.standing] -= move
        if self.progress == 0 and max(map(abs, self.offsets)) < 0.06:
            self.offsets[1 - self.standing] -= move
        else:
            self._swing(seconds / _TIDYING / (1 - self.progress), 0.0)

    def _swing(self, share: float, target: float) -> None:
        """Do a share of what is left of the step."""
        swinging = 1 - self.standing
        if share >= 1 - 1e-9:
            self.offsets[swinging] = target
            self.standing = swinging
            self.progress = 0.0
            return
        before = _eased(self.progress)
        self.progress = self.progress + share * (1 - self.progress)
        self.offsets[swinging] += (
            (target - self.offsets[swinging]) * (_eased(self.progress) - before) / (1 - before + 1e-12)
        )


def _eased(share: float) -> float:
    return 0.5 - 0.5 * math.cos(math.pi * share)
