"""All that an effect's plug-in needs. See docs/writing-effects.md."""

from .common.errors import PuppetryError
from .video_puppetry.film.effect import (
    Effect,
    Stage,
    angle,
    choice,
    effect,
    key,
    number,
    picture,
    puppet,
    puppets,
    sound,
    switch,
)
from .video_puppetry.film.film import Film
from .video_puppetry.film.memory import Memory
from .video_puppetry.film.sprites import Drawing, Painted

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
    "key",
    "number",
    "picture",
    "puppet",
    "puppets",
    "sound",
    "switch",
]
