"""Layering the weights of a scene's takes. A later take overrides only the passes that it performed."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ..film.part import smoothstep
from ..film.scene_data import PlacedTake
from .weights import PASSES, pass_of

_LEAST_BLEND = 0.15  # seconds at a take's ends, so that no pose jumps there


def mixed_weights(placed_takes: Sequence[PlacedTake], character: str, times: Array) -> dict[str, Array]:
    """`times` are the scene's frames, in seconds."""
    mixed: dict[str, Array] = {}
    for placed_take in (one for one in placed_takes if character in one.take.weights):
        recorded = placed_take.take.weights[character]
        own_times = (times - placed_take.origin) / placed_take.speed
        blend = max(placed_take.blend, _LEAST_BLEND)
        starts = (
            1 if placed_take.first <= times[0] + 1e-4 else smoothstep((times - placed_take.first) / blend)
        )
        ends = 1 if placed_take.last >= times[-1] - 1e-4 else smoothstep((placed_take.last - times) / blend)
        for kind in recorded.keys() & set(PASSES):
            cover = np.interp(own_times, placed_take.take.times, recorded[kind])
            for name in {one for one in mixed.keys() | recorded.keys() if pass_of(one) == kind != one}:
                new = np.interp(own_times, placed_take.take.times, recorded[name]) if name in recorded else 0
                old = mixed.get(name, np.zeros(len(times)))
                mixed[name] = old + starts * ends * (new - cover * old)
    return mixed
