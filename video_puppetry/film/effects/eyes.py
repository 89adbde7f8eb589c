"""Eyes that follow another puppet."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, angle, choice, effect, number, puppet, puppets
from ..film import Film
from ..memory import Memory
from ..scene_data import Role

_GAZE_HALF_LIFE = 0.04  # seconds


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
            to_target = film.world(eye.parent).undo(target) - eye.place
            direction = np.where(watching, to_target / np.maximum(np.abs(to_target), 1e-6), 0)
            if self.style == "Sliding":
                eye.place = eye.place + self.reach * memory.ease(key, direction, _GAZE_HALF_LIFE)
            else:
                resting = np.exp(1j * (eye.turn + self.looks))
                gaze = memory.ease(key, np.where(watching, direction, resting), _GAZE_HALF_LIFE)
                eye.turn = np.angle(gaze) - self.looks

    def _target_for(self, film: Film, eye: str) -> tuple[Array, Array]:
        """Return the point on the stage that an eye watches in each frame, and whether there is one."""
        eye_root = film.lineage(eye)[0]
        eye_place = film.world(eye).place
        target = eye_place
        least_distance = np.full(len(eye_place), np.inf)
        for key, candidate in film.scene_data.cast.items():
            is_other_actor = key != eye_root and not candidate.parent and candidate.role == Role.ACTOR
            if is_other_actor and film[key].visible.any():
                middle = film.middle(key)
                distance = np.where(film[key].visible, np.abs(middle - eye_place), np.inf)
                target = np.where(distance < least_distance, middle, target)
                least_distance = np.minimum(distance, least_distance)
        sees_actor = np.isfinite(least_distance)
        if not self.target:
            return target, sees_actor
        sees_target = film.present(self.target)
        return np.where(sees_target, film.middle(self.target), target), sees_target | sees_actor
