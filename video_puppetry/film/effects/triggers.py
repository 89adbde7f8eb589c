"""Effects that are set off by showing a card to the camera."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, Stage, choice, effect, number, picture, puppet, sound
from ..film import Film
from ..memory import Memory


@effect
class SceneChange(Effect):
    """Change the backdrop by showing a card to the camera"""

    stage = Stage.CUE
    icon = "IMAGE_BACKGROUND"
    trigger: str = puppet("Trigger", "The card to show, such as a small print of the backdrop", hidden=True)
    backdrop: str = picture("Backdrop", "The picture that fills the stage from then on")

    def apply(self, film: Film, memory: Memory) -> None:
        appears = memory.onsets("shown", film.shown(self.trigger))
        last_appearance = memory.hold("since", film.times, appears, -np.inf)
        film.change_backdrop(self.backdrop, last_appearance)


@effect
class StateSwap(Effect):
    """Swap a character for another drawing of it, such as a surprised one, by showing that drawing"""

    stage = Stage.DRESS
    icon = "UV_SYNC_SELECT"
    character: str = puppet("Puppet", "The puppet that changes")
    drawing: str = puppet("Becomes", "The drawing that takes its place", hidden=True)
    trigger: str = puppet(
        "Trigger", "The card to show. With none, show the drawing itself", False, hidden=True
    )
    lasts: str = choice(
        "Lasts",
        "How long the change lasts",
        Shown="While the card shows",
        Toggle="Until the card is shown again",
    )

    def apply(self, film: Film, memory: Memory) -> None:
        swapped = film.shown(self.trigger or self.drawing)
        if self.lasts == "Toggle":
            times_shown = memory.total("count", memory.onsets("shown", swapped))
            swapped = times_shown % 2 == 1
        film.wear(self.character, self.drawing, swapped)
        if not self.trigger and self.drawing != self.character:
            self._follow_drawing(film, swapped & film.present(self.drawing) & ~film.present(self.character))

    def _follow_drawing(self, film: Film, when: Array) -> None:
        """Move the character by the drawing's paper, on the frames where that has replaced its own."""
        character = film[self.character]
        paper = film[self.drawing]
        if character.parent or paper.parent or not when.any():
            return
        worn = film[f"{self.character}/{self.drawing}"].rest
        for name in ("turn", "depth"):
            setattr(character, name, np.where(when, getattr(paper, name), getattr(character, name)))
        character.scale_x = np.where(when, paper.scale_x / worn.scale_x, character.scale_x)
        character.scale_z = np.where(when, paper.scale_z / worn.scale_z, character.scale_z)
        character.place = character.place + when * (paper.place - character.transform(worn.place))
        character.visible = character.visible | when
        film.presence[self.character] = film.presence[self.character] | when


@effect
class SoundEffect(Effect):
    """Play a sound each time that a puppet or a card is shown"""

    stage = Stage.CUE
    icon = "SPEAKER"
    trigger: str = puppet("Trigger", "The puppet to show. Set its role to Card to keep it out of the film")
    noise: str = sound("Sound", "The sound to play")
    volume: float = number("Volume", "How loud it is", 1.0, 0, 4)

    def apply(self, film: Film, memory: Memory) -> None:
        film.play(self.noise, memory.onsets("shown", film.shown(self.trigger)), self.volume)
