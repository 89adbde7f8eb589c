"""Footage with known motion, made from the project's own artwork."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from puppetry.vision.builder.build import build
from puppetry.vision.images import write_image
from puppetry.vision.records import TrackState
from puppetry.vision.sample import artwork, story
from puppetry.vision.sample.tabletop import Prop, Tabletop, keyed
from puppetry.vision.tracking.geometry import transform
from puppetry.vision.tracking.model import Model

SIZE = (640, 360)
RATE = 30
LONGEST = {"snail": 170, "bee": 140, "sun": 150, "balloon": 190}


@cache
def drawing(name):
    return getattr(artwork, name)()


@cache
def _cut(name):
    return Prop.of(drawing(name), LONGEST[name], keyed((0, 0, 0, 0, 1)), margin=8)


def prop(name, *keys):
    return replace(_cut(name), way=keyed(*keys))


@cache
def _hand():
    return story.hand(keyed((0, 0, 0, 0, 1)), 1700)


def palm(*keys):
    """A hand big enough to hide a puppet, placed by the middle of its back."""
    return replace(_hand(), pivot=complex(301, 520), way=keyed(*keys))


@cache
def portrait(name):
    """The photo, and the placement of the sprite in it."""
    return Tabletop(SIZE).portrait(_cut(name))


@cache
def built(name):
    return build(portrait(name)[0])


def models(*names):
    return {name: Model(built(name).cutout) for name in names}


def pictures(props, seconds, **camera):
    """`props` is a list, or a function from seconds to one."""
    table = Tabletop(SIZE, **camera)
    times = np.arange(round(seconds * RATE)) / RATE
    return [(at, table.shoot(props(at) if callable(props) else props, at)) for at in times]


def true_place(name, actor, at, photo_pixels):
    """Where some pixels of the puppet's whole photo are in the frame."""
    return transform(actor.placement(at) @ np.linalg.inv(portrait(name)[1]), np.asarray(photo_pixels))


def error(name, actor, sample):
    """Mean pixels between a tracked frame's pose and the truth. Infinite unless it is tracked."""
    pose = sample.poses.get(name)
    if pose is None or pose.state != TrackState.TRACKED:
        return np.inf
    points = complex(*SIZE) / 2 + 45 * np.array([1, 1j, -1, -1j])
    gain, shift = built(name).from_picture
    return np.abs(
        pose.gain * (gain * points + shift) + pose.shift - true_place(name, actor, sample.time, points)
    ).mean()


@dataclass
class Shoot:
    """A performance on disk, as a user would have it."""

    folder: Path
    actors: dict
    seconds: float

    @property
    def video(self):
        return self.folder / "take.avi"

    @property
    def puppets(self):
        return self.folder / "puppets"

    @property
    def table(self):
        return self.folder / "table.png"

    def write(self, cast):
        self.puppets.mkdir(parents=True)
        table = Tabletop(SIZE)
        write_image(self.table, table.shoot([]))
        for name in cast:
            write_image(self.puppets / f"{name}.png", portrait(name)[0])
        table.film(self.video, lambda _: list(self.actors.values()), self.seconds, RATE)
        return self

    def on_stage(self, name, at):
        """Where the middle of the puppet's photo belongs on the stage as x + iz, and its turn and scale."""
        gain, place = self.actors[name].way(at)
        return (
            (place - complex(SIZE[0] - 1, SIZE[1] - 1) / 2).conjugate() * 8 / SIZE[0],
            np.angle(gain),
            abs(gain),
        )
