"""A small human in centimetres, as files from other tools have, and motions for it."""

from collections.abc import Callable

import numpy as np

from puppetry.common.arrays import Array
from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.clip import Clip, Joint

Curve = Callable[[Array], Array]  # of seconds
_TURNS = ("Zrotation", "Xrotation", "Yrotation")


def human() -> tuple[Joint, ...]:
    """Y up, in centimetres, facing +Z."""
    joints = [
        Joint("Hips", -1, (0, 0, 0), ("Xposition", "Yposition", "Zposition", *_TURNS)),
        Joint("Spine", 0, (0, 30, 0), _TURNS),
        Joint("Head", 1, (0, 30, 0), _TURNS, (0, 20, 0)),
    ]
    for parent, parts, (x, y), step in (
        (1, ("Arm", "ForeArm", "Hand"), (18, 20), 28),
        (0, ("UpLeg", "Leg", "Foot"), (10, 0), 43),
    ):
        for side, sign in (("Left", 1), ("Right", -1)):
            joints.append(Joint(side + parts[0], parent, (sign * x, y, 0), _TURNS))
            joints.append(Joint(side + parts[1], len(joints) - 1, (0, -step, 0), _TURNS))
            joints.append(Joint(side + parts[2], len(joints) - 1, (0, -step, 0), _TURNS, (0, -5, 12)))
    return tuple(joints)


def clip_of(seconds: float, rate: float = 60, height: Curve = lambda t: 90 + 0 * t, **pitches: Curve) -> Clip:
    """Each joint's turn about X in radians, as a function of seconds."""
    joints = human()
    times = np.arange(round(seconds * rate) + 1) / rate
    angles = np.array([pitches.get(joint.name, np.zeros_like)(times) for joint in joints]).T
    travel = np.c_[0 * times, height(times), 0 * times]
    return Clip(joints, quaternions.from_eulers("X", angles[..., None]), 1 / rate, {0: travel}, 0.01)


def bump(at: float, width: float, size: float) -> Curve:
    return lambda t: size * np.cos(np.pi / 2 * np.clip((t - at) / width, -1, 1)) ** 2


def kick():
    """It kicks at 1 s and punches at 2.5 s."""
    return clip_of(4, LeftUpLeg=bump(1, 0.5, -1.5), RightArm=bump(2.5, 0.4, -1.6))


def squat():
    bend = bump(1, 0.45, 0.9)
    legs = {
        f"{side}{part}": lambda t, k=k: k * (bend(t) + 0.1)
        for side in ("Left", "Right")
        for part, k in (("UpLeg", -1), ("Leg", 2), ("Foot", -1))
    }
    return clip_of(2, height=lambda t: 5 + 86 * np.cos(bend(t) + 0.1), RightArm=bump(1, 0.4, -1.5), **legs)


ASF = """:units
 length 0.45
 angle deg
:root
 order TX TY TZ RX RY RZ
 axis XYZ
:bonedata
 begin
  name arm
  direction 1 0 0
  length 9
  axis 90 0 0 XYZ
  dof ry
 end
 begin
  name tip
  direction 1 0 0
  length 1
  axis 0 0 0 XYZ
 end
:hierarchy
 begin
  root arm
  arm tip
 end
"""


AMC = "# für Bonn\n:DEGREES\n1\nroot 0 0 0 0 0 0\narm 0\n2\nroot 9 0 0 0 0 0\narm 90\n"
