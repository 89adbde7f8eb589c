"""Draws a bent drawing: a picture on a nearly flat mesh, whose triangles are painted from back to front.

It is quicker than `meshes`, since that needs no depth for each pixel, and a clear margin no smoothing.
"""

from dataclasses import replace

import cv2
import numpy as np

from ...common.arrays import Array, Size
from .canvas import Dots, Patch, packed
from .draw_list import DrawLayer, Surface
from .meshes import FAINT, MAP_WIDTH, PaintedFragments, patches_of, uv_per_pixel, with_smooth_edge
from .textures import Textures
from .triangles import Fragments, Triangles

_THICKEST = 0.04  # metres of depth, which is one puppet's share
_FEWEST_TRIANGLES = 100  # larger ones may pass through one another
_CELL = 4  # pixels along the squares in which inked edges are smoothed
_PROBES = np.linspace(0, 1, 7)[:, None]  # along each edge of the outline


def bent_card_patches(layer: DrawLayer, size: Size, textures: Textures) -> list[Patch] | None:
    """Return what draws a layer, if it is a bent drawing that is seen without perspective."""
    surface = layer.surface
    is_flat = layer.depths[1] - layer.depths[0] < _THICKEST and (layer.projected[3] == 1).all()
    if (
        not (is_flat and layer.paint.picture and layer.paint.opacity == 1)
        or len(surface.triangles) < _FEWEST_TRIANGLES
    ):
        return None
    depths = layer.projected[2][surface.triangles].mean(1)
    order = np.argsort(-depths, kind="stable")
    layer = replace(layer, surface=Surface(surface.points, surface.triangles[order], surface.uvs[order]))
    corners = layer.projected.T[layer.surface.triangles]
    triangles = Triangles(corners[..., (0, 1, 3)], size)
    level = textures.level(layer.paint.picture, uv_per_pixel(layer, triangles, textures))
    border = textures.facts(layer.paint.picture).border(layer.paint.extension)
    texels = layer.surface.uvs @ [level.shape[1], -1j * len(level)] + complex(-0.5, len(level) - 0.5)
    places, owners, fragment_texels = _fragments(triangles, texels, size)
    if not len(places):
        return []
    pixels = _sampled(level, fragment_texels, border)
    parts = []
    cells = _inked_cells(layer, texels, level, border, size)
    if cells.any():
        # The whole of each triangle near an inked edge is drawn the slow way, but counts only in those cells.
        chosen = triangles.touching(cells, _CELL)
        near = np.flatnonzero(chosen.take(owners))
        y, x = np.divmod(places[near], size[0])
        edge = with_smooth_edge(layer, triangles, Fragments(x, y, owners[near]), size, textures, chosen)
        pixels[near[cells[y // _CELL, x // _CELL] > 0]] = 0
        if edge:
            y, x = np.divmod(edge.places, size[0])
            parts.append(edge.only(cells[y // _CELL, x // _CELL] > 0))
    return _painted_in_order(places, pixels, depths[order].astype(np.float32), owners, parts)


def _fragments(triangles: Triangles, texels: Array, size: Size) -> tuple[Array, Array, Array]:
    """Return the place, the triangle and the texel of each covered pixel. Texels are x + iy."""
    triangle, row, first, counts = triangles.runs()
    across, down, base = triangles.planes(texels[..., None])[0].take(triangle, axis=1)
    steps = np.arange(counts.sum())
    steps -= np.repeat(np.cumsum(counts) - counts, counts)
    fragment_texels = np.repeat(across.astype(np.complex64), counts)
    fragment_texels *= steps.astype(np.float32)
    fragment_texels += np.repeat((across * first + down * row + base).astype(np.complex64), counts)
    steps += np.repeat(row * size[0] + first, counts)
    return steps, np.repeat(triangle, counts), fragment_texels


def _sampled(level: Array, texels: Array, border: int) -> Array:
    """Return a picture's packed pixels at some texels."""
    padded = np.zeros(len(texels) + -len(texels) % MAP_WIDTH, np.complex64)
    padded[: len(texels)] = texels
    texel_map = padded.view(np.float32).reshape(-1, MAP_WIDTH, 2)
    return packed(cv2.remap(level, texel_map, None, cv2.INTER_LINEAR, borderMode=border))[: len(texels)]


def _inked_cells(layer: DrawLayer, texels: Array, level: Array, border: int, size: Size) -> Array:
    """Return a mask of the frame's squares near where the outline has ink, as where a limb is freed."""
    cells = np.zeros((size[1] // _CELL + 1, size[0] // _CELL + 1), np.uint8)
    starts = layer.surface.triangles.astype(np.int64)
    ends = np.roll(starts, -1, 1)
    keys = np.minimum(starts, ends) * len(layer.surface.points) + np.maximum(starts, ends)
    _, edges, counts = np.unique(keys, return_index=True, return_counts=True)
    outline = edges[counts == 1]
    if not len(outline):
        return cells

    def along_outline(values: Array) -> Array:
        first = values.take(outline)
        return first + _PROBES * (np.roll(values, -1, 1).take(outline) - first)

    probes = _sampled(level, along_outline(texels).ravel(), border).reshape(len(_PROBES), -1)
    points = along_outline((layer.projected[0] + 1j * layer.projected[1])[starts])
    inked = points[:, (probes >= FAINT).any(0)][[0, -1]].T / _CELL
    lines = np.stack([inked.real, inked.imag], 2).clip(-1e6, 1e6).astype(np.int32, order="C")
    return cv2.dilate(cv2.polylines(cells, list(lines), False, 1), None) if len(lines) else cells


def _painted_in_order(
    places: Array, pixels: Array, depths: Array, owners: Array, others: list[PaintedFragments]
) -> list[Patch]:
    """Return the patches for fragments that are in order from the back, and for some other samples.

    `depths` is by triangle. Only the translucent fragments in front of every opaque one are blended.
    """
    is_opaque = pixels >= 255 << 24
    soft = np.flatnonzero((pixels >= 1 << 24) > is_opaque)
    own = PaintedFragments(places[soft], pixels[soft], np.ones(len(soft), np.float32), depths[owners[soft]])
    blended = PaintedFragments(*map(np.concatenate, zip(own, *others, strict=True)))
    dots = Dots(places[is_opaque], pixels[is_opaque])
    nearest = np.empty(
        max(places.max(), blended.places.max(initial=0)) + 1, np.float32
    )  # only what is written is read
    nearest[blended.places] = np.inf
    nearest[dots.places] = depths.take(owners[is_opaque])
    return [dots, *patches_of(blended.only(blended.depth <= nearest[blended.places]))]
