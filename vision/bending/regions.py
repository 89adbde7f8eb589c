"""Which chain of a skeleton each pixel of a drawing belongs to, and where two chains stay joined."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import bmat, csr_matrix
from scipy.sparse.csgraph import dijkstra

from ...common.arrays import Array
from ..builder import masks
from ..builder.masks import mask_of
from ..skeleton_records import Chain, ChainKind, Skeleton
from .medial_axis import along, pixel_graph

_NONE = -1
_THICKER = 1.6  # times a limb's radius. What is thicker than that beside a limb is body
_THINNEST_BODY = 9  # pixels of radius
_SOCKET = 1.5  # times a freed limb's radius, from its first joint. That much of it stays joined
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class ChainRegions:
    """A drawing shared out among a skeleton's chains. Maps are (height, width)."""

    labels: Array  # the index of a chain, at every pixel
    radii: list[float]  # each chain's usual half width in pixels
    seams: Array  # a mask of the borders at which two chains are joined
    cuts: Array  # a mask of the other borders that run through the drawing


def regions_of(colours: Array, solid: Array, skeleton: Skeleton) -> ChainRegions:
    """Share out a drawing, as a BGR picture and a mask, among the chains of a skeleton in its pixels."""
    depth = masks.distance_to(1 - solid)
    lines = [_line_of(chain, solid) for chain in skeleton.chains]
    ridges = cv2.dilate(depth, np.ones((5, 5)))  # a bone may run beside the middle of a curved limb
    radii = [_usual_radius(chain, ridges) for chain in skeleton.chains]
    reaches = [
        depth if chain.kind in (ChainKind.TRUNK, ChainKind.HEAD) else np.minimum(depth, 1.3 * radius)
        for chain, radius in zip(skeleton.chains, radii, strict=True)
    ]
    seeds = np.full(solid.shape, _NONE)
    head_starts = np.zeros(solid.shape)
    for index, (line, reach) in enumerate(zip(lines, reaches, strict=True)):
        seeds[line > 0] = index
        head_starts[line > 0] = reach[line > 0]
    labels = _spread(seeds, solid, head_starts)
    for index, chain in enumerate(skeleton.chains):
        if chain.kind not in (ChainKind.TRUNK, ChainKind.HEAD) and lines[index].any():
            parent = owner_of(skeleton, chain.parent)
            labels[(labels == index) & _body_beside(chain, radii[index], solid)] = parent
    for index, chain in enumerate(skeleton.chains):
        if chain.is_freed and lines[index].any():
            labels = _with_drawn_border(
                labels, index, _beside(chain, radii[index], solid), colours, radii[index]
            )
    spine = masks.grow(lines[0], 0.3 * radii[0]) & solid
    freed = [index for index, chain in enumerate(skeleton.chains) if chain.is_freed]
    labels[(spine > 0) & np.isin(labels, freed)] = (
        0  # however its joints lie, it cannot take the body with it
    )
    labels = _everywhere(_spread(_only_round(labels, lines), solid, 0 * head_starts), solid)
    return ChainRegions(labels, radii, *_seams_and_cuts(labels, solid, skeleton, radii))


def owner_of(skeleton: Skeleton, bone: str) -> int:
    """Return the index of the chain that has a bone, or of the first one above it that is used."""
    index = skeleton.chain_of(bone)
    chain = skeleton.chains[index]
    return index if chain.is_used else owner_of(skeleton, chain.parent)


def _pixels_along(chain: Chain, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Return the rows and columns that a chain's bones run through, from its first joint to its last."""
    points = along(np.array(chain.joints), np.linspace(0, 1, min(round(2 * chain.length), 4000) + 2))
    return points.imag.round().clip(0, shape[0] - 1).astype(int), points.real.round().clip(
        0, shape[1] - 1
    ).astype(int)


def _line_of(chain: Chain, solid: Array) -> Array:
    """Return a mask of the drawn pixels under or just beside a chain's bones. An unused one has none."""
    line = np.zeros_like(solid)
    line[_pixels_along(chain, solid.shape)] = chain.is_used
    misses = line > cv2.dilate(solid, _SQUARE)
    return (line | masks.grow(mask_of(misses), 4) if misses.any() else line) & solid


def _usual_radius(chain: Chain, ridges: Array) -> float:
    """Return a chain's half width, apart from its root, its hand or its foot."""
    has_end = chain.kind in (ChainKind.ARM, ChainKind.LEG)
    depths = ridges[
        _pixels_along(replace(chain, joints=chain.joints[:-1]) if has_end else chain, ridges.shape)
    ]
    middle = depths[len(depths) * 3 // 10 : len(depths) * 9 // 10 + 1]
    return max(float(np.median(middle[middle > 0])), 1.5) if middle.any() else 1.5


def _spread(seeds: Array, solid: Array, head_starts: Array) -> Array:
    """Give each pixel the label of the seed that is nearest within a mask, less that seed's head start."""
    labels = np.full(solid.shape, _NONE)
    own_labels = seeds[solid > 0]
    sources = np.flatnonzero(own_labels != _NONE)
    if not len(sources):
        return labels
    count = len(own_labels)
    # Each seed is reached from a node of its own, across an edge that is shorter by its head start.
    delays = head_starts.max() + 1 - head_starts[solid > 0][sources]
    entries = csr_matrix((delays, (np.arange(len(sources)), sources)), shape=(len(sources), count))
    graph = bmat([[pixel_graph(solid, np.ones(count)), csr_matrix((count, len(sources)))], [entries, None]])
    starts = count + np.arange(len(sources))
    *_, nearest = dijkstra(graph.tocsr(), False, starts, return_predecessors=True, min_only=True)
    is_reached = nearest[:count] >= 0
    own_labels[is_reached] = own_labels[sources[nearest[:count][is_reached] - count]]
    labels[solid > 0] = own_labels
    return labels


def _beside(chain: Chain, radius: float, solid: Array) -> Array:
    """Return whether each pixel is drawn, within a radius of a chain's bones, and not behind its start."""
    line = np.zeros_like(solid)
    line[_pixels_along(chain, solid.shape)] = 1
    rows, columns = np.ogrid[: solid.shape[0], : solid.shape[1]]
    offsets = columns + 1j * rows - chain.joints[0]
    is_behind = ((offsets * np.conj(chain.joints[1] - chain.joints[0])).real < 0) & (
        np.abs(offsets) < radius + 2
    )
    return (masks.distance_to(line) <= radius) & ~is_behind & (solid > 0)


def _body_beside(chain: Chain, radius: float, solid: Array) -> Array:
    """Return whether each pixel is in something thick at a limb's start, and not on the limb's own bones."""
    thickness = _THICKER * radius + 1
    start = np.zeros_like(solid)
    cv2.circle(
        start, (round(chain.joints[0].real), round(chain.joints[0].imag)), round(2.5 * thickness), 1, -1
    )
    cores = masks.parts_touching(masks.trim(solid, max(thickness, _THINNEST_BODY)), start)
    if not cores.any():
        return cores > 0
    return (masks.grow(cores, 1.7 * thickness) > 0) & ~_beside(chain, 1.2 * radius + 1, solid)


def _with_drawn_border(labels: Array, index: int, limb: Array, colours: Array, radius: float) -> Array:
    """Return labels in which a limb has its whole width, and ends at the nearest line or change of colour."""
    own = mask_of((labels == index) | limb)
    others = mask_of(labels != _NONE) & (1 - own)
    if not others.any():
        return labels
    markers = (masks.distance_to(others) > 0.5 * radius) + 2 * (masks.distance_to(own) > 0.7 * radius)
    markers = np.where(own | others, markers % 3, 0).astype(np.int32)
    is_limb = (cv2.watershed(colours, markers) == 1) | ((markers < 0) & (own > 0))
    is_limb = cv2.medianBlur(mask_of(is_limb), 5) > 0
    is_near = masks.distance_to(others) <= radius
    kept = np.where((labels == index) & is_near, _NONE, labels)
    return np.where((is_limb | ((own > 0) & ~is_near)) & (labels != _NONE), index, kept)


def _only_round(labels: Array, lines: list[Array]) -> Array:
    """Return labels without the patches that hold none of their chain's bones."""
    kept = np.full(labels.shape, _NONE)
    for index, line in enumerate(lines):
        kept[masks.parts_touching(mask_of(labels == index), line) > 0] = index
    return kept


def _everywhere(labels: Array, solid: Array) -> Array:
    """Label every pixel by the nearest. A part that is drawn apart, such as a floating hand, stays whole."""
    if (labels == _NONE).all():
        return np.zeros_like(labels)
    gaps, nearest = distance_transform_edt(labels == _NONE, return_indices=True)
    count, parts = cv2.connectedComponents(solid & mask_of(labels == _NONE))
    if count == 1:
        return labels[tuple(nearest)]
    apart = np.flatnonzero(parts)
    by_gap = apart[np.argsort(-gaps.ravel()[apart])]
    owners = np.zeros(count, int)
    owners[parts.ravel()[by_gap]] = labels[tuple(nearest)].ravel()[by_gap]  # the nearest is set last
    return _everywhere(np.where(parts > 0, owners[parts], labels), solid)


def borders_of(labels: Array, within: Array) -> Array:
    """Return a mask of the pixels of a mask that have a neighbour in it with another label."""
    shifted = (labels + 1).astype(np.uint8)
    highest = cv2.dilate(shifted * within, _SQUARE)
    lowest = cv2.erode(shifted | (255 * (1 - within)), _SQUARE)
    return mask_of(highest != lowest) & within


def _seams_and_cuts(
    labels: Array, solid: Array, skeleton: Skeleton, radii: list[float]
) -> tuple[Array, Array]:
    """Return masks of the borders that run on from a chain's root, and of those where chains only touch."""
    borders = borders_of(labels, solid)
    rows, columns = np.nonzero(borders)
    joinable = borders.copy()
    sockets = np.zeros_like(solid)
    for index, chain in enumerate(skeleton.chains[1:], 1):
        is_own = cv2.dilate(mask_of(labels == index) & solid, _SQUARE)[rows, columns] > 0
        if not is_own.any():
            continue
        distances = np.where(is_own, np.abs(columns + 1j * rows - chain.joints[0]), np.inf)
        sockets[rows[distances.argmin()], columns[distances.argmin()]] = 1
        if chain.is_freed:
            is_cut = is_own & (distances > distances.min() + _SOCKET * radii[index])
            joinable[rows[is_cut], columns[is_cut]] = 0
    seams = masks.parts_touching(joinable, sockets)
    return seams, borders - seams
