"""Moving and turning each clip of a shot so that it goes on from the one before, on the same foot."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from .blending import slope_at, spread_of
from .body import PELVIS, PosedClip, ShotBody, about_z, level_vectors, on_ground, yaw_of
from .timeline import Join

_STRIDE = 0.5  # seconds over which the direction of travel is judged
_TRAVELLING = 0.4  # metres a second, at a human's size
_SWAY = np.radians(30)  # how far the hips may face away from where a gait leads
_SPEED_SLACK = 0.04  # of the slower speed: how much lining up the feet may hurry or hold back the hips
_CHANGE_SLACK = 0.15  # of the change in speed, likewise
_FEET_APART = 0.1  # legs by which two standing feet may disagree and both stay planted
_OTHER_LEVEL = 0.3  # legs of height from which a foot stands on another floor


class Placement(NamedTuple):
    """A turn about Z and then a shift, which put a clip in the shot."""

    angle: float
    shift: Array  # (3,)

    def moved(self, places: Array) -> Array:
        """Return where some (..., 3) places of the clip are in the shot."""
        return self.turned_vectors(places) + self.shift

    def turned_vectors(self, vectors: Array) -> Array:
        """Return some (..., 3) directions of the clip as they are in the shot."""
        return quaternions.rotate(about_z(self.angle), vectors)

    def turned(self, turns: Array) -> Array:
        """Return some (..., 4) rotations of the clip as they are in the shot."""
        return quaternions.multiply(about_z(self.angle), turns)


def placements_of(joins: list[Join], posed: PosedClip, body: ShotBody, frame_time: float) -> list[Placement]:
    """Return the placement before the first join, which changes nothing, and that after each."""
    placements = [Placement(0.0, np.zeros(3))]
    for join in joins:
        before = placements[-1]
        turned = Placement(before.angle + _turn_at(join, posed, body, frame_time), np.zeros(3))
        placements.append(turned._replace(shift=_shift_at(join, before, turned, posed, body, frame_time)))
    return placements


def velocity_change(join: Join, path: Array, before: Placement, after: Placement) -> Array:
    """Return the jump in the (..., 3) velocity of a path at a join, in lengths a frame."""
    leaving = before.turned_vectors(slope_at(path, join.leaving, join.leaving_frames))
    return after.turned_vectors(slope_at(path, join.entering, join.entry.frames)) - leaving


def eased_travel(join: Join) -> tuple[Array, float]:
    """Return how far easing a unit change of velocity moves each frame of a blend, and all that follows.

    The velocity then stays between the two clips', which a blend of positions would not do.
    """
    times = np.arange(-join.before, join.after)
    shares = spread_of(join).of_value + (times >= 0)
    midway = (shares + np.r_[shares[1:], 1]) / 2 - (times >= 0)
    travel = np.r_[0, np.cumsum(midway)]
    return travel[:-1] - travel[-1] * (times >= 0), float(travel[-1])


def _turn_at(join: Join, posed: PosedClip, body: ShotBody, frame_time: float) -> float:
    """Return the radians by which the entered clip is turned, to face and travel as the one before."""
    if join.entry.is_loop or not body.can_turn:
        return 0.0
    hips = posed.turns[:, PELVIS]
    facing = float(yaw_of(quaternions.multiply(hips[join.leaving], quaternions.inverse(hips[join.entering]))))
    if join.leaving_frames == join.entry.frames and abs(facing) < _SWAY / 2:
        return 0.0  # a repeated straight walk must not drift into a circle
    path = on_ground(posed.places[:, PELVIS]) * body.to_human
    stride = round(_STRIDE / frame_time)
    leaving = _mean_velocity(path, join.leaving, join.leaving_frames, stride) / frame_time
    entering = _mean_velocity(path, join.entering, join.entry.frames, stride) / frame_time
    if min(abs(leaving), abs(entering)) < _TRAVELLING:
        return facing
    travelling = float(np.angle(leaving / entering))
    return travelling if np.cos(travelling - facing) > np.cos(_SWAY) else facing


def _mean_velocity(path: Array, frame: int, frames: range, reach: int) -> complex:
    first = max(frame - reach, frames[0])
    last = min(frame + reach, frames[-1])
    return complex(path[last] - path[first]) / max(last - first, 1)


def _shift_at(
    join: Join, before: Placement, turned: Placement, posed: PosedClip, body: ShotBody, frame_time: float
) -> Array:
    """Return the shift that lines a turned clip up on the standing foot, as far as the hips' speed allows."""
    gaps = before.moved(posed.places[join.leaving]) - turned.moved(posed.places[join.entering])
    pelvis = posed.places[:, PELVIS]
    change = on_ground(velocity_change(join, pelvis, before, turned))
    by_hips = on_ground(gaps[PELVIS]) + change * eased_travel(join)[1]
    is_standing = posed.contacts[join.leaving] & posed.contacts[join.entering]
    standing = gaps[[limb.end for limb, stands in zip(body.limbs, is_standing, strict=True) if stands]]
    if not len(standing):
        return level_vectors(by_hips) + before.shift * (0, 0, 1)
    if np.linalg.norm(np.ptp(standing, axis=0)) > 2 * _FEET_APART * body.size:
        standing = standing[[np.abs(on_ground(standing) - by_hips).argmin()]]
    by_foot = standing.mean(0)
    difference = on_ground(by_foot) - by_hips
    slower = min(
        abs(on_ground(slope_at(pelvis, join.leaving, join.leaving_frames))),
        abs(on_ground(slope_at(pelvis, join.entering, join.entry.frames))),
    )
    if max(slower, abs(change)) * body.to_human / frame_time > _TRAVELLING:
        # At its steepest, an eased blend moves half as fast again as on average.
        most = (_SPEED_SLACK * slower + _CHANGE_SLACK * abs(change)) * (join.before + join.after) / 1.5
        difference *= min(most / (abs(difference) + 1e-12), 1)
    reach = round(_STRIDE / frame_time)
    rise = _floor_at(join.leaving, join.leaving_frames, reach, posed, body)
    rise -= _floor_at(join.entering, join.entry.frames, reach, posed, body)
    height = before.shift[2] + (rise if abs(rise) > _OTHER_LEVEL * body.size else 0)
    return level_vectors(by_hips + difference) + np.array([0, 0, height])


def _floor_at(frame: int, frames: range, reach: int, posed: PosedClip, body: ShotBody) -> float:
    """Return the height that a flat foot's ankle would have near a frame, even if the feet are on tiptoe."""
    near = slice(max(frame - reach, frames.start), min(frame + reach + 1, frames.stop))
    heights = []
    for leg, toe in zip(body.legs, body.toes, strict=True):
        tilted = quaternions.rotate(posed.turns[near, leg.end], toe)[:, 2] - toe[2]
        heights.append(posed.places[near, leg.end, 2] + np.minimum(tilted, 0))
    return float(np.min(heights))
