"""Keeping feet and hands still on the ground, after joins and steering have moved the body."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Limb, length_of
from .blending import spread_of
from .body import PELVIS, PosedClip, ShotBody, about_z, smooth_step, yaw_of
from .placement import Placement
from .timeline import Join, Timeline

_RELEASE = 0.3  # seconds over which a lifted foot gives up its correction
_SETTLING = (0.3, 1.5)  # seconds after a cut between which a foot that stays takes the new height and tilt
_LONG_STAND = 0.5  # seconds. A foot that would stand this long in the wrong place takes a step
_WRONG_PLACE = 0.2  # legs
_KEPT_ANGLE = np.radians(35)  # by which a standing foot may go on pointing another way than its clip's
_STEP_HEIGHT = 0.08  # legs
_LONGEST_REACH = 0.997  # of a leg's length, so that the knee never snaps straight
_DEEPEST_DROP = 0.15  # legs by which the hips may sink for a foot


class EndPath(NamedTuple):
    """The motion of a foot or a hand."""

    places: Array  # (frames, 3)
    turns: Array  # (frames, 4)


def planted(
    clip: Clip, posed: PosedClip, body: ShotBody, timeline: Timeline, placements: list[Placement]
) -> Clip:
    """Return a shot in which each limb's end moves on the ground only as it does in its own clip."""
    places, turns = clip.posed()
    is_blended = np.zeros(len(clip), bool)
    for join in timeline.joins:
        is_blended[spread_of(join).frames] = True
    goals = {}
    drop = np.zeros(len(clip))
    contacts = posed.contacts[timeline.sources]
    for join in timeline.joins:  # a foot that was to stay lifts only after the cut
        contacts[join.frame] |= posed.contacts[join.leaving]
    for index, limb in enumerate(body.limbs):
        contact = contacts[:, index]
        if not contact.any():
            continue
        own = _own_path(limb, posed, timeline, placements)
        gaps = _gaps_at_cuts(limb, own, posed, timeline, placements)
        ground = _ground_under(own.places[:, 2], contact)
        lift = _steps(timeline.joins, gaps, contacts, index, body, clip.frame_time)
        shown = EndPath(places[:, limb.end], turns[:, limb.end])
        goal = _goal(shown, own, gaps, contact, is_blended, clip.frame_time)
        lowest = np.where(contact, -np.inf, np.minimum(own.places[:, 2], ground))
        goal.places[:, 2] = np.maximum(goal.places[:, 2], lowest) + lift
        goals[limb] = goal
        reach = _reach(limb, posed.places[timeline.sources])
        if limb in body.legs:
            drop = np.maximum(drop, _drop_for(places[:, limb.upper] - goal.places, reach) * contact)
        _keep_in_reach(goal.places, places[:, limb.upper], reach, ~contact)
    pelvis = clip.travel[PELVIS].copy()
    pelvis[:, 2] += feet.eased_minimum(-np.minimum(drop, _DEEPEST_DROP * body.size), clip.frame_time)
    clip = replace(clip, travel=clip.travel | {PELVIS: pelvis})
    for limb, goal in goals.items():
        clip = feet.reaching(clip, limb, *goal)
    return clip


def _own_path(limb: Limb, posed: PosedClip, timeline: Timeline, placements: list[Placement]) -> EndPath:
    """Return the path of a limb's end with each clip placed, and nothing blended."""
    placed = list(zip(timeline.pieces, placements, strict=True))
    return EndPath(
        np.concatenate([placement.moved(posed.places[piece, limb.end]) for piece, placement in placed]),
        np.concatenate([placement.turned(posed.turns[piece, limb.end]) for piece, placement in placed]),
    )


def _gaps_at_cuts(
    limb: Limb, own: EndPath, posed: PosedClip, timeline: Timeline, placements: list[Placement]
) -> dict[int, EndPath]:
    """Return, by the frame of each cut, the move and the turn back to where the clip before had an end."""
    gaps = {}
    for join, placement in zip(timeline.joins, placements, strict=False):
        place = placement.moved(posed.places[join.leaving, limb.end])
        turn = placement.turned(posed.turns[join.leaving, limb.end])
        back = quaternions.multiply(turn, quaternions.inverse(own.turns[join.frame]))
        gaps[join.frame] = EndPath(place - own.places[join.frame], back)
    return gaps


def _steps(
    joins: list[Join], gaps: dict[int, EndPath], contacts: Array, limb: int, body: ShotBody, frame_time: float
) -> Array:
    """Return the (frames,) height of the steps that a foot takes where it would stand long in a wrong place.

    It steps only while another limb stands. Its column of `contacts` is made false meanwhile.
    """
    heights = np.zeros(len(contacts))
    for join in joins:
        frames = spread_of(join).frames
        stand = slice(max(frames.start - 1, 0), frames.stop + round(_LONG_STAND / frame_time))
        is_far = np.linalg.norm(gaps[join.frame].places) > _WRONG_PLACE * body.size
        is_supported = contacts[frames].all(0).sum() > 1
        if is_far and is_supported and contacts[stand, limb].all() and join.before + join.after > 2:
            contacts[frames, limb] = False
            arc = np.sin(np.linspace(0, np.pi, join.before + join.after))
            heights[frames] += _STEP_HEIGHT * body.size * arc
    return heights


def _continued(own: EndPath, run: range, gaps: dict[int, EndPath], frame_time: float) -> EndPath:
    """Return an end's path during one contact, going on over each cut from where it was before that.

    It keeps its place. Its height and tilt, and a very different heading, give way to the next clip's.
    """
    places = own.places[run]
    turns = own.turns[run]
    speeds = np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1)
    cuts = [cut for cut in gaps if cut in run[1:]]
    speeds[np.array(cuts, int) - run.start] = 0
    for cut in reversed(cuts):
        later = slice(cut - run.start, None)
        gap = gaps[cut]
        seconds = (np.array(run) - cut) * frame_time
        kept = (seconds >= 0) - _given_way(seconds, speeds, abs(gap.places[2]))
        yaw = about_z(np.clip(yaw_of(gap.turns), -_KEPT_ANGLE, _KEPT_ANGLE))
        tilt = quaternions.to_vectors(quaternions.multiply(gap.turns, quaternions.inverse(yaw)))
        turns[later] = quaternions.multiply(yaw, turns[later])
        turns = quaternions.multiply(quaternions.from_vectors(np.outer(kept, tilt)), turns)
        pivot = own.places[cut]
        places[later] = pivot + quaternions.rotate(yaw, places[later] - pivot) + gap.places * (1, 1, 0)
        places[:, 2] += kept * gap.places[2]
    return EndPath(places, turns)


def _given_way(seconds: Array, speeds: Array, height: float) -> Array:
    """Return the share of a change of `height` that is made by each of some seconds from a cut.

    It is made while the heel rolls, if that moves enough to hide it, and otherwise slowly after the cut.
    """
    moved = np.cumsum(speeds * (np.abs(seconds) < _RELEASE))
    if moved[-1] > max(height, 1e-9) and moved[-1] > 2 * speeds.max(
        where=np.abs(seconds) < _RELEASE, initial=0
    ):
        return moved / moved[-1]
    return smooth_step((seconds - _SETTLING[0]) / (_SETTLING[1] - _SETTLING[0]))


def _goal(
    shown: EndPath,
    own: EndPath,
    gaps: dict[int, EndPath],
    contact: Array,
    is_blended: Array,
    frame_time: float,
) -> EndPath:
    """Return the path of an end that keeps to its `own` in each contact, and near `shown` in between."""
    changes = np.zeros((len(contact), 6))  # a move and a rotation vector
    runs = [range(*ends) for ends in np.flatnonzero(np.diff(np.r_[0, contact, 0])).reshape(-1, 2)]
    for run in runs:
        path = _continued(own, run, gaps, frame_time)
        index = _reference_in(is_blended[run])
        frame = run[index]
        turn = quaternions.multiply(shown.turns[frame], quaternions.inverse(path.turns[index]))
        yaw = about_z(yaw_of(turn))
        places = quaternions.rotate(yaw, path.places - path.places[index] * (1, 1, 0))
        changes[run, :3] = places + shown.places[frame] * (1, 1, 0) - shown.places[run]
        turns = quaternions.multiply(yaw, path.turns)
        changes[run, 3:] = quaternions.to_vectors(
            quaternions.multiply(turns, quaternions.inverse(shown.turns[run]))
        )
    for earlier, later in zip([None, *runs], [*runs, None], strict=True):
        frames = np.arange(earlier.stop if earlier else 0, later.start if later else len(contact))
        release = _RELEASE / frame_time
        if earlier and later:
            release = min(release, len(frames) + 1)
        for edge in ([earlier[-1]] if earlier else []) + ([later[0]] if later else []):
            changes[frames] += np.outer(1 - smooth_step(np.abs(frames - edge) / release), changes[edge])
    turns = quaternions.multiply(quaternions.from_vectors(changes[:, 3:]), shown.turns)
    return EndPath(shown.places + changes[:, :3], turns)


def _reference_in(is_blended: Array) -> int:
    """Return the frame of a contact on which the end stays put: the middle of its first unblended frames."""
    first = int(is_blended.argmin())
    length = int(np.r_[is_blended[first:], True].argmax()) or len(is_blended)
    return first + length // 2


def _ground_under(heights: Array, contact: Array) -> Array:
    """Return the (frames,) height that an end has in the contacts before and after each frame."""
    frames = np.arange(len(heights))
    return np.interp(frames, frames[contact], heights[contact])


def _reach(limb: Limb, places: Array) -> Array:
    """Return how far a limb may reach on each frame: nearly its length, or as far as its clip has it."""
    span = np.linalg.norm(places[:, limb.end] - places[:, limb.upper], axis=1)
    return np.maximum(span, _LONGEST_REACH * length_of(limb, places))


def _drop_for(to_hip: Array, reach: Array) -> Array:
    """Return how far a hip must sink for its foot to be in reach. `to_hip` is (frames, 3) from the foot."""
    highest = np.sqrt(np.maximum(reach**2 - (to_hip[:, :2] ** 2).sum(1), 0))
    return np.maximum(to_hip[:, 2] - highest, 0)


def _keep_in_reach(goals: Array, bases: Array, reach: Array, is_free: Array) -> None:
    """Pull the (frames, 3) goals of a lifted end towards its limb's base, in place, until it can reach."""
    ways = goals - bases
    shares = np.minimum(reach / (np.linalg.norm(ways, axis=1) + 1e-12), 1)
    goals[is_free] = (bases + ways * shares[:, None])[is_free]
