"""Following one puppet from frame to frame."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array, Size
from .align import Fit, align
from .frame import Frame
from .geometry import AT_REST, Motion, centre_of, gain_of, transform
from .model import SHARP, Model, Smear
from .search import search, search_level

COASTING = 0.35  # seconds for which a lost puppet is looked for along its path
RESTING = 0.5  # units a second
LONGEST_SMEAR = 9  # pixels of a frame level; past it, the next level shows as much


@dataclass(frozen=True)
class Sighting:
    """A puppet as it was last seen. Time may run either way from it."""

    fit: Fit
    time: float  # seconds
    motion: Motion = AT_REST  # over the step that led here
    earlier_motion: Motion = AT_REST  # over the step before
    step: float = 0.0  # that step's length in seconds; 0 if the puppet was only just found
    surprise: float = math.inf  # pixels by which the prediction for that step was off
    is_sure: bool = False  # whether this frame rules out the puppet's look-alikes, if it has any

    @property
    def is_resting(self) -> bool:
        """Whether the puppet lies still, or nearly."""
        return self.motion.speed(self.fit.radius) < RESTING * self.fit.radius

    def predict(self, seconds: float) -> tuple[Array, Motion]:
        """Return the expected placement and motion at a nearby time."""
        ahead = seconds - self.time
        if self.step == 0:
            return self.fit.placement, self.motion
        steps = min(abs(ahead / self.step), 2.5)
        mean = self.motion.toward(self.earlier_motion, -0.4 * (1 + steps))
        final = self.motion.toward(self.earlier_motion, -0.8 * (0.5 + steps))
        return mean.carry(self.fit.placement, math.copysign(min(abs(ahead), 0.2), ahead)), final

    def then(self, fit: Fit, seconds: float) -> "Sighting":
        """Return the sighting that follows this one, given its fit and its time."""
        step = seconds - self.time
        if not 0 < abs(step) <= COASTING:
            return Sighting(fit, seconds)
        motion = Motion.between(self.fit.placement, fit.placement, step)
        steady = self.step != 0 and abs(step) < 2.5 * abs(self.step)
        guess = self.predict(seconds)[0]
        surprise = abs(centre_of(guess) - fit.centre) + 0.6 * abs(gain_of(guess) - gain_of(fit.placement))
        earlier_motion = self.motion if steady else motion
        return Sighting(fit, seconds, motion, earlier_motion, step, surprise)


def believable(fit: Fit, newcomer: bool = False) -> bool:
    """Return whether enough of the puppet was seen. A newcomer has no past, so it must show more."""
    least_matches = 14 if newcomer else 9
    if fit.doubt > max(1.5, fit.radius / 90) or fit.matches.sum() < least_matches:
        return False
    if newcomer:
        return _proved(fit)
    is_coarse = fit.radius / 2**fit.level < 45
    least_support = 0.3 if is_coarse else 0.18
    return fit.support >= least_support and fit.proof >= 0.1


def blur_level(smear: Smear, radius: float) -> int:
    """Return the finest frame level that is worth comparing under a smear, at `radius` pixels a unit."""
    return math.ceil(math.log2(max(smear.length * radius / LONGEST_SMEAR, 1)))


def settle(frame: Frame, model: Model, placement: Array, smear: Smear, above: int = 9) -> Fit:
    """Align from up to `above` levels over the finest, and return the finest fit that is borne out."""
    radius = abs(gain_of(placement))
    coarsest = search_level(frame, placement)
    finest = min(max(model.finest_level(radius), blur_level(smear, radius)), coarsest)
    best = None
    for level in range(min(finest + above, coarsest), finest - 1, -1):
        steps = 5 if best else 8
        precision = frame.precision if level == finest else 0.3
        fit = align(frame, model, placement, level, smear, steps, precision)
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
    frame: Frame,
    model: Model,
    last: Sighting,
    exposure: float,
    deadline: float = math.inf,
    taken: Sequence[Fit] = (),
) -> Fit | None:
    """Fit the puppet in a frame near the one in which it was last seen. Return None if it is not found.

    After the deadline, by time.perf_counter, it is only looked for where it is expected. It is not
    found right on one of the `taken` fits, which are those of its look-alikes.
    """
    lost_for = abs(frame.time - last.time)
    if lost_for > COASTING:
        return _still_there(frame, model, last, taken)
    guess, motion = last.predict(frame.time)
    if not in_view(frame.size, model, guess, 0.1):
        return None
    smear = Smear.of(guess, motion, exposure)
    enough_support = min(max(0.85 * last.fit.support, 0.25), 0.6)
    best = None
    for fit in _attempts(frame, model, last, guess, smear, exposure, deadline):
        trusted = believable(fit) and (fit.proof > 0.25 or not _far(fit.placement, guess))
        if trusted and _plausible(last.fit.placement, fit.placement, lost_for) and _is_free(fit, taken):
            if best is None or fit.proof > best.proof:
                best = fit
            if fit.support > enough_support:
                break
    if best is not None and (best.support > 0.3 or not _far(best.placement, guess, 0.04)):
        return best
    return _still_there(frame, model, last, taken) if _far(guess, last.fit.placement, 0.03) else None


def _attempts(
    frame: Frame, model: Model, last: Sighting, guess: Array, smear: Smear, exposure: float, deadline: float
) -> Iterator[Fit]:
    """Yield fits from ever wider searches. Most frames need only the first."""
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
    least_turns = 2 if last.step == 0 else 1  # the spin of a puppet that was only just found is unknown
    turns = min(least_turns + int(lost_for / 0.05), 3)
    for placement in search(frame, model, guess, smear, reach, turns)[:2]:
        supposed = last.then(replace(fit, placement=placement), frame.time)
        _, motion = supposed.predict(frame.time)
        fit = settle(frame, model, placement, Smear.of(placement, motion, exposure))
        yield fit
        if fit.support > 0.25:  # it is there, and a sudden start or a short shutter has blurred it less
            yield settle(frame, model, fit.placement, Smear.of(placement, motion, 0.45 * exposure))
        if time.perf_counter() > deadline:
            return


def _still_there(frame: Frame, model: Model, last: Sighting, taken: Sequence[Fit]) -> Fit | None:
    """Fit a puppet where it was last seen, or return None. So a covered one is back as soon as it shows."""
    if not in_view(frame.size, model, last.fit.placement, 0.1):
        return None
    fit = settle(frame, model, last.fit.placement, SHARP, above=1)
    if not (believable(fit) and _is_free(fit, taken)):
        return None
    unmoved = not _far(fit.placement, last.fit.placement, 0.02)
    return fit if _proved(fit) or (unmoved and fit.proof >= 0.2) else None


def _is_free(fit: Fit, taken: Sequence[Fit]) -> bool:
    return all(_far(fit.placement, other.placement, 0.1) for other in taken)


def _proved(fit: Fit) -> bool:
    """Return whether a fit is sure without a past. Less will do if it matches closely in fine detail."""
    is_exact = fit.likeness > 0.92 and fit.matches.sum() >= 20 and fit.radius / 2**fit.level >= 60
    return fit.proof >= (0.26 if is_exact else 0.42)


def _far(placement: Array, other: Array, units: float = 0.25) -> bool:
    """Return whether two placements' centres are more than some units apart."""
    return abs(centre_of(placement) - centre_of(other)) > units * abs(gain_of(placement))


def _plausible(before: Array, after: Array, seconds: float) -> bool:
    """Return whether a puppet could change size this much in the time."""
    return abs(math.log(abs(gain_of(after) / gain_of(before)))) < 0.08 + 2 * seconds


def in_view(size: Size, model: Model, placement: Array, share: float) -> bool:
    """Return whether more than a share of the drawing is inside a picture of some size."""
    width, height = size
    centre = centre_of(placement)
    reach = abs(gain_of(placement))
    if reach < centre.real < width - reach and reach < centre.imag < height - reach:
        return True
    points = transform(placement, model.probes)
    inside = (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
    return bool(np.count_nonzero(inside) > share * len(points))
