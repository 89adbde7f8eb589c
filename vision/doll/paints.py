"""The seven colours of the doll's joints. Left and right share each."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError

PAINTS = ("wrist", "elbow", "shoulder", "head", "hip", "knee", "ankle")
WRIST, ELBOW, SHOULDER, HEAD, HIP, KNEE, ANKLE = range(7)
BALLS = (2, 2, 2, 1, 2, 2, 2)  # that have each paint
_LEAST_APART = np.radians(12)  # between the tints of two paints


def paint_at(picture: Array, x: float, y: float) -> list[float]:
    """Return the median BGR of the 3x3 pixels at a place, given in fractions of the picture."""
    row = int(y * (picture.shape[0] - 1))
    column = int(x * (picture.shape[1] - 1))
    patch = picture[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    return list(np.median(patch.reshape(-1, 3), axis=0).tolist())


def check_paints(paints: Sequence[Sequence[float]]) -> None:
    """Raise if the last of some BGR paints is too dark, too grey, or too like one before it."""
    *others, new = np.array(paints, float)
    if new.max() < 50 or np.ptp(new) < 0.25 * new.max():
        raise PuppetryError(
            f"That spot is too dark or too grey for the {PAINTS[len(others)]}. Click the middle of its paint"
        )
    for name, other in zip(PAINTS, others, strict=False):
        if unit(new) @ unit(other) > np.cos(_LEAST_APART):
            raise PuppetryError(
                f"The colors of the {name} and the {PAINTS[len(others)]} are too alike. Repaint one"
            )


def unit(vectors: Array) -> Array:
    """Scale vectors to length 1 along the last axis. For a colour that is its tint, which shade keeps."""
    return vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + 1e-6)
