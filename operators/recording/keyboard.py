"""The effects' keys, while puppets are rehearsed or recorded."""

import bpy

from ...video_puppetry.blender.film.live_preview import PuppetPreview
from ...video_puppetry.blender.key_bindings import bindings_in
from ...video_puppetry.live.effect_keys import EffectKeys, Stroke
from ...video_puppetry.live.messages import Phase
from ...video_puppetry.takes.controls import Controls
from ...video_puppetry.takes.key_names import KEY_LABELS
from ...video_puppetry.takes.plan import Plan


class EffectKeyboard:
    """Gives the effects their keys' presses. It holds no Blender data, since undo may free it."""

    def __init__(self) -> None:
        self._keys = EffectKeys()
        self._down: set[str] = set()
        self._at_punch_in: dict[str, bool] | None = None

    def cue(self, scene: bpy.types.Scene, plan: Plan, preview: PuppetPreview) -> None:
        """Take up a plan, and read the effects' keys anew. Call it after each bake."""
        self._keys.bindings = bindings_in(scene, plan.scene)
        first_frame = round(plan.start * preview.span.pace)
        self._at_punch_in = preview.recorded_keys(first_frame) if plan.length else None

    def handle_event(self, event: bpy.types.Event, is_dragging: bool) -> bool:
        """Note a press or a release of an effect's key, and return whether to keep it from Blender."""
        if event.type == "WINDOW_DEACTIVATE":  # no release would come
            while self._down:
                self._keys.add(self._down.pop(), Stroke.RELEASE)
        if all(binding.key != event.type for binding in self._keys.bindings):
            return False
        if event.value == "RELEASE":
            self._down.discard(event.type)
            self._keys.add(event.type, Stroke.RELEASE)
        elif (event.ctrl or event.oskey) and not is_dragging:
            return False
        elif not event.is_repeat:
            self._down.add(event.type)
            self._keys.add(event.type, Stroke.WIPE if event.alt else Stroke.PRESS)
        return True

    def step(self, preview: PuppetPreview, phase: Phase) -> Controls:
        """Return the states of the keys that the performer has taken over."""
        playing = preview.recorded_keys(preview.shown.frame) if preview.shown else {}
        return self._keys.step(playing, self._at_punch_in, phase == Phase.RECORDING)

    def lines(self, preview: PuppetPreview) -> list[tuple[str, bool]]:
        """Return what the viewport says of each key, and whether that key is on."""
        keys = preview.shown.film.keys if preview.shown else {}
        return [
            (
                f"{KEY_LABELS[binding.key]}: {binding.label}",
                binding.effect_id in keys and bool(keys[binding.effect_id][0]),
            )
            for binding in self._keys.bindings
        ]
