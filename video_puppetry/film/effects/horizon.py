"""Depth on a flat stage (2.5D): what stands higher in the picture is smaller and further back."""

import numpy as np

from ..effect import Effect, Stage, effect, number, picture, puppets
from ..film import Film
from ..memory import Memory

_GROUND_LAYER = 1000  # what stands on the ground is in front of what flies


@effect
class Horizon(Effect):
    """2.5D: characters shrink as they go up toward the horizon, and pass before and behind pop-ups"""

    stage = Stage.PLACE
    icon = "VIEW_PERSPECTIVE"
    characters: tuple[str, ...] = puppets("Characters", "The puppets that stand on the ground")
    pop_ups: tuple[str, ...] = puppets("Pop-Ups", "Trees and houses. Place them in the viewport", False)
    height: float = number("Horizon", "Its height, as a share of the picture's", 0.5, 0.05, 1)
    far_size: float = number("Size There", "A character's size at the horizon", 0.4, 0.02, 1)
    backdrop: str = picture("Only With", "The backdrop that this ground and its pop-ups belong to", False)

    def apply(self, film: Film, memory: Memory) -> None:
        applies = (film.backdrop == self.backdrop) | (not self.backdrop)
        for key in self.pop_ups:
            film[key].visible = applies
            film[key].layer = _GROUND_LAYER - film.bottom(key)
        for key in {film.lineage(key)[0] for key in self.characters}:
            part = film[key]
            feet = film.bottom(key)
            # From 0 at the bottom of the picture to 1 at the horizon.
            distance = np.clip((feet / film.view.imag + 0.5) / self.height, 0, 1)
            size = np.where(applies, 1 + distance * (self.far_size - 1), 1)
            part.grow(size)
            z = feet + size * (part.place.imag - feet)  # it shrinks toward its feet
            part.place = part.place.real + 1j * z
            if film.scene_data.cast[key].adjustments.layer is None:
                part.layer = np.where(applies, _GROUND_LAYER - feet, part.layer)
