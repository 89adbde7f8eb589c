"""A human body as named roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array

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
        """The joint that turns the pelvis. The legs hang from it, or from a joint above it."""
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

    def pelvis(self, places: Array) -> Array:
        """Return the (frames, 3) point between the hip joints, from (frames, joints, 3) places."""
        return places[:, [leg.upper for leg in self.legs]].mean(1)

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


def lineage(parents: Sequence[int], joint: int) -> list[int]:
    """Return the joints from a joint's root down to the joint itself."""
    chain = [joint]
    while parents[chain[-1]] >= 0:
        chain.append(parents[chain[-1]])
    return chain[::-1]


def descendants(parents: Sequence[int], joint: int) -> list[int]:
    """Return a joint and all that hangs from it, parents first."""
    family = {joint}
    for other, parent in enumerate(parents):
        if parent in family:
            family.add(other)
    return sorted(family)


def length_of(limb: Limb, places: Array) -> float:
    """Return a limb's mean length, from (frames, joints, 3) places and in their unit."""
    return float(np.linalg.norm(np.diff(places[:, list(limb)], axis=1), axis=2).sum(1).mean())
