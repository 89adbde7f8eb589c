"""Each of some drawings on each clip, measured on the mesh and the bones that Blender evaluates.

    python3 dev.py run benchmarks/bending.py FIGURE.png... --clips CLIP... [--sheets FOLDER] [--animals pig]

seconds  for Add Skeleton
rest     dB between exports of the puppet without and with its skeleton, within its own bounds
folded   the largest share of the mesh's area that is turned over in any frame, in percent
torn     the widest gap between two inked vertices that meet at rest, in percent of the figure's size
turn     the most degrees that a bone turns in a frame, in frames where none of the performer's passes 45
slide    the furthest that an ankle goes while the performer's is planted, in percent of its leg
stretch  the largest change of a bone's length, in percent, but for the frames in which the paper turns over

With --sheets, a picture of each clip is exported, with the figures across and the frames down.
"""

import argparse
import contextlib
import sys
import tempfile
import time
from pathlib import Path

import bpy
import cv2
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.figures.measuring import add_drawing, exported, import_clip, measure, psnr, retarget

ops = bpy.ops.video_puppetry
COLUMNS = ("folded", "torn", "turn", "slide", "stretch")
ROWS = 9  # of a sheet


def rigged(path: Path, preset: str) -> tuple[bpy.types.Object, float, float]:
    """Add a puppet and its skeleton. Return it, the seconds that the skeleton took, and the PSNR at rest."""
    obj = add_drawing(path)
    obj.scale = (1.7, 1, 1.7)
    ops.set_up_stage()
    with tempfile.TemporaryDirectory() as folder:
        flat = exported(Path(folder, "flat"), [1], "1080")[0]
        began = time.perf_counter()
        ops.add_skeleton(preset=preset)
        seconds = time.perf_counter() - began
        return obj, seconds, psnr(flat, exported(Path(folder, "bent"), [1], "1080")[0])


def write_sheet(paths: list[Path], presets: list[str], clip: Path, target: Path) -> None:
    """Export some figures side by side on a clip, in place, and stack a few of the frames."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    source = import_clip(clip)
    for index, (path, preset) in enumerate(zip(paths, presets, strict=True)):
        obj = add_drawing(path)
        ops.add_skeleton(preset=preset)
        obj.scale = (0.8 * 8 / len(paths) / max(obj.dimensions),) * 3
        obj.scale.y = 1
        obj.location.x = 8 * (index + 0.5) / len(paths) - 4
        obj.location.z = -0.4 / len(paths)
        retarget(source, obj, in_place=True)
    scene.render.resolution_x = 1800
    scene.render.resolution_y = 2 * round(990 / len(paths))
    scene.video_puppetry.backdrop_color = (0.45, 0.6, 0.75)
    ops.set_up_stage()
    last = round(source.animation_data.action.frame_range[1])
    with tempfile.TemporaryDirectory() as folder:
        frames = np.linspace(1, last, ROWS + 2)[1:-1].astype(int).tolist()
        cv2.imwrite(str(target), np.vstack(exported(Path(folder), frames))[..., :3])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figures", type=Path, nargs="+")
    parser.add_argument("--clips", type=Path, nargs="+", required=True)
    parser.add_argument("--animals", nargs="*", default=[], help="the figures that have four legs")
    parser.add_argument("--sheets", type=Path)
    options = parser.parse_args()
    presets = ["ANIMAL" if path.stem in options.animals else "PERSON" for path in options.figures]
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)
        for clip in options.clips:
            with contextlib.redirect_stdout(None):
                write_sheet(options.figures, presets, clip, options.sheets / f"{clip.stem}.png")
        return
    print("figure", "seconds", "rest", *COLUMNS, sep="\t")
    for path, preset in zip(options.figures, presets, strict=True):
        with contextlib.redirect_stdout(None):
            bpy.ops.wm.read_homefile(use_empty=True)
            obj, seconds, rest = rigged(path, preset)
            results = []
            for clip in options.clips:
                source = import_clip(clip)
                retarget(source, obj)
                results.append(measure(source, obj, rig_of(obj)))
                bpy.data.objects.remove(source)
        worst = (
            max(zip((result[name] for result in results), options.clips, strict=True)) for name in COLUMNS
        )
        cells = (f"{value:.2f} {clip.stem[:6]}" for value, clip in worst)
        print(path.stem[:12].ljust(12), f"{seconds:.2f}", f"{rest:.1f}", *cells, sep="\t", flush=True)


if __name__ == "__main__":
    puppetry.register()
    main()
    leave_blender(0)
