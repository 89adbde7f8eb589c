"""Gives a drawing a performer's motion. Its bones take the performer's directions, and keep their lengths.

A flat figure shows forward and sideways motion along one axis, so one that faces the front still walks across the
stage. This is the twisted perspective of Smith et al. (2023), with both planes mixed.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ...vision.skeleton_records import CHEST, HEAD
from ..curves.rotation_modes import wrapped
from ..mocap.retarget import RetargetOptions
from .angles import eased_into, following
from .figure import HIPS_BONE, Figure, FlatLimb, FlatPose
from .folding import BentMesh
from .performer import LimbMotion, Performer
from .stance import side_of, standing, turning_round

MOST_FOLDED = 0.008  # of the mesh's area
_BUDGETS = (0.005, 0.003, 0.0018, 0.001, 0.0005, 0.0)  # of that area for each joint, tried in turn
_WEAKEST_PLANE = 0.45  # how much shows of the plane in which a pair of limbs moves less
# The share of a limb's drawn spread that it keeps, so that the figure stays itself.
_ARM_SPREAD = 0.22
_LEG_SPREAD = 0.18
_WIDEST_BEND = np.radians(140)  # of a knee or an elbow
_ANIMAL_TRUNK = 0.3  # the share of the performer's lean that an animal takes
_FOOT_ROLL = 0.6

Flatten = Callable[[Array], Array]


def project(performer: Performer, mesh: BentMesh, options: RetargetOptions, ahead: int = 1) -> FlatPose:
    """Return a figure's poses for a performer's motion. Thick limbs bend less, so that the mesh does not fold.

    A figure that is drawn from the front goes forward to the picture's right, or with `ahead` of -1 to its left.
    """
    figure = mesh.figure
    forward = figure.skeleton.facing or ahead
    flip, performer = turning_round(performer)
    for budget in _BUDGETS:
        ranges = mesh.ranges(budget)
        pose, knees = _bones_following(performer, figure, forward, ranges)
        pose = standing(figure, replace(pose, flip=flip), performer, forward, knees, options)
        if mesh.folded(pose).max() < MOST_FOLDED:
            break
    return pose


def _bones_following(
    performer: Performer, figure: Figure, forward: int, ranges: Array
) -> tuple[FlatPose, list[float]]:
    """Return the pose with the hips left where they are drawn, and the sign of each knee's bend."""
    turns = np.zeros((len(performer.hips), len(figure.names)))
    whole_turns = np.zeros_like(turns)

    def set_turn(bone: int, values: Array) -> None:
        turns[:, bone] = values
        whole_turns[:, bone] = values + (whole_turns[:, figure.parents[bone]] if bone else 0)

    def follow(bone: int, wanted: Array, low: float = -np.pi, high: float = np.pi) -> None:
        """Turn a bone to complex directions, between some bends from its parent's line."""
        parent_turns = whole_turns[:, figure.parents[bone]]
        free = following(
            wanted * np.exp(-1j * np.angle(figure.spans[bone])), parent_turns, low, high, performer.frame_time
        )
        set_turn(bone, eased_into(free, *ranges[bone]))

    _turn_trunk(performer, figure, forward, ranges, set_turn)
    flatten = _flattening(performer.arms, figure, forward)
    for arm, motion, outward in zip(figure.arms, performer.arms, (1, -1), strict=False):
        spread = _spread(figure, arm, _ARM_SPREAD) * np.clip(-motion.upper[:, 2], 0, 1)
        # An arm may go all the way round, except across the face.
        raised = outward * np.radians([-125, 215]) - _from_down(figure.spans[arm.upper])
        follow(arm.upper, flatten(motion.upper) * np.exp(1j * spread), *sorted(raised))
        bend = figure.drawn_bend(arm)
        follow(
            arm.middle, flatten(motion.lower) * np.exp(1j * spread), -_WIDEST_BEND - bend, _WIDEST_BEND - bend
        )
    flatten = _flattening(performer.legs, figure, forward)
    knees = []
    for index, leg in enumerate(figure.legs):
        side = side_of(index)
        motion = performer.legs[side]
        spread = np.exp(1j * _spread(figure, leg, _LEG_SPREAD))
        follow(
            leg.upper,
            flatten(motion.upper) * spread,
            *(np.radians([-150, 150]) - _from_down(figure.spans[leg.upper])),
        )
        bends = (flatten(motion.lower) * flatten(motion.upper).conj()).imag
        knees.append(float(np.sign(bends.sum())) or figure.knee_side(leg))
        follow(
            leg.middle,
            flatten(motion.lower) * spread,
            *sorted(np.array([0, knees[-1] * _WIDEST_BEND]) - figure.drawn_bend(leg)),
        )
        roll = (
            _FOOT_ROLL
            * -np.arcsin(flatten(motion.end).real.clip(-1, 1))
            * np.minimum(8 * performer.lifts[side], 1)
        )
        level = roll - wrapped(whole_turns[:, leg.middle])
        set_turn(leg.end, eased_into(level, *ranges[leg.end]))
    return replace(FlatPose.at_rest(*turns.shape), turns=turns), knees


def _turn_trunk(
    performer: Performer, figure: Figure, forward: int, ranges: Array, set_turn: Callable[[int, Array], None]
) -> None:
    """Lean the hips, the chest and the head from how they are drawn, as the performer's lean from upright."""
    sideways = _WEAKEST_PLANE if figure.skeleton.facing else 1
    hips, chest, head = (
        up[:, 2] - 1j * (forward * up[:, 0] + sideways * up[:, 1])
        for up in (performer.hips, performer.chest, performer.head)
    )
    lean = np.unwrap(np.angle(hips))
    is_animal = len(figure.legs) > 2
    set_turn(HIPS_BONE, _ANIMAL_TRUNK * eased_into(wrapped(lean), -0.8, 0.8) if is_animal else lean)
    for name, own, parents, limit in ((CHEST, chest, hips, 0.6), (HEAD, head, chest, 0.55)):
        if name in figure.names:
            bone = figure.names.index(name)
            bend = np.angle(own * parents.conj())
            low, high = ranges[bone].clip(-limit, limit) * (
                _ANIMAL_TRUNK if is_animal and name == CHEST else 1
            )
            set_turn(bone, eased_into(bend - np.median(bend), low, high))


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


def _spread(figure: Figure, limb: FlatLimb, share: float) -> float:
    """Return a share of the radians by which a limb is drawn out from hanging, up to level."""
    return share * float(
        np.clip(_from_down(figure.heads[limb.end] - figure.heads[limb.upper]), -np.pi / 2, np.pi / 2)
    )
