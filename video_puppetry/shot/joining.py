"""Making one motion of a shot's clips: cut, placed, blended, steered, and with the feet planted last."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves.smoothing import smoothed
from ..mocap.clip import Clip
from .blending import blended_rotations, blended_values, hide_turn, spread_of
from .body import PosedClip, ShotBody, posed_clip, smooth_step
from .placement import Placement, eased_travel, placements_of, velocity_change
from .planting import planted
from .steering import Path, steered
from .timeline import ShotEntry, Timeline, lay_out

_JOLT = 0.04  # seconds


class JoinedShot(NamedTuple):
    """A shot's motion, and where it came from."""

    clip: Clip
    timeline: Timeline
    distance: float  # how far it gets along its path, if it has one


def joined(clips: Clip, entries: Sequence[ShotEntry], body: ShotBody, path: Path | None = None) -> JoinedShot:
    """Join some entries, whose frames are all in `clips`. Every joint of that has travel."""
    parts = [
        posed_clip(clips.frames(slice(entry.frames.start, entry.frames.stop)), body) for entry in entries
    ]
    posed = PosedClip(*map(np.concatenate, zip(*parts, strict=True)))
    timeline = lay_out(entries, posed, body, clips.frame_time)
    placements = placements_of(timeline.joins, posed, body, clips.frame_time)
    rotations = blended_rotations(clips.rotations, timeline)
    travel = {joint: blended_values(offsets, timeline) for joint, offsets in clips.travel.items()}
    for root in (joint for joint, parent in enumerate(clips.parents) if parent < 0):
        travel[root] = _softened(
            _root_travel(clips.travel[root], timeline, placements), timeline, clips.frame_time
        )
        rotations[:, root] = _root_rotations(clips.rotations[:, root], timeline, placements)
    clip = replace(clips, rotations=rotations, travel=travel)
    distance = 0.0
    if path:
        clip, distance = steered(clip, body, path)
    return JoinedShot(planted(clip, posed, body, timeline, placements), timeline, distance)


def _root_travel(places: Array, timeline: Timeline, placements: list[Placement]) -> Array:
    """Return the shot's (frames, 3) places for a joint that hangs from nothing."""
    pieces = zip(timeline.pieces, placements, strict=True)
    result = np.concatenate([placement.moved(places[piece]) for piece, placement in pieces])
    for join, before, after in zip(timeline.joins, placements, placements[1:], strict=False):
        spread = spread_of(join)
        eased, lasting = eased_travel(join)
        kink = velocity_change(join, places, before, after)
        level_kink = kink * (1, 1, 0)
        jump = after.moved(places[join.entering]) - before.moved(places[join.leaving]) - lasting * level_kink
        result[spread.frames] += np.outer(spread.of_value, jump) + np.outer(eased, level_kink)
        result[spread.frames, 2] += spread.of_slope * kink[2]
    return result


def _softened(places: Array, timeline: Timeline, frame_time: float) -> Array:
    """Return a path that is smoothed a little in each blend, where a clip's own jolts add to the join's."""
    shares = np.zeros(len(places))
    for join in timeline.joins:
        ramp = np.linspace(0, 1, join.before + join.after + 2)[1:-1]
        frames = spread_of(join).frames
        shares[frames] = np.maximum(shares[frames], smooth_step(4 * np.minimum(ramp, 1 - ramp)))
    return places + shares[:, None] * (smoothed(places, _JOLT / frame_time) - places)


def _root_rotations(turns: Array, timeline: Timeline, placements: list[Placement]) -> Array:
    """Return the shot's (frames, 4) rotations for a joint that hangs from nothing."""
    pieces = zip(timeline.pieces, placements, strict=True)
    result = np.concatenate([placement.turned(turns[piece]) for piece, placement in pieces])
    for join, before, after in zip(timeline.joins, placements, placements[1:], strict=False):
        hide_turn(result, turns, join, before.turned(turns[join.leaving]), after.turned(turns[join.entering]))
    return result
