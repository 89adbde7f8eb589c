"""Toning down the turns that would force a cartoon's knees to bend: those of large feet and wide hips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid, descendants, length_of, lineage
from .axes import UP
from .body_motion import BodyMotion

# Of a leg's length.
_HUMAN_FOOT = 0.36  # with a shoe
_HUMAN_HIPS = 0.26
_STEEPEST_TILT = 0.25  # radians


def with_flatter_feet(
    motion: BodyMotion, target: Clip, body: Humanoid, sizes: Sequence[float], lows: Sequence[Array]
) -> BodyMotion:
    """Return a motion in which a foot tips less the larger it is. `lows` is 1 where it is near the floor."""
    usual_size = _HUMAN_FOOT * length_of(body.legs[0], target.positions())
    turns = dict(motion.turns)
    for leg, size, is_low in zip(body.legs, sizes, lows, strict=True):
        if size > usual_size:
            level = quaternions.normalised(turns[leg.end] * (0, 0, 1, 1) + (0, 0, 0, 1e-9))
            for joint in turns.keys() & descendants(target.parents, leg.end):
                turns[joint] = quaternions.nlerp(turns[joint], level, is_low * (1 - usual_size / size))
    return replace(motion, turns=turns)


def with_hips_tilted(motion: BodyMotion, target: Clip, body: Humanoid, rise: Array) -> BodyMotion:
    """Return a motion in which wide hips make up most of a (frames,) rise of the left foot over the right."""
    rest = target.positions()
    across = rest[0, body.legs[0].upper] - rest[0, body.legs[1].upper]
    excess = 1 - _HUMAN_HIPS * length_of(body.legs[0], rest) / (np.linalg.norm(across) + 1e-9)
    if excess <= 0:
        return motion
    tilt = np.clip(excess * rise / np.linalg.norm(across), -_STEEPEST_TILT, _STEEPEST_TILT)
    across = quaternions.rotate(motion.turns[body.hips], unit(across))
    levelling = quaternions.from_vectors(np.cross(across, UP) * tilt[:, None])
    pelvis = motion.turns.keys() & {body.hips, *lineage(target.parents, body.legs[0].upper)[:-1]}
    turns = {joint: quaternions.multiply(levelling, motion.turns[joint]) for joint in pelvis}
    return replace(motion, turns=motion.turns | turns)
