"""Tracking a recording, where a puppet that is found can be followed back to where it came in."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from ...common.arrays import Array
from ..records import TrackedFrame
from .align import same_paper
from .depth import Evidence
from .follow import COASTING, Sighting, believable, settle
from .frame import Frame
from .geometry import Motion
from .identify import SEARCH_SIZES, Features, Recogniser, frame_features
from .model import Model, Smear
from .polish import polish
from .poses import Poser
from .tracker import Seen, TrackedPaper, Tracker

SEARCH_EVERY = 0.3  # seconds
MEMORY = 60  # frames that can still be revised
DEPTH_AHEAD = 3  # frames


@dataclass
class _Moment:
    frame: Frame
    seen: Seen
    evidence: Evidence | None = None


class RefinedTracker:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._recogniser = Recogniser(models)
        self._tracker = Tracker(models)
        self._poser = Poser(models)
        self._window: deque[_Moment] = deque()

    def track(
        self, pictures: Iterable[tuple[float, Array]], on_draft: Callable[[TrackedFrame], None] | None = None
    ) -> list[TrackedFrame]:
        """One sample for each (time, picture). `on_draft` gets each one before the final polish."""
        samples = []
        doubts = []
        for sample, seen in self._drafts(pictures):
            samples.append(sample)
            doubts.append({sheet.puppet: one.fit.doubt for sheet, one in seen.items() if sheet.copy == 0})
            if on_draft:
                on_draft(sample)
        return polish(samples, doubts, self._tracker.models)

    def _drafts(self, pictures: Iterable[tuple[float, Array]]) -> Iterator[tuple[TrackedFrame, Seen]]:
        for frame, features in _prepared(pictures):
            self._advance(frame, features)
            if len(self._window) > MEMORY:
                yield self._retire()
        while self._window:
            yield self._retire()

    def _advance(self, frame: Frame, features: Features | None) -> None:
        seen = self._tracker.follow(frame)
        if features is not None:
            known = [(sheet.puppet, sighting.fit) for sheet, sighting in seen.items()]
            before = self._window[-1].frame if self._window else frame
            for puppet, found in self._recogniser.recognise(
                frame, before, features, known, self._tracker.exposure
            ):
                self._tracker.admit(puppet, found, seen)
        if self._window:
            for sheet in [sheet for sheet in seen if sheet not in self._window[-1].seen]:
                self._follow_back(sheet, seen)
        self._window.append(_Moment(frame, seen))

    def _follow_back(self, sheet: TrackedPaper, seen: Seen) -> None:
        """Fill in the frames before a sheet turned up, as far back as it can be seen."""
        arrival = seen[sheet]
        sighting = replace(arrival, earlier_motion=arrival.motion, surprise=math.inf)
        for moment in reversed(self._window):
            if sheet in moment.seen or sighting.time - moment.frame.time > COASTING / 2:
                break
            earlier = self._tracker.step(sheet.puppet, sighting, moment.frame)
            if earlier is None:
                continue
            if any(same_paper(earlier.fit, other.fit) for other in moment.seen.values()):
                break
            moment.seen[sheet] = sighting = earlier
        if (before := self._window[-1].seen.get(sheet)) is not None:
            # Now its speed is known, which the next frame needs.
            seen[sheet] = Sighting(before.fit, before.time).then(arrival.fit, arrival.time)
            self._tracker.remember(sheet, seen[sheet])

    def _retire(self) -> tuple[TrackedFrame, Seen]:
        moment = self._window.popleft()
        if self._window:
            for sheet in self._window[0].seen:
                self._sharpen(sheet, moment)
        weighed = []
        for near in (moment, *itertools.islice(self._window, DEPTH_AHEAD)):
            if near.evidence is None or len(near.evidence.puppets) != sum(not s.copy for s in near.seen):
                near.evidence = self._poser.weigh(near.frame, near.seen)
            weighed.append(near.evidence)
        return self._poser.sample(moment.frame, moment.seen, weighed=weighed), moment.seen

    def _sharpen(self, sheet: TrackedPaper, before: _Moment) -> None:
        """Fit a blurred frame again, now that the frames on both sides give its true motion."""
        if len(self._window) < 2 or sheet not in before.seen or sheet not in self._window[1].seen:
            return
        moment = self._window[0]
        first = before.seen[sheet]
        last = self._window[1].seen[sheet]
        old = moment.seen[sheet]
        motion = Motion.between(first.fit.placement, last.fit.placement, last.time - first.time)
        smear = Smear.of(old.fit.placement, motion, self._tracker.exposure)
        if smear.length * old.fit.radius < 8 or old.fit.doubt < 0.5:
            return
        fit = settle(moment.frame, self._tracker.models[sheet.puppet], old.fit.placement, smear, above=1)
        if believable(fit) and fit.doubt < old.fit.doubt:
            moment.seen[sheet] = Sighting(fit, old.time, motion, motion, last.time - old.time)


def _prepared(pictures: Iterable[tuple[float, Array]]) -> Iterator[tuple[Frame, Features | None]]:
    """Frames, some with their features, made ready on the other core while earlier ones are tracked."""
    source = iter(pictures)
    sizes = itertools.cycle(SEARCH_SIZES[::-1])
    search_at = -1.0

    def prepare() -> tuple[Frame, Features | None] | None:
        nonlocal search_at
        if (shot := next(source, None)) is None:
            return None
        frame = Frame(shot[1], shot[0])
        if frame.time < search_at:
            return frame, None
        search_at = frame.time + SEARCH_EVERY
        return frame, frame_features(frame, next(sizes))

    pool = ThreadPoolExecutor(1)
    try:
        ahead: deque[Future[tuple[Frame, Features | None] | None]] = deque(
            pool.submit(prepare) for _ in range(24)
        )
        while (ready := ahead.popleft().result()) is not None:
            ahead.append(pool.submit(prepare))
            yield ready
    finally:
        pool.shutdown(cancel_futures=True)
