"""Decides what the drawings in a picture are on: pieces of paper, one page, or a coloured background."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import backdrop, doubts, masks, paper
from .edges import soft_matte
from .masks import mask_of

SEARCH_SIZE = 1280  # the paper is looked for at this size
_BOX_MARGIN = 0.12  # of a box's size. What lies round a box shows what the background is


class Shape(StrEnum):
    """The outline that the matte follows: the drawing's or the paper's."""

    DRAWING = "DRAWING"
    PAPER = "PAPER"  # for art cut along its outline, printed to the edge, or with its own alpha


@dataclass(frozen=True)
class FoundSheet:
    """A piece of paper, or the whole picture where it has no edge."""

    matte: Array  # at the size at which it was found, or any other
    shape: Shape
    doubt: str = ""


def find_sheets(picture: Array, table: Array | None, boxed: Array | None) -> list[FoundSheet]:
    """Return the pieces of paper in a BGR picture, or round the matte `boxed`. An empty table has none."""
    if boxed is None:
        photo = shrink(picture, SEARCH_SIZE)
        has_table = table is not None and table.shape[:2] == picture.shape[:2]
        papers = (
            paper.papers_on_table(photo, shrink(table, SEARCH_SIZE))
            if table is not None and has_table
            else None
        )
        return _sheets_in(photo, None) if papers is None else [_sheet_of(photo, one) for one in papers]
    window = masks.window_round(boxed, _BOX_MARGIN)
    photo = shrink(picture[window], SEARCH_SIZE)
    sheets = []
    for sheet in _sheets_in(photo, mask_of(resize_like(boxed[window], photo) > 127)):
        matte = np.zeros_like(boxed)
        matte[window] = resize_like(sheet.matte, boxed[window])
        sheets.append(FoundSheet(matte, sheet.shape, sheet.doubt))
    return sheets


def _sheets_in(photo: Array, box: Array | None) -> list[FoundSheet]:
    """Return the sheets in a photo of which there is no empty table. `box` is a mask, if there is one."""
    whole = np.full(photo.shape[:2], 255, np.uint8)
    papers = paper.papers_in(photo)
    is_plain = backdrop.is_plain(photo)
    if not papers and (is_plain or paper.is_page(photo)):
        return [FoundSheet(whole, Shape.DRAWING)]
    if box is None and not papers:
        return [FoundSheet(whole, Shape.PAPER, doubts.NO_PAPER)]
    if box is None:
        doubt = doubts.CLUTTER if _is_cluttered(photo, papers) else ""
        return [_sheet_of(photo, one, doubt) for one in papers]
    if (
        papers
        and masks.solidity(papers[0]) > 0.9
        and masks.longest_side(papers[0]) > 0.6 * masks.longest_side(box)
    ):
        return [_sheet_of(photo, papers[0])]
    # In a box, a white shape is a cutout only if there is no more to the figure.
    figure = backdrop.foreground(photo, box)
    if papers and np.count_nonzero(figure > masks.grow(papers[0], 4)) < 0.1 * cv2.countNonZero(papers[0]):
        return [_sheet_of(photo, papers[0])]
    if is_plain:
        return [FoundSheet(whole, Shape.DRAWING)]
    return [
        FoundSheet(soft_matte(figure, figure) if figure.any() else whole, Shape.PAPER, doubts.BUSY_BACKGROUND)
    ]


def _sheet_of(photo: Array, mask: Array, doubt: str = "") -> FoundSheet:
    has_margin = paper.runs_off_picture(mask) or paper.has_margin(photo, mask)
    return FoundSheet(soft_matte(mask, mask), Shape.DRAWING if has_margin else Shape.PAPER, doubt)


def _is_cluttered(photo: Array, papers: list[Array]) -> bool:
    """Return whether most of a photo's bold edges are off the paper, so that it may be the wrong thing."""
    grey = cv2.cvtColor(shrink(photo, 320), cv2.COLOR_BGR2GRAY)
    is_bold = masks.slope_of(cv2.GaussianBlur(grey, (0, 0), 0.8)) > 10
    on_paper = masks.grow(resize_like(np.maximum.reduce(papers), grey), 4) > 0
    return bool(
        np.count_nonzero(is_bold & ~on_paper) > max(np.count_nonzero(is_bold & on_paper), 0.02 * grey.size)
    )
