"""Deciding which of several look-alikes a sheet is, and whether two of them claim the same sheet."""

import math
import time
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .align import Fit
from .differences import Candidate, Votes, vote
from .follow import believable, blur_level, settle
from .frame import Frame
from .geometry import transform
from .lookalikes import Lookalikes
from .model import SHARP, UNNOTICED_SMEAR, Model
from .threads import pause_for_late_frame

FINEST = 160  # pixels a unit at which look-alikes are compared
# Shares of the differences between two look-alikes:
TO_RENAME = 0.2  # that must show the other, for a sheet to change its name
TO_CONFIRM = 0.12  # that must show the sheet's own puppet, for its name to be sure
_BEYOND_DOUBT = 0.5
_WIDELY_DIFFERENT = 0.2  # share of a drawing; past it, one's fit does not say exactly where the other lies


class Naming(NamedTuple):
    """The puppet that a sheet is taken for, and its fit there."""

    puppet_id: str
    fit: Fit
    is_sure: bool  # whether this frame rules out every look-alike


def name_sheet(
    frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, is_named: bool, deadline: float = math.inf
) -> Naming:
    """Compare a fitted puppet with its look-alikes where they differ, and return the one that shows.

    A sheet that `is_named` keeps its name unless the frame clearly shows another. After the deadline, by
    time.perf_counter, a look-alike is not fitted unless there is some sign of it.
    """
    naming = _best_of_group(frame, lookalikes, puppet_id, fit, is_named, deadline)
    if naming.is_sure or fit.smear.length * fit.radius < UNNOTICED_SMEAR:
        return naming
    # A new sheet beside the old one's place looks like a sudden move, but it is not blurred.
    sharp = settle(frame, lookalikes.models[naming.puppet_id], naming.fit.placement, SHARP, above=1)
    if sharp.level <= naming.fit.level and _quality(sharp) > _quality(naming.fit):
        return _best_of_group(frame, lookalikes, naming.puppet_id, sharp, is_named, deadline)
    return naming


def prepare_naming(lookalikes: Lookalikes, puppet_id: str, radius: float) -> None:
    """Find the differences in a puppet's group for `radius` pixels a unit, before a frame waits for them."""
    for member in (puppet_id, *lookalikes.of(puppet_id)):
        resolution = radius / 2 ** _sharp_level(lookalikes.models[member], radius)
        for other in lookalikes.of(member):
            pause_for_late_frame()
            lookalikes.differences(member, other, resolution)


def _best_of_group(
    frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, is_named: bool, deadline: float
) -> Naming:
    """Let each look-alike challenge the sheet's puppet. A winner then meets those that it has not."""
    beaten = set()
    waiting = lookalikes.of(puppet_id)
    is_sure = True
    while waiting:
        rival_id = waiting.pop()
        votes, rival_fit = _challenge(frame, lookalikes, puppet_id, fit, rival_id, deadline)
        least, ratio = (TO_RENAME, 3.0) if is_named else (0.04, 1.5)
        if votes is not None and votes.rival > max(least, ratio * votes.own):
            rival_fit = rival_fit or fit_lookalike(frame, lookalikes, puppet_id, fit, rival_id)
            if believable(rival_fit):
                beaten.add(puppet_id)
                puppet_id = rival_id
                fit = rival_fit
                waiting = [other for other in lookalikes.of(puppet_id) if other not in beaten]
                is_sure = votes.rival > max(TO_CONFIRM, 2 * votes.own)
                is_named = False
                continue
        is_sure &= votes is None or votes.own > max(TO_CONFIRM, 2 * votes.rival)
    return Naming(puppet_id, fit, is_sure)


def _challenge(
    frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, rival_id: str, deadline: float
) -> tuple[Votes | None, Fit | None]:
    """Return the votes for a puppet and a look-alike, and the latter's fit if that was needed.

    There are no votes if the two do not differ at this size.
    """
    model = lookalikes.models[puppet_id]
    rival = lookalikes.models[rival_id]
    level = min(_sharp_level(model, fit.radius), frame.coarsest)
    differences = lookalikes.differences(puppet_id, rival_id, fit.radius / 2**level)
    if len(differences.centres) == 0:
        return None, None
    level = min(max(level, blur_level(fit.smear, fit.radius)), frame.coarsest)
    own = Candidate(model, fit.placement, fit)
    in_place = Candidate(rival, fit.placement @ lookalikes.between(rival_id, puppet_id), fit)
    votes = vote(frame, level, differences, own, in_place)
    may_be_misplaced = differences.extent > _WIDELY_DIFFERENT and time.perf_counter() < deadline
    if votes.own > _BEYOND_DOUBT or not (may_be_misplaced or votes.rival > max(0.03, 0.5 * votes.own)):
        return votes, None
    rival_fit = fit_lookalike(frame, lookalikes, puppet_id, fit, rival_id)
    if not believable(rival_fit):
        return votes, rival_fit
    return vote(frame, level, differences, own, Candidate(rival, rival_fit.placement, rival_fit)), rival_fit


def fit_lookalike(frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, other: str) -> Fit:
    """Fit a look-alike to the sheet on which a puppet has been fitted."""
    to_puppet = lookalikes.between(other, puppet_id)
    model = lookalikes.models[other]
    other_fit = settle(frame, model, fit.placement @ to_puppet, fit.smear.within(to_puppet), above=2)
    if fit.support < other_fit.support and fit.support < 0.7:  # the puppet was stretched to suit the sheet
        return settle(frame, model, other_fit.placement, other_fit.smear, above=1)
    return other_fit


def _sharp_level(model: Model, radius: float) -> int:
    """Return the frame level on which to compare a puppet at rest, at `radius` pixels a unit."""
    return max(model.finest_level(radius), math.ceil(math.log2(radius / FINEST)))


def _quality(fit: Fit) -> float:
    return fit.support * fit.likeness


def matches_on(fit: Fit, model: Model, other: Fit) -> float:
    """Return the sum of a fit's matches that lie on the paper of another puppet, given its model and fit."""
    return float(fit.matches @ model.on_paper(transform(other.to_units, fit.places)))


def share_under(model: Model, placement: Array, upper_model: Model, upper: Fit) -> float:
    """Return the share of a placed drawing that is within the sheet of another puppet."""
    return float(np.mean(upper_model.on_sheet(transform(upper.to_units @ placement, model.probes))))
