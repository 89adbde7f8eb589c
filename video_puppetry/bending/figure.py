"""A drawing's bones, and posing them. Points are metres of the puppet's own space, as x + iz."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...vision.skeleton_records import ChainKind, Skeleton

HIPS_BONE = 0  # the index of the bone that carries all the others
_LEAST_BEND = 0.12  # radians. A limb that is drawn with less counts as straight


class FlatLimb(NamedTuple):
    """The three bones of an arm or a leg."""

    upper: int
    middle: int
    end: int


@dataclass(frozen=True)
class FlatPose:
    """A figure's pose in each of some frames."""

    turns: Array  # (frames, bones) radians anticlockwise, from rest and against the parent
    move: Array  # (frames,) of the hips, as x + iz
    flip: Array  # (frames,) scales the whole figure's X about its hips' place at rest: -1 has turned it round
    shift: Array  # (frames,) then moves it, as x + iz

    @staticmethod
    def at_rest(frames: int, bones: int) -> "FlatPose":
        """Return the pose as drawn."""
        return FlatPose(
            np.zeros((frames, bones)), np.zeros(frames, complex), np.ones(frames), np.zeros(frames, complex)
        )

    def __len__(self) -> int:
        return len(self.turns)

    def __getitem__(self, frames: slice | Array) -> "FlatPose":
        return FlatPose(self.turns[frames], self.move[frames], self.flip[frames], self.shift[frames])

    def turned(self, bone: int, angles: Array) -> "FlatPose":
        """Return the pose with one bone turned further, by (frames,) radians."""
        turns = self.turns.copy()
        turns[:, bone] += angles
        return replace(self, turns=turns)


class Figure:
    """A skeleton's bones as arrays, in the order of `Skeleton.bones`."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        names, parents, heads, tails = zip(*skeleton.bones(), strict=True)
        self.names: list[str] = list(names)
        self.parents = [self.names.index(parent) if parent else -1 for parent in parents]
        self.heads = np.array(heads)
        self.tails = np.array(tails)
        self.spans = self.tails - self.heads

    def _limbs(self, kind: ChainKind) -> list[FlatLimb]:
        chains = (chain for chain in self.skeleton.chains if chain.kind == kind)
        return [FlatLimb(*map(self.names.index, chain.bones)) for chain in chains]

    @cached_property
    def legs(self) -> list[FlatLimb]:
        """The left leg and the right, and then an animal's forelegs."""
        return self._limbs(ChainKind.LEG)

    @cached_property
    def arms(self) -> list[FlatLimb]:
        """The left arm and the right, or none."""
        return self._limbs(ChainKind.ARM)

    @cached_property
    def height(self) -> float:
        """From the lowest joint to the highest, or from side to side if that is more."""
        joints = np.r_[self.heads, self.tails]
        return float(max(np.ptp(joints.imag), np.ptp(joints.real)))

    def limb_ending_in(self, bone: str) -> FlatLimb | None:
        """Return the arm or the leg whose hand or foot has a name, or None."""
        return next((limb for limb in (*self.arms, *self.legs) if self.names[limb.end] == bone), None)

    def length_of(self, limb: FlatLimb) -> float:
        """Return the length of a limb's upper and middle bones together."""
        return float(abs(self.spans[limb.upper]) + abs(self.spans[limb.middle]))

    def drawn_bend(self, limb: FlatLimb) -> float:
        """Return the radians by which a limb's middle bone is drawn turned from its upper one."""
        return float(np.angle(self.spans[limb.middle] * np.conj(self.spans[limb.upper])))

    def knee_side(self, leg: FlatLimb) -> float:
        """Return the sign of a knee's natural bend: -1 if it then points to the picture's right."""
        if self.skeleton.facing:
            is_drawn_bent = len(self.legs) > 2 and abs(self.drawn_bend(leg)) > 3 * _LEAST_BEND
            return float(np.sign(self.drawn_bend(leg))) if is_drawn_bent else -self.skeleton.facing
        return -1.0 if leg == self.legs[0] else 1.0

    def posed(self, pose: FlatPose) -> tuple[Array, Array]:
        """Return each bone's start and its whole turn from rest, as (frames, bones), before any flip."""
        heads = np.empty(pose.turns.shape, complex)
        turns = pose.turns.copy()
        heads[:, HIPS_BONE] = self.heads[HIPS_BONE] + pose.move
        for bone, parent in enumerate(self.parents[1:], 1):
            heads[:, bone] = heads[:, parent] + (self.heads[bone] - self.heads[parent]) * np.exp(
                1j * turns[:, parent]
            )
            turns[:, bone] += turns[:, parent]
        return heads, turns

    def flipped(self, pose: FlatPose, points: Array) -> Array:
        """Return (frames,) points after a pose's flip and shift."""
        return points + (pose.flip - 1) * (points - self.heads[HIPS_BONE]).real + pose.shift

    def unflipped(self, pose: FlatPose, points: Array) -> Array:
        """Undo `flipped`."""
        points = points - pose.shift
        flip = np.where(np.abs(pose.flip) < 1e-3, 1e-3, pose.flip)
        return points + (1 / flip - 1) * (points - self.heads[HIPS_BONE]).real

    def reaching(self, pose: FlatPose, limb: FlatLimb, goal: Array, side: Array | float) -> FlatPose:
        """Return the pose with a limb bent by IK, so that its wrist or ankle is nearest to a goal.

        `side` is the sign of the bend. No bone changes its length.
        """
        heads, whole_turns = self.posed(pose)
        upper, lower = np.abs(self.spans[[limb.upper, limb.middle]])
        to_goal = goal - heads[:, limb.upper]
        cosine = (np.abs(to_goal) ** 2 - upper**2 - lower**2) / (2 * upper * lower)
        bend = side * np.arccos(cosine.clip(-0.97, 1))
        now = self.spans[limb.upper] * np.exp(1j * whole_turns[:, limb.upper])
        turns = pose.turns.copy()
        turns[:, limb.upper] += np.angle(to_goal * np.conj((upper + lower * np.exp(1j * bend)) * now))
        turns[:, limb.middle] = bend - self.drawn_bend(limb)
        return replace(pose, turns=turns)

    def stepping(self, pose: FlatPose, leg: FlatLimb, goal: Array, side: Array | float) -> FlatPose:
        """Do as `reaching` does, and keep the foot at the angle that it has."""
        bent = self.reaching(pose, leg, goal, side)
        return bent.turned(leg.end, (pose.turns - bent.turns)[:, [leg.upper, leg.middle]].sum(1))
