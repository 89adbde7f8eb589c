"""Seconds for a slider's change to be written back on a 120 fps clip, beside Blender's NLA bake.

    python3 dev.py run benchmarks/styling.py CLIP

The clip is repeated to 60 s and to 600 s, in a scene that runs at its rate. The bake is of the shorter.
"""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender.rigs.armatures import add_armature
from puppetry.video_puppetry.mocap.files import read_clip


def slider_seconds(name: str, values: tuple[float, ...]) -> float:
    spent = []
    for value in values:
        began = time.perf_counter()
        setattr(bpy.context.object.video_puppetry_mocap, name, value)
        bpy.context.view_layer.update()
        spent.append(time.perf_counter() - began)
    return float(np.median(spent))


def main(path: Path) -> None:
    clip = read_clip(path, [])
    scene = bpy.context.scene
    scene.render.fps = 120
    for seconds in (60, 600):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        there_and_back = np.abs(np.arange(120 * seconds) / 120 % (2 * clip.times[-1]) - clip.times[-1])
        add_armature(bpy.context, "clip", clip.sampled(there_and_back), every_sample=True)
        bpy.ops.video_puppetry.stylize()
        print(f"{seconds} s\tslow in\t{slider_seconds('slow_in', (0.2, 0.4, 0.6, 0.8, 1)):.3f}", flush=True)
        print(f"{seconds} s\tcartoon\t{slider_seconds('cartoon', (0.5, 1, 1.5)):.3f}", flush=True)
        if seconds == 60:
            began = time.perf_counter()
            bpy.ops.nla.bake(frame_start=1, frame_end=120 * seconds, only_selected=False, bake_types={"POSE"})
            print(f"{seconds} s\tNLA bake\t{time.perf_counter() - began:.3f}", flush=True)


if __name__ == "__main__":
    puppetry.register()
    main(Path(sys.argv[1]))
    leave_blender(0)
