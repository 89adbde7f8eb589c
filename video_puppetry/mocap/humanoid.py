"""A human body as named roles, and finding those roles in a skeleton by its names or its shape."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .structure import limb_chains

# A role names the joint at which a bone starts. Files store these names, so they must not change.
HIPS = "Hips"
CHEST = "Chest"
HEAD = "Head"
LEG_ROLES = (("Thigh L", "Shin L", "Foot L"), ("Thigh R", "Shin R", "Foot R"))
ARM_ROLES = (("Upper Arm L", "Forearm L", "Hand L"), ("Upper Arm R", "Forearm R", "Hand R"))
LIMB_ROLES = tuple(role for limb in (*LEG_ROLES, *ARM_ROLES) for role in limb)
REQUIRED_ROLES = (HIPS, CHEST, *LIMB_ROLES)
MAIN_ROLES = (HIPS, CHEST, HEAD, *LIMB_ROLES)
# Small bones that a body may lack, each with the role that it turns against.
DETAIL_ROLES = {"Collar L": CHEST, "Collar R": CHEST, "Toe L": "Foot L", "Toe R": "Foot R"}

TYPICAL_LEG = 0.85  # metres from hip to ankle
_ENDS = {"arm": ("hand", "wrist"), "leg": ("foot", "ankle")}
_MIDDLES = {"arm": "forearm|lo(wer)?arm|elbow|radius", "leg": "shin|calf|knee|tibia|(lo|lower)?leg"}
_UPPERS = {"arm": "(up|upper)?arm|humerus|shldr", "leg": "thigh|femur|up(per)?leg"}


class Limb(NamedTuple):
    """The three joints of an arm or a leg."""

    upper: int  # the shoulder or the hip
    middle: int  # the elbow or the knee
    end: int  # the wrist or the ankle


@dataclass(frozen=True)
class Humanoid:
    """The joint of a skeleton that has each role: all of REQUIRED_ROLES, and any others that were found."""

    roles: Mapping[str, int]

    @property
    def hips(self) -> int:
        """The joint that the legs hang from."""
        return self.roles[HIPS]

    @property
    def chest(self) -> int:
        """The joint that the arms hang from."""
        return self.roles[CHEST]

    @property
    def head(self) -> int | None:
        """The head's joint, if the body has one."""
        return self.roles.get(HEAD)

    @cached_property
    def legs(self) -> tuple[Limb, ...]:
        """The left leg, then the right."""
        return tuple(Limb(*(self.roles[role] for role in leg)) for leg in LEG_ROLES)

    @cached_property
    def arms(self) -> tuple[Limb, ...]:
        """The left arm, then the right."""
        return tuple(Limb(*(self.roles[role] for role in arm)) for arm in ARM_ROLES)

    @property
    def joints(self) -> list[int]:
        """The joints of the MAIN_ROLES that the body has."""
        return [self.roles[role] for role in MAIN_ROLES if role in self.roles]

    def carrier(self, parents: Sequence[int]) -> int:
        """Return the joint that carries the whole body. In some skeletons it is above the hips."""
        shared = [joint for joint in lineage(parents, self.hips) if joint in lineage(parents, self.chest)]
        return shared[-1] if shared else self.hips

    def mirrored(self) -> "Humanoid":
        """Return the body with its left and right roles exchanged."""
        return Humanoid({mirrored_role(role): joint for role, joint in self.roles.items()})


def mirrored_role(role: str) -> str:
    """Return the same role on the other side of the body."""
    part, _, side = role.rpartition(" ")
    other_side = {"L": "R", "R": "L"}.get(side)
    return f"{part} {other_side}" if other_side else role


def side_and_part(name: str) -> tuple[str, str]:
    """Split a bone's name: "mixamorig:LeftForeArm", "forearm.L" and "lForeArm" all give ("l", "forearm")."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])
    words = [word.lower() for word in words if not word.isdigit()]
    words = [word for word in words if word not in ("bip", "def", "mixamorig")]
    for word in words:
        if word in ("l", "r", "left", "right"):
            return word[0], "".join(other for other in words if other != word)
    joined = re.fullmatch(r"(left|right|l|r)(.+)", "".join(words))
    return (joined[1][0], joined[2]) if joined else ("", "".join(words))


def is_hinge(name: str) -> bool:
    """Return whether a bone or a control starts at an elbow or a knee."""
    return bool(re.fullmatch(f"(fk)?({'|'.join(_MIDDLES.values())})(fk)?", side_and_part(name)[1]))


def lineage(parents: Sequence[int], joint: int) -> list[int]:
    """Return the joints from a joint's root down to the joint itself."""
    chain = [joint]
    while parents[chain[-1]] >= 0:
        chain.append(parents[chain[-1]])
    return chain[::-1]


def length_of(limb: Limb, places: Array) -> float:
    """Return a limb's mean length, from (frames, joints, 3) places and in their unit."""
    return float(np.linalg.norm(np.diff(places[:, list(limb)], axis=1), axis=2).sum(1).mean())


def find_humanoid(names: Sequence[str], parents: Sequence[int], places: Array) -> Humanoid | None:
    """Recognise a human by its joints' names, or else by their (joints, 3) places in any one pose."""
    roles = _roles_by_name(names, parents, places) or _roles_by_shape(parents, places)
    return with_details(Humanoid(roles), names, parents) if roles else None


def with_details(body: Humanoid, names: Sequence[str], parents: Sequence[int]) -> Humanoid:
    """Return the body with the collarbones and toes that lie next to its limbs. Those that it has stay."""
    details = {}
    collars = [parents[arm.upper] for arm in body.arms]
    for side, collar, leg in zip("LR", collars, body.legs, strict=True):
        if collar not in (-1, body.chest) and collars[0] != collars[1]:
            details[f"Collar {side}"] = collar
        below_ankle = (joint for joint, parent in enumerate(parents) if parent == leg.end)
        if toes := [joint for joint in below_ankle if re.search("toe|ball", names[joint].lower())]:
            details[f"Toe {side}"] = toes[0]
    return Humanoid({**details, **body.roles})


def _roles_of(hips: int, chest: int, head: int, limbs: Sequence[Sequence[int]]) -> dict[str, int]:
    """Name the joints of the trunk, and of the left and right leg and arm. A head of -1 is left out."""
    roles = {HIPS: hips, CHEST: chest}
    if head >= 0:
        roles[HEAD] = head
    for limb_roles, limb in zip((*LEG_ROLES, *ARM_ROLES), limbs, strict=True):
        roles.update(zip(limb_roles, limb, strict=True))
    return roles


def _roles_by_shape(parents: Sequence[int], places: Array) -> dict[str, int] | None:
    chains = limb_chains(parents, places)
    if chains is None:
        return None
    legs, arms, head = chains
    limbs = [chain[-3:] for chain in (*legs, *arms)]
    return _roles_of(parents[legs[0][0]], parents[arms[0][0]], head, limbs)


def _roles_by_name(names: Sequence[str], parents: Sequence[int], places: Array) -> dict[str, int] | None:
    """Find the hands and feet by name, and walk up from each pair to where its limbs meet."""
    # MakeHuman's spacers are named after the bone that they lead to.
    labels = [("", "") if name.startswith("__") else side_and_part(name) for name in names]
    limbs = {}
    bases = {}
    for kind, parts in _ENDS.items():
        ends = [_first_labelled(labels, side, parts) for side in "lr"]
        if -1 in ends:
            return None
        chains = [lineage(parents, end) for end in ends]
        trunk = [joint for joint in chains[0] if joint in chains[1]]
        chains = [chain[len(trunk) :] for chain in chains]
        if not trunk or min(map(len, chains)) < 3:
            return None
        bases[kind] = trunk[-1]
        limbs[kind] = [_limb(kind, chain, [labels[joint][1] for joint in chain], places) for chain in chains]
    head = _first_labelled(labels, "", ["head"])
    return _roles_of(bases["leg"], bases["arm"], head, limbs["leg"] + limbs["arm"])


def _first_labelled(labels: list[tuple[str, str]], side: str, parts: Sequence[str]) -> int:
    """Return the joint that is named as the first of the parts that any is, or -1."""
    return next((labels.index((side, part)) for part in parts if (side, part) in labels), -1)


def _limb(kind: str, chain: list[int], parts: list[str], places: Array) -> Limb:
    """Pick the three joints of an "arm" or a "leg" from the chain that leads to its end."""

    def named(pattern: str, among: range) -> int | None:
        return next((index for index in among if re.fullmatch(pattern, parts[index])), None)

    middle = named(_MIDDLES[kind], range(1, len(chain) - 1))
    if middle is None:  # without a telling name, the limb's two bones are the longest in a row
        lengths = np.linalg.norm(np.diff(places[chain], axis=0), axis=1)
        middle = 1 + int((lengths[1:] * lengths[:-1]).argmax())
    upper = named(_UPPERS[kind], range(middle))
    return Limb(chain[middle - 1 if upper is None else upper], chain[middle], chain[-1])
