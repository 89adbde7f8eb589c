"""Layering the weights of a scene's takes. A later take overrides only the passes that it performed."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ..film.part import smoothstep
from ..film.scene_data import PlacedTake
from .weights import PASSES, pass_of

_LEAST_BLEND = 0.15  # seconds at a take's ends, so that no pose jumps there
_EDGE = 1e-4  # seconds of rounding


def mixed_weights(placed_takes: Sequence[PlacedTake], character: str, times: Array) -> dict[str, Array]:
    """Return a character's (frames,) weights by name. `times` are the scene's frames, in seconds."""
    mixed: dict[str, Array] = {}
    for placed_take in placed_takes:
        take = placed_take.take
        if character not in take.weights:
            continue
        recorded = take.weights[character]
        take_times = (times - placed_take.origin) / placed_take.speed
        influence = _influence(placed_take, times)
        for pass_name in recorded.keys() & set(PASSES):
            performed = np.interp(take_times, take.times, recorded[pass_name])  # 1 where it overrides
            known = mixed.keys() | recorded.keys()
            pose_names = {name for name in known if pass_of(name) == pass_name and name != pass_name}
            for name in pose_names:
                new = np.interp(take_times, take.times, recorded[name]) if name in recorded else 0
                old = mixed.get(name, np.zeros(len(times)))
                mixed[name] = old + influence * (new - performed * old)
    return mixed


def _influence(placed_take: PlacedTake, times: Array) -> Array | int:
    """Return a take's influence at each time. It fades in and out, but not at the scene's ends."""
    blend = max(placed_take.blend, _LEAST_BLEND)
    starts_with_scene = placed_take.first <= times[0] + _EDGE
    ends_with_scene = placed_take.last >= times[-1] - _EDGE
    fade_in = 1 if starts_with_scene else smoothstep((times - placed_take.first) / blend)
    fade_out = 1 if ends_with_scene else smoothstep((placed_take.last - times) / blend)
    return fade_in * fade_out
