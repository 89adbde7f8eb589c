"""The large picture on which a face is marked. It comes closer once the mouth is known."""

import cv2
import numpy as np

from ...common.arrays import Array, Point
from .marking import MarkedFace

_BACKGROUND = (150, 130, 115)  # BGR, on which both white and black lines show
_MOUTH = (60, 160, 255)
_EYE = (90, 220, 70)
_MOUTHS_ACROSS = 7  # how much is shown round the mouth, in its own widths


class FacePreview:
    """A square view of a marked face, `side` pixels across."""

    def __init__(self, face: MarkedFace, side: int) -> None:
        self._face = face
        self._side = side
        height, width = face.art.shape[:2]
        self._extent = 1.06 * max(height, width)
        self._middle = complex(width, height) / 2
        if face.marks:
            mouth = face.marks[0].feature
            extent = max(_MOUTHS_ACROSS * abs(mouth.span), 0.4 * self._extent)
            if extent < self._extent:
                leeway = (self._extent - extent) / 2
                shift = mouth.centre - 0.1j * extent - self._middle
                self._middle += complex(*np.clip([shift.real, shift.imag], -leeway, leeway))
                self._extent = extent

    def pixel(self, fractions: Point) -> complex:
        """Return the art's pixel at a place in the view, in fractions from its top left."""
        return self._middle + self._extent * (complex(*fractions) - (0.5 + 0.5j))

    def fractions(self, pixel: complex) -> Point:
        """Undo `pixel`."""
        place = (pixel - self._middle) / self._extent + (0.5 + 0.5j)
        return place.real, place.imag

    def picture(self) -> Array:
        """Return the view as BGR, with a line round each feature."""
        zoom = self._side / self._extent
        corner = self._side * np.array(self.fractions(0j))
        art = cv2.GaussianBlur(self._face.art, (0, 0), max(0.35 / zoom, 0.1))
        art = cv2.warpAffine(art, np.c_[zoom * np.eye(2), corner], (self._side, self._side))
        alpha = art[..., 3].astype(np.float32) / 255
        background = np.full((self._side, self._side, 3), _BACKGROUND, np.uint8)
        picture = cv2.blendLinear(np.ascontiguousarray(art[..., :3]), background, alpha, 1 - alpha)
        turn = np.linspace(0, 2 * np.pi, 32)
        for feature in self._face.features:
            oval = feature.centre + feature.span * (0.5 * np.cos(turn) + 0.2j * np.sin(turn))
            line = [self.fractions(point) for point in feature.outline or oval]
            points = (self._side * np.array(line)).round().astype(np.int32)
            for colour, width in (((20, 20, 20), 4), (_EYE if feature.is_eye else _MOUTH, 2)):
                cv2.polylines(picture, [points], True, colour, width, cv2.LINE_AA)
        return picture
