"""Layering a scene's takes into one track for each puppet."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...common.arrays import Array, Size
from ...vision.records import PaperPose, TrackState
from ..curves.rotation_modes import wrapped
from ..takes.controls import GRABBED
from .part import smoothstep
from .scene_data import EDGE, Adjustments, PlacedTake, Puppet, SceneData
from .stage_space import resample, stage_transform

CHANNELS = ("LOCATION", "ROTATION", "SCALE", "DEPTH")
HANDOVER = 0.06  # seconds over which a limb passes from one take to another
LEAST_SMOOTHING = 0.2  # frames; a narrower Gaussian changes next to nothing


@dataclass
class StageTrack:
    """A puppet's paper on the stage, before joints and effects. One value a frame."""

    place: Array  # metres, as x + iz
    turn: Array  # radians, anticlockwise
    size: Array  # the object's scale
    layer: Array  # higher is in front
    present: Array  # on the table, even if it is lost
    seen: Array  # on the table, and not lost
    # 1 where `turn` counts from the paper that it is pinned to, as the mouse records it, and 0 for paper.
    carried: Array

    @staticmethod
    def unperformed(character: Puppet, frames: int) -> "StageTrack":
        """Return the track of a puppet that stays at its rest transform and is never on the table."""
        rest = character.rest
        return StageTrack(
            place=np.full(frames, rest.place),
            turn=np.full(frames, rest.turn),
            size=np.full(frames, abs(rest.scale_z)),
            layer=np.full(frames, 0.0),
            present=np.full(frames, False),
            seen=np.full(frames, False),
            carried=np.zeros(frames),
        )

    def __getitem__(self, index: Array | slice) -> "StageTrack":
        return StageTrack(*(getattr(self, field.name)[index] for field in fields(self)))


def mix(scene_data: SceneData, times: Array) -> dict[str, StageTrack]:
    """Return the track of each puppet that some take performs, by id. `times` are the frames, in seconds."""
    tracks = {}
    for puppet_id, puppet in scene_data.cast.items():
        track = StageTrack.unperformed(puppet, len(times))
        covered = np.zeros(len(times), bool)  # by the takes so far
        for order, whole_take in enumerate(scene_data.takes):
            if not whole_take.channels.get(puppet_id):
                continue
            grabbed_at, was_on_stage = _grab(whole_take, puppet_id)
            # With no earlier part, it stands from the scene's start where the mouse then finds it.
            stands = was_on_stage and not puppet.parent and puppet_id not in tracks
            first = times[0] if stands else max(whole_take.first, grabbed_at)
            placed_take = replace(whole_take, first=first)
            inside = placed_take.covers(times)
            if not inside.any():
                continue
            new = _track_in_take(whole_take, puppet_id, puppet, times, scene_data.rate, stands)
            # Between takes there is no evidence, so the later is in front.
            new.layer = new.layer + order / 1000
            weight = inside * np.where(track.present, fades(placed_take, times, covered), 1)
            if puppet.parent:  # a limb that is out of sight leaves the takes below it alone
                handover = gaussian_smoothed(new.seen * 1.0, HANDOVER * scene_data.rate)
                weight *= np.where(track.seen, handover, new.seen)
            _lay_over(track, new, weight, placed_take.channels[puppet_id])
            covered |= inside
            track = _held_between_takes(track, covered)
            tracks[puppet_id] = track
    return tracks


def _grab(placed_take: PlacedTake, puppet_id: str) -> tuple[float, bool]:
    """Return when the mouse first has a puppet, and whether it was on stage. Paper gives -inf and False."""
    take = placed_take.take
    grabbed = take.controls.get(puppet_id, {}).get(GRABBED)
    if grabbed is None:
        return -np.inf, False
    index = np.isnan(grabbed).argmin()
    return placed_take.origin + take.times[index] * placed_take.speed, bool(grabbed[index])


def with_live_pose(
    track: StageTrack | None,
    character: Puppet,
    pose: PaperPose | None,
    size: Size,
    channels: frozenset[str],
    is_by_mouse: bool = False,
) -> StageTrack:
    """Return a one-frame track with a live pose laid over its `channels`. `size` is in pixels."""
    if pose is None or (character.parent and pose.state != TrackState.TRACKED):
        return track or StageTrack.unperformed(character, 1)
    place, turn, scale = stage_transform(character.mount, size, pose.gain, pose.shift)
    new = StageTrack(
        place=np.array([place]),
        turn=np.array([turn]),
        size=np.array([scale]),
        layer=np.array([pose.layer + 0.5]),  # in front of recorded puppets on the same layer
        present=np.array([pose.state != TrackState.ABSENT]),
        seen=np.array([pose.state == TrackState.TRACKED]),
        carried=np.array([float(is_by_mouse)]),
    )
    if len(channels) == len(CHANNELS):
        return new
    track = track[:] if track else StageTrack.unperformed(character, 1)
    _lay_over(track, new, np.ones(1), channels)
    return track


def _track_in_take(
    placed_take: PlacedTake, puppet_id: str, puppet: Puppet, times: Array, rate: float, stands: bool
) -> StageTrack:
    """Return a puppet's track in one take, smoothed and stylized. `rate` is frames a second.

    If it `stands`, it is on stage before the take begins and before the mouse has it.
    """
    grabbed_at, _ = _grab(placed_take, puppet_id)
    begins = max(placed_take.first, grabbed_at) if stands else -np.inf
    take_times = (np.maximum(times, begins) - placed_take.origin) / placed_take.speed
    motion = resample(placed_take.take, puppet_id, puppet.mount, take_times)
    present = motion.state != TrackState.ABSENT
    seen = present & (motion.state != TrackState.HELD)
    is_waiting = times < begins - EDGE
    present |= is_waiting
    carried = np.full(len(times), float(np.isfinite(grabbed_at)))
    track = StageTrack(
        motion.place, motion.turn, motion.size, motion.layer, present, seen & ~is_waiting, carried
    )
    adjustments = puppet.adjustments
    if adjustments.smoothing * rate > LEAST_SMOOTHING or adjustments.slowing or adjustments.cartoon:
        # Each appearance on its own, or an exit would be drawn toward the next entrance.
        cuts = np.flatnonzero(present[1:] != present[:-1]) + 1
        runs = zip(
            np.split(track.place, cuts), np.split(track.turn, cuts), np.split(track.size, cuts), strict=True
        )
        styled_runs = [_styled(list(run), adjustments, rate) for run in runs]
        places, turns, sizes = zip(*styled_runs, strict=True)
        track.place = np.concatenate(places)
        track.turn = np.concatenate(turns)
        track.size = np.concatenate(sizes)
    return track


def _styled(run: list[Array], adjustments: Adjustments, rate: float) -> list[Array]:
    """Apply smoothing, slowing and the cartoon filter to a run of frames, given as [place, turn, size]."""
    frames = adjustments.smoothing * rate
    if frames > LEAST_SMOOTHING:
        run = [gaussian_smoothed(values, frames) for values in run]
    if len(run[0]) < 3 or not (adjustments.slowing or adjustments.cartoon):
        return run
    from ..stylize.paths import stylized  # SciPy loads slowly

    return stylized(run[0], run[1], run[2], rate, adjustments.slowing, adjustments.cartoon)


def gaussian_smoothed(values: Array, frames: float) -> Array:
    """Smooth by a Gaussian whose standard deviation is `frames`, holding the values at both ends."""
    reach = int(3 * frames) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    return np.convolve(np.pad(values, reach, mode="edge"), kernel / kernel.sum(), mode="valid")


def fades(placed_take: PlacedTake, times: Array, covered: Array) -> Array:
    """Return a take's weight at each time. It fades in, and fades out if another take goes on after it."""
    weight = np.ones(len(times))
    blend = min(placed_take.blend, (placed_take.last - placed_take.first) / 2)
    if blend > 0 and placed_take.first > times[0] + EDGE:
        weight *= smoothstep((times - placed_take.first) / blend)
    is_followed = covered[times > placed_take.last + EDGE][:1].any()
    if blend > 0 and is_followed:
        weight *= smoothstep((placed_take.last - times) / blend)
    return weight


def _lay_over(track: StageTrack, new: StageTrack, weight: Array, channels: frozenset[str]) -> None:
    """Blend `channels` of `new` into `track` by a (frames,) weight. What cannot blend switches at 0.5."""
    chosen = weight >= 0.5
    weight = weight * np.where(track.present, new.present | chosen, 1)  # never glide toward an exit
    if "LOCATION" in channels:
        track.place = track.place + weight * (new.place - track.place)
    if "ROTATION" in channels:
        track.turn = track.turn + weight * wrapped(new.turn - track.turn)
        track.carried = track.carried + weight * (new.carried - track.carried)
    if "SCALE" in channels:
        track.size = track.size + weight * (new.size - track.size)
    if "DEPTH" in channels:
        track.layer = np.where(chosen, new.layer, track.layer)
    # Only a take that records the location can take a puppet off the stage.
    stays = "LOCATION" not in channels
    track.present = np.where(chosen, new.present | (track.present & stays), track.present)
    track.seen = np.where(chosen, new.seen | (track.seen & stays), track.seen)


def _held_between_takes(track: StageTrack, covered: Array) -> StageTrack:
    """Return a track in which each frame that no take covers repeats the last covered one, unseen."""
    index = np.arange(len(covered))
    latest = np.maximum.accumulate(np.where(covered, index, -1))
    held_track = track[np.where(latest < 0, index, latest)]
    held_track.seen &= covered
    return held_track
