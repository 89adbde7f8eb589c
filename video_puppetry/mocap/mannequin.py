"""The project's own human: its skeleton, and motions of it that are written as a few key poses."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from .clip import POSITION_CHANNELS, ROTATION_CHANNELS, Clip, Joint

Pose = Mapping[str, float]  # degrees by name. A limb's names end in L or R, or else are for both sides

_ANKLE = 0.08  # metres above the ground
# Each bone's name, parent, head and tail.
_TRUNK = (
    ("Hips", "", (0, 0, 0.97), (0, 0, 1.06)),
    ("Spine", "Hips", (0, 0, 1.06), (0, 0, 1.2)),
    ("Chest", "Spine", (0, 0, 1.2), (0, 0, 1.49)),
    ("Neck", "Chest", (0, 0, 1.49), (0, 0, 1.55)),
    ("Head", "Neck", (0, 0, 1.55), (0, 0, 1.78)),
)
_LEFT_LIMBS = (
    ("UpperArm", "Chest", (0.19, 0, 1.43), (0.225, 0.02, 1.155)),
    ("Forearm", "UpperArm", (0.225, 0.02, 1.155), (0.257, -0.02, 0.9)),
    ("Hand", "Forearm", (0.257, -0.02, 0.9), (0.275, -0.04, 0.73)),
    ("Thigh", "Hips", (0.095, 0, 0.93), (0.095, -0.02, 0.5)),
    ("Shin", "Thigh", (0.095, -0.02, 0.5), (0.095, 0.01, _ANKLE)),
    ("Foot", "Shin", (0.095, 0.01, _ANKLE), (0.095, -0.17, 0.03)),
)


def _both_sides() -> dict[str, tuple[str, Array, Array]]:
    """Return the trunk's bones, the left limbs' and their mirror images, by name."""
    bones = {name: (parent, np.array(head), np.array(tail)) for name, parent, head, tail in _TRUNK}
    for side, mirror in (("L", (1, 1, 1)), ("R", (-1, 1, 1))):
        for name, parent, head, tail in _LEFT_LIMBS:
            sided_parent = parent if parent in ("Chest", "Hips") else f"{parent}.{side}"
            bones[f"{name}.{side}"] = (sided_parent, np.multiply(head, mirror), np.multiply(tail, mirror))
    return bones


BONES = _both_sides()  # each bone's parent, head and tail, in metres. The figure faces -Y
# By bone, the angles of a pose that turn it, outermost first: the axis, the angle's name and a gain.
_TURNS = {
    "Hips": (("Z", "turn", 1), ("X", "tip", 1), ("Y", "sway", 1)),
    "Spine": (("X", "bend", 0.5), ("Y", "lean", 0.5), ("Z", "twist", 0.5)),
    "Chest": (("X", "bend", 0.5), ("Y", "lean", 0.5), ("Z", "twist", 0.5)),
    "Neck": (("X", "nod", 0.4), ("Y", "tilt", 0.4), ("Z", "look", 0.4)),
    "Head": (("X", "nod", 0.6), ("Y", "tilt", 0.6), ("Z", "look", 0.6)),
    "UpperArm": (("X", "arm", -1), ("Y", "out", -1), ("Z", "roll", 1)),
    "Forearm": (("X", "elbow", -1),),
    "Hand": (("Y", "wrist", 1),),
    "Thigh": (("X", "leg", -1), ("Y", "spread", -1)),
    "Shin": (("X", "knee", 1),),
    "Foot": (("X", "toe", 1),),
}


def skeleton() -> tuple[Joint, ...]:
    """Return the mannequin's joints, in the depth-first order that a BVH needs."""
    joints: list[Joint] = []

    def add(name: str, parent: int) -> None:
        parent_name, head, tail = BONES[name]
        children = [other for other, bone in BONES.items() if bone[0] == name]
        channels = POSITION_CHANNELS + ROTATION_CHANNELS if parent < 0 else ROTATION_CHANNELS
        offset = head - BONES[parent_name][1] if parent_name else head
        tip = None if children else tuple((tail - head).tolist())
        index = len(joints)
        joints.append(Joint(name, parent, tuple(offset.tolist()), channels, tip))
        for child in children:
            add(child, index)

    add("Hips", -1)
    return tuple(joints)


def pose(text: str, base: Pose | None = None) -> Pose:
    """Parse a pose from text such as "legL 25 knee 4". Angles that it does not name come from `base`."""
    words = text.split()
    angles = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    return {**(base or {}), **angles}


def other_side(turns: Pose) -> Pose:
    """Return a pose's mirror image."""
    sideways = ("turn", "sway", "lean", "twist", "tilt", "look")
    swap_sides = str.maketrans("LR", "RL")
    return {
        name.translate(swap_sides): -value if name in sideways else value for name, value in turns.items()
    }


def keyed_motion(keys: Sequence[tuple[float, Pose]], rate: float = 30, speed: float = 0.0) -> Clip:
    """Return a clip at `rate` frames a second that passes through keys, each a time in seconds and a pose.

    The figure stays on the ground, but for a pose's `air` in metres. It goes forward at `speed` metres
    a second or, if that is 0, as its lower foot pushes it.
    """
    from scipy.interpolate import PchipInterpolator

    joints = skeleton()
    key_times = [second for second, _ in keys]
    times = np.arange(round(key_times[-1] * rate) + 1) / rate

    def curve(name: str, side: str = "") -> Array:
        values = [key_pose.get(name + side, key_pose.get(name, 0)) for _, key_pose in keys]
        return PchipInterpolator(key_times, values)(times)

    rotations = []
    for joint in joints:
        bone, _, side = joint.name.partition(".")
        axes = ""
        angles = []
        for axis, name, gain in _TURNS[bone]:
            mirror = -1 if side == "R" and axis != "X" else 1
            axes += axis
            angles.append(curve(name, side) * gain * mirror)
        if bone == "Foot":  # it stays level while the leg is under the body
            angles[0] += np.clip(curve("leg", side) - curve("knee", side) - curve("tip"), -40, 15)
        rotations.append(quaternions.from_eulers(axes, np.radians(angles).T))
    travel = np.zeros((len(times), 3))
    clip = Clip(joints, np.stack(rotations, 1), 1 / rate, {0: travel}, up="Z")
    places = clip.positions()
    if speed:
        travel[1:] = np.outer(times[1:], (0, -speed, 0))
    else:
        ankles = [index for index, joint in enumerate(joints) if joint.name.startswith("Foot")]
        travel[1:] = _pushed_travel(places[:, ankles])
    travel[:, 2] = _ANKLE - places[..., 2].min(1) + curve("air")
    return clip


def _pushed_travel(ankles: Array) -> Array:
    """Return the (frames - 1, 3) travel that keeps the lower of (frames, 2, 3) ankles still, in metres."""
    heights = ankles[1:, :, 2:]
    above_lower = heights - heights.min(1, keepdims=True)
    weight = np.exp(-above_lower / 0.01)  # feet within about a centimetre of each other share the push
    steps = (np.diff(ankles, axis=0) * weight).sum(1) / weight.sum(1)
    return -np.cumsum(steps, axis=0)
