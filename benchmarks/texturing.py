"""How much of a real clip texturing gives back from its keys, and how long it takes.

    python3 dev.py run benchmarks/texturing.py TRIAL.py CLIPS

TRIAL.py strips clips to keys and scores the results. CLIPS holds CMU's clips as BVH. The peer is smooth
noise, of the size that the keys lost.
"""

import contextlib
import io
import runpy
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from puppetry.cli.main import run
from puppetry.common.arrays import Array
from puppetry.video_puppetry.curves.quaternions import continuous, normalised
from puppetry.video_puppetry.mocap.clip import Clip
from puppetry.video_puppetry.mocap.files import humanoid_of, read_clip
from puppetry.video_puppetry.texture.sources import as_source
from puppetry.video_puppetry.texture.texturing import TextureSettings, texture
from puppetry.video_puppetry.texture.timing import runs_of

TRIALS = {
    "35_01": ("35_02", "35_03", "35_04", "35_05"),
    "35_08": ("35_02", "35_03", "35_04", "35_05"),
    "35_17": ("35_18", "35_19"),
    "09_01": ("09_02", "09_03"),
    "07_01": ("07_02", "07_04", "07_12"),
}


def quality(script: Path, clips: Path, folder: Path) -> None:
    trial = runpy.run_path(str(script))
    keyed = folder / "keyed.bvh"
    out = folder / "out.bvh"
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
            keys = trial["Bvh"](keyed)
            noisy = trial["Bvh"](keyed)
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


def joins(clips: Path) -> None:
    """The worst joint's peak acceleration within 0.1 s of a join, as a share of its peak in the sources."""
    for name, names in (*TRIALS.items(), ("35_01", sorted(path.stem for path in clips.glob("05_*")))):
        true, *others = (read_clip(clips / f"{one}.bvh", []).frames(slice(1, None)) for one in (name, *names))
        keyed = smoothed_clip(true.in_world())
        body = humanoid_of(true)
        sources = [as_source("", clip, body, keyed, body, {}) for clip in others]
        most = np.max([acceleration(one.clip).max(0) for one in sources], axis=0)
        shares = []
        for seed in range(4):
            arms = [joint for arm in body.arms for joint in arm] if body else []
            result = texture(
                keyed,
                body,
                sources,
                TextureSettings(synthesized=arms, keys=range(0, len(keyed), 24), seed=seed),
            )
            for at in (round(pieces[0].start / keyed.frame_time) for pieces in runs_of(result.path)[1:]):
                near = acceleration(result.clip)[max(at - 13, 0) : at + 12]
                shares.append((near.max(0) / np.maximum(most, 1)).max())
        print(f"joins\t{name} from {names[0]}\t{len(shares)}\t{max(shares, default=0):.2f}")


def smoothed_clip(clip: Clip) -> Clip:
    """Splines through a key every 0.2 s."""
    keys = np.arange(0, len(clip), 24)
    rotations, travel = (
        CubicSpline(keys, one[keys], bc_type="natural")(np.arange(keys[-1] + 1))
        for one in (continuous(clip.rotations), clip.travel[0])
    )
    return replace(clip, rotations=normalised(rotations), travel={0: travel})


def acceleration(clip: Clip) -> Array:
    """(frames, joints) in radians a second squared."""
    return 2 * np.linalg.norm(np.diff(continuous(clip.rotations), 2, axis=0), axis=2) / clip.frame_time**2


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
            texture(keyed, body, sources, TextureSettings(keys=range(0, len(keyed), 24)))
            spent.append(time.perf_counter() - began)
        print(f"{keyed_seconds} s against {source_seconds} s\t{np.median(spent):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        quality(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
    joins(Path(sys.argv[2]))
    speed(Path(sys.argv[2]))
