"""From what was seen to what the audience sees: layers, held puppets and exits."""

from collections.abc import Mapping, Sequence

from ...common.arrays import Size
from ..records import PaperPose, TrackedFrame, TrackState
from .depth import DepthOrder, Evidence
from .follow import Sighting, in_view
from .frame import Frame
from .model import Model
from .tracker import Seen


class Poser:
    """Give it the frames in order."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._depth = DepthOrder(models)
        self._last: dict[str, Sighting] = {}
        self._layers: dict[str, int] = {}
        self._ordered: set[str] = set()
        self._order_is_old = False

    def weigh(self, frame: Frame | None, seen: Seen) -> Evidence:
        return self._depth.weigh(
            {sheet.puppet: sighting.fit for sheet, sighting in seen.items() if sheet.copy == 0}, frame
        )

    def sample(
        self, frame: Frame, seen: Seen, hurry: bool = False, weighed: Sequence[Evidence] = ()
    ) -> TrackedFrame:
        """`weighed` starts with this frame, if the frames ahead are known."""
        time = frame.time
        size = frame.size
        showing = {sheet.puppet: sighting for sheet, sighting in seen.items() if sheet.copy == 0}
        # In a hurry the order may be a frame old, but never two, and never without a puppet that is back.
        self._order_is_old = hurry and not self._order_is_old and showing.keys() <= self._ordered
        if not self._order_is_old:
            self._layers = self._depth.update(
                weighed[0] if weighed else self.weigh(None if hurry else frame, seen), time, weighed[1:]
            )
            self._ordered = set(showing)
        self._last |= showing
        poses = {}
        for name, last in list(self._last.items()):
            model = self._models[name]
            if name not in showing and _has_left(model, last, time, size):
                del self._last[name]
                continue
            state = TrackState.TRACKED if name in showing else TrackState.HELD
            poses[name] = PaperPose(state, *model.pose(last.fit.placement), self._layers[name])
        return TrackedFrame(time, poses)


def _has_left(model: Model, last: Sighting, time: float, size: Size) -> bool:
    """A puppet that was lost half out of the picture, or on its way out, has gone."""
    return not (
        in_view(size, model, last.fit.placement, 0.55) and in_view(size, model, last.predict(time)[0], 0.4)
    )
