"""One sheet of paper in a photo, with its ruling, light and ink worked out once for all its drawings."""

from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from . import backdrop, edges, light, masks
from .character import character, marks
from .grouping import drawings_among
from .ink import ink_strength
from .masks import mask_of
from .ruling import without_ruling

INK_SIZE = 560  # the ink is looked for at this size
FINE_INK_SIZE = 900  # or at this one, where the lines are too thin for that
_EDGE_SIZE = 2400  # the matte's edge in a larger photo is found at half its size
DEFAULT_THRESHOLD = 0.5


class Page:
    """A sheet in a photo. Its masks have the ink's working size, and hold only `window` of the photo."""

    def __init__(
        self, photo: Array, paper: Array, threshold: float = DEFAULT_THRESHOLD, removes_ruling: bool = True
    ) -> None:
        """Take a BGR photo and its paper's matte. `threshold` runs from 0, for the faintest marks, to 1."""
        self.photo = photo
        self.paper = paper
        self.window = masks.window_round(paper, 0.08)
        self._threshold = threshold
        self._removes_ruling = removes_ruling

    @cached_property
    def clean(self) -> Array:
        """The photo's window, without any ruling."""
        crop = self.photo[self.window]
        return without_ruling(crop, mask_of(self.paper[self.window] > 127)) if self._removes_ruling else crop

    @cached_property
    def _medium(self) -> Array:
        longest = max(self.clean.shape)
        return self.clean if longest <= _EDGE_SIZE else shrink(self.clean, min(longest // 2, _EDGE_SIZE))

    @cached_property
    def small(self) -> Array:
        """The same at the working size."""
        small = shrink(self._medium, FINE_INK_SIZE if self._has_thin_lines() else INK_SIZE)
        return cv2.resize(small, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) if self.is_tiny else small

    def _has_thin_lines(self) -> bool:
        """Return whether the smaller working size would blur away much of the lines' darkness."""
        if max(self.clean.shape) < FINE_INK_SIZE:
            return False
        fine = shrink(masks.least_channel(self._medium), FINE_INK_SIZE)
        blurred = cv2.GaussianBlur(fine, (0, 0), 1.2)
        square = np.ones((15, 15), np.uint8)
        lines, blurred_lines = (cv2.morphologyEx(one, cv2.MORPH_BLACKHAT, square) for one in (fine, blurred))
        is_line = (lines > 25) & (
            masks.trim(mask_of(resize_like(self.paper[self.window], fine) > 127), 8) > 0
        )
        return bool(is_line.any() and np.mean(blurred_lines[is_line] < 0.6 * lines[is_line]) > 0.3)

    @property
    def is_tiny(self) -> bool:
        """Whether the sheet has so few pixels that its margin and its lines are only one or two wide."""
        return max(self.clean.shape) < 180

    @cached_property
    def inside(self) -> Array:
        """A mask of the paper, clear of its edge."""
        return masks.trim(self.reduced(self.paper), 3.5 if self.is_tiny else 2.5)

    @cached_property
    def is_coloured(self) -> bool:
        """Whether the paper is too dark or colourful to be white paper in any light."""
        return bool(self.inside.any()) and backdrop.is_coloured(self.small, self.inside)

    @cached_property
    def _brightness(self) -> Array:
        return light.paper_brightness(self.small, self.inside)

    @cached_property
    def _plain_strength(self) -> Array:
        if cv2.countNonZero(self.inside) < 100:
            return np.zeros(self.inside.shape, np.float32)
        if self.is_coloured:
            return backdrop.contrast_strength(self.small, self.inside)
        return ink_strength(self.small, self.inside, self._brightness)

    @cached_property
    def strength(self) -> Array:
        """A float map that is over 1 where there is surely ink."""
        return self._plain_strength / 6 ** (2 * self._threshold - 1)

    @cached_property
    def marks(self) -> Array:
        """A mask of the drawn pixels."""
        return marks(self.strength, self.inside)

    @cached_property
    def _white(self) -> Array:
        drawn = marks(self._plain_strength, self.inside) | mask_of(self._plain_strength > 1)
        return light.paper_colour(self.small, self._brightness, self.inside, drawn)

    @cached_property
    def _tinted(self) -> Array:
        return light.tinted(self.small, self._white) & masks.trim(self.inside, 3)

    @cached_property
    def _balanced(self) -> Array:
        return light.balanced(self.clean, self._white)

    @cached_property
    def _balanced_medium(self) -> Array:
        return self._balanced if self._medium is self.clean else light.balanced(self._medium, self._white)

    def reduced(self, matte: Array) -> Array:
        """Return a matte of the whole photo as a mask at the working size."""
        return mask_of(resize_like(matte[self.window], self.small) > 127)

    def enlarged(self, mask: Array) -> Array:
        """Return a mask at the working size as a soft matte of the whole photo."""
        matte = np.zeros_like(self.paper)
        matte[self.window] = edges.soft_matte(mask, self.clean)
        return matte

    @property
    def is_cut_out(self) -> bool:
        """Whether the paper is cut round one drawing, in however many pieces its ink is."""
        if not self.inside.any():
            return False
        _, (width, height), _ = cv2.minAreaRect(np.vstack(masks.outlines(self.inside)))
        is_torn_page = cv2.countNonZero(self.inside) > 0.75 * width * height and max(width, height) > 400
        return masks.solidity(self.inside) < 0.9 and not is_torn_page

    def drawings(self, within: Array | None = None) -> list[Array]:
        """Return a mask of each drawing's marks, on the sheet or in a mask of it. The heaviest is first."""
        drawn = self.marks if within is None else self.marks & within
        found = drawings_among(drawn, self.strength, self.inside)
        is_dust = not found or masks.longest_side(found[0]) < 0.08 * masks.longest_side(self.inside)
        if is_dust:
            return []
        return [np.maximum.reduce(found)] if self.is_tiny or self.is_cut_out else found

    def _pale_fills(self, drawing: Array) -> Array:
        """Return a mask of the colouring among a drawing's marks that is too pale to be sure of elsewhere."""
        if self.is_coloured:
            return np.zeros_like(drawing)
        # The colour of a line also bleeds a little way from it.
        fills = self._tinted & masks.hull(drawing) & (1 - masks.grow(drawing, 2))
        wide = masks.parts_touching(fills, masks.trim(fills, max(7, 0.025 * masks.longest_side(drawing))))
        return masks.grow(wide, 3) & masks.hull(drawing) if wide.any() else wide

    def matte_of(self, drawings: list[Array]) -> Array:
        """Return the matte, at the whole photo's size, of all that some drawings enclose."""
        figure = np.zeros_like(self.inside)
        for drawing in drawings:
            figure |= character(drawing | self._pale_fills(drawing), self.strength, self.inside)
        if self.is_coloured or not figure.any():
            return self.enlarged(figure)
        blur = edges.edge_width(self.small, figure)
        reach = np.clip(1.3 * blur, 3, 9) * self._medium.shape[0] / self.small.shape[0]
        trimmed = edges.trimmed_to_ink(edges.soft_matte(figure, self._medium), self._balanced_medium, reach)
        matte = np.zeros_like(self.paper)
        matte[self.window] = resize_like(trimmed, self.clean)
        return matte

    def shown(self, white_balance: bool, window: tuple[slice, slice]) -> Array:
        """Return some rows and columns of the photo without the ruling, and if asked, with white paper."""
        is_balanced = white_balance and cv2.countNonZero(self.inside) >= 100
        rows, columns = (
            slice(*span.indices(side)) for span, side in zip(window, self.paper.shape, strict=True)
        )
        window = rows, columns
        shared = _within(self.window, window)
        picture = self.photo[window].copy()
        if is_balanced and picture[shared].size < picture.size:
            # What is painted back from beyond the sheet has the sheet's usual light.
            white = np.median(self._white[self.inside > 0][::9], axis=0)
            picture = light.balanced(picture, np.tile(white, (2, 2, 1)))
        picture[shared] = (self._balanced if is_balanced else self.clean)[_within(window, self.window)]
        return picture


def _within(window: tuple[slice, slice], outer: tuple[slice, slice]) -> tuple[slice, ...]:
    """Return the rows and columns of a window that lie in another, counted from that one's corner."""
    return tuple(
        slice(max(span.start - outer_span.start, 0), max(span.stop - outer_span.start, 0))
        for span, outer_span in zip(window, outer, strict=True)
    )
