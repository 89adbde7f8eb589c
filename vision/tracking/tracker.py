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

    puppet: str
    copy: int = 0


Seen: TypeAlias = dict[TrackedPaper, Sighting]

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
        self._frames = self._lessons = 0
        self._time = -math.inf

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
            self._tried[sheet] = self._frames
            own_deadline = deadline - QUICK_FIT * max(len(showing) - index - 1, 0)
            if (sighting := self.step(sheet.puppet, self._last[sheet], frame, own_deadline)) is not None:
                seen[sheet] = sighting
        self._settle_rivalries(seen)
        self._last |= seen
        self._frames = self._frames + 1
        self._time = frame.time
        if (
            seen
            and (self._lessons < 8 or self._frames % 8 == 0)
            and time.perf_counter() < deadline - LOST_SEARCH
        ):
            self._learn_exposure(frame, seen)
        return seen

    def step(self, puppet: str, last: Sighting, frame: Frame, deadline: float = math.inf) -> Sighting | None:
        fit = follow(frame, self.models[puppet], last, self.exposure, deadline)
        return None if fit is None else last.then(fit, frame.time)

    def admit(self, puppet: str, sighting: Sighting, seen: Seen) -> None:
        """Add a newly found drawing to what was seen in its frame, unless it is already there."""
        for sheet, other in list(seen.items()):
            if same_paper(sighting.fit, other.fit):
                if sheet.puppet == puppet or sighting.fit.proof < other.fit.proof + 0.15:
                    return
                del seen[sheet], self._last[sheet]
        sheet = next(
            TrackedPaper(puppet, copy) for copy in itertools.count() if TrackedPaper(puppet, copy) not in seen
        )
        seen[sheet] = self._last[sheet] = sighting

    def remember(self, sheet: TrackedPaper, sighting: Sighting) -> None:
        self._last[sheet] = sighting

    def _settle_rivalries(self, seen: Seen) -> None:
        """When a sheet is covered by one that looks like it, both may claim the upper one."""
        for one, other in itertools.combinations(list(seen), 2):
            if one in seen and other in seen:
                weaker, stronger = sorted(
                    (one, other), key=lambda sheet: seen[sheet].fit.proof - 0.3 * sheet.copy
                )
                if same_paper(seen[weaker].fit, seen[stronger].fit) and _mistaken(
                    seen[weaker].fit, weaker, stronger
                ):
                    del seen[weaker]

    def _learn_exposure(self, frame: Frame, seen: Seen) -> None:
        def smear(sighting: Sighting, exposure: float) -> Smear:
            return Smear.of(sighting.fit.placement, sighting.predict(frame.time)[1], exposure)

        def blur(sighting: Sighting) -> float:
            return smear(sighting, 1 / 70).length * sighting.fit.radius

        sheet = max(seen, key=lambda sheet: blur(seen[sheet]))
        sighting = seen[sheet]
        fit = seen[sheet].fit
        if blur(sighting) < 8 or fit.support < 0.3:
            return
        shorter, longer = (
            align(
                frame,
                self.models[sheet.puppet],
                fit.placement,
                fit.level,
                smear(sighting, self.exposure * ratio),
                1,
            )
            for ratio in (0.7, 1.4)
        )
        better = longer.support * longer.likeness > shorter.support * shorter.likeness
        self._lessons += 1
        step = 1.06 + 0.5 / self._lessons
        self.exposure = min(max(self.exposure * (step if better else 1 / step), 1 / 300), 1 / 24)


def _mistaken(fit: Fit, sheet: TrackedPaper, rival: TrackedPaper) -> bool:
    return sheet.puppet == rival.puppet or fit.proof < 0.4
