"""Drawings that answer to the way a puppet travels."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, Stage, choice, effect, number, puppet, puppets
from ..film import Film
from ..memory import Memory

TREMOR = 0.15  # metres a second; a hand that holds a puppet still moves it less


def travel(film: Film, memory: Memory, key: str, place: Array) -> Array:
    """How far a point of a puppet has moved since the frame before. An entrance is no move."""
    there = film.on_stage(key)
    return memory.change("place", place) * (there & memory.before("there", there))


@effect
class ImageCycle(Effect):
    """Step through a loop of drawings as a puppet travels, and show its own when it stands"""

    stage = Stage.DRESS
    icon = "RENDERLAYERS"
    character: str = puppet("Puppet", "The puppet that travels. Its own drawing starts the loop")
    drawings: tuple[str, ...] = puppets("Drawings", "The rest of the loop, in order", hidden=True)
    stride: float = number("Stride", "Metres of travel for one whole loop, at scale 1", 1.2, 0.05, 20)

    def apply(self, film: Film, memory: Memory) -> None:
        world = film.world(self.character)
        loop = (self.character, *self.drawings)
        step = np.abs(travel(film, memory, self.character, world.place))
        moving = memory.lately("moving", step > TREMOR * memory.steps, 0.25)
        loops = memory.total("loops", step / np.maximum(world.size * self.stride, 1e-6))
        showing = (loops * len(loop)).astype(int) % len(loop) * moving
        for index, drawing in enumerate(self.drawings, 1):
            film.wear(self.character, drawing, showing == index)


@effect
class FaceTravel(Effect):
    """Turn a puppet round to face the way that it travels"""

    stage = Stage.FACE
    icon = "ARROW_LEFTRIGHT"
    character: str = puppet("Puppet", "The puppet to turn, with its limbs")
    faces: str = choice(
        "Drawn Facing", "The way that the drawing faces", Right="To the right", Left="To the left"
    )
    slack: float = number("Slack", "Metres that it may back away before it turns", 0.15, 0.01, 3)
    seconds: float = number("Turn Time", "Seconds that the paper takes to flip. At 0 it snaps", 0.12, 0, 1)

    def apply(self, film: Film, memory: Memory) -> None:
        part = film[self.character]
        drawn = 1 if self.faces == "Right" else -1
        moves = travel(film, memory, self.character, film.world(self.character).place).real
        way, backed, flip = memory.kept.get("state", (drawn, 0.0, 1.0))
        flips = []
        for move, step in zip(moves.tolist(), memory.steps.tolist(), strict=True):
            backed = max(0.0, backed - way * move)
            if backed > self.slack:
                way = -way
                backed = 0.0
            most = 2 * step / self.seconds if self.seconds else 2
            flip += min(max(way * drawn - flip, -most), most)
            flips.append(flip if abs(flip) > 0.05 else 0.05 * way * drawn)  # at 0 it would have no inverse
        memory.kept["state"] = way, backed, flip
        part.scale_x = part.scale_x * flips
