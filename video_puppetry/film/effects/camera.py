"""The cinematographer's hands."""

import numpy as np

from ..effect import Effect, Stage, effect, number, puppet
from ..film import Film
from ..memory import Memory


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
        one = film.middle(self.one_hand)
        other = film.middle(self.other_hand)
        framing = film.shown(self.one_hand) & film.shown(self.other_hand)
        span = one - other
        # Cards cannot be seen in the very corners, so the shot reaches a little past them.
        share = 1.25 * np.maximum(np.abs(span.real) / film.view.real, np.abs(span.imag) / film.view.imag)
        share = memory.hold("share", np.clip(share, 1 / self.closest, 1), framing, 1.0)
        middle = memory.hold("middle", (one + other) / 2, framing, 0j)
        room = film.view * (1 - share) / 2
        middle = np.clip(middle.real, -room.real, room.real) + 1j * np.clip(
            middle.imag, -room.imag, room.imag
        )
        # Twice, so that a move starts gently as well.
        for turn in ("first", "second"):
            middle = memory.ease(f"{turn} middle", middle, self.ease / 2)
            share = memory.ease(f"{turn} share", share, self.ease / 2)
        film.camera.place = middle
        film.camera.grow(share)
