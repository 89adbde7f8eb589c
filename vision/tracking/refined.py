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
from .poses import PoseResolver
from .tracker import Seen, TrackedPaper, Tracker

SEARCH_EVERY = 0.3  # seconds
MEMORY = 60  # frames that can still be revised
DEPTH_AHEAD = 3  # later frames that help to decide a frame's layers
_READ_AHEAD = 24  # frames that are prepared in advance


@dataclass
class _PendingFrame:
    """A frame whose sightings can still be revised."""

    frame: Frame
    seen: Seen
    evidence: Evidence | None = None


class RefinedTracker:
    """Tracks a whole recording, revising each frame with those that follow it. Use it for one only."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._recogniser = Recogniser(models)
        self._tracker = Tracker(models)
        self._resolver = PoseResolver(models)
        self._window: deque[_PendingFrame] = deque()

    def track(
        self, pictures: Iterable[tuple[float, Array]], on_draft: Callable[[TrackedFrame], None] | None = None
    ) -> list[TrackedFrame]:
        """Return a tracked frame for each (seconds, BGR picture). `on_draft` gets each before the polish."""
        drafts = []
        doubts = []
        for draft, seen in self._drafts(pictures):
            drafts.append(draft)
            doubts.append(
                {sheet.puppet_id: sighting.fit.doubt for sheet, sighting in seen.items() if sheet.copy == 0}
            )
            if on_draft:
                on_draft(draft)
        return polish(drafts, doubts, self._tracker.models)

    def _drafts(self, pictures: Iterable[tuple[float, Array]]) -> Iterator[tuple[TrackedFrame, Seen]]:
        """Yield each frame's poses and sightings, once later frames can no longer revise them."""
        for frame, features in _prepared(pictures):
            self._advance(frame, features)
            if len(self._window) > MEMORY:
                yield self._finish_oldest()
        while self._window:
            yield self._finish_oldest()

    def _advance(self, frame: Frame, features: Features | None) -> None:
        """Follow the sheets into a new frame, recognise others if it has features, and queue it."""
        seen = self._tracker.follow(frame)
        if features is not None:
            known = [(sheet.puppet_id, sighting.fit) for sheet, sighting in seen.items()]
            before = self._window[-1].frame if self._window else frame
            newcomers = self._recogniser.recognise(frame, before, features, known, self._tracker.exposure)
            for puppet_id, sighting in newcomers:
                self._tracker.admit(puppet_id, sighting, seen)
        if self._window:
            for sheet in [sheet for sheet in seen if sheet not in self._window[-1].seen]:
                self._follow_back(sheet, seen)
        self._window.append(_PendingFrame(frame, seen))

    def _follow_back(self, sheet: TrackedPaper, seen: Seen) -> None:
        """Fill in the frames before a sheet turned up, as far back as it can be seen."""
        arrival = seen[sheet]
        sighting = replace(arrival, earlier_motion=arrival.motion, surprise=math.inf)
        for pending in reversed(self._window):
            if sheet in pending.seen or sighting.time - pending.frame.time > COASTING / 2:
                break
            earlier = self._tracker.step(sheet.puppet_id, sighting, pending.frame)
            if earlier is None:
                continue
            if any(same_paper(earlier.fit, other.fit) for other in pending.seen.values()):
                break
            pending.seen[sheet] = earlier
            sighting = earlier
        before = self._window[-1].seen.get(sheet)
        if before is not None:
            # The frame before gives its speed, which the next frame needs.
            seen[sheet] = Sighting(before.fit, before.time).then(arrival.fit, arrival.time)
            self._tracker.remember(sheet, seen[sheet])

    def _finish_oldest(self) -> tuple[TrackedFrame, Seen]:
        """Take the oldest frame out of the window, and return its poses and sightings."""
        pending = self._window.popleft()
        if self._window:
            for sheet in self._window[0].seen:
                self._refit_blurred(sheet, pending)
        weighed = []
        for near in (pending, *itertools.islice(self._window, DEPTH_AHEAD)):
            # Following a sheet back may have added a puppet since the frame was weighed.
            puppet_count = sum(sheet.copy == 0 for sheet in near.seen)
            if near.evidence is None or len(near.evidence.puppet_ids) != puppet_count:
                near.evidence = self._resolver.weigh(near.frame, near.seen)
            weighed.append(near.evidence)
        return self._resolver.resolve(pending.frame, pending.seen, weighed=weighed), pending.seen

    def _refit_blurred(self, sheet: TrackedPaper, before: _PendingFrame) -> None:
        """Fit a sheet again in the frame after `before`, if blurred, with the motion from both sides."""
        if len(self._window) < 2 or sheet not in before.seen or sheet not in self._window[1].seen:
            return
        pending = self._window[0]
        first = before.seen[sheet]
        last = self._window[1].seen[sheet]
        old = pending.seen[sheet]
        motion = Motion.between(first.fit.placement, last.fit.placement, last.time - first.time)
        smear = Smear.of(old.fit.placement, motion, self._tracker.exposure)
        if smear.length * old.fit.radius < 8 or old.fit.doubt < 0.5:
            return
        fit = settle(pending.frame, self._tracker.models[sheet.puppet_id], old.fit.placement, smear, above=1)
        if believable(fit) and fit.doubt < old.fit.doubt:
            pending.seen[sheet] = Sighting(fit, old.time, motion, motion, last.time - old.time)


def _prepared(pictures: Iterable[tuple[float, Array]]) -> Iterator[tuple[Frame, Features | None]]:
    """Yield frames, some with their features. A thread prepares them while earlier ones are tracked."""
    source = iter(pictures)
    sizes = itertools.cycle(SEARCH_SIZES[::-1])
    search_at = -1.0

    def prepare() -> tuple[Frame, Features | None] | None:
        nonlocal search_at
        timed_picture = next(source, None)
        if timed_picture is None:
            return None
        seconds, picture = timed_picture
        frame = Frame(picture, seconds)
        if frame.time < search_at:
            return frame, None
        search_at = frame.time + SEARCH_EVERY
        return frame, frame_features(frame, next(sizes))

    pool = ThreadPoolExecutor(1)
    try:
        ahead: deque[Future[tuple[Frame, Features | None] | None]] = deque(
            pool.submit(prepare) for _ in range(_READ_AHEAD)
        )
        while (ready := ahead.popleft().result()) is not None:
            ahead.append(pool.submit(prepare))
            yield ready
    finally:
        pool.shutdown(cancel_futures=True)
