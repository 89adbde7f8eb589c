"""The branches of a medial axis that may be limbs, and the joints along one."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array
from .medial_axis import SIZE, MedialAxis, along, arc_lengths

_IN_TRUNK = 0.85  # of the trunk's radius. A limb starts a little inside the trunk's edge
_THICKEST_ROOT = 2.2  # of a limb's usual radius
_LONGEST_FOOT = 0.4  # of a leg


@dataclass(frozen=True)
class Branch:
    """What sticks out of a trunk, from where it leaves that to its tip."""

    nodes: Array
    points: Array  # pixels of the medial axis, as x + iy
    radius: float  # its usual half width

    @property
    def length(self) -> float:
        """Its length in pixels."""
        return float(arc_lengths(self.points)[-1])

    def overlaps(self, other: "Branch") -> bool:
        """Return whether two branches are mostly one, as the paths to two fingers are."""
        return bool(np.isin(self.nodes, other.nodes).sum() > 0.3 * min(len(self.nodes), len(other.nodes)))


def branches_from(
    axis: MedialAxis, trunk: Array, tips: list[int], widest_corner: float = SIZE
) -> list[Branch]:
    """Return the branch to each of some tips, from a path of nodes.

    A thick start is a corner of the trunk, and is left out for up to `widest_corner` pixels.
    """
    is_in_trunk = axis.covered_by(trunk, _IN_TRUNK)
    branches = []
    for tip in tips:
        path = axis.path(int(trunk[0]), tip)
        nodes = path[np.flatnonzero(is_in_trunk[path])[-1] :]
        radii = axis.radii[nodes]
        radius = float(np.median(radii[len(radii) // 3 :]))
        is_past_corner = (radii <= _THICKEST_ROOT * radius + 1) | (
            arc_lengths(axis.points[nodes]) > widest_corner
        )
        nodes = nodes[np.argmax(is_past_corner) :]
        branches.append(Branch(nodes, axis.points[nodes], radius))
    return branches


def arm_joints(branch: Branch) -> tuple[complex, ...]:
    """Return the shoulder, the elbow, the wrist and the fingertips."""
    hand = np.clip(2.2 * branch.radius / max(branch.length, 1), 0.12, 0.27)
    return tuple(along(branch.points, np.array([0, (1 - hand) / 2, 1 - hand, 1])).tolist())


def leg_joints(branch: Branch, rise: float = 0.0) -> tuple[complex, ...]:
    """Return the hip, the knee, the ankle and the toes. The hip is `rise` pixels above the branch."""
    points = np.r_[branch.points[0] - 1j * rise, branch.points]
    lengths = arc_lengths(points)
    drop = points.imag.max() - points.imag[0]
    # The foot is what has come down to the ground, whether it points sideways or not.
    foot_height = max(0.1 * drop, min(1.3 * branch.radius, 0.25 * drop))
    ankle = lengths[np.argmax(points.imag >= points.imag.max() - foot_height)] / max(lengths[-1], 1)
    ankle = np.clip(ankle, 1 - _LONGEST_FOOT, 0.9)
    return tuple(along(points, np.array([0, ankle / 2, ankle, 1])).tolist())


def straight_joints(start: complex, end: complex) -> tuple[complex, ...]:
    """Return the four joints of a limb that was not found, along a line."""
    return tuple(start + share * (end - start) for share in (0, 0.44, 0.88, 1))


def capped(length: float, longest: float) -> float:
    """Return a length as a share of the silhouette's size, up to the share past which more proves nothing."""
    return min(length / SIZE, longest)
