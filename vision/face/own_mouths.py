"""Makes cells of a user's own mouths, from the printed page, any other sheet, or layers."""

from collections.abc import Mapping

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..builder import masks
from ..builder.masks import mask_of
from ..face_records import Mood
from ..images import on_white, shrink
from ..layers.document import ArtLayer
from ..layers.regions import boxes_meet
from .mouth_cells import ORDER, ORIGIN, SIDE, UNIT
from .mouth_page import boxes_in

_LARGEST_SHEET = 1600  # pixels, to which a sheet is scaled down
_FEWEST_ON_SHEET = 6  # Rhubarb's basic shapes, A to F
_FAINTEST_INK = 0.16  # the share of the paper's light that a stroke takes away
_SMALLEST = 0.16  # of the largest mouth's size. Less is a speck


def mouths_on_sheet(picture: Array, name: str) -> dict[str, Array]:
    """Return BGRA cells by shape, from a photo of the page or a picture of mouths in rows."""
    boxes = boxes_in(on_white(picture))
    if boxes is not None:
        cells = {shape: _cut_from_paper(box) for shape, box in boxes.items()}
        return {shape: cell for shape, cell in cells.items() if np.count_nonzero(cell[..., 3]) > UNIT}
    sheet = shrink(picture, _LARGEST_SHEET)
    drawings = _drawings_in_rows(sheet if sheet.shape[2] == 4 else _cut_from_paper(sheet))
    if not _FEWEST_ON_SHEET <= len(drawings) <= len(ORDER):
        raise PuppetryError(
            f"{name} has {len(drawings)} separate drawings, where a sheet of mouths has 6 to 9, in the order "
            "of the printed page. If it is that page, photograph it with all four black squares in view"
        )
    return mouths_of_layers(dict(zip(ORDER, drawings, strict=False)))


def mouths_of_layers(layers: Mapping[str, ArtLayer]) -> dict[str, Array]:
    """Return BGRA cells by shape. Stacked layers keep their places, and others are centred."""
    rest = next(layers[shape] for shape in "XABCDEFGH" if shape in layers)
    is_stacked = all(boxes_meet(_with_margin(rest), layer) for layer in layers.values())
    origins = {}  # in each layer's own pixels
    for shape, layer in layers.items():
        height, width = layer.pixels.shape[:2]
        if is_stacked:
            origins[shape] = complex(rest.left - layer.left, rest.top - layer.top) + _size_of(rest) / 2
        else:  # the jaw drops, and the upper lip stays
            origins[shape] = complex(width / 2, min(height / 2, len(rest.pixels) / 2 + height / 8))
    zoom = 2 * UNIT / rest.pixels.shape[1]
    for shape, layer in layers.items():
        before = origins[shape]
        after = _size_of(layer) - before
        room = SIDE * (1 + 1j) - ORIGIN
        pairs = (
            (ORIGIN.real, before.real),
            (ORIGIN.imag, before.imag),
            (room.real, after.real),
            (room.imag, after.imag),
        )
        zoom = min(zoom, *((limit - 2) / max(reach, 1) for limit, reach in pairs))
    return {shape: _cell_of(layer.pixels, origins[shape], zoom) for shape, layer in layers.items()}


def with_mood(atlas: Array | None, mood: Mood, cells: Mapping[str, Array]) -> Array:
    """Return a picture that has a row of cells for each mood, with one of its rows replaced."""
    result = np.zeros((len(Mood) * SIDE, len(ORDER) * SIDE, 4), np.uint8) if atlas is None else atlas.copy()
    for shape in ORDER:
        cell_in(result, mood, shape)[...] = cells.get(shape, 0)
    return result


def cell_in(atlas: Array, mood: Mood, shape: str) -> Array:
    """Return one cell of such a picture, as a view."""
    top = SIDE * list(Mood).index(mood)
    left = SIDE * ORDER.index(shape)
    return atlas[top : top + SIDE, left : left + SIDE]


def _size_of(layer: ArtLayer) -> complex:
    return complex(*layer.pixels.shape[1::-1])


def _with_margin(layer: ArtLayer) -> ArtLayer:
    """Return a layer's box, taller, since an open mouth may lie wholly below a thin line."""
    margin = layer.pixels.shape[1] // 8
    return ArtLayer(
        "", np.pad(layer.pixels, ((margin, margin), (0, 0), (0, 0))), layer.left, layer.top - margin
    )


def _cell_of(pixels: Array, origin: complex, zoom: float) -> Array:
    """Return a BGRA picture scaled into a cell, with a point of it where the lips meet."""
    size = max(1, round(zoom * pixels.shape[1])), max(1, round(zoom * pixels.shape[0]))
    interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    scaled = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA), size, interpolation=interpolation)
    corner = ORIGIN - zoom * origin
    shift = np.array([[1, 0, round(corner.real)], [0, 1, round(corner.imag)]], float)
    return cv2.cvtColor(cv2.warpAffine(scaled, shift, (SIDE, SIDE)), cv2.COLOR_mRGBA2RGBA)


def _cut_from_paper(photo: Array) -> Array:
    """Return BGRA with the paper round the strokes transparent. What they enclose stays, as teeth do."""
    colour = photo.astype(np.float32)
    reach = max(photo.shape) / 8
    paper = masks.spread(colour, np.ones(photo.shape[:2], np.uint8), reach)
    for _ in range(3):  # each round leaves more of the ink out of the paper's light
        is_paper = (colour / np.maximum(paper, 1)).min(2) > 0.93
        paper = masks.spread(colour, mask_of(is_paper), reach)
    balanced = np.clip(colour / np.maximum(paper, 1), 0, 1)
    darkness = cv2.GaussianBlur(1 - balanced.min(2), (0, 0), 0.7)
    strokes = mask_of(darkness > _FAINTEST_INK)
    gap = max(2, max(photo.shape) / 200)
    closed = masks.fill_holes(masks.grow(strokes, gap))
    # A shadow or the table reaches the edge, and a mouth does not.
    closed -= masks.parts_touching(closed, masks.border_of(closed))
    kept = sum(masks.parts_of(closed, 0.01), np.zeros_like(closed)) if closed.any() else closed
    full = np.percentile(darkness[strokes > 0], 70) if strokes.any() else 1
    alpha = np.clip((darkness - _FAINTEST_INK / 2) / (full - _FAINTEST_INK / 2), 0, 1) * kept
    alpha = np.maximum(alpha, masks.trim(kept, gap + 1.5))
    unmixed = 1 - (1 - balanced) / np.maximum(alpha, 0.3)[..., None]
    return (255 * np.dstack([np.clip(unmixed, 0, 1), alpha])).round().astype(np.uint8)


def _drawings_in_rows(sheet: Array) -> list[ArtLayer]:
    """Return the separate drawings on a BGRA sheet, in reading order."""
    drawn = mask_of(sheet[..., 3] > 24)
    if not drawn.any():
        return []
    # A lip's crease belongs to the mouth beside it.
    largest = masks.longest_side(masks.largest_part(drawn))
    drawings = []
    for part in masks.parts_of(masks.grow(drawn, 0.08 * largest), 0):
        if masks.longest_side(part & drawn) > _SMALLEST * largest:
            rows, columns = masks.window_round(part & drawn, 0)
            pixels = sheet[rows, columns].copy()
            pixels[..., 3] *= part[rows, columns]
            drawings.append(ArtLayer("", pixels, columns.start, rows.start))
    ordered: list[ArtLayer] = []
    drawings.sort(key=_middle_row)
    while drawings:
        row = [one for one in drawings if _middle_row(one) < _middle_row(drawings[0]) + 0.5 * largest]
        ordered += sorted(row, key=lambda one: one.left)
        drawings = drawings[len(row) :]
    return ordered


def _middle_row(layer: ArtLayer) -> float:
    return layer.top + len(layer.pixels) / 2
