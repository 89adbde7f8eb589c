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
    """Read a clip and print its warnings. Return it, and how many frames were dropped from its start."""
    notes: list[str] = []
    clip = read_clip(path, notes)
    dropped = int(drop_t_pose and clip.starts_with_t_pose())
    if dropped:
        notes.append(f"{path.name} starts with an added T-pose, which is left out")
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    return clip.frames(slice(dropped, None)), dropped


def check_outputs(inputs: Sequence[Path], out: Path, plot: Path | None, report: Path | None = None) -> None:
    """Raise PuppetryError unless each output has the right suffix and a writable file of its own."""
    outputs = [path for path in (out, report, plot) if path]
    for path, suffix in ((out, ".bvh"), (plot, ".png")):
        if path and path.suffix.lower() != suffix:
            raise PuppetryError(f"{path} must end in {suffix}")
    distinct_outputs = {path.resolve() for path in outputs} - {path.resolve() for path in inputs}
    if len(distinct_outputs) < len(outputs):
        raise PuppetryError("The input and each output need a file of their own")
    for path in outputs:
        check_writable(path)


def speed_of(clip: Clip) -> tuple[Array, Array]:
    """Return the seconds of each frame but the first, and the joints' mean speed there in metres a second."""
    distances = np.linalg.norm(np.diff(clip.positions(), axis=0), axis=2)
    return clip.times[1:], distances.mean(1) / clip.frame_time
