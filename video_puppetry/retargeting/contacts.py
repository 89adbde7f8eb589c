"""When a performer's feet and hands touch the ground."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..mocap.humanoid import Humanoid, length_of

# In metres, of a performer at a human's size.
_PIVOTING = 0.7  # a second. A toe that is slower still touches the floor
_LOWEST_STEP = 0.05  # a foot that stands less high is on the floor
_LOW_FOOT = 0.12
_ANKLE_HEIGHT = 0.07
_LOW_WRIST = 0.17
_STILL_WRIST = 0.55  # a second

_WRIST_SMOOTHING = 0.03  # seconds


class Contacts(NamedTuple):
    """When a performer touches the ground. Each has a (frames,) array for the left and for the right."""

    ankles: list[Array]  # the ankle is still
    soles: list[Array]  # the heel or the toe is down
    steps: list[Array]  # how high above the floor the foot is then, in lengths of a leg
    lows: list[Array]  # from 1 with the foot on the floor to 0 with it well above
    hands: list[Array]  # the hand bears weight


def contacts_of(places: Array, actor: Humanoid, frame_time: float) -> Contacts:
    """Find the contacts in a performer's (frames, joints, 3) places, in metres at a human's size."""
    ankles = [places[:, leg.end] for leg in actor.legs]
    toes = [
        places[:, actor.roles.get(f"Toe {side}", leg.end)] for side, leg in zip("LR", actor.legs, strict=True)
    ]
    ankle_floor, toe_floor = (np.percentile(np.minimum(*pair)[:, 2], 10) for pair in (ankles, toes))
    contacts = Contacts([], [], [], [], [])
    for ankle, toe, arm in zip(ankles, toes, actor.arms, strict=True):
        contacts.ankles.append(feet.contact_weights(ankle, frame_time) > 0.999)
        contacts.soles.append(
            contacts.ankles[-1] | (feet.contact_weights(toe, frame_time, _PIVOTING) > 0.999)
        )
        clearance = np.minimum(ankle[:, 2] - ankle_floor, toe[:, 2] - toe_floor)
        step = clearance * np.clip(clearance / _LOWEST_STEP - 1, 0, 1)
        contacts.steps.append(step / length_of(actor.legs[0], places))
        contacts.lows.append(np.clip(2 - clearance / _LOW_FOOT, 0, 1))
        contacts.hands.append(
            _bears_weight(places[:, arm.end], ankles, ankle_floor - _ANKLE_HEIGHT, frame_time)
        )
    return contacts


def _bears_weight(wrist: Array, ankles: list[Array], floor: float, frame_time: float) -> Array:
    """Return when a hand is on the floor. Captured wrists drift and hover, most of all in a handstand."""
    if len(wrist) < 2:
        return np.zeros(len(wrist), bool)
    speed = np.linalg.norm(
        np.gradient(smoothed(wrist, _WRIST_SMOOTHING / frame_time), frame_time, axis=0), axis=1
    )
    is_under_feet = wrist[:, 2] < np.minimum(*ankles)[:, 2] - _LOW_WRIST
    is_low = wrist[:, 2] - floor < np.where(is_under_feet, 2 * _LOW_WRIST, _LOW_WRIST)
    return is_low & (speed < np.where(is_under_feet, 2 * _STILL_WRIST, _STILL_WRIST))
