"""Layering a scene's takes into one track for each puppet."""

from dataclasses import dataclass, fields

import numpy as np

from ...common.arrays import Array, Size
from ...vision.records import PaperPose, TrackState
from ..curves.rotation_modes import wrapped
from .part import smoothstep
from .scene_data import Adjustments, PlacedTake, Puppet, SceneData
from .stage_space import on_stage, resample

CHANNELS = ("LOCATION", "ROTATION", "SCALE", "DEPTH")
_HANDOVER = 0.06  # seconds over which a limb passes from one take to another
_EDGE = 1e-4  # seconds of rounding


@dataclass
class StageTrack:
    """A puppet's paper on the stage, before joints and effects. One value a frame."""

    place: Array
    turn: Array
    size: Array
    layer: Array
    present: Array  # on the table, even if it is lost
    seen: Array

    @staticmethod
    def unperformed(character: Puppet, frames: int) -> "StageTrack":
        rest = character.rest
        return StageTrack(
            *(
                np.full(frames, value)
                for value in (rest.place, rest.turn, abs(rest.scale_z), 0.0, False, False)
            )
        )

    def __getitem__(self, index: Array | slice) -> "StageTrack":
        return StageTrack(*(getattr(self, part.name)[index] for part in fields(self)))


def mix(scene_data: SceneData, times: Array) -> dict[str, StageTrack]:
    """The tracks of the puppets that have a part. `times` are the scene's frames."""
    tracks = {}
    for puppet, character in scene_data.cast.items():
        track = StageTrack.unperformed(character, len(times))
        covered = np.zeros(len(times), bool)
        for order, placed_take in enumerate(scene_data.takes):
            inside = (times >= placed_take.first - _EDGE) & (times <= placed_take.last + _EDGE)
            if not (placed_take.channels.get(puppet) and inside.any()):
                continue
            new = _performed(placed_take, puppet, character, times, scene_data.rate)
            # Between takes there is no evidence, so the later is in front.
            new.layer = new.layer + order / 1000
            weight = inside * np.where(track.present, _edges(placed_take, times, covered), 1)
            if character.parent:  # a limb that is out of sight leaves the takes below it alone
                weight *= np.where(
                    track.seen, _smoothed(new.seen * 1.0, _HANDOVER * scene_data.rate), new.seen
                )
            _lay_over(track, new, weight, placed_take.channels[puppet])
            covered |= inside
            tracks[puppet] = track = _held_between_takes(track, covered)
    return tracks


def with_live_pose(
    track: StageTrack | None, character: Puppet, pose: PaperPose | None, size: Size, channels: frozenset[str]
) -> StageTrack:
    """One frame of a track, with what is on the table now laid over it."""
    if pose is None or (character.parent and pose.state != TrackState.TRACKED):
        return track or StageTrack.unperformed(character, 1)
    values = *on_stage(character.mount, size, pose.gain, pose.shift), pose.layer + 0.5
    new = StageTrack(*(np.array([value]) for value in (*values, True, pose.state == TrackState.TRACKED)))
    if len(channels) == len(CHANNELS):
        return new
    track = track[:] if track else StageTrack.unperformed(character, 1)
    _lay_over(track, new, np.ones(1), channels)
    return track


def _performed(
    placed_take: PlacedTake, puppet: str, character: Puppet, times: Array, rate: float
) -> StageTrack:
    motion = resample(
        placed_take.take, puppet, character.mount, (times - placed_take.origin) / placed_take.speed
    )
    present = motion.state != TrackState.ABSENT
    track = StageTrack(
        motion.place,
        motion.turn,
        motion.size,
        motion.layer,
        present,
        present & (motion.state != TrackState.HELD),
    )
    adjustments = character.adjustments
    if adjustments.smoothing * rate > 0.2 or adjustments.slowing or adjustments.cartoon:
        # Each appearance on its own, or an exit would be drawn toward the next entrance.
        cuts = np.flatnonzero(present[1:] != present[:-1]) + 1
        runs = zip(*(np.split(values, cuts) for values in (track.place, track.turn, track.size)), strict=True)
        styled = zip(*(_styled(list(run), adjustments, rate) for run in runs), strict=True)
        track.place, track.turn, track.size = map(np.concatenate, styled)
    return track


def _styled(run: list[Array], adjustments: Adjustments, rate: float) -> list[Array]:
    if (frames := adjustments.smoothing * rate) > 0.2:
        run = [_smoothed(values, frames) for values in run]
    if len(run[0]) < 3 or not (adjustments.slowing or adjustments.cartoon):
        return run
    from ..stylize.paths import stylized  # SciPy loads slowly

    return stylized(run[0], run[1], run[2], rate, adjustments.slowing, adjustments.cartoon)


def _smoothed(values: Array, frames: float) -> Array:
    reach = int(3 * frames) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    return np.convolve(np.pad(values, reach, mode="edge"), kernel / kernel.sum(), mode="valid")


def _edges(placed_take: PlacedTake, times: Array, covered: Array) -> Array:
    """A take fades in from what came before it, and out into a take that goes on after it."""
    weight = np.ones(len(times))
    blend = min(placed_take.blend, (placed_take.last - placed_take.first) / 2)
    if blend > 0 and placed_take.first > times[0] + _EDGE:
        weight *= smoothstep((times - placed_take.first) / blend)
    if blend > 0 and covered[times > placed_take.last + _EDGE][:1].any():
        weight *= smoothstep((placed_take.last - times) / blend)
    return weight


def _lay_over(track: StageTrack, new: StageTrack, weight: Array, channels: frozenset[str]) -> None:
    chosen = weight >= 0.5
    weight = weight * np.where(track.present, new.present | chosen, 1)  # never glide toward an exit
    if "LOCATION" in channels:
        track.place = track.place + weight * (new.place - track.place)
    if "ROTATION" in channels:
        track.turn = track.turn + weight * wrapped(new.turn - track.turn)
    if "SCALE" in channels:
        track.size = track.size + weight * (new.size - track.size)
    if "DEPTH" in channels:
        track.layer = np.where(chosen, new.layer, track.layer)
    keeps_its_part = "LOCATION" not in channels
    track.present = np.where(chosen, new.present | (track.present & keeps_its_part), track.present)
    track.seen = np.where(chosen, new.seen | (track.seen & keeps_its_part), track.seen)


def _held_between_takes(track: StageTrack, covered: Array) -> StageTrack:
    index = np.arange(len(covered))
    latest = np.maximum.accumulate(np.where(covered, index, -1))
    held = track[np.where(latest < 0, index, latest)]
    held.seen &= covered
    return held
