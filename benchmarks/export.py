"""Time, memory and likeness of an exported film, beside Cycles as Set Up Stage leaves it.

    python3 dev.py run benchmarks/export.py [peer] [formats] [length] [size] [--cycles-step 30]

The film is cutout_short.blend at 1920x1080. CPU time is Blender's and the worker's together, from the
press of Export to the finished file. Cycles renders every 30th frame, unless another step is given,
and its time is scaled to the whole film. Linux only.
"""

import argparse
import os
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import bpy
import av
import cv2
import numpy as np
from baking import add_film

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.blender.exporting import Export, export_film
from puppetry.video_puppetry.blender.film import timeline
from puppetry.video_puppetry.export.formats import FilmFormat, frame_name
from puppetry.video_puppetry.live.ui_state import ui_state

SHORT = Path(__file__).parents[1] / "sample_blends" / "cutout_short.blend"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    worker_megabytes: float


def open_short() -> bpy.types.Scene:
    bpy.ops.wm.open_mainfile(filepath=str(SHORT))
    return set_full_hd(bpy.context.scene)


def set_full_hd(scene: bpy.types.Scene) -> bpy.types.Scene:
    scene.render.resolution_x = 1920
    scene.render.resolution_y = 1080
    scene.render.resolution_percentage = 100
    return scene


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def worker_peak_megabytes() -> float:
    with suppress(OSError, IndexError):  # before it starts, and as it ends
        child = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()[0]
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[0]) * 1024 / 1e6
    return 0


def measure(title: str, export: Export) -> Cost:
    """Export the current scene, and print and return what that cost."""
    scene = bpy.context.scene
    first, last = export.frames or (scene.frame_start, scene.frame_end)
    activity = Activity()
    began = time.perf_counter()
    cpu_before = cpu_seconds()
    peak = max(worker_peak_megabytes() for _ in activity.run_here(export_film(activity, export, False)))
    cost = Cost(time.perf_counter() - began, cpu_seconds() - cpu_before, peak)
    assert not ui_state().export.obstacle
    size = sum(path.stat().st_size for path in (export.path, *export.path.glob("*")))
    frames = last - first + 1
    print(
        title,
        frames,
        *(f"{figure:.1f}" for figure in (*cost, frames / cost.seconds, size / 1e6)),
        sep="\t",
        flush=True,
    )
    return cost


def render_with_cycles(scene: bpy.types.Scene, folder: Path, step: int) -> float:
    """Render every `step`th frame into a folder, and return the CPU seconds of one."""
    if hasattr(scene.render.image_settings, "media_type"):
        scene.render.image_settings.media_type = "IMAGE"
    scene.render.image_settings.file_format = "PNG"
    scene.render.image_settings.compression = 0  # so that Cycles is not charged for it
    scene.render.filepath = f"{folder}/"
    scene.frame_step = step
    before = cpu_seconds()
    bpy.ops.render.render(animation=True)
    return (cpu_seconds() - before) / len(list(folder.iterdir()))


def compare_with_cycles(folder: Path, step: int) -> None:
    scene = open_short()
    costs = [measure("MP4", Export(folder / "film.mp4")) for _ in range(3)]
    measure("PNG", Export(folder / "drawn", FilmFormat.PNG))
    frames = range(scene.frame_start, scene.frame_end + 1)
    cycles_seconds = len(frames) * render_with_cycles(scene, folder / "cycles", step)
    ratio = cycles_seconds / np.median([cost.cpu_seconds for cost in costs])
    print(f"Cycles\t{cycles_seconds:.0f} CPU seconds, which is {ratio:.0f} times the MP4's median")
    spans = timeline.lay_out(scene)
    likeness: dict[int, list[list[float]]] = {}
    with av.open(folder / "film.mp4") as film:
        for frame, encoded in zip(frames, film.decode(video=0), strict=True):
            if frame in frames[::step]:
                rendered, drawn = (
                    cv2.imread(str(folder / name / frame_name(frame))) for name in ("cycles", "drawn")
                )
                likeness.setdefault(timeline.span_at(spans, frame).first, []).append(
                    [cv2.PSNR(rendered, picture) for picture in (drawn, encoded.to_ndarray(format="bgr24"))]
                )
    for first, rows in likeness.items():
        as_drawn, as_encoded = np.min(rows, 0)
        print(f"Scene from {first}\tworst of {len(rows)}: PNG {as_drawn:.1f} dB, MP4 {as_encoded:.1f} dB")


def compare_formats(folder: Path) -> None:
    open_short()
    measure("Draft MP4", Export(folder / "draft.mp4", is_draft=True))
    measure("Transparent WebM", Export(folder / "film.webm", FilmFormat.WEBM, is_transparent=True))
    measure("Transparent ProRes", Export(folder / "film.mov", FilmFormat.PRORES, is_transparent=True))
    measure("GIF at 480p", Export(folder / "film.gif", FilmFormat.GIF, shorter_side=480))
    measure("MP4 with motion blur", Export(folder / "blur.mp4", has_motion_blur=True))


def compare_lengths(folder: Path) -> None:
    scene = open_short()
    measure("MP4", Export(folder / "film.mp4"))
    scene.render.fps = round(2.5 * scene.render.fps)
    for film_scene in scene.video_puppetry.scenes:
        film_scene.length *= 4
        film_scene.speed /= 4
    bpy.ops.video_puppetry.bake()
    measure("Ten times the frames", Export(folder / "long.mp4"))


def compare_sizes(folder: Path) -> None:
    open_short()
    measure("MP4", Export(folder / "film.mp4"))
    measure("4K", Export(folder / "large.mp4", shorter_side=2160))
    for count in (3, 10, 30):
        bpy.ops.wm.read_homefile(use_empty=True)
        add_film(bpy.context.scene, count)
        bpy.ops.video_puppetry.set_up_stage()
        set_full_hd(bpy.context.scene)
        measure(f"{count} puppets", Export(folder / "crowd.mp4", frames=(1, 240)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=("peer", "formats", "length", "size"))
    parser.add_argument("--cycles-step", type=int, default=30)
    options = parser.parse_args()
    parts = {
        "peer": lambda folder: compare_with_cycles(folder, options.cycles_step),
        "formats": compare_formats,
        "length": compare_lengths,
        "size": compare_sizes,
    }
    print("case\tframes\tseconds\tCPU seconds\tworker MB\tframes a second\tfile MB")
    for part in options.parts:
        with tempfile.TemporaryDirectory() as name:
            parts[part](Path(name))


if __name__ == "__main__":
    puppetry.register()
    main()
    leave_blender(0)
