"""Covers a drawing with triangles whose edges follow its outline and the borders between its chains."""

import cv2
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay

from ...common.arrays import Array
from ..builder import masks
from ..builder.masks import mask_of
from .regions import ChainRegions, borders_of

# Pixels between vertices.
_ON_OUTLINE = 8
_ON_BORDER = 6
_NEAR_JOINT = 10
_INSIDE = 22


def triangulate(
    inked: Array, margin: float, regions: ChainRegions, joints: Array
) -> tuple[Array, Array, Array]:
    """Return points as x + iy, (triangles, 3) indices of them, and each triangle's chain.

    They cover the mask `inked` and `margin` pixels round it. Where two chains are not joined, each has
    points of its own.
    """
    area = masks.grow(inked, margin)
    points = _points_in(area, regions, joints)
    triangles = Delaunay(np.c_[points.real, points.imag]).simplices
    corners = points[triangles]
    has_area = np.abs(((corners[:, 1] - corners[:, 0]).conj() * (corners[:, 2] - corners[:, 0])).imag) > 1e-6
    is_inside = _at(area, corners.mean(1)) > 0
    is_small = np.abs(corners - np.roll(corners, 1, 1)).max(1) < 2 * _INSIDE
    triangles = triangles[has_area & is_small & (is_inside | _touch(corners, inked))]
    chains = _at(regions.labels, points[triangles].mean(1))
    is_joined = masks.distance_to(regions.seams) < np.minimum(masks.distance_to(regions.cuts), margin + 2)
    return *_split(points, triangles, chains, is_joined), chains


def _at(values: Array, points: Array) -> Array:
    return values[points.imag.round().astype(int), points.real.round().astype(int)]


def _touch(corners: Array, mask: Array) -> Array:
    """Return whether each of some (triangles, 3) corners' edges cross a mask."""
    shares = np.linspace(0, 1, 24)[:, None, None]
    return _at(mask, corners + shares * (np.roll(corners, 1, 1) - corners)).any((0, 2))


def _points_in(area: Array, regions: ChainRegions, joints: Array) -> Array:
    """Return evenly spaced points: along a mask's outline, along the borders in it, and between those."""
    points: list[complex] = []
    is_taken = np.zeros_like(area)

    def add(candidates: Array, spacing: int) -> None:
        for x, y in candidates.tolist():
            if not is_taken[int(y), int(x)]:
                points.append(complex(x, y))
                cv2.circle(is_taken, (int(x), int(y)), spacing, 1, cv2.FILLED)

    def clear_by(spacing: int) -> None:
        is_taken[:] = 0
        for point in points:
            cv2.circle(is_taken, (int(point.real), int(point.imag)), spacing, 1, cv2.FILLED)

    for contour in cv2.findContours(area, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        count = max(round(cv2.arcLength(contour, True) / _ON_OUTLINE), min(len(contour), 8))
        points += (contour[np.arange(count) * len(contour) // count, 0] @ [1, 1j]).tolist()
    clear_by(2)
    labels = regions.labels
    is_edge = (labels != np.roll(labels, -1, 0)) | (labels != np.roll(labels, -1, 1))
    add(np.argwhere(is_edge & (borders_of(labels, area) > 0))[:, ::-1] + 0.4, _ON_BORDER - 1)
    clear_by(_ON_BORDER)
    grid = np.argwhere(area[::2, ::2])[:, ::-1] * 2
    distances = np.abs((grid @ [1, 1j])[:, None] - joints).min(1)
    add(grid[distances < 2.5 * _NEAR_JOINT], _NEAR_JOINT - 1)
    clear_by(_INSIDE // 2)
    add(grid, _INSIDE - 1)
    return np.unique(points)


def _split(points: Array, triangles: Array, chains: Array, is_joined: Array) -> tuple[Array, Array]:
    """Return points and triangles that have come apart wherever two chains meet and are not joined."""
    starts = triangles.ravel()
    following = (np.arange(len(starts)) // 3) * 3 + (np.arange(len(starts)) + 1) % 3  # the next corner
    ends = starts[following]
    keys = np.minimum(starts, ends).astype(np.int64) * len(points) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    one = order[pairs]
    other = order[pairs + 1]
    middles = (points[starts[one]] + points[ends[one]]) / 2
    is_kept = (chains[one // 3] == chains[other // 3]) | _at(mask_of(is_joined), middles).astype(bool)
    one = one[is_kept]
    other = other[is_kept]
    # Neighbours run along their shared edge in opposite directions.
    links = np.r_[one, following[one]], np.r_[following[other], other]
    graph = coo_matrix((np.ones(2 * len(one)), links), shape=(len(starts),) * 2)
    count, vertices = connected_components(graph, directed=False)
    split_points = np.empty(count, complex)
    split_points[vertices] = points[starts]
    return split_points, vertices.reshape(-1, 3)
