"""Finding the joints of a pinned puppet from a take in which it is moved.

A pin is the one point of two pieces that is always in the same place on both. For each pair that is a
linear least-squares problem, and the pairs that fit best form the tree.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...vision.records import TrackState
from ..takes.take import Take

LEAST_SWING = np.radians(4)  # standard deviation of the angle between two pieces
LOOSEST_PIN = 0.004  # of the frame's longer side: how far the two pieces' pins may wander apart
LEAST_FRAMES = 15


@dataclass(frozen=True)
class Pin:
    parent: str
    child: str
    on_parent: complex  # pixels of the parent's photo
    on_child: complex
    rest: complex  # the gain from the child's photo to the parent's
    in_front: bool
    error: float  # pixels of the frame

    def reversed(self) -> "Pin":
        return Pin(
            self.child,
            self.parent,
            self.on_child,
            self.on_parent,
            1 / self.rest,
            not self.in_front,
            self.error,
        )


def find_pins(take: Take, outlines: Mapping[str, Array]) -> list[Pin]:
    """Parents come before their children. `outlines` are the pieces' hulls, in pixels of their photos."""
    pieces = [piece for piece in take.tracks if piece in outlines]
    if len(pieces) < 2:
        raise PuppetryError(
            "This take shows only one piece. Add each piece to the cast as a puppet of its own"
        )
    found = filter(None, (_fit(take, *pair, outlines) for pair in itertools.combinations(pieces, 2)))
    figure = {piece: piece for piece in pieces}
    tree = []
    sizes = {
        p: np.ptp(outlines[p].real) * np.ptp(outlines[p].imag) * np.abs(take.tracks[p]["gain"]).max() ** 2
        for p in pieces
    }
    # Of pieces on one pin, any two fit. The largest is the one that the others hang from.
    for joint in sorted(found, key=lambda j: (j.error > 1, -max(sizes[j.parent], sizes[j.child]), j.error)):
        if (joined := figure[joint.parent]) != (other := figure[joint.child]):
            figure = {piece: joined if group == other else group for piece, group in figure.items()}
            tree += [joint, joint.reversed()]
    if not tree:
        raise PuppetryError("No joint was found. Record the pinned puppet again, and swing each limb widely")
    joints: list[Pin] = []
    for group in dict.fromkeys(figure.values()):
        members = [piece for piece in pieces if figure[piece] == group]
        reached = [max(members, key=sizes.__getitem__)]
        for piece in reached:
            below = [joint for joint in tree if joint.parent == piece and joint.child not in reached]
            reached += [joint.child for joint in below]
            joints += below
    return joints


def _fit(take: Take, parent: str, child: str, outlines: Mapping[str, Array]) -> Pin | None:
    both = (take.tracks[parent]["state"] == TrackState.TRACKED) & (
        take.tracks[child]["state"] == TrackState.TRACKED
    )
    if both.sum() < LEAST_FRAMES:
        return None
    upper = take.tracks[parent][both]
    lower = take.tracks[child][both]
    relative = lower["gain"].astype(complex) / upper["gain"]
    mean = (relative / np.abs(relative)).mean()
    if np.angle(relative * np.conj(mean)).std() < LEAST_SWING:
        return None
    gains = np.c_[upper["gain"], -lower["gain"]].astype(complex)
    gap = (lower["shift"] - upper["shift"]).astype(complex)
    weights = np.ones(len(gains))
    for _ in range(5):  # so that a few badly tracked frames count for little
        pins = np.linalg.lstsq(gains * weights[:, None], gap * weights, rcond=None)[0]
        misses = np.abs(gains @ pins - gap)
        weights = 1 / np.sqrt(1 + (misses / (2 * np.median(misses) + 1e-3)) ** 2)
    error = float(np.percentile(misses, 80))
    on_both = all(_is_near(pin, outlines[piece]) for pin, piece in zip(pins, (parent, child), strict=True))
    if error > LOOSEST_PIN * max(take.size) or not on_both:
        return None
    rest = np.median(np.abs(relative)) * np.exp(1j * np.angle(relative[:5].mean()))
    in_front = bool((lower["layer"] > upper["layer"]).mean() > 0.5)
    return Pin(parent, child, complex(pins[0]), complex(pins[1]), complex(rest), in_front, error)


def _is_near(point: complex, outline: Array) -> bool:
    directions = np.exp(2j * np.pi * np.arange(16) / 16)[:, None]
    beyond = ((point - outline) * directions).real.min(1).max()
    return bool(beyond < 0.25 * np.abs(outline - outline.mean()).max())
