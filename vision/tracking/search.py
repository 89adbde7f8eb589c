"""Looking for a puppet round a guess that is too far off to align from."""

import math

import cv2
import numpy as np

from ..records import Array
from .frame import Frame
from .geometry import gain_of, similarity
from .model import Model, Smear

SEARCH_RESOLUTION = 22  # pixels a unit
TURN_STEP = math.radians(10)


def search_level(frame: Frame, placement: Array) -> int:
    level = round(math.log2(abs(gain_of(placement)) / SEARCH_RESOLUTION))
    return min(max(level, 0), frame.coarsest)


def search(frame: Frame, model: Model, guess: Array, smear: Smear, reach: float, turns: int) -> list[Array]:
    """The likeliest placements within `reach` units and `turns` steps of the guess, best first."""
    level = search_level(frame, guess)
    look = model.look(abs(gain_of(guess)) / 2**level)
    pattern = _local_contrast(look.smeared(smear)) * look.near
    margin = math.ceil(reach * look.resolution)
    from_pixels = np.linalg.inv(look.to_pixels)
    to_window = similarity(1 + 0j, complex(margin, margin))
    size = look.size[0] + 2 * margin, look.size[1] + 2 * margin
    found = []
    for turn in range(-turns, turns + 1):
        turned = guess @ similarity(np.exp(1j * TURN_STEP * turn)) @ from_pixels
        matrix = similarity(complex(0.5**level)) @ turned @ np.linalg.inv(to_window)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        window = cv2.warpPerspective(frame.level(level), matrix, size, None, flags, cv2.BORDER_REPLICATE)
        scores = cv2.matchTemplate(_local_contrast(window.astype(np.float32)), pattern, cv2.TM_CCORR)
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        found.append((score, turned @ similarity(1 + 0j, complex(x - margin, y - margin)) @ look.to_pixels))
    return [placement for _, placement in sorted(found, key=lambda pair: -pair[0])]


def _local_contrast(grey: Array) -> Array:
    """Detail at the same strength everywhere, so that a hand over one part cannot outvote the rest."""
    detail = grey - cv2.blur(grey, (7, 7))
    return detail / cv2.sqrt(cv2.blur(detail * detail, (7, 7)) + 16)
