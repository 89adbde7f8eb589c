"""A performer's motion as a drawing needs it: seen from the performer's own side, wherever that turns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid, length_of
from ..retargeting.body_frames import body_frames

_HEADING_SMOOTHING = 0.1  # seconds
_SHORTEST_TRIP = 1.0  # metres. With less travel, the stage runs the way that the performer first faces
_TURNED = 0.35  # the cosine by which a performer must face the other way to have turned round


class LimbMotion(NamedTuple):
    """The (frames, 3) directions of a limb's two long bones, and of the top of its foot or of its hand."""

    upper: Array
    lower: Array
    end: Array


@dataclass(frozen=True)
class Performer:
    """Directions are (frames, 3): forward, to the left and up, by the way that the performer then faces."""

    frame_time: float
    hips: Array  # the trunk's upward direction
    chest: Array
    head: Array
    legs: list[LimbMotion]  # left, then right
    arms: list[LimbMotion]
    contacts: Array  # (2, frames), whether each foot is planted
    lifts: Array  # (2, frames), of each ankle above the ground, in leg lengths
    steps: Array  # (frames, 3), the hips' travel since the frame before, in leg lengths
    sides: Array  # (frames,), 1 while the performer faces along the stage as at first, and -1 after a turn


def performer_of(clip: Clip, actor: Humanoid, is_mirrored: bool = False) -> Performer:
    """Return a human's clip in its own terms. It must have a human's size."""
    places = clip.positions()
    frames = body_frames(clip, actor, places)
    left, back, up = np.moveaxis(frames[actor.hips] + frames[actor.chest], 2, 0) / 2
    # A performer who bends over faces the floor, and then the shoulders show the heading.
    ahead = -back[:, :2] @ [1, 1j] - 1j * (left[:, :2] @ [1, 1j]) * np.clip(up[:, 2] + 0.3, 0, 1)
    heading = np.exp(1j * np.angle(smoothed(ahead, _HEADING_SMOOTHING / clip.frame_time)))

    def own(vectors: Array) -> Array:
        level = (vectors[:, :2] @ [1, 1j]) * heading.conj()
        return np.c_[level.real, -level.imag if is_mirrored else level.imag, vectors[:, 2]]

    def limbs(pair: tuple[tuple[int, ...], ...]) -> list[LimbMotion]:
        return [LimbMotion(*(own(frames[joint][..., 2]) for joint in limb)) for limb in pair][order]

    order = slice(None, None, -1 if is_mirrored else 1)
    leg_length = length_of(actor.legs[0], places)
    ankles = [places[:, leg.end] for leg in actor.legs][order]
    contacts = np.array([feet.contact_weights(ankle, clip.frame_time) > 0.999 for ankle in ankles])
    pelvis = places[:, [leg.upper for leg in actor.legs]].mean(1)
    return Performer(
        frame_time=clip.frame_time,
        hips=own(frames[actor.hips][..., 2]),
        chest=own(frames[actor.chest][..., 2]),
        head=own(frames[actor.chest if actor.head is None else actor.head][..., 2]),
        legs=limbs(actor.legs),
        arms=limbs(actor.arms),
        contacts=contacts,
        lifts=_lifts(np.array(ankles)[..., 2], contacts) / leg_length,
        steps=own(np.diff(pelvis, axis=0, prepend=pelvis[:1])) / leg_length,
        sides=_sides(heading, pelvis[:, :2] @ [1, 1j]),
    )


def _lifts(heights: Array, contacts: Array) -> Array:
    """Return how far each of the (2, frames) ankles is above where feet were last and are next planted."""
    frames = np.arange(heights.shape[1])
    is_standing = contacts.any(0)
    ground = np.full(len(frames), heights.min())
    if is_standing.any():
        planted = np.where(contacts, heights, np.inf).min(0)
        ground = np.interp(frames, frames[is_standing], planted[is_standing])
    return np.maximum(heights - ground, 0) * ~contacts


def _sides(heading: Array, path: Array) -> Array:
    """Return which way along the stage a performer faces in each frame, starting with 1."""
    offsets = path - path.mean()
    axis = np.exp(0.5j * np.angle(np.sum(offsets**2)))
    facing = (heading * axis.conjugate()).real
    if np.ptp((offsets * axis.conjugate()).real) < _SHORTEST_TRIP or np.abs(facing).mean() < 0.5:
        facing = (heading * heading[0].conjugate()).real
    decided = np.flatnonzero(np.abs(facing) > _TURNED)
    latest = decided[np.maximum(np.searchsorted(decided, np.arange(len(facing)), side="right") - 1, 0)]
    return np.sign(facing[latest] * facing[decided[0]])
