"""Tracking as the frames arrive. Recognition is slow, so it runs beside the frames, not between them."""

import itertools
import math
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Self

from ...common.arrays import Array
from ..records import TrackedFrame
from .follow import Sighting
from .frame import Frame
from .identify import SEARCH_SIZES, Recogniser, frame_features
from .model import Model
from .poses import Poser
from .threads import RightOfWay, give_way
from .tracker import Seen, Tracker

SEARCH_PAUSE = 0.02  # seconds between searches while a puppet may turn up
IDLE_PAUSE = 0.5  # and while the whole cast is in view
BUDGET = 0.018  # seconds from a frame's arrival after which no wide search is begun
PRECISION = 0.3  # pixels
MOST_PREPARED = 16


class LiveTracker:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._recogniser = Recogniser(models)
        self._way = RightOfWay()
        self._searcher = ThreadPoolExecutor(1, initializer=give_way, initargs=(self._way,))
        self._search: Future[None] | None = None
        self._searched_at = 0.0
        for model in list(models.values())[:MOST_PREPARED]:
            model.prepare(model.resolution)  # most puppets are photographed where they will perform
        self.restart()

    def restart(self) -> None:
        """Forget the table, as when a file starts again."""
        self.wait_for_search()
        self._tracker = Tracker(self._recogniser.models)
        self._poser = Poser(self._recogniser.models)
        self._recent: deque[Frame] = deque(maxlen=10)
        self._found: SimpleQueue[tuple[str, Sighting]] = SimpleQueue()
        self._sizes = itertools.cycle(SEARCH_SIZES)

    def step(self, picture: Array, at: float, arrived: float = math.inf) -> TrackedFrame:
        """`arrived` is by time.perf_counter. Work that can wait does so when the frame is running late."""
        with self._way.claimed(arrived + BUDGET):
            frame = Frame(picture, at, PRECISION)
            seen = self._tracker.follow(frame, arrived + BUDGET)
            while not self._found.empty():
                puppet, earlier = self._found.get()
                if (sighting := self._tracker.step(puppet, earlier, frame)) is not None:
                    self._tracker.admit(puppet, sighting, seen)
            self._recent.append(frame)
            sample = self._poser.sample(frame, seen, hurry=time.perf_counter() > arrived + BUDGET)
        if self._search_is_due(seen):
            self._search = self._searcher.submit(
                self._look, frame, self._recent[-min(2, len(self._recent))], seen
            )
        return sample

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
        all_in_view = len({sheet.puppet for sheet in seen}) == len(self._tracker.models)
        pause = IDLE_PAUSE if all_in_view else SEARCH_PAUSE if seen else 0.0
        return time.perf_counter() - self._searched_at >= pause

    def _look(self, frame: Frame, before: Frame, seen: Seen) -> None:
        known = [(sheet.puppet, sighting.fit) for sheet, sighting in seen.items()]
        features = frame_features(frame, next(self._sizes), [fit for _, fit in known])
        radii = {}
        for puppet, found in self._recogniser.recognise(
            frame, before, features, known, self._tracker.exposure
        ):
            self._found.put((puppet, self._catch_up(puppet, found)))
            radii[puppet] = found.fit.radius
        for puppet, radius in radii.items():
            self._tracker.models[puppet].prepare(radius)
        self._searched_at = time.perf_counter()

    def _catch_up(self, puppet: str, sighting: Sighting) -> Sighting:
        """Follow a find through the frames that came while it was being looked for."""
        reached = sighting.time
        while later := [frame for frame in self._recent.copy() if frame.time > reached]:
            # Once its speed is known, a slow puppet can skip frames.
            frame = later[min(2 if sighting.surprise < 4 else 0, len(later) - 1)]
            sighting = self._tracker.step(puppet, sighting, frame) or sighting
            reached = frame.time
        return sighting
