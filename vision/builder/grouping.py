"""Sorts the marks on a sheet into separate drawings, and leaves out what is no drawing."""

from dataclasses import dataclass
from functools import cached_property, reduce

import cv2
import numpy as np

from ...common.arrays import Array
from . import masks
from .masks import mask_of

TOUCHING = 0.035  # of the larger one's size. Marks that are this close are one drawing
NEAR = 0.15  # and a detail this close belongs to the drawing
_MOST_CLUSTERS = 120


@dataclass(eq=False)
class _Cluster:
    """Marks that belong together."""

    marks: Array  # a mask
    weight: float  # the sum of their squared strengths

    @cached_property
    def size(self) -> int:
        return masks.longest_side(self.marks)

    @cached_property
    def hull(self) -> Array:
        return masks.hull(self.marks)

    @cached_property
    def extent(self) -> int:
        return cv2.countNonZero(self.hull)

    @cached_property
    def boldness(self) -> float:
        return self.weight / cv2.countNonZero(self.marks)

    @cached_property
    def pixels(self) -> tuple[Array, ...]:
        return np.nonzero(self.marks)

    @cached_property
    def distances(self) -> Array:
        return masks.distance_to(self.marks)


def drawings_among(drawn: Array, strength: Array, sheet: Array) -> list[Array]:
    """Return a mask of each drawing's marks. The one with the most ink is first."""
    clusters = _without_surroundings(_clusters(drawn, strength), sheet)
    drawings: list[_Cluster] = []
    while clusters:
        drawing, clusters = _gather(clusters[0], clusters[1:])
        if not drawings or _is_drawing(drawing, drawings[0], sheet):
            drawings.append(drawing)
    return [drawing.marks for drawing in drawings[: masks.MOST_PARTS]]


def _clusters(drawn: Array, strength: Array) -> list[_Cluster]:
    """Return the runs of marks that all but touch, heaviest first."""
    count, labels = cv2.connectedComponents(masks.grow(drawn, 2))
    weights = np.bincount(labels[drawn > 0], np.minimum(strength[drawn > 0], 8) ** 2, minlength=count)
    heaviest = np.argsort(-weights)[: min(count - 1, _MOST_CLUSTERS)]
    return [_Cluster(drawn & mask_of(labels == label), weights[label]) for label in heaviest]


def _without_surroundings(clusters: list[_Cluster], sheet: Array) -> list[_Cluster]:
    """Drop what comes in from the sheet's edge, such as the table or a hand, if a drawing stands clear."""
    rim = masks.grow(masks.rim_of(sheet), 1)
    sheet_size = masks.longest_side(sheet)

    def comes_in(cluster: _Cluster) -> bool:
        contact = np.count_nonzero(rim[cluster.pixels]) / 2
        outline = cv2.countNonZero(masks.rim_of(cluster.marks))
        return contact > 0 and (contact > 0.13 * outline or _is_straight(cluster))

    clear = [cluster for cluster in clusters if not comes_in(cluster)]
    has_drawing = any(
        one.size > 0.12 * sheet_size and one.weight > 0.01 * clusters[0].weight and not _is_straight(one)
        for one in clear
    )
    return clear if has_drawing else clusters


def _is_straight(cluster: _Cluster) -> bool:
    """Return whether a cluster is a single straight line, such as a fold or the edge of a page."""
    width, length = sorted(cv2.minAreaRect(np.vstack(masks.outlines(cluster.marks)))[1])
    return bool(width < 0.16 * length + 3 and length > 3 * width)


def _gather(drawing: _Cluster, others: list[_Cluster]) -> tuple[_Cluster, list[_Cluster]]:
    """Add to a cluster all the others that belong to it. Return it, and those that are left."""
    if drawing.size < 12:  # a speck
        return drawing, others
    members = [drawing]
    # Whatever touches a part is a part. A detail draws in nothing more, or a row of doodles would be one.
    while parts := [other for other in others if _is_part(other, drawing)]:
        members += parts
        others = [other for other in others if other not in parts]
        drawing = _joined(members)
    details = [other for other in others if _is_detail(other, drawing)]
    return _joined([drawing, *details]), [other for other in others if other not in details]


def _joined(clusters: list[_Cluster]) -> _Cluster:
    if len(clusters) == 1:
        return clusters[0]
    marks = reduce(cv2.bitwise_or, (cluster.marks for cluster in clusters))
    return _Cluster(marks, sum(cluster.weight for cluster in clusters))


def _is_part(other: _Cluster, drawing: _Cluster) -> bool:
    """Return whether a cluster all but touches a drawing, or lies within it as an eye does."""
    is_touching = drawing.distances[other.pixels].min() < TOUCHING * max(drawing.size, other.size)
    if drawing.hull[other.pixels].mean() > 0.7:
        return bool(is_touching or other.boldness > 0.08 * drawing.boldness)
    return bool(is_touching and other.weight > 0.003 * drawing.weight)


def _is_detail(other: _Cluster, drawing: _Cluster) -> bool:
    """Return whether a cluster is a loose piece of a drawing, such as a hand, a head or a ray of the sun."""
    if other.boldness < 0.2 * drawing.boldness or other.weight < 0.005 * drawing.weight:
        return False
    gap = drawing.distances[other.pixels].min() / drawing.size
    if other.size < 0.2 * drawing.size or (_is_straight(other) and other.size < drawing.size):
        return bool(gap < NEAR)
    return bool(other.size < 0.45 * drawing.size and gap < 2 * TOUCHING)


def _is_drawing(cluster: _Cluster, main: _Cluster, sheet: Array) -> bool:
    """Return whether a cluster that stands apart from the main drawing is large and bold enough to be one."""
    is_large = cluster.size > max(0.16 * main.size, 0.05 * masks.longest_side(sheet))
    is_bold = cluster.boldness > min(0.25 * main.boldness, 2.5) and cluster.weight > 0.01 * main.weight
    if cluster.size > 0.4 * main.size:  # a faint drawing, unlike a smudge, has firm or closed lines
        lines = masks.grow(cluster.marks, 3)
        is_closed = cv2.countNonZero(masks.fill_holes(lines)) > 1.25 * cv2.countNonZero(lines)
        is_bold = is_bold or is_closed or cluster.boldness > 1.5
    if masks.rim_of(sheet)[cluster.pixels].any():  # such as the page's edge, or a vein in a marble table
        depth = masks.distance_to(masks.rim_of(sheet))[cluster.pixels].max()
        is_bold = cluster.boldness > 0.4 * main.boldness and depth > 0.1 * masks.longest_side(sheet)
    return is_large and is_bold and not _is_straight(cluster)
