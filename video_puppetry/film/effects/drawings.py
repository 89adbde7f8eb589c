"""Effects that swap or flip a puppet's drawing as it travels."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, Stage, choice, effect, number, puppet, puppets
from ..film import Film
from ..memory import Memory

TREMOR = 0.15  # metres a second; a hand that holds a puppet still moves it less
_LONGEST_PAUSE = 0.25  # seconds for which a puppet may stop and still count as moving
_THINNEST = 0.05  # of its width, in the middle of a flip. At 0 its transform would have no inverse


def travel(film: Film, memory: Memory, key: str, place: Array) -> Array:
    """Return how far a point of a puppet has moved since the frame before, as x + iz in metres.

    An entrance is no move.
    """
    on_stage = film.on_stage(key)
    return memory.change("place", place) * (on_stage & memory.before("there", on_stage))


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
        moving = memory.lately("moving", step > TREMOR * memory.steps, _LONGEST_PAUSE)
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
        drawn_facing = 1 if self.faces == "Right" else -1
        moves = travel(film, memory, self.character, film.world(self.character).place).real
        # `facing` is 1 to the right, `backed` is metres gone backwards, and `flip` scales X, from 1 to -1.
        facing, backed, flip = memory.kept.get("state", (drawn_facing, 0.0, 1.0))
        flips = []
        for move, step in zip(moves.tolist(), memory.steps.tolist(), strict=True):
            backed = max(0.0, backed - facing * move)
            if backed > self.slack:
                facing = -facing
                backed = 0.0
            goal = facing * drawn_facing
            largest_change = 2 * step / self.seconds if self.seconds else 2
            flip += min(max(goal - flip, -largest_change), largest_change)
            flips.append(flip if abs(flip) > _THINNEST else _THINNEST * goal)
        memory.kept["state"] = (facing, backed, flip)
        part.scale_x = part.scale_x * flips
