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
_UNITS = (1.0, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001)  # the odd one is CMU's


def humanoid_of(clip: Clip) -> Humanoid | None:
    return find_humanoid(
        [joint.name for joint in clip.joints], clip.parents, clip.frames(slice(1)).posed()[0][0]
    )


def read_clip(path: Path, notes: list[str], rate: float = 0) -> Clip:
    """At the file's own rate, unless one is given. What is odd but can be lived with goes into `notes`."""
    if path.suffix.lower() == ".asf":
        raise PuppetryError(f"{path.name} is only a skeleton. Choose one of the AMC files beside it")
    is_amc = path.suffix.lower() == ".amc"
    clip = read_amc(path, notes) if is_amc else read_bvh(path, notes)
    clip = replace(clip, frame_time=1 / rate) if rate else clip
    if clip.times[-1] > LONGEST:
        raise PuppetryError(
            f"{path.name} lasts over {LONGEST // 3600} hours, at {clip.frame_time:g} s a frame. Check it"
        )
    if (body := humanoid_of(clip)) is None:
        return clip
    places = clip.frames(slice(None, None, 1 + len(clip) // 40)).posed()[0]
    leg = max(length_of(body.legs[0], places), 1e-9)
    metres = min((clip.metres, *_UNITS), key=lambda unit: abs(np.log(unit * leg / TYPICAL_LEG)))
    return replace(clip, metres=metres, up=_up_axis(places / leg, body))


def _up_axis(places: Array, body: Humanoid) -> str:
    """Legs point down it. Someone who lies down shows it by the floor, which stays level and near 0."""
    standing = np.mean([places[:, leg.upper] - places[:, leg.end] for leg in body.legs], axis=(0, 1))
    lowest = places[:, body.joints].min(1)
    _, y, z = (
        standing - np.minimum(2 * lowest.std(0), 0.6) - np.minimum(np.abs(np.median(lowest, axis=0)), 0.3)
    )
    return "Z" if z > y + 0.3 else "Y"
