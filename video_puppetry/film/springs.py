"""Following values on a spring, which lags, overshoots and settles."""

import cmath
import math

import numpy as np

from ...common.arrays import Array
from .memory import Memory


def sprung(
    memory: Memory, name: str, values: Array, hertz: float, damping: float, is_running: Array
) -> Array:
    """Return what follows some (frames,) values on a spring, as complex numbers. `damping` is under 1.

    The spring is at rest wherever `is_running` has just become true, so an entrance is no jolt.
    The steps are exact, so the frame rate does not matter.
    """
    rate = 2 * math.pi * hertz
    decay = damping * rate
    swing = rate * math.sqrt(1 - damping**2)
    place, velocity, last_value, was_running = memory.kept.get(name, (0j, 0j, 0j, False))
    places = []
    for value, step, runs in zip(values.tolist(), memory.steps.tolist(), is_running.tolist(), strict=True):
        if not (runs and was_running):
            place = value
            velocity = 0j
        elif step > 0:
            # Against a value that moves steadily, the spring swings about a fixed lag.
            speed = (value - last_value) / step
            lag = -2 * damping * speed / rate
            offset = place - last_value - lag
            drift = velocity - speed
            turn = cmath.exp(complex(-decay, swing) * step)
            sine = turn.imag / swing
            place = value + lag + offset * turn.real + (drift + decay * offset) * sine
            velocity = speed + drift * turn.real - (decay * drift + rate**2 * offset) * sine
        last_value = value
        was_running = runs
        places.append(place)
    memory.kept[name] = place, velocity, last_value, was_running
    return np.array(places, complex)
