"""Accuracy and speed on the simulated tabletop scenes, beside the baseline trackers.

    python3 dev.py run benchmarks/tabletop.py SCRIPTS FOLDER --seeds 11 12 13

SCRIPTS holds film.py, peers.py, score.py and score_mattes.py. Scenes are filmed into FOLDER/SEED
unless they are there already. Each tracker runs as its own process, one at a time, and ours is
given only the video, the background and the puppets' photos.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SCENES = ("calm", "crowd", "dim", "holds", "small", "lift", "entrances", "fast", "loose")
MATTE_SCENES = ("calm", "crowd", "dim", "holds", "loose")
TRACKERS = ("refined", "live", "paper", "sift", "blender")
FIGURES = ("hit", "wrong", "error", "jitter", "depth", "fps", "dropped", "latency_ms", "mean", "worst")


def output_of(*command: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, command)], capture_output=True, text=True, check=True
    ).stdout


def measure(scripts: Path, scene: Path, tracker: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        tracks = Path(folder, "tracks.csv")
        mattes = Path(folder, "mattes")
        if tracker in ("refined", "live"):
            inputs = (
                scene / "video.avi",
                "--puppets",
                scene / "puppets",
                "--background",
                scene / "background.jpg",
            )
            mode = ["--live"] if tracker == "live" else ["--mattes", mattes]
            text = output_of("-P", "-m", "puppetry", "track", *inputs, "--out", tracks, *mode)
        else:
            text = output_of(scripts / "peers.py", tracker, scene, tracks)
        text += output_of(scripts / "score.py", scene, tracks)
        if tracker == "refined" and scene.name in MATTE_SCENES:
            text += output_of(scripts / "score_mattes.py", scene, mattes)
    return {name: float(value) for name, value in re.findall(rf"\b({'|'.join(FIGURES)}) +([\d.]+|nan)", text)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--scenes", nargs="+", default=SCENES, choices=SCENES)
    parser.add_argument("--trackers", nargs="+", default=TRACKERS, choices=TRACKERS)
    options = parser.parse_args()
    print("seed", "scene", "tracker", *FIGURES, sep="\t")
    for seed in options.seeds:
        rates: dict[str, list[float]] = {tracker: [] for tracker in options.trackers}
        for name in options.scenes:
            scene = options.folder / str(seed) / name
            if not (scene / "truth.npz").exists():
                output_of(options.scripts / "film.py", scene.parent, "--seed", seed, "--scenes", name)
            for tracker in (t for t in options.trackers if name != "loose" or t == "refined"):
                figures = measure(options.scripts, scene, tracker)
                print(
                    seed,
                    name,
                    tracker,
                    *(figures.get(figure, "") for figure in FIGURES),
                    sep="\t",
                    flush=True,
                )
                rates[tracker] += [] if name == "loose" else [figures["fps"]]
        means = (f"{tracker} {statistics.geometric_mean(fps):.1f}" for tracker, fps in rates.items() if fps)
        print(f"seed {seed}: geometric mean fps:", ", ".join(means), flush=True)


if __name__ == "__main__":
    main()
