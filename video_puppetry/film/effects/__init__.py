"""The effects that come with the add-on. Importing them puts them in the menu."""

from . import camera, drawings, eyes, horizon, mouths, shadows, shot, triggers, walk, weather

__all__ = [
    "camera",
    "drawings",
    "eyes",
    "horizon",
    "mouths",
    "shadows",
    "shot",
    "triggers",
    "walk",
    "weather",
]
