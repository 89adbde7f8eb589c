"""The effects that come with the add-on. Importing them puts them in the menu."""

from . import body, camera, drawings, eyes, horizon, motions, mouths, shadows, shot, triggers, walk, weather

__all__ = [
    "body",
    "camera",
    "drawings",
    "eyes",
    "horizon",
    "motions",
    "mouths",
    "shadows",
    "shot",
    "triggers",
    "walk",
    "weather",
]
