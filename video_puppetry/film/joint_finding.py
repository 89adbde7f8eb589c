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
LEAST_FRAMES = 15  # in which both pieces are tracked


@dataclass(frozen=True)
class Pin:
    """A joint between two pieces of a puppet, which are named by their ids."""

    parent: str
    child: str
    on_parent: complex  # pixels of the parent's photo
    on_child: complex  # pixels of the child's photo
    rest: complex  # the gain from the child's photo to the parent's
    in_front: bool  # the child covers the parent
    error: float  # pixels of the frame

    def reversed(self) -> "Pin":
        """Return the same joint with the parent and the child swapped."""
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
    """Return the joints that a take shows, with parents before their children.

    `outlines` are the pieces' hulls by id, as x + iy in pixels of their photos.
    """
    pieces = [piece for piece in take.tracks if piece in outlines]
    if len(pieces) < 2:
        raise PuppetryError(
            "This take shows only one piece. Add each piece to the cast as a puppet of its own"
        )
    areas = {piece: _area(outlines[piece], take.tracks[piece]) for piece in pieces}
    fits = (_fit_pin(take, parent, child, outlines) for parent, child in itertools.combinations(pieces, 2))
    candidates = [pin for pin in fits if pin is not None]
    # Of pieces on one pin, any two fit. The largest is the one that the others hang from.
    candidates.sort(key=lambda pin: (pin.error > 1, -max(areas[pin.parent], areas[pin.child]), pin.error))
    edges, figure_of = _spanning_forest(pieces, candidates)
    if not edges:
        raise PuppetryError("No joint was found. Record the pinned puppet again, and swing each limb widely")
    pins: list[Pin] = []
    for figure in dict.fromkeys(figure_of.values()):
        members = [piece for piece in pieces if figure_of[piece] == figure]
        pins += _pins_from_root(max(members, key=areas.__getitem__), edges)
    return pins


def _area(outline: Array, track: Array) -> float:
    """Return the area of a piece's bounding box at its largest, in pixels of the frame."""
    return np.ptp(outline.real) * np.ptp(outline.imag) * np.abs(track["gain"]).max() ** 2


def _spanning_forest(pieces: list[str], candidates: list[Pin]) -> tuple[list[Pin], dict[str, str]]:
    """Keep each candidate in turn unless it closes a loop (Kruskal's method).

    Return the kept pins, each in both directions, and for each piece a label that its whole figure shares.
    """
    figure_of = {piece: piece for piece in pieces}
    edges = []
    for pin in candidates:
        parent_figure = figure_of[pin.parent]
        child_figure = figure_of[pin.child]
        if parent_figure == child_figure:
            continue
        for piece in pieces:
            if figure_of[piece] == child_figure:
                figure_of[piece] = parent_figure
        edges += [pin, pin.reversed()]
    return edges, figure_of


def _pins_from_root(root: str, edges: list[Pin]) -> list[Pin]:
    """Return the pins that lead away from a root piece, breadth first."""
    pins = []
    reached = [root]
    for piece in reached:  # it grows as the loop goes
        below = [pin for pin in edges if pin.parent == piece and pin.child not in reached]
        reached += [pin.child for pin in below]
        pins += below
    return pins


def _fit_pin(take: Take, parent: str, child: str, outlines: Mapping[str, Array]) -> Pin | None:
    """Fit the joint between two pieces. Return None if they barely swing, or if no point stays on both."""
    parent_track = take.tracks[parent]
    child_track = take.tracks[child]
    both_tracked = (parent_track["state"] == TrackState.TRACKED) & (
        child_track["state"] == TrackState.TRACKED
    )
    if both_tracked.sum() < LEAST_FRAMES:
        return None
    parent_poses = parent_track[both_tracked]
    child_poses = child_track[both_tracked]
    relative = child_poses["gain"].astype(complex) / parent_poses["gain"]
    mean_direction = (relative / np.abs(relative)).mean()
    if np.angle(relative * np.conj(mean_direction)).std() < LEAST_SWING:
        return None
    (on_parent, on_child), error = _shared_point(parent_poses, child_poses)
    is_on_both = _is_near(on_parent, outlines[parent]) and _is_near(on_child, outlines[child])
    if error > LOOSEST_PIN * max(take.size) or not is_on_both:
        return None
    rest_angle = np.angle(relative[:5].mean())  # as it lay when both were first seen
    rest = np.median(np.abs(relative)) * np.exp(1j * rest_angle)
    in_front = bool((child_poses["layer"] > parent_poses["layer"]).mean() > 0.5)
    return Pin(parent, child, complex(on_parent), complex(on_child), complex(rest), in_front, error)


def _shared_point(parent_poses: Array, child_poses: Array) -> tuple[Array, float]:
    """Return the (2,) pixels, one of each photo, that stay closest, and their gap in pixels of the frame."""
    gains = np.c_[parent_poses["gain"], -child_poses["gain"]].astype(complex)
    gap = (child_poses["shift"] - parent_poses["shift"]).astype(complex)
    weights = np.ones(len(gains))
    for _ in range(5):  # reweighted, so that a few badly tracked frames count for little
        points = np.linalg.lstsq(gains * weights[:, None], gap * weights, rcond=None)[0]
        misses = np.abs(gains @ points - gap)
        weights = 1 / np.sqrt(1 + (misses / (2 * np.median(misses) + 1e-3)) ** 2)
    return points, float(np.percentile(misses, 80))


def _is_near(point: complex, outline: Array) -> bool:
    """Return whether a point is inside a convex outline, or outside by under a quarter of its radius."""
    directions = np.exp(2j * np.pi * np.arange(16) / 16)[:, None]
    distance_outside = ((point - outline) * directions).real.min(1).max()
    radius = np.abs(outline - outline.mean()).max()
    return bool(distance_outside < 0.25 * radius)
