"""What the mocap commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..common.files import check_writable
from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import read_clip


def read_with_warnings(path: Path, drop_t_pose: bool) -> tuple[Clip, int]:
    """Also returns how many frames were dropped."""
    notes: list[str] = []
    clip = read_clip(path, notes)
    dropped = int(drop_t_pose and clip.starts_with_t_pose())
    for note in notes + [f"{path.name} starts with an added T-pose, which is left out"] * dropped:
        print(f"warning: {note}", file=sys.stderr)
    return clip.frames(slice(dropped, None)), dropped


def check_outputs(inputs: Sequence[Path], out: Path, plot: Path | None, report: Path | None = None) -> None:
    paths = [path for path in (out, report, plot) if path]
    for path, suffix in ((out, ".bvh"), (plot, ".png")):
        if path and path.suffix.lower() != suffix:
            raise PuppetryError(f"{path} must end in {suffix}")
    if len({path.resolve() for path in paths} - {path.resolve() for path in inputs}) < len(paths):
        raise PuppetryError("The input and each output need a file of their own")
    for path in paths:
        check_writable(path)


def speed_of(clip: Clip) -> tuple[Array, Array]:
    """Seconds, and the joints' mean speed at each."""
    return clip.times[1:], np.linalg.norm(np.diff(clip.positions(), axis=0), axis=2).mean(1) / clip.frame_time
