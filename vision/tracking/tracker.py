"""Following every drawing on the table. The live and the refined mode both run on this."""

import itertools
import math
import time
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from .align import Fit, align, same_paper
from .follow import Sighting, follow
from .frame import Frame
from .model import Model, Smear


class TrackedPaper(NamedTuple):
    """One piece of paper. Copy 0 drives the puppet; others are followed so as not to be taken for it."""

    puppet_id: str
    copy: int = 0


Seen: TypeAlias = dict[TrackedPaper, Sighting]  # the sheets that show in one frame

FORGET_COPY_AFTER = 5.0  # seconds
QUICK_FIT = 0.001  # seconds that are kept for each sheet that is still to be followed
LOST_SEARCH = 0.003  # seconds that must be left before the deadline to look for a lost sheet


class Tracker:
    """Follows the sheets that it has been told of. Finding them is the recogniser's job."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models = models
        self.exposure = 1 / 70  # seconds; learnt from the blur of fast moves
        self._last: Seen = {}
        self._tried: dict[TrackedPaper, int] = {}  # the frame in which each was last looked for
        self._frame_count = 0
        self._exposure_updates = 0
        self._time = -math.inf  # of the last frame, in seconds

    def follow(self, frame: Frame, deadline: float = math.inf) -> Seen:
        """Return the sheets that show in the frame. After the deadline, lost ones wait for another frame."""
        seen: Seen = {}
        for sheet, last in list(self._last.items()):
            if sheet.copy and frame.time - last.time > FORGET_COPY_AFTER:
                del self._last[sheet]
        showing = [sheet for sheet, last in self._last.items() if last.time >= self._time]
        lost = sorted(self._last.keys() - showing, key=lambda sheet: (self._tried.get(sheet, 0), sheet))
        for index, sheet in enumerate(showing + lost):
            if sheet in lost and time.perf_counter() > deadline - LOST_SEARCH:
                break
            self._tried[sheet] = self._frame_count
            sheet_deadline = deadline - QUICK_FIT * max(len(showing) - index - 1, 0)
            sighting = self.step(sheet.puppet_id, self._last[sheet], frame, sheet_deadline)
            if sighting is not None:
                seen[sheet] = sighting
        self._drop_double_claims(seen)
        self._last |= seen
        self._frame_count += 1
        self._time = frame.time
        exposure_is_due = self._exposure_updates < 8 or self._frame_count % 8 == 0
        if seen and exposure_is_due and time.perf_counter() < deadline - LOST_SEARCH:
            self._learn_exposure(frame, seen)
        return seen

    def step(
        self, puppet_id: str, last: Sighting, frame: Frame, deadline: float = math.inf
    ) -> Sighting | None:
        """Follow one puppet from a sighting into a nearby frame, or return None. Nothing is remembered."""
        fit = follow(frame, self.models[puppet_id], last, self.exposure, deadline)
        return None if fit is None else last.then(fit, frame.time)

    def admit(self, puppet_id: str, sighting: Sighting, seen: Seen) -> None:
        """Add a newly found drawing to what was seen in its frame, unless it is already there."""
        for sheet, other in list(seen.items()):
            if same_paper(sighting.fit, other.fit):
                if sheet.puppet_id == puppet_id or sighting.fit.proof < other.fit.proof + 0.15:
                    return
                del seen[sheet], self._last[sheet]
        copy = 0
        while TrackedPaper(puppet_id, copy) in seen:
            copy += 1
        sheet = TrackedPaper(puppet_id, copy)
        seen[sheet] = sighting
        self._last[sheet] = sighting

    def remember(self, sheet: TrackedPaper, sighting: Sighting) -> None:
        """Replace the sighting from which a sheet will be followed next."""
        self._last[sheet] = sighting

    def _drop_double_claims(self, seen: Seen) -> None:
        """Remove the weaker of two sheets that were fitted to the same paper.

        When a sheet is covered by one that looks like it, both may claim the upper one.
        """

        def strength(sheet: TrackedPaper) -> float:
            return seen[sheet].fit.proof - 0.3 * sheet.copy

        for first, second in itertools.combinations(list(seen), 2):
            if first in seen and second in seen:
                weaker, stronger = sorted((first, second), key=strength)
                weaker_fit = seen[weaker].fit
                if same_paper(weaker_fit, seen[stronger].fit) and _mistaken(weaker_fit, weaker, stronger):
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


def _mistaken(fit: Fit, sheet: TrackedPaper, rival: TrackedPaper) -> bool:
    """Return whether a sheet that shares paper with a stronger rival is its copy, or poorly proved."""
    return sheet.puppet_id == rival.puppet_id or fit.proof < 0.4
