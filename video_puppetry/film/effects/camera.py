"""Panning and zooming the film's camera with two cards."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, Stage, effect, number, puppet
from ..film import Film
from ..memory import Memory

_OVERSCAN = 1.25  # cards cannot be seen in the very corners, so the view reaches a little past them


def kept_on_stage(middle: Array, share: Array, view: complex) -> Array:
    """Return the nearest places from which a camera that shows a share of the view sees nothing beyond it."""
    room = view * (1 - share) / 2
    return np.clip(middle.real, -room.real, room.real) + 1j * np.clip(middle.imag, -room.imag, room.imag)


@effect
class PanAndZoom(Effect):
    """Frame the shot between two cards, held as its opposite corners. It stays when they are taken away"""

    stage = Stage.LIGHT
    icon = "VIEW_CAMERA"
    one_hand: str = puppet("One Hand", "The card at one corner", hidden=True)
    other_hand: str = puppet("Other Hand", "The card at the opposite corner", hidden=True)
    closest: float = number("Closest", "The most that it zooms in", 4.0, 1, 10)
    ease: float = number("Ease", "Seconds that the camera takes to go half of the way", 0.2, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        corner = film.middle(self.one_hand)
        opposite_corner = film.middle(self.other_hand)
        framing = film.shown(self.one_hand) & film.shown(self.other_hand)
        span = corner - opposite_corner
        # `share` is how much of the stage's width or height the camera sees.
        share = _OVERSCAN * np.maximum(np.abs(span.real) / film.view.real, np.abs(span.imag) / film.view.imag)
        share = memory.hold("share", np.clip(share, 1 / self.closest, 1), framing, 1.0)
        middle = memory.hold("middle", (corner + opposite_corner) / 2, framing, 0j)
        middle = kept_on_stage(middle, share, film.view)
        # Twice, so that a move starts gently as well.
        for easing in ("first", "second"):
            middle = memory.ease(f"{easing} middle", middle, self.ease / 2)
            share = memory.ease(f"{easing} share", share, self.ease / 2)
        film.camera.place = middle
        film.camera.grow(share)
