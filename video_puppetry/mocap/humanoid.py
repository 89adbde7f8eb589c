"""Finding a human's limbs in a skeleton. Names are used where they tell, and otherwise shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .clip import Clip
from .structure import limb_chains

_PARTS = ("Thigh", "Shin", "Foot"), ("Upper Arm", "Forearm", "Hand")
ROLES = ("Hips", "Chest", "Head", *(f"{part} {side}" for limb in _PARTS for side in "LR" for part in limb))
TYPICAL_LEG = 0.85  # metres from hip to ankle
_ENDS = {"arm": ("hand", "wrist"), "leg": ("foot", "ankle")}
_MIDDLES = {"arm": "forearm|lo(wer)?arm|elbow|radius", "leg": "shin|calf|knee|tibia|(lo|lower)?leg"}
_UPPERS = {"arm": "(up|upper)?arm|humerus|shldr", "leg": "thigh|femur|up(per)?leg"}


class Limb(NamedTuple):
    upper: int  # the joints at the shoulder or hip, the elbow or knee, and the wrist or ankle
    middle: int
    end: int


@dataclass(frozen=True)
class Humanoid:
    hips: int
    chest: int
    head: int  # -1 if it has none
    legs: tuple[Limb, Limb]  # left, then right
    arms: tuple[Limb, Limb]

    @property
    def joints(self) -> list[int]:
        """In the order of ROLES."""
        return [
            self.hips,
            self.chest,
            self.head,
            *(joint for limb in (*self.legs, *self.arms) for joint in limb),
        ]

    def carrier(self, parents: Sequence[int]) -> int:
        """In some skeletons the legs and the spine both hang from a bone above the hips."""
        shared = [joint for joint in lineage(parents, self.hips) if joint in lineage(parents, self.chest)]
        return shared[-1] if shared else self.hips

    @staticmethod
    def of(joints: Sequence[int]) -> "Humanoid":
        limbs = [Limb(*joints[at : at + 3]) for at in range(3, 15, 3)]
        return Humanoid(joints[0], joints[1], joints[2], (limbs[0], limbs[1]), (limbs[2], limbs[3]))


def side_and_part(name: str) -> tuple[str, str]:
    """ "mixamorig:LeftForeArm", "forearm.L" and "lForeArm" all give ("l", "forearm")."""
    words = [
        word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])
    ]
    words = [word for word in words if word not in ("bip", "def", "mixamorig") and not word.isdigit()]
    for word in words:
        if word in ("l", "r", "left", "right"):
            return word[0], "".join(other for other in words if other != word)
    joined = re.fullmatch(r"(left|right|l|r)(.+)", "".join(words))
    return (joined[1][0], joined[2]) if joined else ("", "".join(words))


def is_hinge(name: str) -> bool:
    """Whether a bone or a control starts at an elbow or a knee."""
    return bool(re.fullmatch(f"(fk)?({'|'.join(_MIDDLES.values())})(fk)?", side_and_part(name)[1]))


def lineage(parents: Sequence[int], joint: int) -> list[int]:
    """From its root down to it."""
    chain = [joint]
    while parents[chain[-1]] >= 0:
        chain.append(parents[chain[-1]])
    return chain[::-1]


def find_humanoid(names: Sequence[str], parents: Sequence[int], places: Array) -> Humanoid | None:
    """`places` are the joints in any one pose."""
    if (body := _by_names(names, parents, places)) is not None:
        return body
    if (found := limb_chains(parents, places)) is None:
        return None
    legs, arms, head = found
    ends = [joint for chain in (*legs, *arms) for joint in chain[-3:]]
    return Humanoid.of([parents[legs[0][0]], parents[arms[0][0]], head, *ends])


def collars_and_toes(clip: Clip, body: Humanoid) -> list[int]:
    """The left and right collarbone, then the toes. One that is missing is -1."""
    parents = clip.parents
    collars = [parents[arm.upper] for arm in body.arms]
    found = [-1 if one == body.chest or collars[0] == collars[1] else one for one in collars]
    for leg in body.legs:
        below = (joint for joint, parent in enumerate(parents) if parent == leg.end)
        found.append(next((one for one in below if re.search("toe|ball", clip.joints[one].name.lower())), -1))
    return found


def _by_names(names: Sequence[str], parents: Sequence[int], places: Array) -> Humanoid | None:
    # MakeHuman's spacers are named after the bone that they lead to.
    labels = [("", "") if name.startswith("__") else side_and_part(name) for name in names]
    limbs = {}
    trunks = {}
    for kind, parts in _ENDS.items():
        ends = [next((labels.index((side, p)) for p in parts if (side, p) in labels), -1) for side in "lr"]
        if -1 in ends:
            return None
        chains = [lineage(parents, end) for end in ends]
        trunks[kind] = [joint for joint in chains[0] if joint in chains[1]]
        own = [chain[len(trunks[kind]) :] for chain in chains]
        if not trunks[kind] or min(map(len, own)) < 3:
            return None
        left, right = (_limb(kind, chain, [labels[joint][1] for joint in chain], places) for chain in own)
        limbs[kind] = left, right
    head = labels.index(("", "head")) if ("", "head") in labels else -1
    return Humanoid(trunks["leg"][-1], trunks["arm"][-1], head, limbs["leg"], limbs["arm"])


def _limb(kind: str, chain: list[int], parts: list[str], places: Array) -> Limb:
    def named(pattern: str, among: range) -> int | None:
        return next((at for at in among if re.fullmatch(pattern, parts[at])), None)

    lengths = np.linalg.norm(np.diff(places[chain], axis=0), axis=1)
    # Without a telling name, the limb's two bones are the longest in a row.
    middle = named(_MIDDLES[kind], range(1, len(chain) - 1)) or 1 + int((lengths[1:] * lengths[:-1]).argmax())
    upper = named(_UPPERS[kind], range(middle))
    return Limb(chain[middle - 1 if upper is None else upper], chain[middle], chain[-1])


def length_of(limb: Limb, places: Array) -> float:
    """`places` are (frames, joints, 3)."""
    return float(np.linalg.norm(np.diff(places[:, list(limb)], axis=1), axis=2).sum(1).mean())
