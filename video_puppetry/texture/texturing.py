"""The whole method: match, take the high bands or all, join, plant the feet, and return to the keys."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..curves import quaternions
from ..curves.smoothing import smoothed
from ..mocap import feet
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid
from ..mocap.replanting import replanted
from . import bands, joins
from .fragments import RATE, Piece, Signal, choose_path
from .sources import SourceClip
from .timing import runs_of, source_times

# seconds on each side of a join
_DETAIL_FADE = 0.05
_WHOLE_FADE = 0.3
_MARGIN = 0.8  # seconds round a run, which the bands and the fades need
# seconds and metres
_SOFT_KNEE = 0.012
_STRAY = 0.0008
_STILL = np.radians(0.05)


@dataclass(frozen=True)
class TextureSettings:
    """Joints are the keyed clip's. Those that are neither synthesised nor left alone are textured."""

    matching: Sequence[int] = ()  # the first cuts the fragments. By default the legs, or what moves most
    synthesized: Collection[int] = ()
    untouched: Collection[int] = ()
    keys: Collection[int] = ()  # frames whose pose is protected
    band: int = 2  # the hertz below which motion is matched, and above which it is replaced; one of EDGES
    neighbours: int = 12
    seed: int = 0
    gains: Sequence[float] = (1.0,) * len(bands.EDGES)
    plant_feet: bool = True


class Textured(NamedTuple):
    clip: Clip
    path: list[Piece]


def texture(
    keyed: Clip, body: Humanoid | None, sources: Sequence[SourceClip], settings: TextureSettings
) -> Textured:
    """The keyed clip is in metres with Z up."""
    known = frozenset.intersection(*(source.joints for source in sources))
    made = sorted(known.intersection(settings.synthesized))
    if settings.synthesized and not made:
        raise PuppetryError(f"The sources have no motion for {keyed.joints[min(settings.synthesized)].name}")
    detailed = sorted(known.difference(made, settings.untouched))
    matching = _matching_joints(keyed, body, known.difference(made), settings.matching)
    centres = quaternions.usual(keyed.rotations[:, matching + made])
    own, *signals = (
        _signal(clip, matching, made, centres, settings.band)
        for clip in (keyed, *(one.clip for one in sources))
    )
    path = choose_path(own, signals, settings.neighbours, settings.seed)
    root = body.carrier(keyed.parents) if body else 0
    taken = _taken(keyed, sources, path, [own, *signals], detailed + made, len(made), root, settings.band)
    clip = _with_detail(keyed, taken, detailed, made, root, settings)
    if body and settings.plant_feet:
        clip = _planted(clip, keyed, body, root, root in detailed)
    return Textured(_back_at_keys(clip, keyed, made, settings.keys), path)


def _turns(before: Array, after: Array) -> Array:
    return quaternions.to_vectors(quaternions.multiply(quaternions.inverse(before), after))


def _matching_joints(
    keyed: Clip, body: Humanoid | None, usable: Collection[int], chosen: Sequence[int]
) -> list[int]:
    ranges = np.linalg.norm(_turns(keyed.rotations[0], keyed.rotations), axis=2).max(0)
    if len(keyed) < 3 or (
        ranges.max() < _STILL and not any(np.ptp(one, axis=0).max() > 1e-5 for one in keyed.travel.values())
    ):
        raise PuppetryError("The character has no keys that move it. Key a rough motion first")
    legs = [joint for part in (0, 1) for leg in body.legs if (joint := leg[part]) in usable] if body else []
    # A root's rotation says which way it faces, and that should not matter.
    lively = sorted(usable, key=lambda joint: (keyed.joints[joint].parent < 0, -ranges[joint]))[:4]
    if chosen:
        found = [joint for joint in chosen if joint in usable]
    else:
        found = legs if legs and ranges[legs].max() > min(np.radians(8), ranges.max() / 2) else lively
    if not found:
        raise PuppetryError("No bone is left to match: it must be in every source, and not be synthesized")
    return found


def _signal(clip: Clip, matching: list[int], made: list[int], centres: Array, hertz: float) -> Signal:
    clip = clip.frames(slice(None, None, max(int(1 / RATE / clip.frame_time + 0.01), 1)))
    clip = replace(clip, rotations=clip.rotations[:, matching + made], travel={})
    rotations = clip.sampled(np.arange(int(clip.times[-1] * RATE + 0.01) + 1) / RATE).rotations
    angles = _turns(centres, rotations).reshape(len(rotations), -1)
    return Signal(
        bands.below(angles[:, : 3 * len(matching)], hertz, 1 / RATE), angles[:, 3 * len(matching) :]
    )


class _Taken(NamedTuple):
    detail: Array  # (frames, joints, 3), and last the root's travel in its own axes
    slow: Array  # (frames, synthesised joints, 4)


def _taken(
    keyed: Clip,
    sources: Sequence[SourceClip],
    path: list[Piece],
    signals: list[Signal],
    joints: list[int],
    made: int,
    root: int,
    hertz: float,
) -> _Taken:
    """What the path gives each frame. All joints come from the same fragment, so they stay in step."""
    detail = np.zeros((len(keyed), len(joints) + 1, 3))
    slow = np.zeros((len(keyed), made, 4))
    runs = runs_of(path)
    margin = round(_MARGIN / keyed.frame_time)
    for run in runs:
        start = run[0].start
        end = run[-1].end
        clip = sources[run[0].source].clip
        frames = np.arange(int(start / keyed.frame_time) - margin, int(end / keyed.frame_time) + margin)
        times = source_times(run, frames * keyed.frame_time, signals[0], signals[1 + run[0].source])
        own_slow, own_detail = _bands_of(_played(clip, times, keyed.frame_time), joints, root, hertz)
        inside = (frames >= 0) & (frames < len(keyed))
        frames = frames[inside]
        for total, values, reach in (
            (detail, own_detail, _DETAIL_FADE),
            (slow, own_slow[:, len(joints) - made :], _WHOLE_FADE),
        ):
            share = joins.fade(frames * keyed.frame_time, -9 if run is runs[0] else start, reach)[
                :, None, None
            ]
            values = values[inside]
            if total is slow:  # a quaternion and its negative are one rotation
                values = values * np.where((values * total[frames]).sum((0, 2), keepdims=True) < 0, -1, 1)
            total[frames] += share * (values - total[frames])
    for run in runs[1:]:
        joins.smooth_join(detail, run[0].start / keyed.frame_time, keyed.frame_time)
    return _Taken(detail, quaternions.normalised(slow))


def _played(clip: Clip, times: Array, frame_time: float) -> Clip:
    """Past its ends it carries on as it was going."""
    ends = np.clip(times, 0, clip.times[-1])
    inner = clip.sampled(2 * ends - times)
    edge = clip.sampled(ends)
    beyond = quaternions.multiply(
        edge.rotations, quaternions.from_vectors(-_turns(edge.rotations, inner.rotations))
    )
    travel = {joint: 2 * values - inner.travel[joint] for joint, values in edge.travel.items()}
    return replace(clip, rotations=beyond, travel=travel, frame_time=frame_time)


def _bands_of(clip: Clip, joints: list[int], root: int, hertz: float) -> tuple[Array, Array]:
    slow, detail = bands.split(clip.rotations[:, [*joints, root]], hertz, clip.frame_time)
    travel = clip.travel.get(root, np.zeros((len(clip), 3)))
    detail[:, -1] = quaternions.rotate(
        quaternions.inverse(slow[:, -1]), travel - bands.below(travel, hertz, clip.frame_time)
    )
    return slow[:, :-1], detail


def _with_detail(
    keyed: Clip, taken: _Taken, detailed: list[int], made: list[int], root: int, settings: TextureSettings
) -> Clip:
    def gained(detail: Array) -> Array:
        return bands.with_gains(detail, settings.gains, settings.band, keyed.frame_time)

    own = _bands_of(keyed, detailed, root, settings.band)[1]
    count = len(detailed)
    change = joins.zero_at(
        settings.keys, gained(taken.detail[:, [*range(count), -1]] - own), keyed.frame_time
    )
    rotations = keyed.rotations.copy()
    rotations[:, detailed] = quaternions.multiply(
        rotations[:, detailed], quaternions.from_vectors(change[:, :-1])
    )
    rotations[:, made] = quaternions.multiply(
        taken.slow, quaternions.from_vectors(gained(taken.detail[:, count:-1]))
    )
    # A limb that an unkeyed IK control stretched is its own length again.
    travel = {
        joint: values
        for joint, values in keyed.travel.items()
        if joint not in made or joint == root or keyed.joints[joint].channels
    }
    if root in detailed and root in travel:
        travel[root] = travel[root] + quaternions.rotate(keyed.rotations[:, root], change[:, -1])
    return replace(keyed, rotations=rotations, travel=travel)


def _planted(clip: Clip, keyed: Clip, body: Humanoid, root: int, moves_hips: bool) -> Clip:
    """The body rides on a planted leg, as the performer's did. Legs bend only for what that leaves."""
    ankles = [leg.end for leg in body.legs]
    was = keyed.positions()[:, ankles]
    now = clip.positions()[:, ankles]
    holds = np.array([feet.planted(was[:, side], keyed.frame_time, 0.12) for side in (0, 1)])
    if moves_hips and root in clip.travel:
        shares = holds / np.maximum(holds.sum(0), 1)
        move = np.einsum("sn,nsi->ni", shares, was - now) / keyed.metres
        if (parent := keyed.joints[root].parent) >= 0:
            move = quaternions.rotate(quaternions.inverse(clip.posed()[1][:, parent]), move)
        clip = replace(clip, travel=clip.travel | {root: clip.travel[root] + move})
    planted = replanted(clip, keyed, body, list(holds))
    # A nearly straight knee would snap to make up a millimetre, so a foot may stray by that much.
    bends = smoothed(_turns(clip.rotations, planted.rotations), _SOFT_KNEE / keyed.frame_time)
    soft = quaternions.multiply(clip.rotations, quaternions.from_vectors(bends))
    strays = replace(planted, rotations=soft).positions()[:, ankles] - planted.positions()[:, ankles]
    share = np.minimum(_STRAY / (np.linalg.norm(strays, axis=2).max(1) + 1e-9), 1)
    share = feet.eased_minimum(share, keyed.frame_time)[:, None]
    return replace(planted, rotations=quaternions.between(planted.rotations, soft, share))


def _back_at_keys(clip: Clip, keyed: Clip, made: list[int], keys: Collection[int]) -> Clip:
    """Planting may have left a trace at them."""
    change = joins.zero_at(keys, _turns(keyed.rotations, clip.rotations), keyed.frame_time)
    rotations = quaternions.multiply(keyed.rotations, quaternions.from_vectors(change))
    rotations[:, made] = clip.rotations[:, made]
    travel = {
        joint: keyed.travel[joint] + joins.zero_at(keys, values - keyed.travel[joint], keyed.frame_time)
        for joint, values in clip.travel.items()
    }
    return replace(clip, rotations=rotations, travel=travel)
