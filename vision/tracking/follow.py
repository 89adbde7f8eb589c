"""Following one puppet from frame to frame."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array, Size
from .align import Fit, align
from .frame import Frame
from .geometry import AT_REST, Motion, centre_of, gain_of, transform
from .model import SHARP, Model, Smear
from .search import search, search_level

COASTING = 0.35  # seconds for which a lost puppet is looked for along its way
LONGEST_SMEAR = 9  # pixels of a frame level; past it, the next level shows as much


@dataclass(frozen=True)
class Sighting:
    """A puppet as it was last seen. Time may run either way from it."""

    fit: Fit
    time: float
    motion: Motion = AT_REST  # over the step that led here
    earlier_motion: Motion = AT_REST  # over the step before
    step: float = 0.0  # that step's length in seconds; 0 if the puppet was only just found
    surprise: float = math.inf  # pixels by which the prediction for that step was off

    def predict(self, at: float) -> tuple[Array, Motion]:
        """Its placement and its motion at a nearby time."""
        ahead = at - self.time
        if self.step == 0:
            return self.fit.placement, self.motion
        steps = min(abs(ahead / self.step), 2.5)
        mean = self.motion.toward(self.earlier_motion, -0.4 * (1 + steps))
        final = self.motion.toward(self.earlier_motion, -0.8 * (0.5 + steps))
        return mean.carry(self.fit.placement, math.copysign(min(abs(ahead), 0.2), ahead)), final

    def then(self, fit: Fit, at: float) -> "Sighting":
        step = at - self.time
        if not 0 < abs(step) <= COASTING:
            return Sighting(fit, at)
        motion = Motion.between(self.fit.placement, fit.placement, step)
        steady = self.step != 0 and abs(step) < 2.5 * abs(self.step)
        guess = self.predict(at)[0]
        surprise = abs(centre_of(guess) - fit.centre) + 0.6 * abs(gain_of(guess) - gain_of(fit.placement))
        return Sighting(fit, at, motion, self.motion if steady else motion, step, surprise)


def believable(fit: Fit, newcomer: bool = False) -> bool:
    """Whether enough of the puppet was seen. A newcomer has no past to vouch for it."""
    if fit.doubt > max(1.5, fit.radius / 90) or fit.matches.sum() < (14 if newcomer else 9):
        return False
    coarse = fit.radius / 2**fit.level < 45
    if newcomer:
        return _proved(fit)
    return fit.support >= (0.3 if coarse else 0.18) and fit.proof >= 0.1


def settle(frame: Frame, model: Model, placement: Array, smear: Smear, above: int = 9) -> Fit:
    """Align from up to `above` levels over the finest, and return the finest fit that is borne out."""
    radius = abs(gain_of(placement))
    blurred = math.ceil(math.log2(max(smear.length * radius / LONGEST_SMEAR, 1)))
    coarsest = search_level(frame, placement)
    finest = min(max(model.finest_level(radius), blurred), coarsest)
    best = None
    for level in range(min(finest + above, coarsest), finest - 1, -1):
        fit = align(
            frame,
            model,
            placement,
            level,
            smear,
            5 if best else 8,
            frame.precision if level == finest else 0.3,
        )
        if best is not None and believable(best):
            slid = abs(fit.centre - best.centre) > 1.2 * 2**best.level
            if slid or fit.support < 0.65 * best.support:
                break  # noise or blur has drowned the finer detail
        best = fit
        placement = fit.placement
        if fit.support < 0.1:
            break
    assert best is not None
    return best


def follow(
    frame: Frame, model: Model, last: Sighting, exposure: float, deadline: float = math.inf
) -> Fit | None:
    """Where the puppet is in a frame near the one in which it was last seen.

    After the deadline, by time.perf_counter, it is only looked for where it is expected.
    """
    lost_for = abs(frame.time - last.time)
    if lost_for > COASTING:
        return _still_there(frame, model, last)
    guess, motion = last.predict(frame.time)
    if not in_view(frame.size, model, guess, 0.1):
        return None
    smear = Smear.of(guess, motion, exposure)
    enough = min(max(0.85 * last.fit.support, 0.25), 0.6)
    best = None
    for fit in _attempts(frame, model, last, guess, smear, exposure, deadline):
        trusted = believable(fit) and (fit.proof > 0.25 or not _far(fit.placement, guess))
        if trusted and _plausible(last.fit.placement, fit.placement, lost_for):
            best = fit if best is None or fit.proof > best.proof else best
            if fit.support > enough:
                break
    if best is not None and (best.support > 0.3 or not _far(best.placement, guess, 0.04)):
        return best
    return _still_there(frame, model, last) if _far(guess, last.fit.placement, 0.03) else None


def _attempts(
    frame: Frame, model: Model, last: Sighting, guess: Array, smear: Smear, exposure: float, deadline: float
) -> Iterator[Fit]:
    """Fits from ever wider searches. Most frames need only the first."""
    if last.surprise < 0.8 * 2**last.fit.level:
        yield settle(frame, model, guess, smear, above=0)
    fit = settle(frame, model, guess, smear, above=1)
    yield fit
    if believable(fit) and fit.level == last.fit.level and not _far(fit.placement, guess, 0.01):
        return  # it is where it should be, and only more hidden
    if time.perf_counter() > deadline:
        return
    lost_for = abs(frame.time - last.time)
    reach = min(0.9 + 4 * lost_for, 1.6)
    turns = min(1 + (last.step == 0) + int(lost_for / 0.05), 3)
    for placement in search(frame, model, guess, smear, reach, turns)[:2]:
        motion = last.then(replace(fit, placement=placement), frame.time).predict(frame.time)[1]
        yield (fit := settle(frame, model, placement, Smear.of(placement, motion, exposure)))
        if fit.support > 0.25:  # it is there, and a sudden start or a short shutter has blurred it less
            yield settle(frame, model, fit.placement, Smear.of(placement, motion, 0.45 * exposure))
        if time.perf_counter() > deadline:
            return


def _still_there(frame: Frame, model: Model, last: Sighting) -> Fit | None:
    """A puppet that was covered where it lay is back as soon as it shows."""
    if not in_view(frame.size, model, last.fit.placement, 0.1):
        return None
    fit = settle(frame, model, last.fit.placement, SHARP, above=1)
    if not believable(fit):
        return None
    unmoved = not _far(fit.placement, last.fit.placement, 0.02)
    return fit if _proved(fit) or (unmoved and fit.proof >= 0.2) else None


def _proved(fit: Fit) -> bool:
    """Less of a puppet will do if what shows matches closely and in fine detail."""
    is_exact = fit.likeness > 0.92 and fit.matches.sum() >= 20 and fit.radius / 2**fit.level >= 60
    return fit.proof >= (0.26 if is_exact else 0.42)


def _far(one: Array, other: Array, units: float = 0.25) -> bool:
    return abs(centre_of(one) - centre_of(other)) > units * abs(gain_of(one))


def _plausible(before: Array, after: Array, seconds: float) -> bool:
    return abs(math.log(abs(gain_of(after) / gain_of(before)))) < 0.08 + 2 * seconds


def in_view(size: Size, model: Model, placement: Array, share: float) -> bool:
    """Whether more than a share of the character is inside the picture."""
    width, height = size
    centre = centre_of(placement)
    reach = abs(gain_of(placement))
    if reach < centre.real < width - reach and reach < centre.imag < height - reach:
        return True
    points = transform(placement, model.probes)
    inside = (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
    return bool(np.count_nonzero(inside) > share * len(points))
