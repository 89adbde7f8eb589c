"""What effects ask of a puppet's skeleton, and the turns of its bones that follow from that.

The two are apart, since the turns depend on the pose that mocap or the pads give the same bones.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...vision.skeleton_records import CHEST, Chain
from ..bending.figure import HIPS_BONE, Figure, FlatLimb, FlatPose
from ..curves.rotation_modes import wrapped
from .memory import Memory
from .part import Transform
from .springs import sprung

_LOOSE_HERTZ = 2.0
_LOOSE_DAMPING = 0.3
_WIDEST_LAG = 0.55  # radians, of one bone
_SHORTEST_LEVER = 0.2  # of the figure's height. A shorter chain lags as little as one of this length
_BREATH = 0.03  # how much a full breath widens the chest
_SHRUG = 0.05  # radians by which it lifts the arms


class Step(NamedTuple):
    """Where a walk puts one foot, in the puppet's own space."""

    offset: Array  # from rest, as x + iz
    side: float  # the sign of the knee's bend


class Pull(NamedTuple):
    """Where a handle pulls a wrist or an ankle, in the puppet's own space."""

    goal: Array
    strength: Array  # from 0 to 1


class HeldLimb(NamedTuple):
    """Where the mouse holds a wrist or an ankle."""

    goal: Array  # in the puppet's own space before any flip, less the hips' move
    side: Array  # the sign of the limb's bend
    strength: Array  # from 0 to 1


class Overlay(NamedTuple):
    """A clip or a pose that takes the place of a figure's own motion."""

    pose: FlatPose
    bones: Array  # (bones,) mask of those that it moves
    weight: Array  # from 0 to 1


@dataclass
class Bends:
    """The requests to one skeleton over a stretch of frames. Arrays are (frames,)."""

    figure: Figure
    memory: Memory  # which lasts from one stretch to the next
    steps: dict[FlatLimb, Step] = field(default_factory=dict)
    walking: Array | float = 0.0  # how far the steps replace the legs' own motion, from 0 to 1
    bob: Array | float = 0.0  # metres that they raise the hips
    swings: dict[int, Array] = field(default_factory=dict)  # radians to add, by bone
    pulls: dict[FlatLimb, Pull] = field(default_factory=dict)
    held_limbs: dict[FlatLimb, HeldLimb] = field(default_factory=dict)
    overlays: list[Overlay] = field(default_factory=list)  # later ones go over earlier ones
    breath: Array | None = None  # from 0 to about 1
    to_stage: Transform | None = None  # set once the puppet has its final motion
    is_on_stage: Array | None = None
    is_new_pose: Array | None = None  # if it is animated on twos

    @property
    def loose_chains(self) -> list[Chain]:
        """The chains that lag and settle."""
        return [chain for chain in self.figure.skeleton.chains if chain.is_loose and chain.is_used]

    @property
    def is_idle(self) -> bool:
        """Whether nothing is asked."""
        return (
            not (self.steps or self.pulls or self.held_limbs or self.overlays or self.loose_chains)
            and not self.swings
            and self.breath is None
            and self.is_new_pose is None
        )


class AutomaticPose(NamedTuple):
    """What is added to a figure's own pose."""

    turns: Array  # (frames, bones)
    move: Array  # (frames,) of the hips
    scales: dict[int, Array]  # by bone


def automatic_pose(bends: Bends, own: FlatPose) -> AutomaticPose:
    """Return what to add to a figure's own pose, so that it does what the effects ask."""
    figure = bends.figure
    pose = own
    for overlay in bends.overlays:
        pose = _overlaid(pose, overlay, own.move.real)
    if bends.steps:
        pose = _walking(bends, pose)
    for bone, angles in bends.swings.items():
        pose = pose.turned(bone, angles)
    scales = {}
    if bends.breath is not None:
        chest = figure.names.index(CHEST)
        scales[chest] = 1 + _BREATH * bends.breath
        scales |= {bone: 1 / scales[chest] for bone, parent in enumerate(figure.parents) if parent == chest}
        for arm, outward in zip(figure.arms, (1, -1), strict=False):
            pose = pose.turned(arm.upper, outward * _SHRUG * bends.breath)
    for limb, pull in bends.pulls.items():
        pose = _pulled(figure, pose, limb, pull)
    for limb, held in bends.held_limbs.items():
        reach = figure.stepping if limb in figure.legs else figure.reaching
        pose = _toward(pose, reach(pose, limb, held.goal + pose.move, held.side), held.strength)
    for chain in bends.loose_chains:
        pose = _lagging(bends, pose, chain)
    if bends.is_new_pose is not None:  # its own motion is held too
        hold = bends.memory.hold
        turns = [hold(f"held {bone}", column, bends.is_new_pose) for bone, column in enumerate(pose.turns.T)]
        pose = replace(pose, turns=np.array(turns).T, move=hold("held move", pose.move, bends.is_new_pose))
    return AutomaticPose(wrapped(pose.turns - own.turns), pose.move - own.move, scales)


def _toward(pose: FlatPose, other: FlatPose, share: Array) -> FlatPose:
    """Return a pose whose bones have turned a (frames,) share of the way to another's."""
    return replace(pose, turns=pose.turns + share[:, None] * wrapped(other.turns - pose.turns))


def _overlaid(pose: FlatPose, overlay: Overlay, travel: Array) -> FlatPose:
    """Return a pose with a clip or another pose blended in, at the place that the figure has travelled to."""
    target = replace(pose, turns=np.where(overlay.bones, overlay.pose.turns, pose.turns))
    blended = _toward(pose, target, overlay.weight)
    if not overlay.bones[HIPS_BONE]:
        return blended
    return replace(blended, move=pose.move + overlay.weight * (overlay.pose.move + travel - pose.move))


def _walking(bends: Bends, own: FlatPose) -> FlatPose:
    """Return a pose whose legs take a walk's steps. What is above the hips keeps its own motion."""
    figure = bends.figure
    # The paper gives the travel while it walks, so a clip's own waits.
    held_back = bends.memory.total("held back", bends.walking * bends.memory.change("travel", own.move.real))
    own = replace(own, move=own.move - held_back)
    heads, whole_turns = figure.posed(own)
    pose = replace(own, move=own.move + 1j * (bends.bob - bends.walking * own.move.imag))
    for leg, step in bends.steps.items():
        standing = figure.heads[leg.end] + own.move.real
        ankle = heads[:, leg.end] + bends.walking * (standing - heads[:, leg.end])
        goal = ankle + np.sign(own.flip) * step.offset.real + 1j * step.offset.imag
        stepped = figure.stepping(
            pose.turned(leg.end, -bends.walking * wrapped(whole_turns[:, leg.end])), leg, goal, step.side
        )
        # A knee that is drawn bent the other way stays so until the walk begins.
        is_resting = np.abs(goal - heads[:, leg.end]) + np.abs(pose.move - own.move) < 1e-3 * figure.height
        pose = replace(pose, turns=np.where(is_resting[:, None], pose.turns, stepped.turns))
    return pose


def _pulled(figure: Figure, pose: FlatPose, limb: FlatLimb, pull: Pull) -> FlatPose:
    """Return a pose in which a limb reaches for a handle. Its elbow or knee bends the natural way."""
    goal = figure.unflipped(pose, pull.goal)
    if limb in figure.legs:
        reached = figure.stepping(pose, limb, goal, figure.knee_side(limb))
    else:
        outward = 1 if limb == figure.arms[0] else -1
        reached = figure.reaching(pose, limb, goal, figure.skeleton.facing or outward)
    return _toward(pose, reached, pull.strength)


def _lagging(bends: Bends, pose: FlatPose, chain: Chain) -> FlatPose:
    """Return a pose in which the end of each of a chain's bones trails on a spring."""
    figure = bends.figure
    assert bends.to_stage is not None and bends.is_on_stage is not None
    lever = max(chain.length, _SHORTEST_LEVER * figure.height)
    is_running = bends.is_on_stage & (np.abs(pose.flip) > 0.999)  # a flip is no motion to lag behind
    for name in chain.bones:
        bone = figure.names.index(name)
        if bone == HIPS_BONE:
            continue
        heads, turns = figure.posed(pose)
        span = figure.spans[bone] * np.exp(1j * turns[:, bone])
        end = heads[:, bone] + span
        on_stage = bends.to_stage(figure.flipped(pose, end))
        trailing = sprung(bends.memory, name, on_stage, _LOOSE_HERTZ, _LOOSE_DAMPING, is_running)
        lag = figure.unflipped(pose, bends.to_stage.undo(trailing)) - end
        sideways = (lag * np.exp(-1j * np.angle(span))).imag
        pose = pose.turned(bone, _WIDEST_LAG * np.tanh(sideways / lever / _WIDEST_LAG))
    return pose
