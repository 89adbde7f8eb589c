"""Layering the weights of a scene's takes. A later take overrides only the passes that it performed."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ..film.part import smoothstep
from ..film.scene_data import Layer
from .weights import PASSES, pass_of

_LEAST_BLEND = 0.15  # seconds at a take's ends, so that no pose jumps there


def mixed_weights(layers: Sequence[Layer], character: str, times: Array) -> dict[str, Array]:
    """`times` are the scene's frames, in seconds."""
    mixed: dict[str, Array] = {}
    for layer in (one for one in layers if character in one.take.weights):
        recorded, own_times = layer.take.weights[character], (times - layer.origin) / layer.speed
        blend = max(layer.blend, _LEAST_BLEND)
        starts = 1 if layer.first <= times[0] + 1e-4 else smoothstep((times - layer.first) / blend)
        ends = 1 if layer.last >= times[-1] - 1e-4 else smoothstep((layer.last - times) / blend)
        for kind in recorded.keys() & set(PASSES):
            cover = np.interp(own_times, layer.take.times, recorded[kind])
            for name in {one for one in mixed.keys() | recorded.keys() if pass_of(one) == kind != one}:
                new = np.interp(own_times, layer.take.times, recorded[name]) if name in recorded else 0
                old = mixed.get(name, np.zeros(len(times)))
                mixed[name] = old + starts * ends * (new - cover * old)
    return mixed
