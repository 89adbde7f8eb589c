"""The stylize command."""

import argparse
import json
import sys

import numpy as np

from ..video_puppetry.mocap.bvh import bvh_text
from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import humanoid_of, read_clip
from ..video_puppetry.outputs import check_writable, write_whole
from ..video_puppetry.stylize.cartoon import cartoon
from ..video_puppetry.stylize.moments import flights, key_frames
from ..video_puppetry.stylize.warp import Timing, usable_keys, warp
from ..vision.records import Array, PuppetryError

DEFAULT_SISO = 0.7


def stylize(options: argparse.Namespace) -> None:
    _check_outputs(options)
    siso = DEFAULT_SISO if options.siso is None and options.cartoon is None else options.siso or 0.0
    notes: list[str] = []
    clip = read_clip(options.clip, notes)
    dropped = int(bool(siso or options.cartoon) and not options.keep_t_pose and clip.starts_with_t_pose())
    notes += [f"{options.clip.name} starts with an added T-pose, which is left out"] * dropped
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    clip, body = clip.frames(slice(dropped, None)), humanoid_of(clip)
    jumps = flights(clip) if body and not options.hang else ()
    timing = Timing(siso, siso, options.keep == "duration", protected=jumps)
    keys = usable_keys(key_frames(clip, body), len(clip), timing)
    frames = warp(keys, len(clip), clip.frame_time, timing)
    result = cartoon(clip, options.cartoon or 0.0, body).sampled(frames * clip.frame_time)
    write_whole(options.out, bvh_text(result).encode())
    if options.report:
        shown = np.searchsorted(frames, np.array(keys) - 1e-9)
        report = {
            "keys": [round((key + dropped) * clip.frame_time, 6) for key in keys],
            "output_keys": (shown * clip.frame_time).round(6).tolist(),
            "frames": len(result),
            "dropped_t_pose": bool(dropped),
        }
        write_whole(options.report, json.dumps(report, indent=2).encode() + b"\n")
    if options.plot:
        _plot(options, clip, result, frames, keys)
    print(f"{options.out}: {len(result)} frames, {len(keys)} keys")


def _check_outputs(options: argparse.Namespace) -> None:
    paths = [path for path in (options.out, options.report, options.plot) if path]
    for path, suffix in ((options.out, ".bvh"), (options.plot, ".png")):
        if path and path.suffix.lower() != suffix:
            raise PuppetryError(f"{path} must end in {suffix}")
    if len({path.resolve() for path in (options.clip, *paths)}) <= len(paths):
        raise PuppetryError("The input and each output need a file of their own")
    for path in paths:
        check_writable(path)


def _plot(options: argparse.Namespace, clip: Clip, result: Clip, frames: Array, keys: list[int]) -> None:
    from .plots import Chart, write_plot

    def speed(one: Clip) -> tuple[Array, Array]:
        return one.times[1:], np.linalg.norm(np.diff(one.positions(), axis=0), axis=2).mean(
            1
        ) / one.frame_time

    marks = result.times[np.searchsorted(frames, np.array(keys) - 1e-9)]
    warps = {"before": (clip.times, clip.times), "after": (result.times, frames * clip.frame_time)}
    charts = [
        Chart("Time warp: seconds of the input", warps, marks),
        Chart("Mean joint speed, m/s", {"before": speed(clip), "after": speed(result)}, marks),
    ]
    write_plot(options.plot, charts)
