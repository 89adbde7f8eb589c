"""The page that a mouth set is drawn on: printing it, and finding its boxes in a photo."""

import base64

import cv2
import numpy as np

from ...common.arrays import Array
from ..face_records import SOUNDS, Mood, MouthStyle
from ..images import encode_png, shrink
from . import mouth_cells
from .mouth_cells import ORDER
from .stock_mouths import fitted_pen, stock_mouth

# In millimetres. It fits both A4 and US Letter.
_WIDTH = 210
_HEIGHT = 279
_BOX = 52
_MARKER = 14
_BOXES = {shape: complex(18 + 61 * (index % 3), 52 + 70 * (index // 3)) for index, shape in enumerate(ORDER)}
_MARKERS = (14 + 12j, 182 + 12j, 182 + 252j, 14 + 252j)  # the top left corner of each, by its id
_DICTIONARY = cv2.aruco.DICT_4X4_50
_LARGEST_SEARCHED = 2000  # pixels
_INSTRUCTIONS = (
    "Draw a mouth in each box, clear of its frame. Only Rest and EH are needed.",
    "The ticks show where the lips meet, and how wide the mouth is at rest.",
    "Photograph the whole page, with its four black squares, and press Load Mouths.",
)


def page_svg() -> str:
    """Return the page as SVG."""
    size = f'width="{_WIDTH}mm" height="{_HEIGHT}mm" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">',
        f'<text x="{_WIDTH / 2:g}" y="17" font-size="7" text-anchor="middle">Mouths</text>',
    ]
    for index, line in enumerate(_INSTRUCTIONS):
        place = f'x="{_WIDTH / 2:g}" y="{23 + 4.5 * index:g}"'
        elements.append(f'<text {place} font-size="3.3" text-anchor="middle">{line}</text>')
    for marker_id, corner in enumerate(_MARKERS):
        elements.append(_marker_element(marker_id, corner))
    for shape, corner in _BOXES.items():
        elements += _box_elements(shape, corner)
    return "\n".join([*elements, "</svg>\n"])


def _marker_element(marker_id: int, corner: complex) -> str:
    """Return a square code as one path, so that no hairline shows between its bits."""
    bits = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(_DICTIONARY), marker_id, 6)
    squares = "".join(f"M{column} {row}h1v1h-1z" for row, column in np.argwhere(bits == 0))
    return (
        f'<path transform="translate({corner.real:g} {corner.imag:g}) scale({_MARKER / 6:g})" d="{squares}"/>'
    )


def _box_elements(shape: str, corner: complex) -> list[str]:
    """Return one box, with its name, an example and its ticks, which all lie outside it."""
    left = corner.real
    top = corner.imag
    unit = _BOX * mouth_cells.UNIT / mouth_cells.SIDE
    origin = corner + _BOX * mouth_cells.ORIGIN / mouth_cells.SIDE
    lines = f"M{left - 1:g} {top - 1:g}h{_BOX + 2}v{_BOX + 2}h{-_BOX - 2}z"
    lines += "".join(f"M{x:g} {origin.imag:g}h2" for x in (left - 3, left + _BOX + 1))
    lines += "".join(f"M{origin.real + side * unit:g} {top + _BOX + 1:g}v2" for side in (-1, 1))
    example = stock_mouth(shape, Mood.HAPPY, fitted_pen(MouthStyle.CLEAN, (60, 60, 60), 0))
    data = base64.b64encode(encode_png(example[80:240, 48:272])).decode()
    place = f'x="{left + _BOX - 17:g}" y="{top - 11.5:g}" width="16.8" height="12"'
    return [
        f'<path d="{lines}" fill="none" stroke="#888" stroke-width="0.3"/>',
        f'<text x="{left:g}" y="{top - 3:g}" font-size="4.5">{SOUNDS[shape]}</text>',
        f'<image {place} href="data:image/png;base64,{data}"/>',
    ]


def boxes_in(photo: Array) -> dict[str, Array] | None:
    """Return what is in each box of the page in a BGR photo, as cells by shape, or None with no page."""
    small = shrink(photo, _LARGEST_SEARCHED)
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(_DICTIONARY), parameters)
    corners, ids, _ = detector.detectMarkers(small)
    found = {} if ids is None else dict(zip(ids.ravel().tolist(), corners, strict=True))
    marker_ids = [marker_id for marker_id in found if marker_id < len(_MARKERS)]
    if len(marker_ids) < 3:
        return None
    on_page = np.concatenate(
        [_MARKERS[index] + _MARKER * np.array([0, 1, 1 + 1j, 1j]) for index in marker_ids]
    )
    in_photo = np.concatenate([found[index].reshape(4, 2) for index in marker_ids])
    to_photo, _ = cv2.findHomography(np.c_[on_page.real, on_page.imag], in_photo)
    step = _BOX / mouth_cells.SIDE
    return {
        shape: cv2.warpPerspective(
            small,
            to_photo @ np.array([[step, 0, corner.real], [0, step, corner.imag], [0, 0, 1]]),
            (mouth_cells.SIDE, mouth_cells.SIDE),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for shape, corner in _BOXES.items()
    }
