"""The state of a whole cast on the table, one frame at a time."""

from collections.abc import Mapping

import numpy as np

from ..records import Pose, Sample, State
from .align import Fit, matched_points
from .depth import DepthOrder
from .follow import COASTING, Sighting, follow, in_view
from .frame import Frame
from .geometry import gain_of, transform
from .model import Model


class Tracker:
    """Follows the puppets that it has been told of. Finding them is the recogniser's job."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models = models
        self.sightings: dict[str, Sighting] = {}
        self.exposure = 1 / 70

    def follow(self, frame: Frame) -> dict[str, Sighting]:
        """Return the puppets that show in the frame."""
        seen: dict[str, Sighting] = {}
        for name, last in self.sightings.items():
            if (fit := follow(frame, self.models[name], last, self.exposure)) is not None:
                seen[name] = last.then(fit, frame.time)
        self.sightings |= seen
        return seen


class Stage:
    """Turns what was seen into what the audience sees: layers, held puppets and exits."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._depth = DepthOrder(models)
        self._last: dict[str, Sighting] = {}

    def sample(self, frame: Frame, seen: Mapping[str, Sighting]) -> Sample:
        layers = self._depth.update({name: sighting.fit for name, sighting in seen.items()}, frame.time)
        self._last |= seen
        poses = {}
        for name, last in list(self._last.items()):
            model = self._models[name]
            if name not in seen and not in_view(frame, model, last.predict(frame.time)[0], 0.5):
                del self._last[name]
                continue
            state = State.TRACKED if name in seen else State.HELD
            poses[name] = Pose(state, *model.pose(last.fit.placement), layers[name])
        return Sample(frame.time, poses)
