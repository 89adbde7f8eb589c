"""Texturing from start to end: match, take the mocap's motion, join, plant the feet, and return to the keys.

A *textured* joint keeps its slow keyed motion, and takes the mocap's detail.
A *synthesised* joint takes all of its motion from the mocap.
"""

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
from .fragments import RATE, FragmentMatch, Signal, choose_path
from .sources import SourceClip
from .timing import runs_of, source_times

_DETAIL_FADE = 0.05  # seconds on each side of a join, for the detail
_SLOW_FADE = 0.3  # the same, for the slow motion of synthesised joints
_LONG_BEFORE = -9  # seconds: a join so early that its fade is over by the first frame
_MARGIN = 0.8  # seconds round a run, which the bands and the fades need
_SOFT_KNEE = 0.012  # seconds over which the bending that plants a foot is smoothed
_STRAY = 0.0008  # metres that this smoothing may move a foot
_PLANTED_SPEED = 0.12  # metres a second, under which a keyed foot is planted
_STILL = np.radians(0.05)  # a joint that turns less does not move
_LIVELY_LEGS = np.radians(8)  # legs that turn more are always worth matching


@dataclass(frozen=True)
class TextureSettings:
    """The choices for texturing. Joints are the keyed clip's, and are textured unless set otherwise here."""

    matching: Sequence[int] = ()  # the first cuts the fragments. By default the legs, or what moves most
    synthesized: Collection[int] = ()
    untouched: Collection[int] = ()
    keys: Collection[int] = ()  # frames whose pose is protected
    band: int = 2  # the hertz below which motion is matched, and above which it is replaced; one of EDGES
    neighbours: int = 12  # how many of the sources' fragments are considered for each of the animation's
    seed: int = 0  # 0 gives the best match, and others give variations
    gains: Sequence[float] = (1.0,) * len(bands.EDGES)  # of the detail in each band
    plant_feet: bool = True


class Textured(NamedTuple):
    """A textured clip, and the pieces of the sources that it was made from."""

    clip: Clip
    path: list[FragmentMatch]


class _Joints(NamedTuple):
    """The joints that take motion from the sources."""

    textured: list[int]
    synthesized: list[int]
    root: int  # the one whose travel carries the body


class _SourceMotion(NamedTuple):
    """What the sources give each frame of the animation."""

    detail: Array  # (frames, joints, 3): textured joints, synthesised joints, and last the root's travel
    slow: Array  # (frames, synthesised joints, 4)


def texture(
    keyed: Clip, body: Humanoid | None, sources: Sequence[SourceClip], settings: TextureSettings
) -> Textured:
    """Give a keyed clip, in metres with Z up, the detail of the sources where they move most like it."""
    shared = frozenset.intersection(*(source.joints for source in sources))
    synthesized = sorted(shared.intersection(settings.synthesized))
    if settings.synthesized and not synthesized:
        raise PuppetryError(f"The sources have no motion for {keyed.joints[min(settings.synthesized)].name}")
    textured = sorted(shared.difference(synthesized, settings.untouched))
    matching = _matching_joints(keyed, body, shared.difference(synthesized), settings.matching)
    centres = quaternions.mean(keyed.rotations[:, matching + synthesized])
    keyed_signal = _signal(keyed, matching, synthesized, centres, settings.band)
    signals = [_signal(source.clip, matching, synthesized, centres, settings.band) for source in sources]
    path = choose_path(keyed_signal, signals, settings.neighbours, settings.seed)
    root = body.carrier(keyed.parents) if body else 0
    joints = _Joints(textured, synthesized, root)
    motion = _source_motion(keyed, keyed_signal, sources, signals, path, joints, settings.band)
    clip = _with_detail(keyed, motion, joints, settings)
    if body and settings.plant_feet:
        clip = _planted(clip, keyed, body, root, moves_hips=root in textured)
    return Textured(_back_at_keys(clip, keyed, synthesized, settings.keys), path)


def _turns(before: Array, after: Array) -> Array:
    """Return the rotation vectors that take quaternions `before` to `after`, in the axes of `before`."""
    return quaternions.to_vectors(quaternions.multiply(quaternions.inverse(before), after))


def _matching_joints(
    keyed: Clip, body: Humanoid | None, usable: Collection[int], chosen: Sequence[int]
) -> list[int]:
    """Return the usable joints to match on: those that the user chose, or else the default ones."""
    ranges = np.linalg.norm(_turns(keyed.rotations[0], keyed.rotations), axis=2).max(0)
    travels = any(np.ptp(values, axis=0).max() > 1e-5 for values in keyed.travel.values())
    if len(keyed) < 3 or (ranges.max() < _STILL and not travels):
        raise PuppetryError("The character has no keys that move it. Key a rough motion first")
    if chosen:
        matching = [joint for joint in chosen if joint in usable]
    else:
        matching = _default_matching(keyed, body, usable, ranges)
    if not matching:
        raise PuppetryError("No bone is left to match: it must be in every source, and not be synthesized")
    return matching


def _default_matching(
    keyed: Clip, body: Humanoid | None, usable: Collection[int], ranges: Array
) -> list[int]:
    """Return the thighs and shins if they move enough, or else the four joints that move most.

    `ranges` has the radians that each joint turns from its first frame, at most.
    """
    if body:
        thighs = [leg.upper for leg in body.legs]
        shins = [leg.middle for leg in body.legs]
        legs = [joint for joint in thighs + shins if joint in usable]
        if legs and ranges[legs].max() > min(_LIVELY_LEGS, ranges.max() / 2):
            return legs
    # A root comes last: its rotation says which way it faces, and that should not matter.
    return sorted(usable, key=lambda joint: (keyed.joints[joint].parent < 0, -ranges[joint]))[:4]


def _signal(clip: Clip, matching: list[int], synthesized: list[int], centres: Array, hertz: float) -> Signal:
    """Resample a clip's joints for matching, as rotation vectors from their (joints, 4) `centres`."""
    stride = max(int(1 / RATE / clip.frame_time + 0.01), 1)
    clip = clip.frames(slice(None, None, stride))
    clip = replace(clip, rotations=clip.rotations[:, matching + synthesized], travel={})
    samples = int(clip.times[-1] * RATE + 0.01) + 1
    rotations = clip.sampled(np.arange(samples) / RATE).rotations
    angles = _turns(centres, rotations).reshape(samples, -1)
    matching_channels = 3 * len(matching)
    return Signal(bands.below(angles[:, :matching_channels], hertz, 1 / RATE), angles[:, matching_channels:])


def _source_motion(
    keyed: Clip,
    keyed_signal: Signal,
    sources: Sequence[SourceClip],
    signals: list[Signal],
    path: list[FragmentMatch],
    joints: _Joints,
    hertz: float,
) -> _SourceMotion:
    """Play the path's runs at the animation's frames, and cross-fade from each to the next.

    All joints come from the same fragment, so that they stay in step.
    """
    frame_time = keyed.frame_time
    changed = joints.textured + joints.synthesized
    detail = np.zeros((len(keyed), len(changed) + 1, 3))
    slow = np.zeros((len(keyed), len(joints.synthesized), 4))
    runs = runs_of(path)
    margin = round(_MARGIN / frame_time)
    for run in runs:
        source = run[0].source
        frames = np.arange(int(run[0].start / frame_time) - margin, int(run[-1].end / frame_time) + margin)
        times = source_times(run, frames * frame_time, keyed_signal, signals[source])
        played = _played(sources[source].clip, times, frame_time)
        run_slow, run_detail = _bands_of(played, changed, joints.root, hertz)
        inside = (frames >= 0) & (frames < len(keyed))
        frames = frames[inside]
        join = _LONG_BEFORE if run is runs[0] else run[0].start
        _blend_in(detail, frames, run_detail[inside], joins.fade(frames * frame_time, join, _DETAIL_FADE))
        run_slow = run_slow[:, len(joints.textured) :][inside]
        # A quaternion and its negative are one rotation, so each joint takes the sign that blends best.
        agreement = (run_slow * slow[frames]).sum((0, 2), keepdims=True)
        run_slow = run_slow * np.where(agreement < 0, -1, 1)
        _blend_in(slow, frames, run_slow, joins.fade(frames * frame_time, join, _SLOW_FADE))
    for run in runs[1:]:
        joins.smooth_join(detail, run[0].start / frame_time, frame_time)
    return _SourceMotion(detail, quaternions.normalised(slow))


def _blend_in(motion: Array, frames: Array, values: Array, share: Array) -> None:
    """Move some frames of a (frames, joints, axes) motion, in place, a share of the way to new values."""
    motion[frames] += share[:, None, None] * (values - motion[frames])


def _played(clip: Clip, times: Array, frame_time: float) -> Clip:
    """Return a clip with a frame for each time, in seconds. Past its ends it carries on as it was going."""
    clamped = np.clip(times, 0, clip.times[-1])
    # A time past an end is reflected into the clip, and the pose there is reflected about the end's.
    reflected = clip.sampled(2 * clamped - times)
    edge = clip.sampled(clamped)
    onward = quaternions.from_vectors(-_turns(edge.rotations, reflected.rotations))
    rotations = quaternions.multiply(edge.rotations, onward)
    travel = {joint: 2 * values - reflected.travel[joint] for joint, values in edge.travel.items()}
    return replace(clip, rotations=rotations, travel=travel, frame_time=frame_time)


def _bands_of(clip: Clip, joints: list[int], root: int, hertz: float) -> tuple[Array, Array]:
    """Return the joints' (frames, joints, 4) slow rotations, and (frames, joints + 1, 3) of detail.

    The last detail is that of the root's travel, in the root's own axes.
    """
    slow, detail = bands.split(clip.rotations[:, [*joints, root]], hertz, clip.frame_time)
    travel = clip.travel.get(root, np.zeros((len(clip), 3)))
    travel_detail = travel - bands.below(travel, hertz, clip.frame_time)
    detail[:, -1] = quaternions.rotate(quaternions.inverse(slow[:, -1]), travel_detail)
    return slow[:, :-1], detail


def _with_detail(keyed: Clip, motion: _SourceMotion, joints: _Joints, settings: TextureSettings) -> Clip:
    """Return the keyed clip with its textured joints' detail, and its synthesised joints, replaced."""

    def with_gains(detail: Array) -> Array:
        return bands.with_gains(detail, settings.gains, settings.band, keyed.frame_time)

    textured, synthesized, root = joints
    count = len(textured)
    _, keyed_detail = _bands_of(keyed, textured, root, settings.band)
    source_detail = motion.detail[:, [*range(count), -1]]  # the textured joints, and the root's travel
    change = joins.zero_at(settings.keys, with_gains(source_detail - keyed_detail), keyed.frame_time)
    rotations = keyed.rotations.copy()
    textured_change = quaternions.from_vectors(change[:, :-1])
    rotations[:, textured] = quaternions.multiply(rotations[:, textured], textured_change)
    synthesized_detail = quaternions.from_vectors(with_gains(motion.detail[:, count:-1]))
    rotations[:, synthesized] = quaternions.multiply(motion.slow, synthesized_detail)
    # A limb that an unkeyed IK control stretched is its own length again.
    travel = {
        joint: values
        for joint, values in keyed.travel.items()
        if joint not in synthesized or joint == root or keyed.joints[joint].channels
    }
    if root in textured and root in travel:
        travel[root] = travel[root] + quaternions.rotate(keyed.rotations[:, root], change[:, -1])
    return replace(keyed, rotations=rotations, travel=travel)


def _planted(clip: Clip, keyed: Clip, body: Humanoid, root: int, moves_hips: bool) -> Clip:
    """Return the clip with its feet where the keyed clip plants them.

    With `moves_hips`, the body rides on a planted leg as the performer's did. Legs bend for what is left.
    """
    ankles = [leg.end for leg in body.legs]
    keyed_ankles = keyed.positions()[:, ankles]
    holds = np.array(
        [feet.contact_weights(keyed_ankles[:, side], keyed.frame_time, _PLANTED_SPEED) for side in (0, 1)]
    )
    if moves_hips and root in clip.travel:
        shares = holds / np.maximum(holds.sum(0), 1)  # (sides, frames)
        misses = keyed_ankles - clip.positions()[:, ankles]  # (frames, sides, 3)
        move = np.einsum("sn,nsi->ni", shares, misses) / keyed.metres
        parent = keyed.joints[root].parent
        if parent >= 0:
            _, turns = clip.posed()
            move = quaternions.rotate(quaternions.inverse(turns[:, parent]), move)
        clip = replace(clip, travel=clip.travel | {root: clip.travel[root] + move})
    return _with_soft_knees(replanted(clip, keyed, body, list(holds)), clip, ankles)


def _with_soft_knees(planted: Clip, unplanted: Clip, ankles: list[int]) -> Clip:
    """Smooth the bending that planted the feet, as far as that moves no foot by more than _STRAY.

    A nearly straight knee would otherwise snap to make up a millimetre.
    """
    bends = smoothed(_turns(unplanted.rotations, planted.rotations), _SOFT_KNEE / planted.frame_time)
    soft = quaternions.multiply(unplanted.rotations, quaternions.from_vectors(bends))
    strays = replace(planted, rotations=soft).positions()[:, ankles] - planted.positions()[:, ankles]
    share = np.minimum(_STRAY / (np.linalg.norm(strays, axis=2).max(1) + 1e-9), 1)
    share = feet.eased_minimum(share, planted.frame_time)[:, None]
    return replace(planted, rotations=quaternions.nlerp(planted.rotations, soft, share))


def _back_at_keys(clip: Clip, keyed: Clip, synthesized: list[int], keys: Collection[int]) -> Clip:
    """Restore the keyed pose at the keys, but for synthesised joints. Planting may have changed it."""
    change = joins.zero_at(keys, _turns(keyed.rotations, clip.rotations), keyed.frame_time)
    rotations = quaternions.multiply(keyed.rotations, quaternions.from_vectors(change))
    rotations[:, synthesized] = clip.rotations[:, synthesized]
    travel = {
        joint: keyed.travel[joint] + joins.zero_at(keys, values - keyed.travel[joint], keyed.frame_time)
        for joint, values in clip.travel.items()
    }
    return replace(clip, rotations=rotations, travel=travel)
