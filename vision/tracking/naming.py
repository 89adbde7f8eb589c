"""Deciding which of several look-alikes a sheet is, and whether two of them claim the same sheet."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .align import Fit, same_paper
from .differences import Differences, Votes, compare, vote
from .follow import believable, blur_level, settle
from .frame import Frame
from .geometry import transform
from .lookalikes import Lookalikes
from .model import SHARP, UNNOTICED_SMEAR, Model
from .threads import pause_for_late_frame

BURIED = 0.7  # the share of a drawing under a look-alike at which it is no longer followed
FINEST = 160  # pixels a unit at which look-alikes are compared
# Shares of the differences between two look-alikes:
TO_RENAME = 0.2  # that must show the other, for a sheet to change its name
TO_CONFIRM = 0.12  # that must show the sheet's own puppet, for its name to be sure
_BEYOND_DOUBT = 0.5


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
    if naming.is_sure or not _is_blurred(fit):
        return naming
    # A new sheet beside the old one's place looks like a sudden move, but it is not blurred.
    sharp = settle(frame, lookalikes.models[naming.puppet_id], naming.fit.placement, SHARP, above=1)
    if sharp.level <= naming.fit.level and _quality(sharp) > _quality(naming.fit):
        return _best_of_group(frame, lookalikes, naming.puppet_id, sharp, is_named, deadline)
    return naming


def prepare_naming(lookalikes: Lookalikes, puppet_id: str, radius: float) -> None:
    """Find the differences in a puppet's group for `radius` pixels a unit, before a frame waits for them."""
    for member in (puppet_id, *lookalikes.of(puppet_id)):
        for other in lookalikes.of(member):
            pause_for_late_frame()
            differences_at(lookalikes, member, other, radius)


def differences_at(lookalikes: Lookalikes, puppet_id: str, other: str, radius: float) -> Differences:
    """Return where a puppet differs from a look-alike, when it shows at `radius` frame pixels a unit."""
    return lookalikes.differences(
        puppet_id, other, radius / 2 ** _sharp_level(lookalikes.models[puppet_id], radius)
    )


def _best_of_group(
    frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, is_named: bool, deadline: float
) -> Naming:
    """Let each look-alike challenge the sheet's puppet. A winner then meets those that are left."""
    rivals = lookalikes.of(puppet_id)
    is_sure = True
    while True:
        least, ratio = (TO_RENAME, 3.0) if is_named else (0.04, 1.5)
        for rival_id, votes, rival_fit in _challenges(frame, lookalikes, puppet_id, fit, rivals, deadline):
            if rival_fit is not None and votes.rival > max(least, ratio * votes.own):
                puppet_id = rival_id
                fit = rival_fit
                rivals = [other for other in rivals if other != rival_id]
                is_sure = votes.rival > max(TO_CONFIRM, 2 * votes.own)
                is_named = False
                break
            is_sure &= votes.own > max(TO_CONFIRM, 2 * votes.rival)
        else:
            return Naming(puppet_id, fit, is_sure)


def _challenges(
    frame: Frame, lookalikes: Lookalikes, puppet_id: str, fit: Fit, rivals: Sequence[str], deadline: float
) -> Iterator[tuple[str, Votes, Fit | None]]:
    """Yield (id, votes, fit) for each rival that the frame does not plainly rule out.

    It has a fit only if it may be the sheet. One that does not differ at this size is left out.
    """
    model = lookalikes.models[puppet_id]
    pairs = [(other, differences_at(lookalikes, puppet_id, other, fit.radius)) for other in rivals]
    pairs = [(other, differences) for other, differences in pairs if len(differences.centres)]
    if not pairs:
        return
    level = min(max(_sharp_level(model, fit.radius), blur_level(fit.smear, fit.radius)), frame.coarsest)
    centres = np.unique(np.concatenate([differences.centres for _, differences in pairs]))
    places = transform(fit.placement, centres)
    comparison = compare(frame, level, places, model, fit.placement, fit)
    for rival_id, differences in pairs:
        rows = np.searchsorted(centres, differences.centres)
        own = comparison.at(rows)
        # In a sharp frame that shows this puppet, the rival is about as far off as it is from the photo.
        if not _is_blurred(fit) and own.share(differences, 0.7 * differences.mismatches) > _BEYOND_DOUBT:
            continue
        rival = lookalikes.models[rival_id]
        placement = fit.placement @ lookalikes.between(rival_id, puppet_id)
        votes = vote(differences, own, compare(frame, level, places[rows], rival, placement, fit))
        may_be_misplaced = differences.is_widespread and time.perf_counter() < deadline
        if (may_be_misplaced and votes.own < _BEYOND_DOUBT) or votes.rival > max(0.03, 0.5 * votes.own):
            rival_fit = fit_lookalike(frame, lookalikes, puppet_id, fit, rival_id)
            if believable(rival_fit):
                refitted = compare(frame, level, places[rows], rival, rival_fit.placement, rival_fit)
                yield rival_id, vote(differences, own, refitted), rival_fit
                continue
        yield rival_id, votes, None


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


def _is_blurred(fit: Fit) -> bool:
    return fit.smear.length * fit.radius >= UNNOTICED_SMEAR


def _quality(fit: Fit) -> float:
    return fit.support * fit.likeness


def on_one_sheet(lookalikes: Lookalikes, puppet_id: str, fit: Fit, other_id: str, other: Fit) -> bool:
    """Return whether a puppet's fit is on the same paper as another's, or buried under a look-alike."""
    if not lookalikes.are_alike(puppet_id, other_id):
        return same_paper(fit, other)
    model = lookalikes.models[puppet_id]
    other_model = lookalikes.models[other_id]
    shared = _matches_on(fit, other_model, other)
    if shared <= 0.6 * fit.matches.sum() and share_under(model, fit.placement, other_model, other) <= BURIED:
        return False
    # If the other matches little there, this sheet lies on top of it.
    return bool(_matches_on(other, model, fit) > 0.6 * min(shared, other.matches.sum()))


def _matches_on(fit: Fit, model: Model, other: Fit) -> float:
    """Return the sum of a fit's matches that lie on the paper of another puppet, given its model and fit."""
    return float(fit.matches @ model.on_paper(transform(other.to_units, fit.places)))


def share_under(model: Model, placement: Array, upper_model: Model, upper: Fit) -> float:
    """Return the share of a placed drawing that is within the sheet of another puppet."""
    return float(np.mean(upper_model.on_sheet(transform(upper.to_units @ placement, model.probes))))
