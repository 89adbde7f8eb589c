"""Turning a camera's picture into an upright view of the table from above."""

import cv2
import numpy as np

from ..common.arrays import Array, Size
from ..common.errors import PuppetryError
from .records import View

_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


def apply_view(picture: Array, view: View) -> Array:
    """Return a picture turned, mirrored and, if the view has corners, straightened to a rectangle."""
    if turns := view.quarter_turns % 4:
        picture = cv2.rotate(picture, _TURNS[turns])
    if view.mirror:
        picture = cv2.flip(picture, 1)
    if view.corners is None:
        return picture
    size = picture.shape[1], picture.shape[0]
    corners = np.array(view.corners) * size - 0.5
    check_corners(corners)
    aspect = view.aspect or table_aspect(corners, size)
    height = np.sqrt(cv2.contourArea(corners.astype(np.float32)) / aspect)
    # Even sides, since the stage takes its shape from them and H.264 allows no other.
    width = 2 * max(16, round(height * aspect / 2))
    height = 2 * max(16, round(height / 2))
    rectangle = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), rectangle)
    return cv2.warpPerspective(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def check_corners(corners: Array) -> None:
    """Raise unless the points, (4, 2) with y down, go clockwise round a convex shape."""
    sides = np.roll(corners, -1, axis=0) - corners
    following = np.roll(sides, -1, axis=0)
    if len(corners) != 4 or (_cross_products(sides, following) <= 0).any():
        raise PuppetryError("The table's four corners must go round clockwise, without crossing")


def _cross_products(first: Array, second: Array) -> Array:
    """Return the cross products, (N,), of two sets of 2D vectors, (N, 2)."""
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def table_aspect(corners: Array, size: Size) -> float:
    """Return the width over the height of the rectangle whose corners the camera sees at these pixels.

    The rectangle's sides point at their vanishing points, and being at right angles they give the
    focal length. Where two sides are parallel in the picture they do not, and a webcam's is assumed.
    """
    centred = (corners - np.array(size) / 2) / max(size)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    across, down = cv2.getPerspectiveTransform(square, centred.astype(np.float32)).T[:2]
    focal = 0.8  # in lengths of the picture's longest side
    if min(abs(across[2]), abs(down[2])) > 0.05:
        squared = -(across[:2] @ down[:2]) / (across[2] * down[2])
        if 0.4**2 < squared < 2.5**2:
            focal = np.sqrt(squared)
    width = np.linalg.norm(across * (1, 1, focal))
    height = np.linalg.norm(down * (1, 1, focal))
    return float(np.clip(width / height, 0.2, 5))
