"""A silhouette's medial axis as a tree of pixels, and the tips of what sticks out of it."""

import cv2
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ...common.arrays import Array
from ..builder import masks
from ..builder.masks import mask_of

SIZE = 240  # pixels along the silhouette's longer side
_MARGIN = 4  # pixels
_SHORTEST_BRANCH = 0.03 * SIZE
_MOST_TIPS = 20
_SAME_WAY = 0.15  # of the radius. In an even trunk, ways that are this near cost alike
_WIDEST_STROKE = 0.03 * SIZE  # half the width
_LARGEST_SPECK = 8  # pixels
_SMALLEST_SPACE = (0.05 * SIZE) ** 2
_WIDEST_GAP = 0.09 * SIZE  # between a body and a part that is drawn apart from it


def solid_of(alpha: Array) -> Array:
    """Return a mask of what is drawn in an alpha channel, which may be translucent all over."""
    usual = np.median(alpha[alpha > alpha.max() // 16])
    return mask_of(alpha > usual / 4)


def pixel_graph(mask: Array, costs: Array) -> csr_matrix:
    """Return the undirected graph of a mask's pixels, numbered row by row. `costs` has a value for each."""
    numbers = np.full(np.add(mask.shape, 2), -1)
    rows, columns = np.nonzero(mask)
    numbers[rows + 1, columns + 1] = np.arange(len(rows))
    steps = np.array([1, 1j, 1 + 1j, -1 + 1j])
    neighbours = numbers[
        rows[:, None] + 1 + steps.imag.astype(int), columns[:, None] + 1 + steps.real.astype(int)
    ]
    starts, directions = np.nonzero(neighbours >= 0)
    ends = neighbours[starts, directions]
    weights = np.abs(steps[directions]) * (costs[starts] + costs[ends]) / 2
    return csr_matrix((weights, (starts, ends)), shape=(len(rows),) * 2)


def arc_lengths(points: Array) -> Array:
    """Return how far along a path of complex points each one is."""
    return np.r_[0, np.cumsum(np.abs(np.diff(points)))]


def along(points: Array, shares: Array | float) -> Array:
    """Return the points that are some shares of the way along a path."""
    lengths = arc_lengths(points)
    return np.asarray(np.interp(shares * lengths[-1], lengths, points))


class MedialAxis:
    """The ways through a silhouette that keep to its middle. A node is a pixel of a copy of SIZE pixels."""

    def __init__(self, alpha: Array) -> None:
        solid = solid_of(alpha)
        left, top, width, height = cv2.boundingRect(solid)
        self._zoom = SIZE / max(width, height)
        self._corner = complex(left, top)
        size = max(1, round(width * self._zoom)), max(1, round(height * self._zoom))
        cropped = 255 * solid[top : top + height, left : left + width]
        small = cv2.resize(
            cropped, size, interpolation=cv2.INTER_AREA if self._zoom < 1 else cv2.INTER_LINEAR
        )
        self.mask = _in_one_piece(np.pad(mask_of(small > 60), _MARGIN))
        rows, columns = np.nonzero(self.mask)
        self.points = columns + 1j * rows
        self.radii = masks.distance_to(1 - self.mask)[rows, columns].astype(float)
        self.width = float(np.ptp(columns) + 1)
        self.height = float(np.ptp(rows) + 1)
        self.corner = complex(columns.min(), rows.min())
        self._root = int(self.radii.argmax())
        ridges = pixel_graph(self.mask, self.radii**-2)
        _, self._parents = dijkstra(ridges, directed=False, indices=self._root, return_predecessors=True)
        self._is_known = np.arange(len(rows)) == self._root
        self.tips = self._tips()

    def in_picture(self, point: complex) -> complex:
        """Convert a point to a pixel of the alpha channel."""
        return (point + (0.5 - _MARGIN) * (1 + 1j)) / self._zoom + self._corner - (0.5 + 0.5j)

    def in_bounds(self, across: float, down: float) -> complex:
        """Return the point at some shares of the silhouette's width and height, from its top left."""
        return self.corner + complex(across * self.width, down * self.height)

    def lowness(self, point: complex) -> float:
        """Return how far down the silhouette a point is, from 0 to 1."""
        return (point - self.corner).imag / self.height

    def path(self, start: int, end: int) -> Array:
        """Return the nodes from one node to another."""
        up = self._to_root(start)
        down = self._to_root(end)
        shared = len(set(up) & set(down))
        return np.array(up[: len(up) - shared + 1] + down[: len(down) - shared][::-1])

    def fork(self, start: int, one: int, other: int) -> int:
        """Return the node where the paths from a node to two others part."""
        path = self.path(start, one)
        return int(path[np.isin(path, self.path(start, other))][-1])

    def covered_by(self, nodes: Array, share: float = 1.0) -> Array:
        """Return whether each node is in a disc round one of some nodes, of a share of that one's radius."""
        discs = np.zeros_like(self.mask)
        for point, radius in zip(self.points[nodes].tolist(), self.radii[nodes].tolist(), strict=True):
            cv2.circle(discs, (int(point.real), int(point.imag)), round(share * radius), 1, cv2.FILLED)
        return discs[self.mask > 0] > 0

    def length(self, nodes: Array) -> float:
        """Return the length of a path in pixels."""
        return float(arc_lengths(self.points[nodes])[-1])

    def _to_root(self, node: int) -> list[int]:
        """Return the nodes from one to the root. A way that runs beside an earlier one joins it for good."""
        nodes = [node]
        known = np.flatnonzero(self._is_known)
        while (last := nodes[-1]) != self._root:
            if not self._is_known[last]:
                gaps = np.abs(self.points[known] - self.points[last])
                if gaps.min() <= max(_SAME_WAY * self.radii[last], 1.5):
                    self._parents[last] = known[gaps.argmin()]
            nodes.append(int(self._parents[last]))
        self._is_known[nodes] = True
        return nodes

    def _tips(self) -> list[int]:
        """Return the ends of the branches. Each is the node that is furthest from the branches before it."""
        graph = pixel_graph(self.mask, np.ones(len(self.points)))
        is_covered = self.covered_by(np.array([self._root]))
        tips: list[int] = []
        while len(tips) < _MOST_TIPS:
            gaps = dijkstra(graph, directed=False, indices=np.flatnonzero(is_covered), min_only=True)
            if gaps.max() < _SHORTEST_BRANCH:
                break
            tips.append(int(gaps.argmax()))
            is_covered |= self.covered_by(self.path(tips[-1], self._root))
        return tips


def _in_one_piece(mask: Array) -> Array:
    """Return a mask's largest part, with no holes, and joined by lines to the parts near it."""
    mask = _without_holes(mask)
    body = masks.largest_part(mask)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    mask &= mask_of(stats[:, cv2.CC_STAT_AREA] > _LARGEST_SPECK)[labels] | body
    for _ in range(masks.MOST_PARTS):
        gaps = np.where(mask > body, masks.distance_to(body), np.inf)
        if gaps.min() > _WIDEST_GAP:
            break
        cv2.line(body, *_shortest_line(mask - body, body), 1, 2)
        body = masks.parts_touching(mask | body, body)
    return body


def _without_holes(mask: Array) -> Array:
    """Fill a mask's holes, or open those between limbs where they touch, as feet or a hand and a hip do."""
    filled = masks.fill_holes(mask)
    if masks.distance_to(1 - mask).max() < _WIDEST_STROKE:  # only the lines are opaque, so a hole is a body
        return filled
    opened = filled.copy()
    for hole in masks.parts_of(filled - mask, 0):
        if cv2.countNonZero(hole) > _SMALLEST_SPACE and masks.centre_and_radius(255 * hole)[
            0
        ].imag > 0.35 * len(mask):
            ends = _shortest_line(hole, 1 - filled)
            if np.hypot(*np.subtract(*ends)) < 3 * _WIDEST_STROKE:
                opened[cv2.line(hole, *ends, 1, 2) > 0] = 0
    return opened


def _shortest_line(one: Array, other: Array) -> tuple[list[int], list[int]]:
    """Return the x and y of the two pixels where two masks come nearest."""
    start = np.unravel_index(np.where(one, masks.distance_to(other), np.inf).argmin(), one.shape)
    pixels = np.argwhere(other)
    end = pixels[((pixels - start) ** 2).sum(1).argmin()]
    return [int(start[1]), int(start[0])], end[::-1].tolist()
