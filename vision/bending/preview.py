"""The picture on which a skeleton is edited."""

import cv2
import numpy as np

from ...common.arrays import Array, Point
from ..skeleton_records import ChainKind, Skeleton
from .editing import JointIndex
from .skin import skin_of

_MARGIN = 0.08  # of the art's size
_BACKGROUND = (150, 130, 115)  # BGR, on which both white and black lines show
_UNUSED = (170, 170, 170)
_DARK = (20, 20, 20)
_COLOURS = {
    ChainKind.TRUNK: (60, 220, 250),
    ChainKind.HEAD: (230, 130, 240),
    ChainKind.EXTRA: (110, 230, 100),
}
_LEFT = (60, 130, 255)  # as on the doll
_RIGHT = (255, 180, 90)
_TINT = 0.3


class SkeletonPreview:
    """Draws BGRA art with a skeleton that is in its pixels."""

    def __init__(self, art: Array, longest: int) -> None:
        self._art = art
        height, width = art.shape[:2]
        self.size = float(max(height, width))
        self._margin = _MARGIN * self.size
        self._zoom = longest / (self.size + 2 * self._margin)
        self._shape = (
            round(self._zoom * (width + 2 * self._margin)),
            round(self._zoom * (height + 2 * self._margin)),
        )
        interpolation = cv2.INTER_AREA if self._zoom < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(art, None, fx=self._zoom, fy=self._zoom, interpolation=interpolation)
        shift = self._zoom * self._margin
        placed = cv2.warpAffine(scaled, np.array([[1, 0, shift], [0, 1, shift]]), self._shape)
        alpha = placed[..., 3].astype(np.float32) / 255
        background = np.full((*placed.shape[:2], 3), _BACKGROUND, np.uint8)
        self._plain = cv2.blendLinear(np.ascontiguousarray(placed[..., :3]), background, alpha, 1 - alpha)
        self._with_mesh = self._plain

    def pixel(self, fractions: Point) -> complex:
        """Convert a place on the preview to a pixel of the art. One beside it comes to its edge."""
        x, y = np.clip(fractions, 0, 1) * self._shape / self._zoom - self._margin - 0.5
        return complex(x, y)

    def fractions(self, pixel: complex) -> Point:
        """Undo `pixel`."""
        x, y = (np.array([pixel.real, pixel.imag]) + 0.5 + self._margin) * self._zoom / self._shape
        return float(x), float(y)

    def show_mesh(self, skeleton: Skeleton) -> None:
        """Tint what each of a skeleton's chains moves, and draw the edges of its mesh."""
        skin = skin_of(self._art, skeleton)
        corners = self._places(skin.points)[skin.triangles]
        tinted = self._plain.copy()
        for triangle, chain in zip(corners, skin.chains.tolist(), strict=True):
            cv2.fillConvexPoly(tinted, triangle, _colour_of(skeleton, chain))
        cv2.polylines(tinted, list(corners), True, _DARK, 1, cv2.LINE_AA)
        self._with_mesh = cv2.addWeighted(tinted, _TINT, self._plain, 1 - _TINT, 0)

    def picture(self, skeleton: Skeleton, chosen: JointIndex | None, stroke: Array | None = None) -> Array:
        """Return the BGR preview with a skeleton's bones and joints, and any stroke that is being drawn."""
        picture = self._with_mesh.copy()
        for index, chain in enumerate(skeleton.chains):
            colour = _colour_of(skeleton, index) if chain.is_used else _UNUSED
            places = self._places(np.array(chain.joints))
            for shade, width in ((_DARK, 5), (colour, 2)):
                cv2.polylines(picture, [places], False, shade, width, cv2.LINE_AA)
            for joint, place in enumerate(places.tolist()):
                rings = ((10, (255, 255, 255)),) if chosen == (index, joint) else ()
                for radius, shade in (*rings, (7, _DARK), (5, colour)):
                    cv2.circle(picture, place, radius, shade, cv2.FILLED, cv2.LINE_AA)
        if stroke is not None:
            cv2.polylines(picture, [self._places(stroke)], False, _COLOURS[ChainKind.EXTRA], 3, cv2.LINE_AA)
        return picture

    def _places(self, pixels: Array) -> Array:
        places = (np.c_[pixels.real, pixels.imag] + 0.5 + self._margin) * self._zoom - 0.5
        return places.round().astype(np.int32)


def _colour_of(skeleton: Skeleton, index: int) -> tuple[int, int, int]:
    chain = skeleton.chains[index]
    return _COLOURS.get(chain.kind, _LEFT if chain.bones[0].endswith(".L") else _RIGHT)
