"""When legs step. Two sets of legs take turns, and the set that stands does not move over the ground.

Distances are in leg lengths, along the stage's X. Steps are driven by where the standing foot is and not
by a clock, so starting, stopping and backing up need no rules of their own.
"""

import math
from dataclasses import dataclass, field

_TIDYING = 0.22  # seconds for a step that only brings the feet together
_LONGEST_REACH = 0.8  # leg lengths from rest
_LONGEST_MOVE = 20.0  # leg lengths in one frame, which bounds the steps that a jump takes
_SHORTEST_LEAP = 0.02  # leg lengths; with less it is a walk
_FEET_TOGETHER = 0.06  # leg lengths from rest, within which no tidying step is needed


@dataclass
class Gait:
    """The state of a walk, advanced one frame at a time."""

    offsets: list[float] = field(default_factory=lambda: [0.0, 0.0])  # of each set's feet from rest
    standing: int = 0  # which set is on the ground, 0 or 1
    progress: float = 0.0  # of the swinging set's step, from 0 to 1
    centres: tuple[float, float] = (0.0, 0.0)  # the offsets that each set steps about
    direction: float = 1.0  # of travel: 1 is to the right, and -1 to the left

    def advance(self, move: float, seconds: float, reach: float, leap: float, idle: bool) -> None:
        """Step the feet after the hips have gone `move` in `seconds`. If `idle`, bring the feet together.

        Feet land `reach` ahead of rest, and a run covers `leap` in the air at each step.
        """
        if idle:
            self._tidy(move, seconds)
            return
        if move * self.direction < 0:
            # The swinging foot has a new place to go. It stays as high, and has the time to get there.
            self.direction = -self.direction
            self.progress = min(self.progress, 1 - self.progress)
        distance = min(abs(move), _LONGEST_MOVE)
        while distance > 0:
            stride_left = max(self._ahead() + reach + leap, 1e-3)
            step = min(distance, stride_left)
            self.offsets[self.standing] -= self.direction * step
            self._swing(step / stride_left, self.centres[1 - self.standing] + self.direction * reach)
            distance -= step

    def pose(self, reach: float, leap: float) -> tuple[float, float, float, float, float]:
        """Return each set's offset, each set's lift from 0 to 1, and how far through a leap it is, or 0."""
        is_running = leap > _SHORTEST_LEAP
        past_reach = -self._ahead() - reach
        airborne = min(past_reach / leap, 1.0) if is_running and past_reach > 0 else 0.0
        lifts = [0.0, 0.0]
        lifts[1 - self.standing] = math.sin(math.pi * self.progress) ** 0.7
        offsets = []
        for offset, centre in zip(self.offsets, self.centres, strict=True):
            distance = abs(offset - centre)
            if is_running:  # in the air, the leg that pushed off trails
                distance = min(distance, reach + 0.2 * (distance - reach))
            offsets.append(centre + math.copysign(min(distance, _LONGEST_REACH), offset - centre))
        return offsets[0], offsets[1], lifts[0], lifts[1], airborne

    def mirror(self) -> None:
        """Swap left and right in the feet's offsets, for a puppet that has turned round."""
        self.offsets = [-offset for offset in self.offsets]

    def _ahead(self) -> float:
        """Return how far the standing feet are ahead of their centre, in the direction of travel."""
        return self.direction * (self.offsets[self.standing] - self.centres[self.standing])

    def _tidy(self, move: float, seconds: float) -> None:
        """Step the feet back to rest by the clock, while the puppet stands."""
        self.offsets[self.standing] -= move
        if self.progress == 0 and max(map(abs, self.offsets)) < _FEET_TOGETHER:
            self.offsets[1 - self.standing] -= move
        else:
            self._swing(seconds / _TIDYING / (1 - self.progress), 0.0)

    def _swing(self, share: float, target: float) -> None:
        """Swing toward the offset `target` by a share of what is left of the step. At its end, swap sets."""
        swinging = 1 - self.standing
        if share >= 1 - 1e-9:
            self.offsets[swinging] = target
            self.standing = swinging
            self.progress = 0.0
            return
        before = _eased(self.progress)
        self.progress = self.progress + share * (1 - self.progress)
        after = _eased(self.progress)
        self.offsets[swinging] += (target - self.offsets[swinging]) * (after - before) / (1 - before + 1e-12)


def _eased(share: float) -> float:
    """Ease a share from 0 to 1 in and out, along a cosine."""
    return 0.5 - 0.5 * math.cos(math.pi * share)
