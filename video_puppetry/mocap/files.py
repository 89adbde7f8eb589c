"""Reading any mocap file, and working out the units and the up axis that it does not state."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .acclaim import read_amc
from .bvh import read_bvh
from .clip import Clip
from .humanoid import TYPICAL_LEG, Humanoid, find_humanoid, length_of

LONGEST = 4 * 3600  # seconds
_UNITS = (1.0, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001)  # metres; the odd one is CMU's


def humanoid_of(clip: Clip) -> Humanoid | None:
    """Return the roles of a clip's joints, or None if its skeleton is not a human's."""
    names = [joint.name for joint in clip.joints]
    places, _ = clip.frames(slice(1)).posed()
    return find_humanoid(names, clip.parents, places[0])


def read_clip(path: Path, notes: list[str], rate: float = 0) -> Clip:
    """Read a BVH or an AMC file. If it is of a human, work out its units and its up axis.

    `rate`, in frames a second, replaces the file's own. What is odd but can be lived with goes into `notes`.
    """
    if path.suffix.lower() == ".asf":
        raise PuppetryError(f"{path.name} is only a skeleton. Choose one of the AMC files beside it")
    is_amc = path.suffix.lower() == ".amc"
    clip = read_amc(path, notes) if is_amc else read_bvh(path, notes)
    if rate:
        clip = replace(clip, frame_time=1 / rate)
    if clip.times[-1] > LONGEST:
        raise PuppetryError(
            f"{path.name} lasts over {LONGEST // 3600} hours, at {clip.frame_time:g} s a frame. Check it"
        )
    body = humanoid_of(clip)
    if body is None:
        return clip
    step = 1 + len(clip) // 40  # up to 40 frames are enough to judge by
    places, _ = clip.frames(slice(None, None, step)).posed()
    leg_length = max(length_of(body.legs[0], places), 1e-9)
    metres = min((clip.metres, *_UNITS), key=lambda unit: abs(np.log(unit * leg_length / TYPICAL_LEG)))
    return replace(clip, metres=metres, up=_up_axis(places / leg_length, body))


def _up_axis(places: Array, body: Humanoid) -> str:
    """Return "Y" or "Z", from (frames, joints, 3) places in leg lengths.

    Legs point down the axis. Someone who lies down shows it by the floor, which stays level and near 0.
    """
    standing = np.mean([places[:, leg.upper] - places[:, leg.end] for leg in body.legs], axis=(0, 1))
    lowest = places[:, body.joints].min(1)
    floor_unevenness = np.minimum(2 * lowest.std(0), 0.6)
    floor_offset = np.minimum(np.abs(np.median(lowest, axis=0)), 0.3)
    _, y_score, z_score = standing - floor_unevenness - floor_offset
    return "Z" if z_score > y_score + 0.3 else "Y"  # most files have Y up
