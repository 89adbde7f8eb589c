"""How a character's body moves in the world, and that motion as a clip of its skeleton."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid


@dataclass(frozen=True)
class BodyMotion:
    """How a target moves, in the world."""

    turns: dict[int, Array]  # (frames, 4) away from rest, by the target's joint
    pelvis: Array  # (frames, 3) metres, of the point between its hip joints


def as_clip(target: Clip, body: Humanoid, body_motion: BodyMotion, frame_time: float) -> Clip:
    """Return a clip of the target's skeleton with a body motion. The target is in metres with Z up."""
    # Rotations in the world. The extra last one is what a root hangs from, since its parent is -1.
    turns = np.empty((len(body_motion.pelvis), len(target.joints) + 1, 4))
    turns[:, -1] = quaternions.IDENTITY
    for index, joint in enumerate(target.joints):
        turns[:, index] = body_motion.turns.get(index, turns[:, joint.parent])
    _, rest_turns = target.posed()
    turns[:, :-1] = quaternions.multiply(turns[:, :-1], rest_turns)
    rotations = quaternions.multiply(quaternions.inverse(turns[:, target.parents]), turns[:, :-1])
    clip = replace(target, rotations=rotations, frame_time=frame_time, travel={})
    carrier = body.carrier(target.parents)
    world_moves = body_motion.pelvis - body.pelvis(clip.positions())
    local_moves = quaternions.rotate(quaternions.inverse(turns[:, target.parents[carrier]]), world_moves)
    return replace(clip, travel={carrier: local_moves + target.joints[carrier].offset})
