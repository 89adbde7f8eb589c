"""Putting a character's soles on the floor, and its hands where they bear weight."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..mocap.clip import Clip, Joint
from ..mocap.humanoid import Humanoid, Limb, descendants, length_of
from ..mocap.skin import BodySkin
from .body_motion import BodyMotion, as_clip
from .contacts import Contacts
from .proportions import with_flatter_feet, with_hips_tilted

_LIMB = Limb(1, 2, 3)  # the joints of the clip that `_bent` makes
_LONGEST_REACH = 0.997  # of a leg's length, so that a bent knee never snaps straight
_LOWEST_HIP = 0.6  # of a leg's length above a planted foot; hips sink no further to reach it
_SOLE_SLACK = 0.01  # of a leg's length, by which a sole may miss the floor so that its ankle stays still
_BOOT = 0.1  # of a leg's length above the ankle
_SETTLING = 0.06  # seconds over which the body follows its supports


class Grounding:
    """Brings the motion of one character down to the floor, which is where it stands at rest."""

    def __init__(
        self, target: Clip, body: Humanoid, skin: BodySkin | None, contacts: Contacts, frame_time: float
    ) -> None:
        self._target = target
        self._body = body
        self._contacts = contacts
        self._frame_time = frame_time
        self._rest = target.positions()[0]
        self._leg_length = length_of(body.legs[0], self._rest[None])
        self._surfaces: dict[Limb, BodySkin] = {}
        self._upper_body = None
        if skin is None:
            return
        for limb in (*body.legs, *body.arms):
            surface = skin.part(descendants(target.parents, limb.middle))
            if limb in body.legs:  # a boot's heel may go with the shin
                surface = surface.below(self._rest[limb.end, 2] + _BOOT * self._leg_length)
            if len(surface.points):
                self._surfaces[limb] = surface.outermost()
        arms = {joint for arm in body.arms for joint in descendants(target.parents, arm.upper)}
        self._upper_body = skin.part(set(descendants(target.parents, body.chest)) - arms).outermost()
        if not all(leg in self._surfaces for leg in body.legs):
            self._surfaces = {}
        soles = [sole.points[:, 2].min() for leg in body.legs if (sole := self._surfaces.get(leg))]
        self._floor = min(soles, default=0.0)

    def standing(self, motion: BodyMotion) -> BodyMotion:
        """Return a motion raised or lowered as a whole, so that what bears its weight is on the floor."""
        if self._surfaces:
            sizes = [np.ptp(self._surfaces[leg].points[:, :2], axis=0).max() for leg in self._body.legs]
            motion = with_flatter_feet(motion, self._target, self._body, sizes, self._contacts.lows)
        places, turns = self._posed(motion)
        ankles = places[:, [leg.end for leg in self._body.legs], 2]
        lift = np.full(len(places), self._rest[self._body.legs[0].end, 2] - np.percentile(ankles.min(1), 10))
        if self._surfaces:
            lift = self._lift_by_skin(places, turns, lift)
        return _raised(motion, lift)

    def planted(self, motion: BodyMotion) -> BodyMotion:
        """Return a standing motion with its limbs bent, so that what touches the floor stays still."""
        if not self._surfaces:
            return self._reaching(motion)
        # Twice, since bending a knee moves the part of a sole that goes with the shin.
        return self._reaching(self._reaching(self._over_feet(motion)))

    def _over_feet(self, motion: BodyMotion) -> BodyMotion:
        """Return a motion whose whole body goes where its feet must, so that the legs bend less for it."""
        places, turns = self._posed(motion)
        moves = [
            self._ankle_goal(side, places, turns) - places[:, leg.end]
            for side, leg in enumerate(self._body.legs)
        ]
        rise = _between((moves[0] - moves[1])[:, 2], np.all(self._contacts.soles, axis=0))
        rise *= np.min(self._contacts.lows, axis=0)
        motion = with_hips_tilted(
            motion, self._target, self._body, smoothed(rise, 2 * _SETTLING / self._frame_time)
        )
        bearing = np.array(self._contacts.soles, float)[..., None]
        mean = (bearing * moves).sum(0) / np.maximum(bearing.sum(0), 1)
        move = np.stack([_between(on_axis, bearing.any((0, 2))) for on_axis in mean.T], 1)
        return replace(motion, pelvis=motion.pelvis + smoothed(move, _SETTLING / 2 / self._frame_time))

    def _reaching(self, motion: BodyMotion) -> BodyMotion:
        places, turns = self._posed(motion)
        goals = {leg: self._ankle_goal(side, places, turns) for side, leg in enumerate(self._body.legs)}
        for side, arm in enumerate(self._body.arms):
            if arm in self._surfaces:
                goals[arm] = self._wrist_goal(side, places, turns)
        drop = np.zeros(len(places))  # metres
        for side, leg in enumerate(self._body.legs):
            to_hip = places[:, leg.upper] - goals[leg]
            span = np.linalg.norm(places[:, leg.upper] - places[:, leg.end], axis=1)
            reach = np.maximum(_LONGEST_REACH * length_of(leg, self._rest[None]), span)
            level_distance_squared = (to_hip[:, :2] ** 2).sum(1)
            highest_hip = np.sqrt(np.maximum(reach**2 - level_distance_squared, (_LOWEST_HIP * reach) ** 2))
            is_down = (self._contacts.soles if self._surfaces else self._contacts.ankles)[side]
            drop = np.maximum(drop, (to_hip[:, 2] - highest_hip) * is_down)
        lift = feet.eased_minimum(-drop, self._frame_time)  # hips sink until the feet can reach
        new_turns = dict(motion.turns)
        for limb, goal in goals.items():
            start = places[:, limb.upper] + np.outer(lift, (0, 0, 1))
            if limb in self._body.arms and not self._contacts.hands[self._body.arms.index(limb)].any():
                goal = goal + np.outer(lift, (0, 0, 1))
            new_turns |= self._bent(limb, start, turns, goal)
        return _raised(replace(motion, turns=new_turns), lift)

    def _posed(self, motion: BodyMotion) -> tuple[Array, Array]:
        return as_clip(self._target, self._body, motion, self._frame_time).posed()

    def _height(self, limb: Limb, places: Array, turns: Array) -> Array:
        """Return how far the lowest point of a foot or a hand is above the floor on each frame."""
        return self._surfaces[limb].heights(self._rest, places, turns).min(1) - self._floor

    def _lift_by_skin(self, places: Array, turns: Array, by_ankles: Array) -> Array:
        """Return how far to raise the body so that its lowest support touches, and no foot sinks in."""
        contacts = self._contacts
        soles = np.array([self._height(leg, places, turns) for leg in self._body.legs])
        lift = np.where(contacts.soles, np.array(contacts.steps) * self._leg_length - soles, -np.inf).max(0)
        for arm, is_down in zip(self._body.arms, contacts.hands, strict=True):
            if arm in self._surfaces:  # an arm can bend to meet the floor, but it cannot stretch
                by_hand = -self._height(arm, places, turns)
                is_only_support = is_down & ~np.any(contacts.soles, axis=0)
                lift = np.where(is_only_support & (np.isinf(lift) | (by_hand < lift)), by_hand, lift)
        if np.isinf(lift).all():
            return by_ankles
        lift = smoothed(_between(lift, np.isfinite(lift)), _SETTLING / self._frame_time)
        if self._upper_body is None or not len(self._upper_body.points):
            return lift
        # A head may be larger than the arms are long.
        sunk = self._floor - self._upper_body.heights(self._rest, places, turns).min(1) - lift
        standing = 1 - feet.eased_minimum(1.0 - np.any(contacts.soles, axis=0), self._frame_time)
        return lift + np.maximum(smoothed(sunk, _SETTLING / self._frame_time), 0) * (1 - standing)

    def _ankle_goal(self, side: int, places: Array, turns: Array) -> Array:
        """Return an ankle's (frames, 3) path, on which it is still while planted and its sole never sinks."""
        leg = self._body.legs[side]
        ankle = places[:, leg.end]
        is_still = self._contacts.ankles[side]
        if not self._surfaces:
            return _locked(ankle, is_still)
        height = self._height(leg, places, turns)
        to_floor = _between(
            self._contacts.steps[side] * self._leg_length - height, self._contacts.soles[side]
        )
        grounded = ankle + np.outer(np.maximum(to_floor, -height), (0, 0, 1))
        goal = _locked(grounded, is_still)
        slack = _SOLE_SLACK * self._leg_length
        goal[:, 2] = np.clip(goal[:, 2], grounded[:, 2] - slack, grounded[:, 2] + slack)
        return goal

    def _wrist_goal(self, side: int, places: Array, turns: Array) -> Array:
        """Return a wrist's (frames, 3) path, on which it is still on the floor while it bears weight."""
        arm = self._body.arms[side]
        wrist = places[:, arm.end]
        is_down = self._contacts.hands[side]
        height = self._height(arm, places, turns)
        grip = 1 - feet.eased_minimum(1.0 - is_down, self._frame_time)
        goal = wrist + grip[:, None] * (_locked(wrist, is_down) - wrist)
        goal[:, 2] = wrist[:, 2] + np.maximum(grip * _between(-height, is_down), -height)
        return goal

    def _bent(self, limb: Limb, start: Array, turns: Array, goal: Array) -> dict[int, Array]:
        """Return the turns of a limb that reaches from one (frames, 3) path to another."""
        offsets = np.zeros(3), *np.diff(self._rest[list(limb)], axis=0)
        joints = (
            Joint("", -1, (0, 0, 0)),
            *(Joint("", index, tuple(one)) for index, one in enumerate(offsets)),
        )
        whole = np.concatenate(
            [np.broadcast_to(quaternions.IDENTITY, (len(start), 2, 4)), turns[:, list(limb)]], 1
        )
        rotations = quaternions.multiply(quaternions.inverse(whole[:, :-1]), whole[:, 1:])
        clip = Clip(joints, rotations, self._frame_time, {0: start}, up="Z")
        _, bent = feet.reaching(clip, _LIMB, goal, turns[:, limb.end]).posed()
        return dict(zip(limb, bent.swapaxes(0, 1)[1:], strict=True))


def _raised(motion: BodyMotion, lift: Array) -> BodyMotion:
    return replace(motion, pelvis=motion.pelvis + np.outer(lift, (0, 0, 1)))


def _between(values: Array, is_known: Array) -> Array:
    """Return (frames,) values that go steadily from each known one to the next, or zeros with none."""
    frames = np.arange(len(values))
    return np.interp(frames, frames[is_known], values[is_known]) if is_known.any() else np.zeros(len(values))


def _locked(path: Array, contact: Array) -> Array:
    """Return a (frames, 3) path, moved so that it stays at its median place in each contact."""
    goal = path.copy()
    for first, end in np.flatnonzero(np.diff(np.r_[0, contact, 0])).reshape(-1, 2):
        goal[first:end] = np.median(goal[first:end], axis=0)
    return path + np.stack([_between(on_axis, contact) for on_axis in (goal - path).T], 1)
