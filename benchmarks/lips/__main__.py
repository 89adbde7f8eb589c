"""Mouth cues against aligned phones, beside the mouth that follows loudness and beside Rhubarb Lip Sync.

    python3 dev.py run benchmarks/lips DATA/lips/score.py SPEECH... [--rhubarb FOLDER] [--long]

Each SPEECH folder holds NAME.wav, NAME.txt and NAME.phones.tsv. FOLDER is the rhubarb-lip-sync-wasm package,
which needs Node.js. Each sentence gets a process of its own, so CPU time includes starting and loading.
--long also joins the first folder's sentences into tracks of one and ten minutes, and gives the peak memory.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from puppetry.video_puppetry.sound import loudness
from puppetry.video_puppetry.sound.voice import Voice
from puppetry.video_puppetry.sound.wav import WavWriter, read_wav

RATE = 24
SAMPLE_RATE = 16_000
CLOSURES = {"P": "AX", "B": "AX", "M": "AX", "F": "G", "V": "G"}
Method = Callable[[Path, Path], float]  # writes a voice's cues to a file, and returns the CPU seconds taken


def usage_of(*command: object) -> Any:
    """Run a command, and return the resources that it used."""
    with tempfile.TemporaryFile() as printed:
        process = subprocess.Popen([str(part) for part in command], stdout=printed, stderr=printed)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            printed.seek(0)
            sys.exit(printed.read().decode(errors="replace"))
    return usage


def cpu_seconds(usage: Any) -> float:
    return usage.ru_utime + usage.ru_stime


def lips(voice: Path, out: Path, *options: object) -> Any:
    return usage_of(sys.executable, "-P", "-m", "puppetry", "lips", voice, "--out", out, *options)


def by_loudness(voice: Path, out: Path) -> float:
    """Write the shapes that a Mouth Set shows with no cues. Its time is not measured."""
    samples, sample_rate = read_wav(voice)
    seconds = len(samples) / sample_rate
    times = np.arange(0, seconds, 1 / RATE)
    openness = loudness.openness(loudness.levels(samples.mean(1), sample_rate))
    bands = np.digitize(Voice("", 0, 0, seconds, 1, openness).openness_at(times, RATE), (1e-6, 0.5, 0.85))
    cues = [
        {"start": time, "end": time + 1 / RATE, "value": "XBCD"[band]}
        for time, band in zip(times, bands, strict=True)
    ]
    out.write_text(json.dumps({"mouthCues": cues}))
    return np.nan


def by_rhubarb(package: Path, voice: Path, out: Path, *text: Path) -> float:
    samples, sample_rate = read_wav(voice)
    assert sample_rate == SAMPLE_RATE, "this build of Rhubarb takes only 16 kHz"
    raw = out.with_suffix(".raw")
    (samples[:, 0] * 32768).astype("<i2").tofile(raw)
    return cpu_seconds(usage_of("node", Path(__file__).with_name("rhubarb.mjs"), package, raw, out, *text))


def methods(rhubarb: Path | None) -> dict[str, Method]:
    found: dict[str, Method] = {
        "ours": lambda voice, out: cpu_seconds(lips(voice, out)),
        "ours, typed": lambda voice, out: cpu_seconds(lips(voice, out, "--text", voice.with_suffix(".txt"))),
        "ours, no language": lambda voice, out: cpu_seconds(lips(voice, out, "--language", "other")),
        "loudness": by_loudness,
    }
    if rhubarb:
        found["Rhubarb"] = lambda voice, out: by_rhubarb(rhubarb, voice, out)
        found["Rhubarb, typed"] = lambda voice, out: by_rhubarb(
            rhubarb, voice, out, voice.with_suffix(".txt")
        )
    return found


def closures_kept(phones_file: Path, cues_file: Path) -> list[bool]:
    """Return whether each M, B, P, F and V shows on a frame of the film that is within a frame of it."""
    cues = json.loads(cues_file.read_text())["mouthCues"]
    middles = np.arange(0.5 / RATE, cues[-1]["end"], 1 / RATE)
    begun = np.searchsorted([cue["start"] for cue in cues], middles, side="right")
    shapes = np.array(["X", *(cue["value"] for cue in cues)])[begun]
    kept = []
    for start, end, phone in (line.split("\t") for line in phones_file.read_text().splitlines()):
        if phone in CLOSURES:
            near = (middles > float(start) - 1 / RATE) & (middles < float(end) + 1 / RATE)
            kept.append(bool(np.isin(shapes[near], list(CLOSURES[phone])).any()))
    return kept


def compare(score: Callable[[Path, Path], dict[str, float]], speech: Path, chosen: dict[str, Method]) -> None:
    voices = sorted(speech.glob("*.wav"))
    seconds = sum(len(samples) / rate for samples, rate in map(read_wav, voices))
    print(f"{speech.name}: {len(voices)} files, {seconds:.0f} s")
    print("method\tscore\tchanges a second\tclosures kept\tCPU s a second")
    for name, method in chosen.items():
        with tempfile.TemporaryDirectory() as folder:
            outs = {voice: Path(folder, f"{voice.stem}.json") for voice in voices}
            cpu = sum(method(voice, out) for voice, out in outs.items())
            figures = score(speech, Path(folder))
            kept = np.concatenate(
                [closures_kept(voice.with_suffix(".phones.tsv"), out) for voice, out in outs.items()]
            )
        row = f"{figures['score']:.1f}\t{figures['changes_a_second']:.1f}\t{kept.sum():.0f} of {len(kept)}"
        print(f"{name}\t{row}\t{cpu / seconds:.2f}", flush=True)


def long_tracks(speech: Path) -> None:
    print("minutes\tpeak MB\tCPU s a second\tlongest shape s")
    for minutes in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            track = Path(folder, "track.wav")
            left = 60 * minutes * SAMPLE_RATE
            with WavWriter(track, SAMPLE_RATE) as wav:
                for samples, _ in map(read_wav, cycle(sorted(speech.glob("*.wav")))):
                    wav.add(samples[:left])
                    left -= len(samples)
                    if left <= 0:
                        break
            usage = lips(track, track.with_suffix(".json"))
            starts = [cue["start"] for cue in json.loads(track.with_suffix(".json").read_text())["mouthCues"]]
        longest = max(end - start for start, end in pairwise([*starts, 60 * minutes]))
        cpu = cpu_seconds(usage) / 60 / minutes
        print(f"{minutes}\t{usage.ru_maxrss / 1024:.0f}\t{cpu:.2f}\t{longest:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("speech", type=Path, nargs="+")
    parser.add_argument("--rhubarb", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="*", metavar="METHOD", help="the rows to measure; by default all")
    parser.add_argument("--long", action="store_true")
    options = parser.parse_args()
    chosen = {
        name: method
        for name, method in methods(options.rhubarb).items()
        if options.only is None or name in options.only
    }
    score = runpy.run_path(str(options.scorer))["score"]
    for speech in options.speech:
        compare(score, speech, chosen)
    if options.long:
        long_tracks(options.speech[0])


if __name__ == "__main__":
    main()
