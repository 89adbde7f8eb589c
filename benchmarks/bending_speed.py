"""Four drawings with skeletons, beside the same four as stiff puppets: playing, performing and exporting.

    python3 dev.py run benchmarks/bending_speed.py FIGURE.png FIGURE.png FIGURE.png FIGURE.png --clip CLIP

All four travel by a simulated take. With skeletons they walk, breathe, have a loose head and play the clip.
Times are the add-on's and the dependency graph's, without Blender's drawing. Export is an MP4 at 1080p.
"""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender.core import live_override
from puppetry.video_puppetry.blender.film import timeline
from puppetry.video_puppetry.blender.film.live_preview import PuppetPreview, show_film

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "sample_blends"))
from support import takes
from support.figures.measuring import add_drawing, import_clip, retarget

ops = bpy.ops.video_puppetry
SECONDS = 8


def way(index: int) -> Callable[[float], complex]:
    return lambda seconds: complex(2 * index - 3 + 0.7 * np.sin(1.5 * seconds + index), 0)


def set_up(paths: list[Path], clip: Path | None) -> dict[str, Callable[[float], complex]]:
    bpy.ops.wm.read_homefile(use_empty=True)
    source = import_clip(clip) if clip else None
    ways = {}
    for index, path in enumerate(paths):
        obj = add_drawing(path)
        ways[obj.name] = way(index)
        if source:
            ops.add_skeleton()
            ops.change_chain(chain="Head", change="LOOSE")
            retarget(source, obj, in_place=True, loop=True)
            takes.add_effect("Walk", character=obj)
            takes.add_effect("Breathe", character=obj)
    takes.record(ways, SECONDS)
    ops.set_up_stage()
    bpy.context.scene.frame_end = 24 * SECONDS
    return ways


def milliseconds(step: Callable[[int], object]) -> str:
    """Return the median and the 95th percentile of a step's time, over the film's frames."""
    times = []
    for frame in range(1, 24 * SECONDS):
        began = time.perf_counter()
        step(frame)
        times.append(1000 * (time.perf_counter() - began))
    return f"{np.median(times):.1f}, {np.percentile(times, 95):.1f}"


def measure(paths: list[Path], clip: Path | None) -> list[str]:
    ways = set_up(paths, clip)
    scene = bpy.context.scene
    playing = milliseconds(scene.frame_set)
    preview = PuppetPreview(scene, timeline.plan_recording(scene, is_live=True))

    def perform(frame: int) -> None:
        seconds = frame / 24
        poses = {
            scene.objects[name].video_puppetry.id: takes.pose_of(name, at(seconds))
            for name, at in ways.items()
        }
        show_film(scene, preview.play(seconds, seconds, poses, takes.FRAME, {}))
        scene.frame_set(frame)

    performing = milliseconds(perform)
    live_override.restore_all()
    with tempfile.TemporaryDirectory() as folder:
        before = os.times()
        ops.export_film(filepath=f"{folder}/film.mp4")
        spent = np.subtract(os.times(), before)
    return [playing, performing, f"{spent[4]:.1f}", f"{spent[:4].sum():.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figures", type=Path, nargs=4)
    parser.add_argument("--clip", type=Path, required=True)
    options = parser.parse_args()
    print("puppets", "play ms", "perform ms", "export s", "export CPU s", sep="\t")
    for name, clip in (("stiff", None), ("bent", options.clip)):
        with contextlib.redirect_stdout(None):
            results = measure(options.figures, clip)
        print(name, *results, sep="\t", flush=True)


if __name__ == "__main__":
    puppetry.register()
    main()
    leave_blender(0)
