"""Eyes that watch."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, angle, choice, effect, number, puppet, puppets
from ..film import Film
from ..memory import Memory
from ..scene_data import Role


@effect
class Eyes(Effect):
    """Make eyes follow the nearest character, or a target"""

    icon = "HIDE_OFF"
    eyes: tuple[str, ...] = puppets("Eyes", "Pupils or eyeballs that are pinned to a face")
    target: str = puppet(
        "Target", "What to watch while it is on the table. Otherwise, the nearest actor", False
    )
    style: str = choice(
        "Move By", "How an eye looks round", Sliding="Move a pupil", Turning="Spin an eyeball"
    )
    reach: float = number("Reach", "Metres that a pupil slides, at scale 1", 0.05, 0, 1)
    looks: float = angle("Drawn Looking", "Where an eyeball looks as drawn: 0° is right and 90° is up", 0.0)

    def apply(self, film: Film, memory: Memory) -> None:
        for key in self.eyes:
            eye = film[key]
            target, watching = self._target_for(film, key)
            way = film.world(eye.parent).undo(target) - eye.place
            way = np.where(watching, way / np.maximum(np.abs(way), 1e-6), 0)
            if self.style == "Sliding":
                eye.place = eye.place + self.reach * memory.ease(key, way, 0.04)
            else:
                resting = np.exp(1j * (eye.turn + self.looks))
                eye.turn = np.angle(memory.ease(key, np.where(watching, way, resting), 0.04)) - self.looks

    def _target_for(self, film: Film, eye: str) -> tuple[Array, Array]:
        own = film.lineage(eye)[0]
        here = film.world(eye).place
        target = here
        distance = np.full(len(here), np.inf)
        for key, character in film.scene_data.cast.items():
            if (
                key != own
                and not character.parent
                and character.role == Role.ACTOR
                and film[key].visible.any()
            ):
                middle = film.middle(key)
                apart = np.where(film[key].visible, np.abs(middle - here), np.inf)
                target = np.where(apart < distance, middle, target)
                distance = np.minimum(apart, distance)
        if not self.target:
            return target, np.isfinite(distance)
        there = film.present(self.target)
        return np.where(there, film.middle(self.target), target), there | np.isfinite(distance)
