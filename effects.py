"""All that an effect's plug-in needs. See docs/writing-effects.md."""

from .video_puppetry.theater.effect import (
    Effect,
    Stage,
    angle,
    choice,
    effect,
    number,
    picture,
    puppet,
    puppets,
    sound,
    switch,
)
from .video_puppetry.theater.film import Film
from .video_puppetry.theater.memory import Memory
from .video_puppetry.theater.sprites import Drawing, Painted
from .vision.records import PuppetryError

__all__ = [
    "Drawing",
    "Effect",
    "Film",
    "Memory",
    "Painted",
    "PuppetryError",
    "Stage",
    "angle",
    "choice",
    "effect",
    "number",
    "picture",
    "puppet",
    "puppets",
    "sound",
    "switch",
]
