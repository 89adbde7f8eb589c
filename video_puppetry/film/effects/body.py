"""Effects that move a puppet's body: handles, breathing, and leaning and stretching with its speed."""

import zlib

import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ..bends import Bends, Pull
from ..effect import Effect, Stage, angle, effect, number, puppet
from ..film import Film
from ..memory import Memory
from ..part import smoothstep
from ..springs import sprung
from .drawings import TREMOR, travel

_GRIP = 0.06  # seconds; the half-life with which a limb takes hold of a handle and lets go
_STIFF_BREATH = 0.018  # how much taller a full breath makes a puppet that has no skeleton
_FAST = 2.5  # of its own heights a second, at which a puppet leans and stretches nearly as far as it may


def bends_of(film: Film, key: str) -> Bends:
    """Return the requests to a puppet's skeleton, or raise if it has none."""
    if key not in film.bends:
        raise PuppetryError(f'"{film.scene_data.cast[key].name}" has no skeleton. Add or edit one under Cast')
    return film.bends[key]


def _handle(label: str, side: str) -> str:
    """Declare the field that holds the paper for one limb."""
    return puppet(
        label, f"The piece of paper that pulls it. It is the one on the picture's {side}", False, True
    )


@effect
class Handles(Effect):
    """Pull the hands and feet of a puppet that has a skeleton with small pieces of paper"""

    stage = Stage.DRESS
    icon = "CON_KINEMATIC"
    character: str = puppet("Puppet", "A puppet that has a skeleton")
    left_hand: str = _handle("Left Hand", "right")
    right_hand: str = _handle("Right Hand", "left")
    left_foot: str = _handle("Left Foot", "right")
    right_foot: str = _handle("Right Foot", "left")

    def apply(self, film: Film, memory: Memory) -> None:
        bends = bends_of(film, self.character)
        figure = bends.figure
        handles = self.left_hand, self.right_hand, self.left_foot, self.right_foot
        limbs = *(figure.arms or figure.legs[2:]), *figure.legs[:2]  # an animal's hands are its forefeet
        if not limbs:
            raise PuppetryError("Its skeleton has no arms or legs")
        if not any(handles):
            raise PuppetryError("Choose a piece of paper for a hand or a foot")
        for limb, handle in zip(limbs, handles, strict=True):
            if handle:
                goal = film.world(self.character).undo(film.middle(handle))
                is_held = (
                    film.shown(handle) if film.scene_data.cast[handle].was_called else film.present(handle)
                )
                goal = memory.hold(f"{limb} goal", goal, is_held)
                bends.pulls[limb] = Pull(goal, memory.ease(f"{limb} grip", is_held, _GRIP))


@effect
class Breathe(Effect):
    """Have a puppet breathe while it is at rest"""

    stage = Stage.MOVE
    icon = "FORCE_WIND"
    character: str = puppet("Puppet", "The puppet that breathes. With a skeleton, only its chest swells")
    depth: float = number("Depth", "How deeply it breathes", 1.0, 0, 4)
    seconds: float = number("Length", "Seconds for one breath", 3.2, 0.3, 12)

    def apply(self, film: Film, memory: Memory) -> None:
        moved = np.abs(travel(film, memory, self.character, film.world(self.character).place))
        resting = memory.ease("resting", moved <= 2 * TREMOR * memory.steps, half_life=0.25)
        start = zlib.crc32(self.character.encode()) / 2**32  # so that a crowd does not breathe as one
        phase = (film.times / self.seconds + start) % 1
        breath = self.depth * resting * np.minimum(smoothstep(phase / 0.4), smoothstep((1 - phase) / 0.6))
        if self.character in film.bends:
            film.bends[self.character].breath = breath
        else:
            _reshape(film, self.character, 0 * breath, 1 + _STIFF_BREATH * breath)


@effect
class LeanAndStretch(Effect):
    """Lean a puppet into its travel, stretch it as it rises and falls, and squash it as it lands"""

    stage = Stage.MOVE
    icon = "MOD_SIMPLEDEFORM"
    character: str = puppet("Puppet", "Any puppet, with or without a skeleton")
    lean: float = angle("Lean", "How far it leans at speed. A negative angle trails behind", 0.22)
    stretch: float = number("Stretch", "How much it stretches and squashes at speed", 0.25, 0, 1)
    wobble: float = number("Wobble", "How long it goes on wobbling after a sudden stop", 0.5)

    def apply(self, film: Film, memory: Memory) -> None:
        height = np.maximum(np.ptp(film.outline(self.character).imag, axis=0), 1e-6)
        moved = travel(film, memory, self.character, film.world(self.character).place)
        speed = moved / np.maximum(memory.steps, 1e-6) / height / _FAST
        running = film.on_stage(self.character)
        damping = 0.7 - 0.5 * self.wobble
        leaning = sprung(memory, "lean", np.tanh(2 * speed.real), 1.6, damping, running).real
        pull = np.tanh(2 * np.abs(speed.imag)) - 0.3 * np.tanh(np.abs(speed.real))
        stretching = sprung(memory, "stretch", pull, 3.5, damping, running).real
        # Coming down and then stopping is a landing.
        falling = np.tanh(2 * np.maximum(-speed.imag, 0))
        landing = np.maximum(memory.ease("falling", falling, half_life=0.07) - falling, 0)
        _reshape(
            film, self.character, -self.lean * leaning, np.exp(self.stretch * (stretching - 2.5 * landing))
        )


def _reshape(film: Film, key: str, turn: Array, stretch: Array) -> None:
    """Turn a puppet and make it taller and thinner, about its feet. A pinned piece does so about its pin."""
    part = film[key]
    feet = 0j if part.parent else part.transform.undo(film.middle(key).real + 1j * film.bottom(key))
    before = part.transform(feet)
    part.turn = part.turn + turn * film.world(part.parent).handedness
    part.scale_x = part.scale_x / stretch
    part.scale_z = part.scale_z * stretch
    part.place = part.place + before - part.transform(feet)
