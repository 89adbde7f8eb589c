"""Looking for a puppet round a guess that is too far off to align from."""

import cmath
import math

import cv2
import numpy as np

from ...common.arrays import Array
from .frame import Frame
from .geometry import AT_REST, Motion, gain_of, similarity
from .model import Model, Smear

SEARCH_RESOLUTION = 22  # pixels a unit
TURN_STEP = math.radians(10)


def search_level(frame: Frame, placement: Array) -> int:
    """Return the frame level on which a placed puppet is nearest to SEARCH_RESOLUTION."""
    level = round(math.log2(abs(gain_of(placement)) / SEARCH_RESOLUTION))
    return min(max(level, 0), frame.coarsest)


def search(frame: Frame, model: Model, guess: Array, smear: Smear, reach: float, turns: int) -> list[Array]:
    """Return the best placement within `reach` units for each turn up to `turns` steps away, best first."""
    level = search_level(frame, guess)
    look = model.look(abs(gain_of(guess)) / 2**level)
    pattern = local_contrast(look.smeared(smear)) * look.near
    margin = math.ceil(reach * look.resolution)
    from_pixels = np.linalg.inv(look.to_pixels)
    to_window = similarity(1 + 0j, complex(margin, margin))
    size = look.size[0] + 2 * margin, look.size[1] + 2 * margin
    scored = []
    for turn in range(-turns, turns + 1):
        turned = guess @ similarity(np.exp(1j * TURN_STEP * turn)) @ from_pixels
        matrix = similarity(complex(0.5**level)) @ turned @ np.linalg.inv(to_window)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        window = cv2.warpPerspective(frame.level(level), matrix, size, None, flags, cv2.BORDER_REPLICATE)
        scores = cv2.matchTemplate(local_contrast(window.astype(np.float32)), pattern, cv2.TM_CCORR)
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        offset = similarity(1 + 0j, complex(x - margin, y - margin))
        scored.append((score, turned @ offset @ look.to_pixels))
    return [placement for _, placement in sorted(scored, key=lambda pair: -pair[0])]


def flow(before: Frame, frame: Frame, points: Array) -> Motion:
    """Return the motion of whatever is at some pixels of a frame, by optical flow to the frame before."""
    level = min(max(round(math.log2(max(frame.size) / 320)), 0), frame.coarsest)
    start = np.c_[points.real, points.imag].astype(np.float32) / 2**level
    end, was_found, _ = cv2.calcOpticalFlowPyrLK(
        frame.level(level), before.level(level), start, None, winSize=(13, 13)
    )
    if frame is before or was_found.sum() < 6:
        return AT_REST
    good = was_found[:, 0] > 0
    matrix, _ = cv2.estimateAffinePartial2D(end[good], start[good], ransacReprojThreshold=1.5)
    if matrix is None:
        return AT_REST
    gain = complex(*matrix[:, 0])
    if abs(gain - 1) > 0.4:
        return AT_REST
    centre = complex(points.mean())
    seconds = frame.time - before.time
    earlier = (centre - complex(*matrix[:, 2]) * 2**level) / gain
    return Motion((centre - earlier) / seconds, 1j * cmath.phase(gain) / seconds)


def local_contrast(grey: Array) -> Array:
    """Return the detail at one strength everywhere, so that a hand over a part cannot outvote the rest."""
    detail = grey - cv2.blur(grey, (7, 7))
    return detail / cv2.sqrt(cv2.blur(detail * detail, (7, 7)) + 16)
