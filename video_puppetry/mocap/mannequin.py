"""The project's own human: its skeleton, and motions of it that are written as a few key poses."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from .clip import Clip, Joint

Pose = Mapping[str, float]  # degrees by name. A limb's names end in L or R, or are for both

_ANKLE = 0.08  # metres above the ground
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
# Each bone's parent, head and tail, in metres. It faces -Y.
BONES: dict[str, tuple[str, Array, Array]] = {
    name: (up, np.array(a), np.array(b)) for name, up, a, b in _TRUNK
} | {
    f"{name}.{side}": (
        up if up in ("Chest", "Hips") else f"{up}.{side}",
        np.multiply(a, flip),
        np.multiply(b, flip),
    )
    for side, flip in (("L", (1, 1, 1)), ("R", (-1, 1, 1)))
    for name, up, a, b in _LEFT_LIMBS
}
# By bone, the turns of a pose that move it: about which axes, outermost first, and by how much.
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
    """In the depth-first order that a BVH needs."""
    joints: list[Joint] = []

    def add(name: str, parent: int) -> None:
        above, head, tail = BONES[name]
        below = [other for other, bone in BONES.items() if bone[0] == name]
        own = len(joints)
        channels = ("Xposition", "Yposition", "Zposition") * (parent < 0) + (
            "Zrotation",
            "Yrotation",
            "Xrotation",
        )
        offset = head - BONES[above][1] if above else head
        joints.append(
            Joint(
                name,
                parent,
                tuple(offset.tolist()),
                channels,
                None if below else tuple((tail - head).tolist()),
            )
        )
        for child in below:
            add(child, own)

    add("Hips", -1)
    return tuple(joints)


def pose(text: str, base: Pose | None = None) -> Pose:
    """From text such as "legL 25 knee 4"."""
    words = text.split()
    return {**(base or {}), **dict(zip(words[::2], map(float, words[1::2]), strict=True))}


def other_side(turns: Pose) -> Pose:
    flipped = ("turn", "sway", "lean", "twist", "tilt", "look")
    return {
        name.translate(str.maketrans("LR", "RL")): -value if name in flipped else value
        for name, value in turns.items()
    }


def keyed_motion(keys: Sequence[tuple[float, Pose]], rate: float = 30, speed: float = 0.0) -> Clip:
    """Seconds and poses. It stays on the ground, but for a pose's `air` in metres.

    Without a forward `speed`, it travels as its lower foot pushes it.
    """
    from scipy.interpolate import PchipInterpolator

    joints = skeleton()
    times = np.arange(round(keys[-1][0] * rate) + 1) / rate

    def curve(name: str, side: str = "") -> Array:
        values = [turns.get(name + side, turns.get(name, 0)) for _, turns in keys]
        return PchipInterpolator([second for second, _ in keys], values)(times)

    rotations = []
    for joint in joints:
        bone, _, side = joint.name.partition(".")
        angles = [
            curve(name, side) * gain * (-1 if side == "R" and axis != "X" else 1)
            for axis, name, gain in _TURNS[bone]
        ]
        if bone == "Foot":  # it stays level while the leg is under the body
            angles[0] += np.clip(curve("leg", side) - curve("knee", side) - curve("tip"), -40, 15)
        rotations.append(
            quaternions.from_eulers("".join(turn[0] for turn in _TURNS[bone]), np.radians(angles).T)
        )
    clip = Clip(joints, np.stack(rotations, 1), 1 / rate, {0: np.zeros((len(times), 3))}, up="Z")
    places = clip.positions()
    ankles = places[:, [index for index, joint in enumerate(joints) if joint.name.startswith("Foot")]]
    weight = np.exp(-(ankles[1:, :, 2:] - ankles[1:, :, 2:].min(1, keepdims=True)) / 0.01)
    steps = (np.diff(ankles, axis=0) * weight).sum(1) / weight.sum(1)
    clip.travel[0][1:] = np.outer(times[1:], (0, -speed, 0)) if speed else -np.cumsum(steps, axis=0)
    clip.travel[0][:, 2] = _ANKLE - places[..., 2].min(1) + curve("air")
    return clip
