"""Reading any mocap file, and working out the units and the up axis that it does not state."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.errors import PuppetryError
from ...common.names import readable
from ..curves import quaternions
from .acclaim import read_amc
from .bvh import read_bvh
from .clip import Clip
from .humanoid import TYPICAL_LEG, Humanoid, length_of
from .recognition import find_humanoid
from .up_axis import UpAxis, judge_up_axis

LONGEST = 4 * 3600  # seconds
_UNITS = (1.0, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001)  # metres; the odd one is CMU's


def humanoid_of(clip: Clip) -> Humanoid | None:
    """Return the roles of a clip's joints, or None if its skeleton is not a human's."""
    names = [joint.name for joint in clip.joints]
    places, _ = clip.frames(slice(1)).posed()
    return find_humanoid(names, clip.parents, places[0])


def read_clip(path: Path, notes: list[str], rate: float = 0, up: str = "") -> Clip:
    """Read a BVH or an AMC file. If it is of a human, work out its units and its up axis.

    `rate`, in frames a second, replaces the file's own, and `up` the axis that would be worked out.
    What is odd but can be lived with goes into `notes`.
    """
    if path.suffix.lower() == ".asf":
        raise PuppetryError(f"{path.name} is only a skeleton. Choose one of the AMC files beside it")
    found: list[str] = []
    is_amc = path.suffix.lower() == ".amc"
    clip = read_amc(path, found) if is_amc else read_bvh(path, found)
    if rate:
        clip = replace(clip, frame_time=1 / rate)
    if clip.times[-1] > LONGEST:
        raise PuppetryError(
            f"{path.name} lasts over {LONGEST // 3600} hours, at {clip.frame_time:g} s a frame. Check it"
        )
    metres, judged = _unit_and_up_axis(clip)
    if judged.doubt and not up:
        found.append(f"{path.name} {judged.doubt}")
    notes += map(readable, found)
    return replace(clip, metres=metres, up=up or judged.name)


def _unit_and_up_axis(clip: Clip) -> tuple[float, UpAxis]:
    """Return the metres in one unit, and the up axis. Only a human's are judged."""
    body = humanoid_of(clip)
    if body is None:
        return clip.metres, UpAxis(clip.up)
    step = 1 + len(clip) // 40  # up to 40 frames are enough to judge by
    places, _ = clip.frames(slice(None, None, step)).posed()
    at_rest = np.tile(quaternions.IDENTITY, (1, len(clip.joints), 1))
    rest, _ = replace(clip, rotations=at_rest, travel={}).posed()
    leg_length = max(length_of(body.legs[0], places), 1e-9)
    metres = min((clip.metres, *_UNITS), key=lambda unit: abs(np.log(unit * leg_length / TYPICAL_LEG)))
    return metres, judge_up_axis(places / leg_length, rest / leg_length, body)
