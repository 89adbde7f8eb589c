"""Following every drawing on the table. The live and the refined mode both run on this."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from .align import Fit, align, same_paper
from .follow import COASTING, Sighting, believable, follow
from .frame import Frame
from .lookalikes import Lookalikes
from .model import SHARP, Smear
from .naming import BURIED, fit_lookalike, name_sheet, on_one_sheet, share_under
from .scan import Scanner


class TrackedPaper(NamedTuple):
    """One piece of paper. Copy 0 drives the puppet; others are followed so as not to be taken for it.

    A sheet that may be any of several look-alikes is also kept as a later copy, until it can be named.
    """

    puppet_id: str
    copy: int = 0


Seen: TypeAlias = dict[TrackedPaper, Sighting]  # the sheets that show in one frame

FORGET_COPY_AFTER = 5.0  # seconds
QUICK_FIT = 0.001  # seconds that are kept for each sheet that is still to be followed
LOST_SEARCH = 0.003  # seconds that must be left before the deadline to look for a lost sheet
LONGEST_UNNAMED = 0.5  # seconds for which a sheet in plain view waits to be told from its look-alikes


class Tracker:
    """Follows the sheets that it has been told of. Finding them is the recogniser's job."""

    def __init__(self, lookalikes: Lookalikes) -> None:
        self.models = lookalikes.models
        self.lookalikes = lookalikes
        self.exposure = 1 / 70  # seconds; learnt from the blur of fast moves
        self._last: Seen = {}
        self._tried: dict[TrackedPaper, int] = {}  # the frame in which each was last looked for
        self._unnamed: dict[TrackedPaper, float] = {}  # when each was found, in seconds
        self._scanner = Scanner(lookalikes)
        self._before: Frame | None = None  # the last frame
        self._frame_count = 0
        self._exposure_updates = 0
        self._time = -math.inf  # of the last frame, in seconds

    def follow(self, frame: Frame, deadline: float = math.inf) -> Seen:
        """Return the sheets that show in the frame. After the deadline, lost ones wait for another frame."""
        seen: Seen = {}
        for sheet, last in list(self._last.items()):
            kept_for = COASTING if sheet in self._unnamed else FORGET_COPY_AFTER
            if sheet.copy and frame.time - last.time > kept_for:
                self._forget(sheet, seen)
        showing = [sheet for sheet, last in self._last.items() if last.time >= self._time]
        lost = sorted(self._last.keys() - showing, key=lambda sheet: (self._tried.get(sheet, 0), sheet))
        for index, sheet in enumerate(showing + lost):
            if sheet in lost and time.perf_counter() > deadline - LOST_SEARCH:
                break
            last = self._last[sheet]
            may_have_moved = frame.time - last.time < COASTING and not last.is_resting
            if sheet in lost and not may_have_moved and self._is_buried(sheet, seen):
                continue
            taken = [other.fit for _, other in self._alike_in(seen, sheet.puppet_id) if sheet in lost]
            self._tried[sheet] = self._frame_count
            sheet_deadline = deadline - QUICK_FIT * max(len(showing) - index - 1, 0)
            sighting = self.step(sheet.puppet_id, last, frame, sheet_deadline, taken)
            if sighting is not None:
                seen[sheet] = sighting
        self._link_lookalikes(seen)
        self._check_names(frame, seen, deadline)
        self._drop_double_claims(seen)
        self._last |= seen
        self._scan_for_lookalikes(frame, seen, deadline)
        self._promote_copies(seen)
        self._frame_count += 1
        self._time = frame.time
        self._before = frame
        exposure_is_due = self._exposure_updates < 8 or self._frame_count % 8 == 0
        if seen and exposure_is_due and time.perf_counter() < deadline - LOST_SEARCH:
            self._learn_exposure(frame, seen)
        return seen

    def step(
        self,
        puppet_id: str,
        last: Sighting,
        frame: Frame,
        deadline: float = math.inf,
        taken: Sequence[Fit] = (),
    ) -> Sighting | None:
        """Follow one puppet from a sighting into a nearby frame, or return None. Nothing is remembered."""
        fit = follow(frame, self.models[puppet_id], last, self.exposure, deadline, taken)
        return None if fit is None else last.then(fit, frame.time)

    def admit(
        self, puppet_id: str, sighting: Sighting, frame: Frame, seen: Seen, deadline: float = math.inf
    ) -> None:
        """Add a newly found drawing to what was seen in its frame, unless it is already there."""
        for sheet, other in seen.items():
            self._link_if_on_one_sheet(puppet_id, sighting.fit, sheet.puppet_id, other.fit)
        is_named = True
        if self.lookalikes.of(puppet_id):
            puppet_id, sighting = self._name_newcomer(puppet_id, sighting, frame, seen, deadline)
            is_named = sighting.is_sure
        for sheet, other in list(seen.items()):
            if on_one_sheet(self.lookalikes, puppet_id, sighting.fit, sheet.puppet_id, other.fit):
                is_better = sighting.fit.proof >= other.fit.proof + 0.15
                if self.lookalikes.are_alike(puppet_id, sheet.puppet_id):
                    is_better = is_better and sighting.is_sure >= other.is_sure
                elif sheet.puppet_id == puppet_id:
                    is_better = False
                if not is_better:
                    return
                if sheet.puppet_id == puppet_id:
                    is_named |= sheet not in self._unnamed
                self._forget(sheet, seen)
        self._add(puppet_id, sighting, seen, None if is_named else frame.time)

    def remember(self, sheet: TrackedPaper, sighting: Sighting) -> None:
        """Replace the sighting from which a sheet will be followed next."""
        self._last[sheet] = sighting

    def _add(
        self, puppet_id: str, sighting: Sighting, seen: Seen, unnamed_since: float | None = None
    ) -> None:
        """Follow a sheet as the first copy of a puppet that does not show, or if unnamed as a later one."""
        copy = 0 if unnamed_since is None else 1
        while TrackedPaper(puppet_id, copy) in seen:
            copy += 1
        sheet = TrackedPaper(puppet_id, copy)
        seen[sheet] = sighting
        self._last[sheet] = sighting
        self._unnamed.pop(sheet, None)
        if unnamed_since is not None:
            self._unnamed[sheet] = unnamed_since

    def _forget(self, sheet: TrackedPaper, seen: Seen) -> None:
        seen.pop(sheet, None)
        self._last.pop(sheet, None)
        self._unnamed.pop(sheet, None)

    def _alike_in(self, seen: Seen, puppet_id: str) -> Iterator[tuple[TrackedPaper, Sighting]]:
        """Yield the sheets of a puppet's group of look-alikes, which includes itself."""
        return (item for item in seen.items() if self.lookalikes.are_alike(puppet_id, item[0].puppet_id))

    def _is_buried(self, sheet: TrackedPaper, seen: Seen) -> bool:
        """Return whether a look-alike lies on the place where a sheet was lost."""
        model = self.models[sheet.puppet_id]
        placement = self._last[sheet].fit.placement
        return any(
            share_under(model, placement, self.models[upper.puppet_id], sighting.fit) > BURIED
            for upper, sighting in self._alike_in(seen, sheet.puppet_id)
        )

    def _link_lookalikes(self, seen: Seen) -> None:
        """Group any puppets that claim one sheet, in case their photos did not give them away."""
        for (first, sighting), (second, other) in itertools.permutations(seen.items(), 2):
            self._link_if_on_one_sheet(first.puppet_id, sighting.fit, second.puppet_id, other.fit)

    def _link_if_on_one_sheet(self, puppet_id: str, fit: Fit, other_id: str, other: Fit) -> None:
        is_known = puppet_id == other_id or self.lookalikes.are_alike(puppet_id, other_id)
        if not is_known and abs(fit.centre - other.centre) < 0.3 * fit.radius and same_paper(fit, other):
            self.lookalikes.link(puppet_id, other_id, fit.to_units @ other.placement)

    def _check_names(self, frame: Frame, seen: Seen, deadline: float) -> None:
        """Compare each sheet with its look-alikes, and follow it as the puppet that it turns out to be."""
        renamed = []
        for sheet, sighting in list(seen.items()):
            if not self.lookalikes.of(sheet.puppet_id):
                continue
            since = self._unnamed.get(sheet)
            puppet_id, sighting = self.named(sheet.puppet_id, sighting, frame, since is None, deadline)
            if since is not None and (sighting.is_sure or self._must_guess(sheet, seen, frame.time - since)):
                since = None
            if puppet_id == sheet.puppet_id and since == self._unnamed.get(sheet):
                seen[sheet] = sighting
            else:
                renamed.append((puppet_id, sighting, since))
                del seen[sheet]
                # A moving sheet may have gone on, and left its fit on one that it uncovered.
                if sheet.copy or self._last[sheet].is_resting:
                    self._forget(sheet, seen)
        for puppet_id, sighting, since in renamed:
            self._add(puppet_id, sighting, seen, since)

    def named(
        self, puppet_id: str, sighting: Sighting, frame: Frame, is_named: bool, deadline: float = math.inf
    ) -> tuple[str, Sighting]:
        """Return the look-alike that a sighting shows, and the sighting as that one's."""
        naming = name_sheet(frame, self.lookalikes, puppet_id, sighting.fit, is_named, deadline)
        if naming.puppet_id != puppet_id and is_named and naming.fit.smear == SHARP:
            sighting = Sighting(naming.fit, sighting.time)  # the step from the old sheet was no motion
        return naming.puppet_id, replace(sighting, fit=naming.fit, is_sure=naming.is_sure)

    def _must_guess(self, sheet: TrackedPaper, seen: Seen, waited: float) -> bool:
        """Return whether an unnamed sheet has waited long enough. One that is under a look-alike waits on."""
        is_alone = len(list(self._alike_in(seen, sheet.puppet_id))) == 1
        return waited > LONGEST_UNNAMED and (is_alone or seen[sheet].fit.support > 0.7)

    def _name_newcomer(
        self, puppet_id: str, sighting: Sighting, frame: Frame, seen: Seen, deadline: float
    ) -> tuple[str, Sighting]:
        """Name a newly found sheet. If the frame does not tell, it is the look-alike that was lost last."""
        puppet_id, sighting = self.named(puppet_id, sighting, frame, False, deadline)
        lost = [sheet for sheet, _ in self._alike_in(self._last, puppet_id) if sheet not in seen]
        latest = max(lost, key=lambda sheet: (not sheet.copy, self._last[sheet].time), default=None)
        if sighting.is_sure or latest is None or latest.puppet_id == puppet_id:
            return puppet_id, sighting
        fit = fit_lookalike(frame, self.lookalikes, puppet_id, sighting.fit, latest.puppet_id)
        if not believable(fit):
            return puppet_id, sighting
        return self.named(latest.puppet_id, replace(sighting, fit=fit), frame, False, deadline)

    def _scan_for_lookalikes(self, frame: Frame, seen: Seen, deadline: float) -> None:
        """Admit a new sheet that looks like one that has been on the table, if there is time to look."""
        for sheet, last in self._last.items():
            if last.time >= self._time:
                self._scanner.note(sheet.puppet_id, last, has_vanished=sheet not in seen)
        if self._before is None or time.perf_counter() > deadline - LOST_SEARCH:
            return
        known = [(sheet.puppet_id, sighting) for sheet, sighting in seen.items()]
        found = self._scanner.scan(self._before, frame, known, self.exposure)
        if found is None:
            return
        puppet_id, sighting = found
        if not believable(sighting.fit, newcomer=True):
            puppet_id, sighting = self.named(puppet_id, sighting, frame, False, deadline)
        if believable(sighting.fit, newcomer=True):
            self.admit(puppet_id, sighting, frame, seen, deadline)

    def _promote_copies(self, seen: Seen) -> None:
        """Let a named copy drive its puppet, if the first turned out to be a look-alike or is under one."""
        for sheet in [sheet for sheet in seen if sheet.copy and sheet not in self._unnamed]:
            first = TrackedPaper(sheet.puppet_id)
            if first in seen and _has_slid_off(seen[sheet], seen[first]):
                uncovered = seen[first]
                self._forget(first, seen)
                self._add(sheet.puppet_id, uncovered, seen, uncovered.time)
            if first not in seen and (first not in self._last or self._is_buried(first, seen)):
                sighting = seen[sheet]
                self._forget(sheet, seen)
                self._add(sheet.puppet_id, sighting, seen)

    def _drop_double_claims(self, seen: Seen) -> None:
        """Remove the weaker of two sheets that were fitted to the same paper.

        When a sheet is covered by one that looks like it, both may claim the upper one.
        """

        def strength(sheet: TrackedPaper) -> float:
            sighting = seen[sheet]
            was_showing = sheet in self._last and self._last[sheet].time >= self._time
            has_lookalikes = bool(self.lookalikes.of(sheet.puppet_id))
            return (
                sighting.fit.proof
                - 0.3 * sheet.copy
                + has_lookalikes * (sighting.is_sure + 0.1 * was_showing)
            )

        for first, second in itertools.combinations(list(seen), 2):
            if first in seen and second in seen:
                weaker, stronger = sorted((first, second), key=strength)
                fit = seen[weaker].fit
                if not on_one_sheet(
                    self.lookalikes, weaker.puppet_id, fit, stronger.puppet_id, seen[stronger].fit
                ):
                    continue
                are_alike = self.lookalikes.are_alike(weaker.puppet_id, stronger.puppet_id)
                if are_alike and weaker.copy:
                    self._forget(weaker, seen)
                elif are_alike or _mistaken(fit, weaker, stronger):
                    del seen[weaker]

    def _learn_exposure(self, frame: Frame, seen: Seen) -> None:
        """Try a shorter and a longer exposure on the most blurred sheet, and move toward the better."""

        def smear(sighting: Sighting, exposure: float) -> Smear:
            return Smear.of(sighting.fit.placement, sighting.predict(frame.time)[1], exposure)

        def blur_in_pixels(sighting: Sighting) -> float:
            return smear(sighting, 1 / 70).length * sighting.fit.radius

        sheet = max(seen, key=lambda sheet: blur_in_pixels(seen[sheet]))
        sighting = seen[sheet]
        fit = sighting.fit
        if blur_in_pixels(sighting) < 8 or fit.support < 0.3:
            return
        model = self.models[sheet.puppet_id]
        shorter = align(frame, model, fit.placement, fit.level, smear(sighting, self.exposure * 0.7), steps=1)
        longer = align(frame, model, fit.placement, fit.level, smear(sighting, self.exposure * 1.4), steps=1)
        longer_is_better = longer.support * longer.likeness > shorter.support * shorter.likeness
        self._exposure_updates += 1
        step = 1.06 + 0.5 / self._exposure_updates
        factor = step if longer_is_better else 1 / step
        self.exposure = min(max(self.exposure * factor, 1 / 300), 1 / 24)


def _has_slid_off(copy: Sighting, first: Sighting) -> bool:
    """Return whether a puppet's copy is the puppet itself, which has left its fit on a look-alike below."""
    return copy.is_sure and not first.is_sure and abs(copy.fit.centre - first.fit.centre) < first.fit.radius


def _mistaken(fit: Fit, sheet: TrackedPaper, rival: TrackedPaper) -> bool:
    """Return whether a sheet that shares paper with a stronger rival is its copy, or poorly proved."""
    return sheet.puppet_id == rival.puppet_id or fit.proof < 0.4
