"""Turns sightings into the poses that the audience sees, with layers, held puppets and exits."""

from collections.abc import Sequence

from ...common.arrays import Size
from ..records import PaperPose, TrackedFrame, TrackState
from .depth import DepthOrder, Evidence
from .follow import Sighting, in_view
from .frame import Frame
from .lookalikes import Lookalikes
from .model import Model
from .succession import Succession
from .tracker import Seen


class PoseResolver:
    """Makes a tracked frame from each frame's sightings. Give it the frames in order."""

    def __init__(self, lookalikes: Lookalikes) -> None:
        self.replaced: set[str] = set()  # the puppets whose place a look-alike took in the latest frame
        self._models = lookalikes.models
        self._depth = DepthOrder(lookalikes.models)
        self._succession = Succession(lookalikes)
        self._last: dict[str, Sighting] = {}
        self._layers: dict[str, int] = {}
        self._ordered: set[str] = set()
        self._order_is_old = False

    def weigh(self, frame: Frame | None, seen: Seen) -> Evidence:
        """Return a frame's evidence of which puppets are on top, ignoring second copies."""
        return self._depth.weigh(
            {sheet.puppet_id: sighting.fit for sheet, sighting in seen.items() if sheet.copy == 0}, frame
        )

    def resolve(
        self, frame: Frame, seen: Seen, hurry: bool = False, weighed: Sequence[Evidence] = ()
    ) -> TrackedFrame:
        """Return the poses of the puppets that show, and of lost ones that have not left or been replaced.

        `weighed` is the evidence of this frame and the next few, if those are known.
        """
        time = frame.time
        size = frame.size
        showing = {sheet.puppet_id: sighting for sheet, sighting in seen.items() if sheet.copy == 0}
        # In a hurry the order may be a frame old, but never two, and never without a puppet that is back.
        self._order_is_old = hurry and not self._order_is_old and showing.keys() <= self._ordered
        if not self._order_is_old:
            if weighed:
                evidence = weighed[0]
            elif hurry:
                evidence = self.weigh(None, seen)
            else:
                evidence = self.weigh(frame, seen)
            self._layers = self._depth.update(evidence, time, weighed[1:])
            self._ordered = set(showing)
        self._last |= showing
        self._succession.update(showing, time)
        self.replaced = set()
        poses = {}
        for puppet_id, last in list(self._last.items()):
            model = self._models[puppet_id]
            if puppet_id not in showing:
                was_carried_off = self._succession.was_carried_off(puppet_id, last, showing)
                if not was_carried_off and self._succession.was_replaced(puppet_id, last, showing):
                    self.replaced.add(puppet_id)
                if was_carried_off or puppet_id in self.replaced or _has_left(model, last, time, size):
                    del self._last[puppet_id]
                    self._succession.forget(puppet_id)
                    continue
            state = TrackState.TRACKED if puppet_id in showing else TrackState.HELD
            gain, shift = model.pose(last.fit.placement)
            poses[puppet_id] = PaperPose(state, gain, shift, self._layers[puppet_id])
        return TrackedFrame(time, poses)


def _has_left(model: Model, last: Sighting, time: float, size: Size) -> bool:
    """Return whether a lost puppet has gone: it was last seen half out of the picture, or on its way out."""
    if not in_view(size, model, last.fit.placement, 0.55):
        return True
    expected, _ = last.predict(time)
    return not in_view(size, model, expected, 0.4)
