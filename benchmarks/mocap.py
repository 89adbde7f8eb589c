"""Seconds to read a BVH and to import it to an armature, beside Blender's own importer.

    python3 dev.py run benchmarks/mocap.py FILE.bvh

Both importers key every sample. Each figure is the median of five runs.
"""

import contextlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import bpy

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.mocap.files import read_clip


def seconds_for(work: Callable[[], object]) -> float:
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    began = time.perf_counter()
    with contextlib.redirect_stdout(None):
        work()
    return time.perf_counter() - began


def main(path: Path) -> None:
    chosen = {"directory": str(path.parent), "files": [{"name": path.name}]}
    cases = {
        "Blender's importer": lambda: bpy.ops.import_anim.bvh(filepath=str(path)),
        "reading": lambda: read_clip(path, []),
        "importing": lambda: bpy.ops.video_puppetry.import_mocap(**chosen, every_sample=True),
    }
    rounds = [[seconds_for(work) for work in cases.values()] for _ in range(5)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, seconds in zip(cases, medians, strict=True):
        print(f"{name}\t{seconds:.3f} s\t{medians[0] / seconds:.1f} times as fast")


if __name__ == "__main__":
    puppetry.register()
    main(Path(sys.argv[1]).absolute())
    leave_blender(0)
