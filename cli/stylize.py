"""The stylize command."""

import argparse
import json

import numpy as np

from ..common.arrays import Array
from ..common.files import write_whole
from ..video_puppetry.mocap.bvh import bvh_text
from ..video_puppetry.mocap.clip import Clip
from ..video_puppetry.mocap.files import humanoid_of
from ..video_puppetry.stylize.cartoon import cartoon
from ..video_puppetry.stylize.moments import flights, key_frames
from ..video_puppetry.stylize.warp import Timing, usable_keys, warp
from .mocap_shared import check_outputs, read_with_warnings, speed_of

DEFAULT_SISO = 0.7  # the strength of slow in and slow out


def stylize(options: argparse.Namespace) -> None:
    """Give a clip cartoon timing, and write it as BVH."""
    check_outputs([options.clip], options.out, options.plot, options.report)
    siso = options.siso or 0.0
    if options.siso is None and options.cartoon is None:
        siso = DEFAULT_SISO
    drop_t_pose = bool(siso or options.cartoon) and not options.keep_t_pose
    clip, dropped = read_with_warnings(options.clip, drop_t_pose)
    body = humanoid_of(clip)
    jumps = flights(clip) if body and not options.hang else ()
    timing = Timing(siso, siso, options.keep == "duration", protected=jumps)
    keys = usable_keys(key_frames(clip, body), len(clip), timing)
    frames = warp(keys, len(clip), clip.frame_time, timing)
    result = cartoon(clip, options.cartoon or 0.0, body).sampled(frames * clip.frame_time)
    write_whole(options.out, bvh_text(result).encode())
    if options.report:
        report = {
            "keys": [round((key + dropped) * clip.frame_time, 6) for key in keys],
            "output_keys": (_output_keys(frames, keys) * clip.frame_time).round(6).tolist(),
            "frames": len(result),
            "dropped_t_pose": bool(dropped),
        }
        write_whole(options.report, json.dumps(report, indent=2).encode() + b"\n")
    if options.plot:
        _plot(options, clip, result, frames, keys)
    print(f"{options.out}: {len(result)} frames, {len(keys)} keys")


def _output_keys(frames: Array, keys: list[int]) -> Array:
    """Return the output frame of each key. `frames` is the input frame that each output frame shows."""
    return np.searchsorted(frames, np.array(keys) - 1e-9)


def _plot(options: argparse.Namespace, clip: Clip, result: Clip, frames: Array, keys: list[int]) -> None:
    """Write charts of the time warp, and of the joints' speed before and after."""
    from .plots import Chart, write_plot

    marks = result.times[_output_keys(frames, keys)]
    warps = {"before": (clip.times, clip.times), "after": (result.times, frames * clip.frame_time)}
    charts = [
        Chart("Time warp: seconds of the input", warps, marks),
        Chart("Mean joint speed, m/s", {"before": speed_of(clip), "after": speed_of(result)}, marks),
    ]
    write_plot(options.plot, charts)
