"""Removing a scene, a take, a sound or an effect from the film, with all that belongs to it."""

from typing import Any

from . import journals
from .film import sounds


def remove_item(settings: Any, noun: str, index: int) -> None:
    """Remove an item from the list of a "scene", "take", "sound" or "effect" in a scene's settings."""
    items = getattr(settings, f"{noun}s")
    item = items[index]
    recordings = {item.sound, item.paced} if noun == "sound" else set()
    if noun == "scene":
        _remove_contents(settings, item.id)
    journals.note_removed(item.id)
    items.remove(index)
    setattr(settings, f"active_{noun}", max(0, min(index, len(items) - 1)))
    for sound in recordings:
        sounds.release_sound(sound)


def _remove_contents(settings: Any, scene_id: str) -> None:
    """Remove the takes, sounds and effects of one of the film's scenes."""
    for noun in ("take", "sound", "effect"):
        items = getattr(settings, f"{noun}s")
        indices = [index for index, item in enumerate(items) if item.scene_id == scene_id]
        for index in reversed(indices):
            remove_item(settings, noun, index)
