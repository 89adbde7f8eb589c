"""A stretch of a clip that was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from .index import RATE, Entry, Index
from .pose import mirrored
from .query import Query
from .relations import shared_relations

MARGIN = 1.0  # seconds of a hit before its first pose and after its last


@dataclass(frozen=True)
class Hit:
    index: Index
    entry: int
    poses: tuple[int, ...]  # of its clip, one for each of the query's
    cost: float
    is_mirrored: bool = False

    @property
    def clip(self) -> Entry:
        return self.index.entries[self.entry]

    @property
    def path(self) -> Path:
        return self.index.folder / self.clip.path

    @property
    def span(self) -> range:
        """Of its clip's poses. A hit by words alone is the whole clip."""
        margin = round(MARGIN * RATE)
        if not self.poses:
            return range(self.clip.poses)
        return range(max(self.poses[0] - margin, 0), min(self.poses[-1] + margin + 1, self.clip.poses))

    @property
    def score(self) -> float:
        """From 0 to 1, which is a perfect match."""
        return 1 / (1 + 4 * self.cost)

    def second_of(self, pose: int) -> float:
        return self.clip.start + pose / RATE

    def directions(self, poses: Sequence[int] | Array) -> Array:
        found = self.index.directions[self.index.bounds[self.entry] + np.array(poses, int)]
        return mirrored(found) if self.is_mirrored else found

    def height(self, pose: int) -> float:
        return float(self.index.heights[self.index.bounds[self.entry] + pose])

    def reasons(self, query: Query) -> list[str]:
        return (
            shared_relations(query.poses, self.directions(self.poses), query.relation_weights)
            if self.poses
            else []
        )
