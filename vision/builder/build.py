"""Builds a cutout from a photo, a scan or a picture with alpha."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..images import on_white, resize_like, shrink
from ..records import Cutout
from . import masks, paper
from .character import character
from .ink import ink_strength
from .masks import mask_of

LARGEST_ART = 2048  # pixels along a stored puppet's longest side
SEARCH_SIZE = 1280  # the paper is looked for at this size
INK_SIZE = 560  # and the ink at this one
DEFAULT_THRESHOLD = 0.5


class Shape(StrEnum):
    """The outline that the matte follows: the drawing's or the paper's."""

    DRAWING = "DRAWING"
    PAPER = "PAPER"  # for art cut along its outline, printed to the edge, or with its own alpha


@dataclass(frozen=True)
class BuiltPuppet:
    """A new cutout, and where it lies in the picture that it was built from."""

    cutout: Cutout
    shape: Shape
    window: tuple[slice, slice]  # the rows and columns of the picture that the cutout holds
    picture_shape: tuple[int, ...]  # height, width
    has_alpha: bool = False

    @property
    def from_picture(self) -> tuple[float, complex]:
        """The gain and shift that take a pixel of the picture to one of the cutout."""
        rows, columns = self.window
        gain = self.cutout.photo.shape[1] / (columns.stop - columns.start)
        return gain, gain * complex(0.5 - columns.start, 0.5 - rows.start) - complex(0.5, 0.5)

    def matte_in_picture(self) -> Array:
        """Return the matte at its place in the whole picture, (height, width) from 0 to 255."""
        matte = np.zeros(self.picture_shape, np.uint8)
        matte[self.window] = resize_like(self.cutout.matte, matte[self.window])
        return matte


def build(picture: Array, table: Array | None = None, name: str = "the picture") -> BuiltPuppet:
    """Cut out the drawing in a BGR or BGRA picture. `table` is the same view without it, if there is one."""
    if min(picture.shape[:2]) < 24:
        raise PuppetryError(
            f"No drawing was found in {name}: it is only {picture.shape[1]} by {picture.shape[0]} pixels"
        )
    sheet, shape = _find_sheet(picture, table)
    if not sheet.any():
        cause = "is transparent" if picture.shape[2] == 4 else "shows only the empty table"
        raise PuppetryError(f"No drawing was found in {name}: it {cause}")
    window = masks.window_round(sheet, 0.08)
    photo = shrink(on_white(picture[window]), LARGEST_ART)
    sheet = resize_like(sheet[window], photo)
    matte = cut_matte(photo, sheet, shape, DEFAULT_THRESHOLD)
    if not matte.any():
        raise PuppetryError(
            f"No drawing was found in {name}: the paper looks blank. Use a darker pen or more light"
        )
    if _outline_was_missed(sheet, matte):
        matte = sheet.copy()
        shape = Shape.PAPER
    has_alpha = picture.shape[2] == 4
    return BuiltPuppet(Cutout(photo, sheet, matte), shape, window, picture.shape[:2], has_alpha)


def _find_sheet(picture: Array, table: Array | None) -> tuple[Array, Shape]:
    """Return the paper's matte, all 0 if the table is empty, and the shape to cut the puppet to."""
    if picture.shape[2] == 4:
        return np.ascontiguousarray(picture[..., 3]), Shape.PAPER
    photo = shrink(picture, SEARCH_SIZE)
    sheet = None
    if table is not None and table.shape[:2] == picture.shape[:2]:
        sheet = paper.paper_on_table(photo, shrink(table, SEARCH_SIZE))
        if sheet is not None and not sheet.any():
            return sheet, Shape.DRAWING
    if sheet is None:
        sheet = paper.paper_by_brightness(photo)
    if sheet is None:
        shape = Shape.DRAWING if paper.is_page(photo) else Shape.PAPER
        return np.full(picture.shape[:2], 255, np.uint8), shape
    shape = Shape.DRAWING if paper.has_margin(photo, sheet) else Shape.PAPER
    return soft_matte(sheet, picture), shape


def _outline_was_missed(sheet: Array, matte: Array) -> bool:
    """Return whether the paper is cut to a shape but little was found on it, so its edge is the guide."""
    area = cv2.countNonZero(sheet)
    return bool(cv2.countNonZero(matte) < 0.2 * area and area < 0.92 * cv2.countNonZero(masks.hull(sheet)))


def cut_matte(photo: Array, sheet: Array, shape: Shape, threshold: float) -> Array:
    """Return the drawing's matte, 0 to 255, for a cutout's photo and paper. It is all 0 if that is blank."""
    if shape == Shape.PAPER:
        return sheet.copy()
    strength, inside = measure_ink(photo, sheet, threshold)
    figure = character(strength, inside)
    if masks.longest_side(figure) < 0.08 * masks.longest_side(inside):  # dust
        return np.zeros_like(sheet)
    return soft_matte(figure, photo)


def measure_ink(photo: Array, sheet: Array, threshold: float) -> tuple[Array, Array]:
    """Return the ink's strength, and a mask of the paper clear of its edge, at a working size.

    `threshold` runs from 0, which keeps the faintest marks, to 1.
    """
    small = shrink(photo, INK_SIZE)
    zoom = 2 if max(small.shape) < 180 else 1  # or the margin and the lines would be a pixel or two wide
    small = cv2.resize(small, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    margin = 2.5 if zoom == 1 else 3.5  # pixels
    inside = masks.trim(mask_of(resize_like(sheet, small) > 127), margin)
    if inside.sum() < 100:
        return np.zeros(inside.shape, np.float32), inside
    return ink_strength(small, inside) / 6 ** (2 * threshold - 1), inside


def soft_matte(mask: Array, like: Array) -> Array:
    """Turn a mask into a matte from 0 to 255 at the size of `like`, with an edge about a pixel wide."""
    smooth = resize_like(cv2.GaussianBlur(mask * np.uint8(255), (0, 0), 0.7), like)
    steepness = 1.5 * max(1, like.shape[0] / mask.shape[0])
    return cv2.addWeighted(smooth, steepness, smooth, 0, 127.5 - 115 * steepness)
