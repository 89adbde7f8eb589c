"""Tracking as the frames arrive. Recognition is slow, so it runs beside the frames, not between them."""

import itertools
import math
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Self

from ...common.arrays import Array
from ..records import TrackedFrame
from .follow import Sighting
from .frame import Frame
from .identify import SEARCH_SIZES, Recogniser, frame_features
from .lookalikes import Lookalikes
from .model import Model
from .naming import prepare_naming
from .poses import PoseResolver
from .threads import FramePriority, lower_thread_priority
from .tracker import Seen, Tracker

SEARCH_PAUSE = 0.02  # seconds between searches while a puppet may turn up
IDLE_PAUSE = 0.5  # and while the whole cast is in view
BUDGET = 0.018  # seconds from a frame's arrival after which no wide search is begun
FIRST_WAIT = 0.06  # seconds for which the first frame waits for its search; the feed keeps two frames
PRECISION = 0.3  # pixels
MOST_PREPARED = 16  # puppets whose looks are made before the first frame


class LiveTracker:
    """Follows puppets frame by frame, while a thread searches for new ones. Use it in a `with` block."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._recogniser = Recogniser(models)
        self._lookalikes = Lookalikes(self._recogniser)
        self._priority = FramePriority()
        self._searcher = ThreadPoolExecutor(1, initializer=lower_thread_priority, initargs=(self._priority,))
        self._search: Future[None] | None = None
        self._searched_at = 0.0
        for puppet_id, model in list(models.items())[:MOST_PREPARED]:
            self._prepare(
                puppet_id, model.resolution
            )  # most puppets are photographed where they will perform
        self.restart()

    def restart(self) -> None:
        """Forget the table, as when a file starts again."""
        self.wait_for_search()
        self._tracker = Tracker(self._lookalikes)
        self._resolver = PoseResolver(self._lookalikes)
        self._recent: deque[Frame] = deque(maxlen=10)
        self._newcomers: SimpleQueue[tuple[str, Sighting]] = SimpleQueue()
        self._sizes = itertools.cycle(SEARCH_SIZES)

    def step(self, picture: Array, at: float, arrived: float = math.inf) -> TrackedFrame:
        """Track one BGR picture, taken `at` some seconds by the source's clock, and return its poses.

        `arrived` is by time.perf_counter. Work that can wait does so when the frame is running late.
        """
        deadline = arrived + BUDGET
        frame = Frame(picture, at, PRECISION)
        if not self._recent:
            self._search = self._searcher.submit(self._find_newcomers, frame, frame, {})
            wait([self._search], None if math.isinf(arrived) else arrived + FIRST_WAIT - time.perf_counter())
        with self._priority.claimed(deadline):
            seen = self._tracker.follow(frame, deadline)
            while not self._newcomers.empty():
                puppet_id, earlier = self._newcomers.get()
                sighting = self._tracker.step(puppet_id, earlier, frame)
                if sighting is not None:
                    self._tracker.admit(puppet_id, sighting, frame, seen, deadline)
            self._recent.append(frame)
            tracked = self._resolver.resolve(frame, seen, hurry=time.perf_counter() > deadline)
        if self._search_is_due(seen):
            before = self._recent[-2] if len(self._recent) > 1 else frame
            self._search = self._searcher.submit(self._find_newcomers, frame, before, seen)
        return tracked

    def wait_for_search(self) -> None:
        """Let a running search finish. The next one then starts with the next frame."""
        if self._search is not None:
            self._search.result()
        self._search = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._searcher.shutdown()

    def _search_is_due(self, seen: Seen) -> bool:
        if self._search is None:
            return True
        if not self._search.done():
            return False
        self._search.result()  # a failure in the thread must not pass in silence
        all_in_view = len({sheet.puppet_id for sheet in seen}) == len(self._tracker.models)
        if all_in_view:
            pause = IDLE_PAUSE
        elif seen:
            pause = SEARCH_PAUSE
        else:
            pause = 0.0
        return time.perf_counter() - self._searched_at >= pause

    def _find_newcomers(self, frame: Frame, before: Frame, seen: Seen) -> None:
        """Recognise the drawings that are not in `seen`, and queue them. It runs in the searching thread."""
        known = [(sheet.puppet_id, sighting.fit) for sheet, sighting in seen.items()]
        features = frame_features(frame, next(self._sizes), [fit for _, fit in known])
        radii = {}
        newcomers = self._recogniser.recognise(frame, before, features, known, self._tracker.exposure)
        for puppet_id, newcomer in newcomers:
            self._newcomers.put((puppet_id, self._catch_up(puppet_id, newcomer)))
            radii[puppet_id] = newcomer.fit.radius
        for puppet_id, radius in radii.items():
            self._prepare(puppet_id, radius)
        self._searched_at = time.perf_counter()

    def _prepare(self, puppet_id: str, radius: float) -> None:
        """Find a puppet's look-alikes, and get ready to follow them all at `radius` pixels a unit."""
        self._lookalikes.find(puppet_id)
        for member in (puppet_id, *self._lookalikes.of(puppet_id)):
            self._lookalikes.models[member].prepare(radius)
        prepare_naming(self._lookalikes, puppet_id, radius)

    def _catch_up(self, puppet_id: str, sighting: Sighting) -> Sighting:
        """Follow a newcomer through the frames that came while it was being looked for."""
        reached = sighting.time
        while later := [frame for frame in self._recent.copy() if frame.time > reached]:
            # Once its speed is known, a slow puppet can skip frames.
            skipped = 2 if sighting.surprise < 4 else 0
            frame = later[min(skipped, len(later) - 1)]
            sighting = self._tracker.step(puppet_id, sighting, frame) or sighting
            reached = frame.time
        return sighting
