"""Gives a drawing a performer's motion. Its bones take the performer's directions, and keep their lengths.

A flat figure shows forward and sideways motion along one axis, so one from the front still walks across the
stage. This is the twisted perspective of Smith et al. (2023), with both planes mixed.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ...vision.skeleton_records import CHEST, HEAD
from ..curves.rotation_modes import wrapped
from ..mocap.feet import eased_minimum
from ..retargeting.retarget import RetargetOptions
from .angles import eased_into, following
from .figure import HIPS_BONE, Figure, FlatLimb, FlatPose
from .folding import BentMesh
from .performer import LimbMotion, Performer
from .stance import side_of, standing, turning_round

MOST_FOLDED = 0.008  # of the mesh's area
_JOINT_BUDGET = 0.005  # of that area, that one joint may fold by itself
_NARROWING = 0.82  # of a limb's range, in each round in which the mesh still folds
_MOST_ROUNDS = 24
_WIDEST_LEAN = np.pi  # radians
_SLOWER = 3  # times a foot's letting go: how gradually a range narrows
_WEAKEST_PLANE = 0.45  # how much shows of the plane in which a pair of limbs moves less
# From the front, the radians by which a limb is held out, and the share that it keeps of its drawn angle.
_ARM_SPREAD = 0.14, 0.2
_LEG_SPREAD = 0.05, 0.16
# Radians outward from hanging. An arm may go all the way round, except across the face.
_ARM_RANGE = np.radians([-125, 215])
_LEG_RANGE = np.radians([-150, 150])
_ANKLE_RANGE = np.radians([-90, 90])
_WIDEST_BEND = np.radians(140)  # of a knee or an elbow
_WIDEST_NOD = 0.5  # radians, of the chest or the head
_WIDEST_STANCE = 0.85  # leg lengths between the hip joints, past which a figure leans less
_HIP_TILT = 0.15  # leg lengths by which one hip joint may then be above another
_ANIMAL_LEGS = 0.7  # of the performer's swing
_SLACK_KNEE = np.radians(20)
_FOOT_ROLL = 0.6

Flatten = Callable[[Array], Array]


def project(performer: Performer, mesh: BentMesh, options: RetargetOptions, ahead: int = 1) -> FlatPose:
    """Return a figure's poses for a performer's motion. Thick limbs bend less, so that they do not fold.

    A figure from the front goes forward to the picture's right, or with `ahead` of -1 to its left.
    """
    figure = mesh.figure
    forward = figure.skeleton.facing or ahead
    flip, performer = turning_round(performer)
    bones = _BoneTurns(performer, figure, forward)
    ranges = np.tile(mesh.ranges(_JOINT_BUDGET), (len(flip), 1, 1))
    ranges[:, HIPS_BONE] = -_WIDEST_LEAN, _WIDEST_LEAN
    for _ in range(_MOST_ROUNDS):
        pose = replace(FlatPose.at_rest(*bones.turns.shape), turns=bones.within(ranges), flip=flip)
        pose = standing(figure, pose, performer, forward, bones.knees, options)
        for leg in figure.legs:  # IK keeps a foot level, which its ankle may not allow
            pose.turns[:, leg.end] = pose.turns[:, leg.end].clip(*ranges[:, leg.end].T)
        folded, blame = mesh.folded(pose)
        blame[folded < MOST_FOLDED] = 0
        for leg in figure.legs:  # a short leg may be crushed as the hips sink to let a long one reach
            blame[
                np.abs(pose.turns[:, leg.middle] + figure.drawn_bend(leg)) > 1.05 * _WIDEST_BEND, leg.middle
            ] = 1
        if not blame.any():
            break
        ranges = _narrowed(figure, ranges, blame, performer.frame_time)
    return pose


def _narrowed(figure: Figure, ranges: Array, blame: Array, frame_time: float) -> Array:
    """Return (frames, bones, 2) ranges, tighter for a moment where the (frames, bones) blame is most."""
    blame[:, HIPS_BONE] = 0  # they carry the figure, and bend nothing
    # IK joins the legs, and bends them under hips that lean.
    groups = [[HIPS_BONE, *(bone for leg in figure.legs for bone in leg)], *map(list, figure.arms)]
    groups += [[figure.names.index(name)] for name in (CHEST, HEAD)]
    worst = np.array([blame[:, group].max(1) for group in groups])
    narrowed = ranges.copy()
    for group, own in zip(groups, worst, strict=True):
        factors = np.where(own > 0.6 * worst.max(0), _NARROWING, 1.0)
        narrowed[:, group] *= eased_minimum(factors, frame_time / _SLOWER)[:, None, None]
    return narrowed


class _BoneTurns:
    """The turns of a figure's bones, with its hips left where they are drawn. Parents are turned first."""

    def __init__(self, performer: Performer, figure: Figure, forward: int) -> None:
        self._performer = performer
        self._figure = figure
        self._forward = forward
        self._is_animal = len(figure.legs) > 2
        self.turns = np.zeros((len(performer.hips), len(figure.names)))
        self._whole_turns = np.zeros_like(self.turns)
        self._lean_trunk()
        for index, arm in enumerate(figure.arms):
            self._swing_arm(arm, index)
        self.knees = [self._swing_leg(leg, side_of(index)) for index, leg in enumerate(figure.legs)]

    def within(self, ranges: Array) -> Array:
        """Return the turns, held to (frames, bones, 2) ranges. A foot stays at its angle as far as it can."""
        turns = eased_into(self.turns, ranges[..., 0], ranges[..., 1])
        if (
            np.abs(self.turns[:, HIPS_BONE]).max() > _WIDEST_LEAN / 2
        ):  # it tumbles, which nothing may hold back
            turns[:, HIPS_BONE] = self.turns[:, HIPS_BONE]
        for leg in self._figure.legs:
            lost = (self.turns - turns)[:, [leg.upper, leg.middle]].sum(1)
            turns[:, leg.end] = eased_into(self.turns[:, leg.end] + lost, *ranges[:, leg.end].T)
        return turns

    def _set(self, bone: int, turns: Array) -> None:
        self.turns[:, bone] = turns
        self._whole_turns[:, bone] = turns
        if bone != HIPS_BONE:
            self._whole_turns[:, bone] += self._whole_turns[:, self._figure.parents[bone]]

    def _follow(self, bone: int, directions: Array, limits: Array) -> None:
        """Turn a bone to complex directions, between two turns from rest."""
        wanted = directions * np.exp(-1j * np.angle(self._figure.spans[bone]))
        parent_turns = self._whole_turns[:, self._figure.parents[bone]]
        self._set(
            bone, following(wanted, parent_turns, limits.min(), limits.max(), self._performer.frame_time)
        )

    def _lean_trunk(self) -> None:
        """Lean the hips, the chest and the head from as drawn, as the performer's lean from upright."""
        performer = self._performer
        sideways = _WEAKEST_PLANE if self._figure.skeleton.facing else 1

        def leaning(up: Array) -> Array:
            return up[:, 2] - 1j * (self._forward * up[:, 0] + sideways * up[:, 1])

        # Many skeletons stand with their shoulders behind their hips, which is no lean.
        posture = np.clip(np.median(performer.hips, 0), [-0.2, -0.05, 0], [0, 0.05, 0])
        lean = np.unwrap(np.angle(leaning(performer.hips - posture)))
        # Short legs that stand far apart could not stay on the ground under much of a lean.
        figure = self._figure
        stance = np.ptp(figure.heads[[leg.upper for leg in figure.legs]].real)
        leg_length = min(map(figure.length_of, figure.legs))
        widest_bow = _WIDEST_NOD
        if stance > _WIDEST_STANCE * leg_length:
            widest_lean = _HIP_TILT * leg_length / stance
            lean = eased_into(wrapped(lean), -widest_lean, widest_lean)
            widest_bow = widest_lean / 2 if self._is_animal else widest_bow
        self._set(HIPS_BONE, lean)
        for name, own, carrier, limit in (
            (CHEST, performer.chest, performer.hips, widest_bow),
            (HEAD, performer.head, performer.chest, _WIDEST_NOD),
        ):
            bone = self._figure.names.index(name)
            bend = np.angle(leaning(own) * leaning(carrier).conj())
            self._set(bone, eased_into(bend - np.median(bend), -limit, limit))

    def _swing_arm(self, arm: FlatLimb, side: int) -> None:
        figure = self._figure
        motion = self._performer.arms[side]
        flatten = _flattening(self._performer.arms, figure, self._forward)
        outward = 1 - 2 * side
        hanging = np.clip(-motion.upper[:, 2], 0, 1)
        spread = np.exp(1j * hanging * _spread(figure, arm, outward, *_ARM_SPREAD))
        limits = outward * _ARM_RANGE - _from_down(figure.spans[arm.upper])
        self._follow(arm.upper, flatten(motion.upper) * spread, limits)
        limits = np.array([-_WIDEST_BEND, _WIDEST_BEND]) - figure.drawn_bend(arm)
        self._follow(arm.middle, flatten(motion.lower) * spread, limits)

    def _swing_leg(self, leg: FlatLimb, side: int) -> float:
        """Turn a leg's bones, and return the sign of its knee's bend."""
        figure = self._figure
        motion = self._performer.legs[side]
        flatten = _flattening(self._performer.legs, figure, self._forward)
        spread = np.exp(1j * _spread(figure, leg, 1 - 2 * side, *_LEG_SPREAD))
        thigh, shin = (flatten(bone) * spread for bone in (motion.upper, motion.lower))
        if self._is_animal:
            thigh, shin = (-1j * np.exp(1j * _ANIMAL_LEGS * np.angle(1j * bone)) for bone in (thigh, shin))
        knee = float(np.sign((shin * thigh.conj()).imag.sum())) or figure.knee_side(leg)
        # Captured knees seldom straighten, which on a flat figure looks like a crouch.
        slack = np.clip(np.percentile(knee * np.angle(shin * thigh.conj()), 10), 0, _SLACK_KNEE)
        thigh = thigh * np.exp(0.5j * knee * slack)
        shin = shin * np.exp(-0.5j * knee * slack)
        self._follow(leg.upper, thigh, _LEG_RANGE - _from_down(figure.spans[leg.upper]))
        self._follow(leg.middle, shin, np.array([0, knee * _WIDEST_BEND]) - figure.drawn_bend(leg))
        # A foot lies as it is drawn on the ground, and goes with its shin in the air.
        lift = np.minimum(8 * self._performer.lifts[side], 1)
        pitch = -_FOOT_ROLL * lift * np.arcsin(flatten(motion.end).real.clip(-1, 1))
        self._follow(
            leg.end, figure.spans[leg.end] / abs(figure.spans[leg.end]) * np.exp(1j * pitch), _ANKLE_RANGE
        )
        return knee


def _flattening(pair: list[LimbMotion], figure: Figure, forward: int) -> Flatten:
    """Return the function that takes a pair of limbs' (frames, 3) directions to the plane, as x + iz."""
    directions = np.array([bone for limb in pair for bone in limb[:2]])
    activity = (
        np.sqrt(directions[..., :2].var(1).mean(0) + 0.25 * (directions[..., :2] ** 2).mean((0, 1))) + 1e-6
    )
    shares = np.maximum(activity / activity.max(), _WEAKEST_PLANE)
    if figure.skeleton.facing:
        shares = np.array([1, 0.75 * shares[1]])
    return lambda vectors: (
        forward * shares[0] * vectors[:, 0] + shares[1] * vectors[:, 1] + 1j * vectors[:, 2]
    )


def _from_down(direction: complex) -> float:
    """Return the radians anticlockwise from straight down to a direction."""
    return float(np.angle(direction * 1j))


def _spread(figure: Figure, limb: FlatLimb, outward: int, least: float, share: float) -> float:
    """Return the radians by which a hanging limb is held out: `least`, and a share of its drawn angle."""
    if figure.skeleton.facing:  # from the side, limbs that are drawn apart are in mid-stride
        return 0.0
    drawn = outward * _from_down(figure.heads[limb.end] - figure.heads[limb.upper])
    return outward * (least + share * float(np.clip(drawn, 0, np.pi / 2)))
