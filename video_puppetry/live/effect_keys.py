"""The effects' keys during a performance: presses become the states that a take records."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..takes.controls import BEFORE, HELD, LATCHED, Controls


class KeyBinding(NamedTuple):
    """The key of one effect."""

    effect_id: str
    key: str  # Blender's name for it
    label: str  # what the viewport calls the effect
    latches: bool
    group: str  # latching it turns the other latched keys of this group off


class Stroke(Enum):
    """What is done to a key."""

    PRESS = auto()
    RELEASE = auto()
    WIPE = auto()  # it is turned off, which also overrides earlier takes


class EffectKeys:
    """Turns strokes into the states of the keys that the performer has taken over from earlier takes."""

    def __init__(self) -> None:
        self.bindings: Sequence[KeyBinding] = ()
        self._strokes: dict[str, deque[Stroke]] = defaultdict(deque)  # those that wait, by key
        self._states: dict[str, bool] = {}  # by effect's id

    def add(self, key: str, stroke: Stroke) -> None:
        """Note a stroke, which a later step acts on."""
        self._strokes[key].append(stroke)

    def step(
        self, playing: Mapping[str, bool], at_punch_in: Mapping[str, bool] | None, is_recording: bool
    ) -> Controls:
        """Act on the next stroke of each key, so that even the shortest tap is on for one step.

        `playing` is how earlier takes have the keys now, and `at_punch_in` how they have them where a
        punch-in begins. That redoes a key from there, and any other take from the key's first press.
        """
        earlier = playing if at_punch_in is None else at_punch_in
        strokes = {key: waiting.popleft() for key, waiting in self._strokes.items() if waiting}
        for binding in self.bindings:
            if binding.key in strokes:
                self._strike(binding, strokes[binding.key], earlier, playing)
        controls: Controls = {}
        for binding in self.bindings:
            state = self._states.get(binding.effect_id)
            untouched = binding.latches and earlier.get(binding.effect_id, False)
            if state == untouched and not is_recording:  # trying a key out is no part of the take
                del self._states[binding.effect_id]
            elif state is not None:
                controls[binding.effect_id] = {LATCHED if binding.latches else HELD: float(state)}
                if at_punch_in is not None:
                    controls[binding.effect_id][BEFORE] = float(untouched)
        return controls

    def _strike(
        self, binding: KeyBinding, stroke: Stroke, earlier: Mapping[str, bool], playing: Mapping[str, bool]
    ) -> None:
        """Change the state of one effect's key, and of those whose place it takes."""
        states = self._states
        effect_id = binding.effect_id
        if stroke == Stroke.RELEASE:
            if effect_id in states and not binding.latches:
                states[effect_id] = False
            return
        was_latched = binding.latches and states.get(effect_id, earlier.get(effect_id, False))
        states[effect_id] = stroke == Stroke.PRESS and not was_latched
        if not (states[effect_id] and binding.latches and binding.group):
            return
        for other in self.bindings:
            is_rival = other.group == binding.group and other.latches and other.key != binding.key
            was_on = earlier.get(other.effect_id) or playing.get(other.effect_id)
            if is_rival and states.get(other.effect_id, was_on):
                states[other.effect_id] = False
