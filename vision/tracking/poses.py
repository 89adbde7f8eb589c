"""From what was seen to what the audience sees: layers, held puppets and exits."""

from collections.abc import Mapping

from ..records import Pose, Sample, Size, State
from .depth import DepthOrder
from .follow import Sighting, in_view
from .model import Model
from .tracker import Seen


class Poser:
    """Give it the frames in order."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._depth = DepthOrder(models)
        self._last: dict[str, Sighting] = {}

    def sample(self, time: float, size: Size, seen: Seen) -> Sample:
        showing = {sheet.puppet: sighting for sheet, sighting in seen.items() if sheet.copy == 0}
        layers = self._depth.update({name: sighting.fit for name, sighting in showing.items()}, time)
        self._last |= showing
        poses = {}
        for name, last in list(self._last.items()):
            model = self._models[name]
            if name not in showing and _has_left(model, last, time, size):
                del self._last[name]
                continue
            state = State.TRACKED if name in showing else State.HELD
            poses[name] = Pose(state, *model.pose(last.fit.placement), layers[name])
        return Sample(time, poses)


def _has_left(model: Model, last: Sighting, time: float, size: Size) -> bool:
    """A puppet that was lost half out of the picture, or on its way out, has gone."""
    return not (
        in_view(size, model, last.fit.placement, 0.55) and in_view(size, model, last.predict(time)[0], 0.4)
    )
