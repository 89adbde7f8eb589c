"""A puppet's art as the scissors have left it: a body, and the pieces that hang from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...common.arrays import Array, Point
from . import masks
from .masks import mask_of
from .scissors import cut_piece

_MARGIN = 0.12  # of the art's size. The preview has room to draw round it
_BACKGROUND = (150, 130, 115)  # BGR, on which both white and black lines show
_OUTLINES = ((90, 240, 110), (60, 160, 255), (240, 120, 240), (250, 220, 80))


@dataclass(frozen=True)
class CutPart:
    """The body, or one piece."""

    art: Array  # BGRA, at the size of the whole art
    parent: int = -1  # the index of the part that it hangs from
    pin: complex = 0j  # a pixel, as x + iy


@dataclass(frozen=True)
class CutFigure:
    """The parts from back to front. The body is first."""

    parts: tuple[CutPart, ...]

    @staticmethod
    def whole(art: Array) -> "CutFigure":
        """Return BGRA art that has not been cut yet."""
        return CutFigure((CutPart(art),))

    def cut_along(self, loop: Sequence[Point]) -> "CutFigure":
        """Return the figure with one more piece, cut from the part that a loop mostly holds.

        The loop is in fractions of the preview.
        """
        height, width = self.parts[0].art.shape[:2]
        margin = _MARGIN * max(height, width)
        fractions = np.array(loop)
        pixels = fractions * (width + 2 * margin, height + 2 * margin) - margin - 0.5
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [pixels.round().astype(np.int32)], 1)
        owners = self._owners()
        counts = np.bincount(owners[(inside > 0) & (owners >= 0)], minlength=len(self.parts))
        totals = np.bincount(owners[owners >= 0], minlength=len(self.parts))
        # A piece that lies wholly in the loop, as a hand does in an arm's, only goes along.
        index = int(np.where((counts > 0.95 * totals) & (counts < counts.sum()), 0, counts).argmax())
        cut = cut_piece(self.parts[index].art, pixels @ [1, 1j])
        parts = [*self.parts, CutPart(cut.piece, index, cut.pin)]
        parts[index] = replace(parts[index], art=cut.rest)
        if (
            index
            and not cut.rest[masks.nearest_pixel(inside, parts[index].pin)][3]
            and inside[masks.nearest_pixel(inside, parts[index].pin)]
        ):
            # The loop was round the end that is pinned, so that end stays the parent.
            parts[index] = replace(parts[index], art=cut.piece)
            parts[-1] = CutPart(cut.rest, index, cut.pin)
        for other, part in enumerate(self.parts):
            pixel = masks.nearest_pixel(inside, part.pin)
            is_on_new_piece = parts[-1].art[pixel][3] > 0 and counts[other] > 0.5 * totals[other]
            if part.parent == index and is_on_new_piece:
                parts[other] = replace(part, parent=len(parts) - 1)
        return CutFigure(tuple(parts))

    def back_to_front(self, index: int = 0) -> list[int]:
        """Return the indices of a part and all that hangs from it. A piece is in front of its parent."""
        limbs = [other for other, part in enumerate(self.parts) if part.parent == index]
        return [index, *(piece for limb in limbs for piece in self.back_to_front(limb))]

    def part_at(self, pixel: complex) -> int:
        """Return the index of the part that shows at a pixel, which is the body's where none does."""
        owners = self._owners()
        return max(0, int(owners[masks.nearest_pixel(owners, pixel)]))

    def _owners(self) -> Array:
        """Return the index of the part that shows at each pixel, or -1."""
        owners = np.full(self.parts[0].art.shape[:2], -1)
        for index in self.back_to_front():
            owners[self.parts[index].art[..., 3] > 16] = index
        return owners

    def preview(self, longest: int) -> Array:
        """Return a BGR picture of the figure, `longest` pixels a side, with each piece's outline and pin."""
        height, width = self.parts[0].art.shape[:2]
        margin = _MARGIN * max(height, width)
        zoom = longest / (max(height, width) + 2 * margin)
        size = round(zoom * (width + 2 * margin)), round(zoom * (height + 2 * margin))
        shift = np.array([[1, 0, zoom * margin], [0, 1, zoom * margin]])
        picture = np.full((size[1], size[0], 3), _BACKGROUND, np.uint8)
        interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
        for index in self.back_to_front():
            art = cv2.resize(self.parts[index].art, None, fx=zoom, fy=zoom, interpolation=interpolation)
            art = cv2.warpAffine(art, shift, size)
            alpha = art[..., 3].astype(np.float32) / 255
            picture = cv2.blendLinear(np.ascontiguousarray(art[..., :3]), picture, alpha, 1 - alpha)
            if index:
                outlines = masks.outlines(masks.grow(mask_of(alpha > 0.1), 1))
                cv2.drawContours(picture, outlines, -1, _OUTLINES[index % len(_OUTLINES)], 2, cv2.LINE_AA)
        for part in self.parts[1:]:
            pin = zoom * (part.pin + complex(margin, margin))
            for radius, colour in ((8, (20, 20, 20)), (6, (60, 160, 255))):
                cv2.circle(
                    picture, (round(pin.real), round(pin.imag)), radius, colour, cv2.FILLED, cv2.LINE_AA
                )
        return picture
