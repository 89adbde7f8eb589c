"""Draws layers of any shape. They may bend, fold over themselves and pass through one another."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .canvas import Blend, Dots, Patch, packed
from .draw_list import DrawLayer
from .linear_light import srgb_bytes
from .textures import Textures
from .triangles import Fragments, Triangles

MAP_WIDTH = 4096  # OpenCV takes no map that is 32,768 long, so fragments are folded into rows
FAINT = 8 << 24  # a packed pixel with less alpha needs no smooth edge
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class PaintedFragments(NamedTuple):
    """Painted fragments. Each array is (samples,)."""

    places: Array  # row * width + column
    pixels: Array  # packed, premultiplied sRGB
    opacity: Array
    depth: Array

    def only(self, chosen: Array) -> "PaintedFragments":
        """Return the samples at some indices, or where a mask is true."""
        indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen  # quicker, for four arrays
        return PaintedFragments(*(values.take(indices) for values in self))


def mesh_patches(
    layers: Sequence[DrawLayer], size: Size, clip: tuple[float, float], textures: Textures
) -> list[Patch]:
    """Return what draws some layers, with the nearest in front at each pixel."""
    parts = [samples for layer in layers if (samples := _samples_of(layer, size, textures))]
    if not parts:
        return []
    samples = PaintedFragments(*map(np.concatenate, zip(*parts, strict=True)))
    return patches_of(samples.only((samples.depth >= clip[0]) & (samples.depth <= clip[1])))


def patches_of(samples: PaintedFragments) -> list[Patch]:
    """Return what draws some samples, from the furthest to the nearest at each pixel."""
    patches: list[Patch] = []
    for peel in _peeled(samples.only(samples.pixels >= 1 << 24)):
        is_opaque = (peel.pixels >= 255 << 24) & (peel.opacity > 0.999)
        patches.append(Dots(peel.places[is_opaque], peel.pixels[is_opaque]))
        if not is_opaque.all():
            patches.append(Blend.of(*peel.only(np.flatnonzero(~is_opaque))[:3]))
    return patches


def _peeled(samples: PaintedFragments) -> Iterator[PaintedFragments]:
    """Yield samples in sets that have each pixel at most once, from the back to the front."""
    if not len(samples.places):
        return
    places = samples.places - samples.places.min()
    indices = np.arange(len(places), dtype=np.int32)
    owners = np.empty(places.max() + 1, np.int32)  # only what is written is read
    owners[places] = indices
    owners[places[owners.take(places) != indices]] = -1
    is_shared = owners.take(places) < 0
    if not is_shared.any():
        yield samples
        return
    yield samples.only(~is_shared)
    shared = samples.only(is_shared)
    shared = shared.only(np.lexsort((-shared.depth, shared.places)))
    while len(shared.places):
        is_furthest = np.diff(shared.places, prepend=-1) != 0
        yield shared.only(is_furthest)
        shared = shared.only(~is_furthest)


def _samples_of(layer: DrawLayer, size: Size, textures: Textures) -> PaintedFragments | None:
    """Return a layer's painted fragments, with its edge smoothed if that shows."""
    corners = layer.projected.T[layer.surface.triangles]
    triangles = Triangles(corners[..., (0, 1, 3)], size)
    fragments = triangles.fragments()
    if len(fragments.x) and layer.paint.picture:
        samples = _painted(layer, triangles, fragments, size, textures)
        if not _edge_shows(fragments, samples.pixels, size):
            return samples
    return with_smooth_edge(layer, triangles, fragments, size, textures)


def with_smooth_edge(
    layer: DrawLayer,
    triangles: Triangles,
    fragments: Fragments,
    size: Size,
    textures: Textures,
    chosen: Array | None = None,
) -> PaintedFragments | None:
    """Paint some fragments and those beside them, as far as all or the `chosen` triangles cover each."""
    covered = triangles.coverage(chosen)
    if covered is None:
        return None
    (rows, columns), coverage = covered
    fringe = _fringe(fragments, coverage, rows.start, columns.start)
    fragments = Fragments(*map(np.concatenate, zip(fragments, fringe, strict=True)))
    if not len(fragments.x):
        return None
    samples = _painted(layer, triangles, fragments, size, textures)
    shares = coverage.take(
        (fragments.y - rows.start) * coverage.shape[1] + fragments.x - columns.start, mode="clip"
    )
    return samples._replace(opacity=samples.opacity * shares)


def _painted(
    layer: DrawLayer, triangles: Triangles, fragments: Fragments, size: Size, textures: Textures
) -> PaintedFragments:
    """Give each of some fragments its layer's color there, and its depth."""
    paint = layer.paint
    count = len(fragments.x)
    depths = layer.projected[2][layer.surface.triangles]
    if paint.picture:
        level = textures.level(paint.picture, uv_per_pixel(layer, triangles, textures))
        height, width = level.shape[:2]
        texels = layer.surface.uvs * (width, -height) + (-0.5, height - 0.5)
        *texel, depth = triangles.interpolated(np.dstack([texels, depths]), fragments)
        maps = (np.pad(values, (0, -count % MAP_WIDTH)).reshape(-1, MAP_WIDTH) for values in texel)
        border = textures.facts(paint.picture).border(paint.extension)
        pixels = packed(cv2.remap(level, *maps, cv2.INTER_LINEAR, borderMode=border))[:count]
    else:
        [depth] = triangles.interpolated(depths[..., None], fragments)
        pixels = packed(srgb_bytes(paint.color)).repeat(count)
    opacity = np.full(count, paint.opacity, np.float32)
    return PaintedFragments(fragments.y * size[0] + fragments.x, pixels, opacity, depth.clip(*layer.depths))


def uv_per_pixel(layer: DrawLayer, triangles: Triangles, textures: Textures) -> tuple[float, float]:
    """Return how much of U and of V a pixel spans, on average over a layer."""
    sides = layer.surface.uvs[:, 1:] - layer.surface.uvs[:, :1]
    uv_areas = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    width, height = textures.facts(layer.paint.picture).size
    texels = math.sqrt(
        uv_areas[triangles.areas > 0].sum() * width * height / max(triangles.areas.sum(), 1e-9)
    )
    return texels / width, texels / height


def _edge_shows(fragments: Fragments, pixels: Array, size: Size) -> bool:
    """Return whether a mesh has ink at its outline."""
    left = max(fragments.x.min() - 1, 0)
    top = max(fragments.y.min() - 1, 0)
    width = min(fragments.x.max() + 2, size[0]) - left
    is_covered = np.zeros((min(fragments.y.max() + 2, size[1]) - top, width), np.uint8)
    places = (fragments.y - top) * width + (fragments.x - left)
    is_covered.reshape(-1)[places] = 1
    is_on_outline = cv2.erode(is_covered, _NEIGHBOURS).take(places) == 0
    return bool((pixels[is_on_outline] >= FAINT).any())


def _fringe(fragments: Fragments, coverage: Array, top: int, left: int) -> Fragments:
    """Return the pixels that a mesh touches but not at their centres, each with a triangle beside it."""
    owners = np.zeros(coverage.shape, np.float32)  # each pixel's triangle, counted from 1
    places = (fragments.y - top) * coverage.shape[1] + fragments.x - left
    owners.put(places, fragments.triangle + 1, mode="clip")
    y, x = np.nonzero((coverage > 1 / 512) & (owners == 0))
    beside = cv2.dilate(owners, _NEIGHBOURS)[y, x].astype(np.intp)
    return Fragments(x + left, y + top, np.maximum(beside - 1, 0))
