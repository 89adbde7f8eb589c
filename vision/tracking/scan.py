"""Spotting the next sheet of a group of look-alikes, sooner than the recogniser can.

It will be about as large as the last one and the same way up, so one coarse correlation finds it.
"""

import cmath
import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ...common.arrays import Array
from .align import Fit, same_paper
from .follow import Sighting, settle
from .frame import Frame
from .geometry import AT_REST, gain_of, similarity, transform
from .lookalikes import Lookalikes
from .model import SHARP, UNNOTICED_SMEAR, Model, Smear
from .naming import differences_at
from .search import flow, local_contrast

SCAN_RESOLUTION = 17  # pixels a unit
# The sizes and turns that a scan tries. A sheet that is carried in is a little larger, and seldom straight.
_SCAN_GAINS = (1, *(1.07 * cmath.exp(1j * math.radians(turn)) for turn in (-24, -11, 11, 24)), 1.17)
_MOST_REDRAWINGS = 2  # that are tried in one scan
_LEAST_SCAN_SCORE = 0.22
_LEAST_CHANGE = 12  # grey levels between two frames


class Scanner:
    """Remembers how each group's sheets lie, and scans for one group a frame."""

    def __init__(self, lookalikes: Lookalikes) -> None:
        self._lookalikes = lookalikes
        self._examples: dict[str, Sighting] = {}  # one puppet of each group, as it last lay still
        self._vanished: tuple[str, Sighting] | None = None
        self._scans = 0

    def note(self, puppet_id: str, sighting: Sighting, has_vanished: bool = False) -> None:
        """Take a puppet's sighting as the example for its group, if it lies still.

        One that `has_vanished` from plain view, as at a cut, is the example for the next scan only.
        """
        others = self._lookalikes.of(puppet_id)
        is_first = self._examples.keys().isdisjoint([puppet_id, *others])
        if others and has_vanished and sighting.fit.support > 0.6:
            self._vanished = puppet_id, sighting
        if others and (is_first or sighting.is_resting):
            for other in others:
                self._examples.pop(other, None)
            self._examples[puppet_id] = sighting

    def scan(
        self, before: Frame, frame: Frame, known: Sequence[tuple[str, Sighting]], exposure: float
    ) -> tuple[str, Sighting] | None:
        """Return a puppet that roughly fits a sheet that is not `known`, or None. It is yet to be proved."""
        if not self._examples:
            return None
        self._scans += 1
        puppet_id, example = self._vanished or list(self._examples.items())[self._scans % len(self._examples)]
        self._vanished = None
        models = self._lookalikes.models
        model = models[puppet_id]
        placed = [(models[name], sighting.fit.placement) for name, sighting in known]
        placement = _likeliest_placement(before, frame, model, gain_of(example.fit.placement), placed)
        if placement is None:
            return None
        motion = flow(before, frame, transform(placement, model.probes[::6]))
        fit = settle(frame, model, placement, Smear.of(placement, motion, exposure))
        if fit.support < 0.5 and fit.smear.length * fit.radius > UNNOTICED_SMEAR:
            sharp = settle(
                frame, model, placement, SHARP
            )  # at a cut or an uncovering, the flow is not its own
            if sharp.support > fit.support:
                fit = sharp
                motion = AT_REST
        if fit.support < 0.5:
            puppet_id, fit = self._best_redrawing(frame, puppet_id, placement, fit, example.fit.radius)
        if fit.support < 0.2 or any(same_paper(fit, other.fit) for _, other in known):
            return None
        fit = settle(
            frame, models[puppet_id], fit.placement, fit.smear, above=1
        )  # one fit may only tilt it a little
        return puppet_id, Sighting(fit, frame.time, motion, motion, frame.time - before.time)

    def _best_redrawing(
        self, frame: Frame, puppet_id: str, placement: Array, fit: Fit, radius: float
    ) -> tuple[str, Fit]:
        """Try some look-alikes that differ all over from a puppet that fits poorly, and return the best."""
        lookalikes = self._lookalikes
        others = [
            other
            for other in lookalikes.of(puppet_id)
            if differences_at(lookalikes, puppet_id, other, radius).is_widespread
        ]
        fits = {puppet_id: fit}
        for index in range(min(len(others), _MOST_REDRAWINGS)):
            other = others[(self._scans + index) % len(others)]
            to_puppet = lookalikes.between(other, puppet_id)
            fits[other] = settle(
                frame, lookalikes.models[other], placement @ to_puppet, fit.smear.within(to_puppet)
            )
        return max(fits.items(), key=lambda item: item[1].support)


def _likeliest_placement(
    before: Frame, frame: Frame, model: Model, gain: complex, known: Iterable[tuple[Model, Array]]
) -> Array | None:
    """Return the likeliest placement of a drawing anywhere in a frame, at about some gain, or None.

    It looks only where something has changed since the frame `before`, and not on `known` placed puppets.
    """
    level = min(max(round(math.log2(abs(gain) / SCAN_RESOLUTION)), 0), frame.coarsest)
    picture = frame.level(level)
    is_open = np.ones_like(picture)
    for other, placement in known:
        outline = transform(placement @ other.from_photo, other.outline) / 2**level
        corners = np.c_[outline.real, outline.imag].round().astype(np.int32)
        cv2.polylines(cv2.fillPoly(is_open, [corners], 0), [corners], True, 0, 3)
    changed = (cv2.absdiff(picture, before.level(level)) > _LEAST_CHANGE) * is_open
    if np.count_nonzero(changed) < 4:
        return None
    resolution = abs(gain) / 2**level
    look = model.look(resolution)
    pattern = local_contrast(look.grey) * look.near
    half = math.ceil(1.3 * resolution)
    size = 2 * half + 1, 2 * half + 1
    is_near_change = cv2.dilate(changed, np.ones((half, half), np.uint8))
    left, top, width, height = cv2.boundingRect(is_near_change)
    detail = np.pad(local_contrast(picture.astype(np.float32)) * is_open, half)
    detail = detail[top : top + height + 2 * half, left : left + width + 2 * half]
    mask = is_near_change[top : top + height, left : left + width]
    best = None
    best_score = _LEAST_SCAN_SCORE
    for change in _SCAN_GAINS:
        matrix = similarity(gain * change / 2**level, complex(half, half)) @ np.linalg.inv(look.to_pixels)
        turned = cv2.warpAffine(pattern, matrix[:2], size)
        scores = cv2.matchTemplate(detail, turned, cv2.TM_CCORR) / (float((turned**2).sum()) + 1e-6)
        _, score, _, (x, y) = cv2.minMaxLoc(scores, mask)
        if score > best_score:
            best_score = score
            best = similarity(gain * change, complex(left + x, top + y) * 2**level)
    return best
