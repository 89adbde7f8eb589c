"""The body that a shot moves: where it faces, and when its feet and hands are on the ground."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import TYPICAL_LEG, Limb

PELVIS = 0  # the first joint of a shot's clips. It carries the body
_STILL = 0.6  # metres a second, at a human's size
_STILL_SHARE = 0.15  # of the hips' speed, on top of that, since a runner's foot never quite stops
_LOW_HAND = 0.2  # metres above the lowest ankle, at a human's size


@dataclass(frozen=True)
class ShotBody:
    """The limbs of a shot's clips, which are in the world with Z up. A creature may have none."""

    size: float  # the length of a leg
    legs: tuple[Limb, ...] = ()
    arms: tuple[Limb, ...] = ()
    toes: tuple[Array, ...] = ()  # for each leg, the (3,) way from the ankle to the ball of the foot at rest
    can_turn: bool = True  # a drawing stays in its plane

    @property
    def limbs(self) -> tuple[Limb, ...]:
        """The legs, and then the arms."""
        return (*self.legs, *self.arms)

    @property
    def to_human(self) -> float:
        """The factor that gives lengths in metres on a human of a usual size."""
        return TYPICAL_LEG / self.size


class PosedClip(NamedTuple):
    """A clip's joints in the world."""

    places: Array  # (frames, joints, 3)
    turns: Array  # (frames, joints, 4) away from rest
    contacts: Array  # (frames, limbs), true while a limb's end is on the ground


def posed_clip(clip: Clip, body: ShotBody) -> PosedClip:
    """Return where a clip's joints are, and which limbs are on the ground. A foot is, if its ball is."""
    places, turns = clip.posed()
    contacts = np.zeros((len(clip), len(body.limbs)), bool)
    steps = np.linalg.norm(np.diff(places[:, PELVIS], axis=0), axis=1)
    still = _STILL + _STILL_SHARE * body.to_human * steps.sum() / (len(clip) * clip.frame_time)

    def is_planted(path: Array) -> Array:
        contact = feet.contact_weights(path * body.to_human, clip.frame_time, still) > 0.999
        # That judges a smoothed path, and so misses the frames on which a foot has just landed or will lift.
        is_slow = np.linalg.norm(np.diff(path, axis=0), axis=1) * body.to_human < _STILL * clip.frame_time
        for _ in range(2):
            spreads = is_slow & (contact[1:] | contact[:-1])
            contact |= np.r_[spreads, False] | np.r_[False, spreads]
        return contact

    for index, (leg, toe) in enumerate(zip(body.legs, body.toes, strict=True)):
        ball = places[:, leg.end] + quaternions.rotate(turns[:, leg.end], toe)
        contacts[:, index] = is_planted(places[:, leg.end]) | is_planted(ball)
    for index, arm in enumerate(body.arms, len(body.legs)):
        floor = places[:, [leg.end for leg in body.legs], 2].min()
        is_low = (places[:, arm.end, 2] - floor) * body.to_human < _LOW_HAND
        contacts[:, index] = is_planted(places[:, arm.end]) & is_low
    return PosedClip(places, turns, contacts)


def yaw_of(turns: Array) -> Array:
    """Return the radians of the turn about Z that is nearest to each of some (..., 4) rotations."""
    return 2 * np.arctan2(turns[..., 2] * np.copysign(1, turns[..., 3]), np.abs(turns[..., 3]))


def about_z(angles: Array | float) -> Array:
    """Return the (..., 4) rotations by some radians about Z."""
    return quaternions.from_vectors(np.multiply.outer(angles, (0.0, 0.0, 1.0)))


def on_ground(vectors: Array) -> Array:
    """Return (..., 3) vectors as the complex numbers x + iy."""
    return vectors[..., 0] + 1j * vectors[..., 1]


def level_vectors(points: Array | complex) -> Array:
    """Return complex numbers x + iy as (..., 3) vectors with no height."""
    numbers = np.asarray(points)
    return np.stack([numbers.real, numbers.imag, np.zeros(numbers.shape)], -1)


def smooth_step(shares: Array) -> Array:
    """Return a curve that eases from 0 to 1 as the shares go from 0 to 1, and is level outside that."""
    clipped = np.clip(shares, 0, 1)
    return clipped * clipped * (3 - 2 * clipped)
