"""How often the tracker names the right puppet, while sheets that differ only in the face are changed.

    python3 dev.py run benchmarks/lookalikes.py FOLDER --seeds 1 2 [--data DATA]

Takes are filmed into FOLDER/SEED unless they are there already. Each is 8 seconds of simulated footage with
four changes of one kind. `video-puppetry track` runs as its own process, and is given only the video, the
background and the photos. With `--data`, the figures, hands and tables are the real ones in that folder's
drawings/, hands/ and tables/, and only the faces are drawn in code.

A sheet is *due* from the first frame that shows half of its drawing and 90% of its face, for as long as half
of its drawing shows, even if its face is covered again. Every frame in which a sheet is due is scored: that
includes a take's first frames, those of a change, and those that live mode drops. A frame is *right* if

- every sheet that is due is `tracked` under its own name,
- every `tracked` puppet is on its own sheet, within 5 pixels on average, and
- no puppet is `tracked`, `held` or `filled` whose sheet has gone: that is, 90% of its drawing is out of the
  picture or under other sheets.

The figure is the share of scored frames that are right.
"""

import argparse
import csv
import itertools
import pickle
import subprocess
import sys
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from puppetry.common.arrays import Array
from puppetry.vision.images import read_colour, read_image, write_image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.lookalikes.changes import CHANGES, RATE, Conditions, Hand, Performance, verdicts
from support.lookalikes.expressions import EXPRESSIONS, character, character_of

CONDITIONS = {
    "printed": Conditions(expressions=5),
    "traced": Conditions(tracing=0.006, pages=True),
    "redrawn": Conditions(tracing=0.018),
    "small": Conditions(size=(640, 360), longest=120),
    "dim": Conditions(noise=7, exposure=1 / 50, shade=0.35, curl=0.7, defocus=0.9),
}
TRACKERS = ("refined", "live")
_CHANGES_A_TAKE = 4


def real_hand(path: Path) -> Hand:
    """Return a hand from a BGRA picture of one that points up, with its forearm."""
    art = read_image(path)
    solid = art[..., 3] > 127
    top = int(solid.any(1).argmax()) + 8
    _, radius, _, palm = cv2.minMaxLoc(
        cv2.distanceTransform(np.uint8(solid), cv2.DIST_L2, 5)[: len(art) // 3]
    )
    return Hand(art, complex(np.median(np.flatnonzero(solid[top])), top), complex(*palm), 2 * radius)


def stage(seed: int, conditions: str, change: str, data: Path | None) -> Performance:
    """Choose a take's character, expressions and moves."""
    take_seed = zlib.crc32(f"{seed} {conditions} {change}".encode())
    random = np.random.default_rng(take_seed)
    cast = random.permutation(list(EXPRESSIONS))[: CONDITIONS[conditions].expressions].tolist()
    names = [cast[index % len(cast)] for index in range(_CHANGES_A_TAKE + 1)]
    if change == "back":
        names = [cast[0], cast[1], cast[0], cast[2], cast[0]]
    if data is None:
        who = character(str(random.choice(["child", "sun", "balloon"])))
        return Performance(who, names, change, CONDITIONS[conditions], take_seed)

    def one_of(pattern: str) -> Path:
        paths = sorted(data.glob(pattern))
        return paths[random.integers(len(paths))]

    who = character_of(read_image(one_of("drawings/*.png")))
    hand = real_hand(one_of("hands/*.png"))
    surface = cv2.convertScaleAbs(read_colour(one_of("tables/*.jpg")), alpha=0.85)
    return Performance(who, names, change, CONDITIONS[conditions], take_seed, hand, surface)


def film(folder: Path, performance: Performance) -> None:
    """Write a take's video, background, photos and truth."""
    (folder / "puppets").mkdir(parents=True, exist_ok=True)
    write_image(folder / "background.jpg", performance.background)
    for name, photo in performance.photos.items():
        write_image(folder / "puppets" / f"{name}.jpg", photo)
    codec = cv2.VideoWriter.fourcc(*"MJPG")
    video = cv2.VideoWriter(
        str(folder / "video.avi"), cv2.CAP_FFMPEG, codec, RATE, performance.conditions.size
    )
    for time in performance.times():
        video.write(performance.picture(time))
    video.release()
    truths = [performance.truth(time) for time in performance.times()]
    (folder / "truth.pickle").write_bytes(pickle.dumps((performance.photo_probes, truths)))


def measure(folder: Path, tracker: str) -> list[str | None]:
    """Track a take, and return the verdict on each frame."""
    probes, truths = pickle.loads((folder / "truth.pickle").read_bytes())
    claims: list[dict[str, tuple[str, Array]]] = [{} for _ in truths]
    with tempfile.TemporaryDirectory() as scratch:
        tracks = Path(scratch, "tracks.csv")
        command = [sys.executable, "-P", "-m", "puppetry", "track", folder / "video.avi", "--out", tracks]
        command += ["--puppets", folder / "puppets", "--background", folder / "background.jpg"]
        command += ["--live"] if tracker == "live" else []
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if not tracks.exists():
            raise RuntimeError(result.stderr)
        with tracks.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                gain = complex(float(row["m00"]), float(row["m10"]))
                shift = complex(float(row["m02"]), float(row["m12"]))
                claims[int(row["frame"])][row["puppet"]] = row["state"], gain * probes[row["puppet"]] + shift
    return verdicts(truths, claims)


def share_right(results: list[str | None]) -> str:
    """Return the figure for some verdicts, as a percentage."""
    return f"{100 * results.count('') / (len(results) - results.count(None)):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--conditions", nargs="+", default=list(CONDITIONS), choices=CONDITIONS)
    parser.add_argument("--changes", nargs="+", default=CHANGES, choices=CHANGES)
    parser.add_argument("--trackers", nargs="*", default=TRACKERS, choices=TRACKERS)
    options = parser.parse_args()
    totals: dict[str, dict[str, list[str | None]]] = {
        group: defaultdict(list) for group in (*options.conditions, *options.changes, "all")
    }
    print("seed", "conditions", "change", *options.trackers, sep="\t")
    for seed, conditions, change in itertools.product(options.seeds, options.conditions, options.changes):
        folder = options.folder / f"{seed}{'-real' if options.data else ''}" / f"{conditions}-{change}"
        if not (folder / "truth.pickle").exists():
            film(folder, stage(seed, conditions, change, options.data))
        results = {tracker: measure(folder, tracker) for tracker in options.trackers}
        print(seed, conditions, change, *map(share_right, results.values()), sep="\t", flush=True)
        for group, tracker in itertools.product((conditions, change, "all"), options.trackers):
            totals[group][tracker] += results[tracker]
    for group, results in totals.items():
        print("total", group, "", *map(share_right, results.values()), sep="\t")


if __name__ == "__main__":
    main()
