"""Tracking a recording, where a puppet that is found can be followed back to where it came in."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...common.arrays import Array
from ..records import TrackedFrame
from .depth import Evidence
from .follow import COASTING, Sighting, believable, settle
from .frame import Frame
from .geometry import Motion, centre_of
from .identify import SEARCH_SIZES, Features, Recogniser, frame_features
from .lookalikes import Lookalikes
from .model import Model, Smear
from .naming import on_one_sheet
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


class _EarlierSighting(NamedTuple):
    """A sheet in a frame before the one in which it turned up."""

    pending: _PendingFrame
    sighting: Sighting
    claims: list[TrackedPaper]  # the look-alikes that it was taken for there


class RefinedTracker:
    """Tracks a whole recording, revising each frame with those that follow it. Use it for one only."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._recogniser = Recogniser(models)
        self._lookalikes = Lookalikes(self._recogniser)
        self._tracker = Tracker(self._lookalikes)
        self._resolver = PoseResolver(self._lookalikes)
        self._window: deque[_PendingFrame] = deque()

    def track(
        self, pictures: Iterable[tuple[float, Array]], on_draft: Callable[[TrackedFrame], None] | None = None
    ) -> list[TrackedFrame]:
        """Return a tracked frame for each (seconds, BGR picture). `on_draft` gets each before the polish."""
        drafts = []
        doubts = []
        replaced = []
        for draft, seen in self._drafts(pictures):
            drafts.append(draft)
            doubts.append(
                {sheet.puppet_id: sighting.fit.doubt for sheet, sighting in seen.items() if sheet.copy == 0}
            )
            replaced.append(self._resolver.replaced)
            if on_draft:
                on_draft(draft)
        return polish(drafts, doubts, replaced, self._tracker.models)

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
                self._lookalikes.find(puppet_id)
                self._tracker.admit(puppet_id, sighting, frame, seen)
        if self._window:
            for sheet in [sheet for sheet in seen if sheet not in self._window[-1].seen]:
                self._follow_back(sheet, seen)
        self._window.append(_PendingFrame(frame, seen))

    def _follow_back(self, sheet: TrackedPaper, seen: Seen) -> None:
        """Fill in the frames before a sheet turned up, as far back as it can be seen."""
        arrival = seen[sheet]
        for pending, sighting, claims in self._earlier_sightings(sheet, arrival):
            for claim in claims:
                del pending.seen[claim]
            pending.seen[sheet] = sighting
            pending.evidence = None
        before = self._window[-1].seen.get(sheet)
        if before is not None:
            # The frame before gives its speed, which the next frame needs.
            moving = Sighting(before.fit, before.time).then(arrival.fit, arrival.time)
            seen[sheet] = replace(moving, is_sure=arrival.is_sure)
            self._tracker.remember(sheet, seen[sheet])

    def _earlier_sightings(self, sheet: TrackedPaper, arrival: Sighting) -> list[_EarlierSighting]:
        """Follow a sheet backwards, until it is lost or a frame shows that the paper is another puppet's."""
        puppet_id = sheet.puppet_id
        has_lookalikes = bool(self._lookalikes.of(puppet_id))
        sighting = replace(arrival, earlier_motion=arrival.motion, surprise=math.inf)
        found: list[_EarlierSighting] = []
        for pending in reversed(self._window):
            if sheet in pending.seen or sighting.time - pending.frame.time > COASTING / 2:
                return found
            earlier = self._tracker.step(puppet_id, sighting, pending.frame)
            if earlier is None:
                continue
            if has_lookalikes:
                name, earlier = self._tracker.named(puppet_id, earlier, pending.frame, is_named=True)
                if name != puppet_id:
                    break
            claims = [
                other
                for other, claimed in pending.seen.items()
                if on_one_sheet(self._lookalikes, puppet_id, earlier.fit, other.puppet_id, claimed.fit)
            ]
            if not all(self._may_overrule(sheet, arrival, claim, pending.seen[claim]) for claim in claims):
                break
            found.append(_EarlierSighting(pending, earlier, claims))
            sighting = earlier
        return _since_change(arrival, found)

    def _may_overrule(
        self, sheet: TrackedPaper, arrival: Sighting, claim: TrackedPaper, claimed: Sighting
    ) -> bool:
        """Return whether a sheet that was named later may take the place of an earlier claim to its paper."""
        if sheet.copy or not self._lookalikes.are_alike(sheet.puppet_id, claim.puppet_id):
            return False
        is_unproved = not claimed.is_sure and (claim.copy > 0 or arrival.is_sure)
        return is_unproved or claim.puppet_id == sheet.puppet_id

    def _finish_oldest(self) -> tuple[TrackedFrame, Seen]:
        """Take the oldest frame out of the window, and return its poses and sightings."""
        pending = self._window.popleft()
        if self._window:
            for sheet in self._window[0].seen:
                self._refit_blurred(sheet, pending)
        weighed = []
        for near in (pending, *itertools.islice(self._window, DEPTH_AHEAD)):
            if near.evidence is None:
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
            pending.seen[sheet] = replace(
                old,
                fit=fit,
                motion=motion,
                earlier_motion=motion,
                step=last.time - old.time,
                surprise=math.inf,
            )


def _since_change(arrival: Sighting, found: list[_EarlierSighting]) -> list[_EarlierSighting]:
    """Cut a backward path where a look-alike most likely gave way to the sheet, if no frame shows it.

    That is at the step where the paper jumped, or where least of it showed.
    """
    sure_until = max((index + 1 for index, step in enumerate(found) if step.sighting.is_sure), default=0)
    contested = [
        index for index in range(sure_until, len(found)) if any(not c.copy for c in found[index].claims)
    ]
    if not contested:
        return found
    path = [arrival, *(step.sighting for step in found)]
    usual_step = min(later.time - earlier.time for later, earlier in itertools.pairwise(path))

    def disturbance(index: int) -> float:
        later = path[index]
        earlier = path[index + 1]
        expected = later.fit.centre, centre_of(later.predict(earlier.time)[0])
        jump = min(abs(centre - earlier.fit.centre) for centre in expected) / earlier.fit.radius
        was_lost = later.time - earlier.time > 1.5 * usual_step
        return was_lost + min(10 * jump, 1) - min(earlier.fit.support, later.fit.support)

    return found[: max(range(contested[0], len(found)), key=disturbance)]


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
