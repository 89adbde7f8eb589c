"""Turning stiff pieces that are pinned end to end, so that a point on the last one reaches a goal."""

import cmath
from collections.abc import Sequence

_ROUNDS = 40
# Both are shares of the chain's length. Together they keep a chain that cannot reach from shaking.
_LONGEST_STEP = 0.2
_DAMPING = 0.4


def reaching_turns(links: Sequence[complex], turns: Sequence[float], goal: complex) -> list[float]:
    """Return the radians by which to turn each link about its pin, with all the links after it.

    `links` run from each pin to the next, and at last to the point, before any turn. `goal` is measured from
    the first pin. The turns change as little as they can from `turns`, by damped least squares.
    """
    length = sum(map(abs, links))
    result = list(turns)
    for _ in range(_ROUNDS if length else 0):
        turned = [link * cmath.exp(1j * sum(result[: index + 1])) for index, link in enumerate(links)]
        miss = goal - sum(turned)
        miss *= min(1, _LONGEST_STEP * length / (abs(miss) or 1))
        # How the point moves for each radian at each pin.
        speeds = [1j * sum(turned[index:]) for index in range(len(links))]
        xx = sum(speed.real**2 for speed in speeds) + (_DAMPING * length) ** 2
        zz = sum(speed.imag**2 for speed in speeds) + (_DAMPING * length) ** 2
        xz = sum(speed.real * speed.imag for speed in speeds)
        pull = complex(zz * miss.real - xz * miss.imag, xx * miss.imag - xz * miss.real) / (xx * zz - xz**2)
        result = [turn + (speed.conjugate() * pull).real for turn, speed in zip(result, speeds, strict=True)]
    return result
