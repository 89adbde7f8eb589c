"""Tells a sheet that a look-alike has replaced from one that is only hidden."""

import math
from collections.abc import Mapping

from .follow import Sighting
from .lookalikes import Lookalikes
from .naming import share_under

HANDOVER = 1.5  # seconds after leaving a newer look-alike's side in which a sheet may be on its way out


class Succession:
    """Keeps the order in which look-alikes came onto the table. Give it the frames in order."""

    def __init__(self, lookalikes: Lookalikes) -> None:
        self._lookalikes = lookalikes
        self._arrivals: dict[str, float] = {}  # seconds, for the puppets that are on stage
        self._met: dict[tuple[str, str], float] = {}  # when the first last overlapped the second, a newer one

    def update(self, showing: Mapping[str, Sighting], time: float) -> None:
        """Note a frame's arrivals, and which look-alikes overlap in it."""
        for puppet_id in showing:
            self._arrivals.setdefault(puppet_id, time)
        for puppet_id, sighting in showing.items():
            for other in self._newer(puppet_id, showing):
                if (
                    self._arrivals[other] == time
                    or self._share_under(puppet_id, sighting, other, showing) > 0
                ):
                    self._met[puppet_id, other] = time

    def forget(self, puppet_id: str) -> None:
        """Note that a puppet has left the stage."""
        del self._arrivals[puppet_id]

    def was_carried_off(self, puppet_id: str, last: Sighting, showing: Mapping[str, Sighting]) -> bool:
        """Return whether a puppet was lost on the move, just after it made way for a look-alike."""
        return not last.is_resting and any(
            self._arrivals[other] <= last.time < self._met.get((puppet_id, other), -math.inf) + HANDOVER
            for other in self._newer(puppet_id, showing)
        )

    def was_replaced(self, puppet_id: str, last: Sighting, showing: Mapping[str, Sighting]) -> bool:
        """Return whether a look-alike lies in a lost puppet's place, or has turned up since it was lost."""
        return any(
            self._arrivals[other] > last.time or self._share_under(puppet_id, last, other, showing) > 0.5
            for other in self._lookalikes.of(puppet_id)
            if other in showing
        )

    def _newer(self, puppet_id: str, showing: Mapping[str, Sighting]) -> list[str]:
        """Return the look-alikes that show, and came after a puppet."""
        return [
            other
            for other in self._lookalikes.of(puppet_id)
            if other in showing and self._arrivals[other] > self._arrivals[puppet_id]
        ]

    def _share_under(
        self, puppet_id: str, last: Sighting, other: str, showing: Mapping[str, Sighting]
    ) -> float:
        models = self._lookalikes.models
        return share_under(models[puppet_id], last.fit.placement, models[other], showing[other].fit)
