"""How much of a real clip texturing gives back from its keys, and how long it takes.

    python3 dev.py run benchmarks/texturing.py TRIAL.py CLIPS

TRIAL.py strips clips to keys and scores the results. CLIPS holds CMU's clips as BVH. The peer is smooth noise,
of the size that the keys lost.
"""

import contextlib
import io
import runpy
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from puppetry.cli.main import run
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip
from puppetry.video_puppetry.texture.sources import as_source
from puppetry.video_puppetry.texture.texturing import Settings, texture

TRIALS = {
    "35_01": ("35_02", "35_03", "35_04", "35_05"),
    "35_08": ("35_02", "35_03", "35_04", "35_05"),
    "35_17": ("35_18", "35_19"),
    "09_01": ("09_02", "09_03"),
    "07_01": ("07_02", "07_04", "07_12"),
}


def quality(script: Path, clips: Path, folder: Path) -> None:
    trial, keyed, out = runpy.run_path(str(script)), folder / "keyed.bvh", folder / "out.bvh"
    print("kind\tclip\terror\tenergy\tbuzz\tarms\tnoise's error")
    for kind, options in (("keys", []), ("legs", ["--synthesize", "arms"])):
        rows = []
        for name, sources in TRIALS.items():
            true = trial["true_motion"](clips / f"{name}.bvh")
            trial["keyed"](trial["true_motion"](clips / f"{name}.bvh"), kind == "legs").write(keyed)
            arguments = [
                keyed,
                "--source",
                *(clips / f"{one}.bvh" for one in sources),
                "--out",
                out,
                *options,
            ]
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                run(["texture", *map(str, arguments), "--key-spacing", "0.2"])
            keys, noisy = trial["Bvh"](keyed), trial["Bvh"](keyed)
            noise = gaussian_filter1d(np.random.default_rng(0).normal(size=keys.values.shape), 3, axis=0)
            noisy.values += noise / noise.std() * (true.values[: len(noise)] - keys.values).std(0)
            rows.append(
                [
                    *trial["score"](true, keys, trial["Bvh"](out)).values(),
                    trial["score"](true, keys, noisy)["error"],
                ]
            )
            print(kind, name, *(f"{value:.2f}" for value in rows[-1]), sep="\t")
        print(kind, "mean", *(f"{value:.3f}" for value in np.mean(rows, 0)), sep="\t")


def speed(clips: Path) -> None:
    walk, dance = (read_clip(clips / name, []).frames(slice(1, None)) for name in ("35_01.bvh", "01_01.bvh"))
    body = humanoid_of(walk)
    for keyed_seconds, source_seconds in ((10, 600), (100, 600), (10, 6000)):
        times = np.arange(120 * keyed_seconds) / 120
        keyed = walk.sampled(np.abs(times % (2 * walk.times[-1]) - walk.times[-1])).in_world()
        pair = [as_source("", clip, body, keyed, body, {}) for clip in (walk, dance)]
        sources = pair * round(source_seconds / (walk.times[-1] + dance.times[-1]))
        spent = []
        for _ in range(3):
            began = time.perf_counter()
            texture(keyed, body, sources, Settings(keys=range(0, len(keyed), 24)))
            spent.append(time.perf_counter() - began)
        print(f"{keyed_seconds} s against {source_seconds} s\t{np.median(spent):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        quality(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
    speed(Path(sys.argv[2]))
