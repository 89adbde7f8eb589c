"""Effects that are set off by showing a card to the camera, or by pressing a key."""

import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ..effect import Effect, Stage, choice, effect, key, number, picture, puppet, sound
from ..film import Film
from ..memory import Memory


def require_trigger(card: str, shortcut: str) -> None:
    """Raise if an effect has neither a card nor a key to set it off."""
    if not (card or shortcut):
        raise PuppetryError("Choose its Trigger or its Key")


@effect
class SceneChange(Effect):
    """Change the backdrop by showing a card to the camera, or by pressing a key"""

    stage = Stage.CUE
    icon = "IMAGE_BACKGROUND"
    trigger: str = puppet(
        "Trigger", "The card to show, such as a small print of the backdrop", False, hidden=True
    )
    backdrop: str = picture("Backdrop", "The picture that fills the stage from then on")
    shortcut: str = key("Key", "The key that changes the backdrop during a take", latches=True)

    def key_group(self) -> str:
        return "backdrop"

    def apply(self, film: Film, memory: Memory) -> None:
        require_trigger(self.trigger, self.shortcut)
        appears = memory.onsets("shown", film.shown(self.trigger))
        last_appearance = memory.hold("since", film.times, appears, -np.inf)
        last_press = memory.hold("pressed", film.times, memory.onsets("key", film.pressed()), -np.inf)
        by_key = np.where(film.pressed(), last_press, -np.inf)
        film.change_backdrop(self.backdrop, np.maximum(last_appearance, by_key))


@effect
class StateSwap(Effect):
    """Swap a character for another drawing of it, such as a surprised one, by showing it or by a key"""

    stage = Stage.DRESS
    icon = "UV_SYNC_SELECT"
    character: str = puppet("Puppet", "The puppet that changes")
    drawing: str = puppet("Becomes", "The drawing that takes its place", hidden=True)
    trigger: str = puppet(
        "Trigger", "The card to show. With none, show the drawing itself", False, hidden=True
    )
    lasts: str = choice(
        "Lasts",
        "How long a change by a card lasts",
        Shown="While the card shows",
        Toggle="Until the card is shown again",
    )
    shortcut: str = key("Key", "The key that shows this drawing during a take")

    def key_group(self) -> str:
        return f"drawing of {self.character}"

    def apply(self, film: Film, memory: Memory) -> None:
        swapped = film.shown(self.trigger or self.drawing)
        if self.lasts == "Toggle":
            times_shown = memory.total("count", memory.onsets("shown", swapped))
            swapped = times_shown % 2 == 1
        film.wear(self.character, self.drawing, swapped | film.pressed())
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
    """Play a sound each time that a puppet or a card is shown, or a key is pressed"""

    stage = Stage.CUE
    icon = "SPEAKER"
    trigger: str = puppet(
        "Trigger", "The puppet to show. Set its role to Card to keep it out of the film", False
    )
    noise: str = sound("Sound", "The sound to play")
    volume: float = number("Volume", "How loud it is", 1.0, 0, 4)
    shortcut: str = key("Key", "The key that plays the sound during a take", latches=None)

    def apply(self, film: Film, memory: Memory) -> None:
        require_trigger(self.trigger, self.shortcut)
        starts = memory.onsets("shown", film.shown(self.trigger)) | memory.onsets("key", film.pressed())
        film.play(self.noise, starts, self.volume)
