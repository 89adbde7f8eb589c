"""Makes a figure's motion repeat, and joins it to the motion before it."""

from dataclasses import replace

import numpy as np

from ...common.errors import PuppetryError
from .figure import Figure, FlatPose

_SHORTEST_CYCLE = 0.5  # seconds
_LONGEST_CYCLE = 8.0


def one_cycle(figure: Figure, pose: FlatPose, frame_time: float) -> FlatPose:
    """Return the stretch of a motion that best repeats. It ends in its first pose, further on."""
    lengths = range(
        max(round(_SHORTEST_CYCLE / frame_time), 2), min(round(_LONGEST_CYCLE / frame_time), len(pose) - 1)
    )
    if not lengths:
        raise PuppetryError(f"It is too short to loop. A loop needs more than {_SHORTEST_CYCLE} s")
    heads, _ = figure.posed(pose)
    places = heads - heads[:, :1].real
    states = np.c_[places, np.gradient(places, axis=0) * 0.15 / frame_time]
    best = (np.inf, 0, 0)
    for length in lengths:
        gaps = np.abs(states[length:] - states[:-length]).mean(1)
        # Standing still repeats well, so a gap counts against how much happens between its ends.
        activity = (
            np.abs(states[length // 2 :][: len(gaps)] - states[:-length]).mean(1) + 1e-6 * figure.height
        )
        costs = gaps / activity + 10 * np.abs(pose.flip[length:] - pose.flip[:-length])
        best = min(best, (float(costs.min()), int(costs.argmin()), length))
    _, first, length = best
    cycle = pose[first : first + length + 1]
    shares = np.linspace(0, 1, len(cycle))
    turns = cycle.turns + shares[:, None] * (cycle.turns[0] - cycle.turns[-1])
    move = cycle.move + 1j * shares * (cycle.move[0] - cycle.move[-1]).imag
    return continuing(replace(cycle, turns=turns, move=move), FlatPose.at_rest(1, len(figure.names)))


def continuing(pose: FlatPose, before: FlatPose) -> FlatPose:
    """Return a motion that starts where a pose of one frame stands, and faces as that does."""
    sign = 1 if before.flip[0] * pose.flip[0] >= 0 else -1
    flip = sign * pose.flip
    travel = (before.move[0] - pose.move[0]).real
    shift = before.shift[0] + sign * (pose.shift - pose.shift[0]) + (flip[0] - flip) * travel
    return replace(pose, move=pose.move + travel, flip=flip, shift=shift)
