"""The live loop's own time a tick, and both processes' memory, over one long take of 8 puppets.

    python3 dev.py run benchmarks/endurance.py [--minutes 10]

The footage is simulated by the project's generator. The take is recorded by the steps that the
modal operator runs, without a window, so Blender's drawing is not counted. The peer is keying the
same puppets with keyframe_insert at each tick, as a simple recorder would. Linux only.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import bpy
import numpy as np

import puppetry
from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.activity import TICK, Activity
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.images import write_image
from puppetry.vision.sample import artwork
from puppetry.vision.sample.tabletop import Prop, Tabletop, keyed

RATE = 30  # frames a second
LOOP = 4  # seconds before the motion repeats


def film(folder: Path, minutes: float) -> None:
    """One loop is filmed, and linked over and over as an image sequence."""
    table = Tabletop()
    props = []
    drawings = [draw() for draw in (artwork.snail, artwork.bee, artwork.sun, artwork.balloon)]
    for name in ("puppets", "loop", "frames"):
        (folder / name).mkdir()
    for index, art in enumerate(
        drawings + [np.ascontiguousarray(art[:, ::-1, (1, 2, 0, 3)]) for art in drawings]
    ):
        x = 190 + 300 * (index % 4)
        y = 190 + 340 * (index // 4)
        way = keyed((0, x, y, 0, 1), (1, x + 60, y, 25, 1), (3, x - 60, y - 30, -25, 1.1), (LOOP, x, y, 0, 1))
        props.append(Prop.of(art, 220, way, margin=10))
        write_image(folder / "puppets" / f"{index}.png", table.portrait(props[-1])[0])
    for frame in range(LOOP * RATE):
        write_image(folder / "loop" / f"{frame}.jpg", table.shoot(props, frame / RATE))
    for frame in range(round(minutes * 60 * RATE)):
        (folder / "frames" / f"{frame}.jpg").symlink_to(folder / "loop" / f"{frame % (LOOP * RATE)}.jpg")


def megabytes(pid: object) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def record(minutes: float) -> None:
    activity = Activity()
    ticks = defaultdict(list)
    memory = {}
    activity.start(perform(activity, record=True))
    while True:
        activity.needs_redraw = False
        began = time.perf_counter()
        if not activity.step():
            break
        spent = time.perf_counter() - began
        if activity.view.recording and activity.needs_redraw:  # ticks with no new pose cost next to nothing
            stretch = int(float(activity.view.title.split()[1]) // 10)
            ticks[stretch].append(1000 * spent)
            if stretch not in memory:
                child = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()[0]
                memory[stretch] = megabytes("self"), megabytes(child)
        time.sleep(TICK)
    print("from second\tmedian ms\t95th percentile ms\tBlender MB\tcapture MB")
    for stretch in sorted({1, len(ticks) // 2, round(minutes * 6) - 1} & set(ticks)):
        figures = *np.percentile(ticks[stretch], (50, 95)), *memory[stretch]
        print(10 * stretch, *(f"{figure:.2f}" for figure in figures), sep="\t")


def key_one_by_one(frames: int) -> float:
    """Milliseconds a tick, once the curves hold a whole take."""
    puppets = bpy.context.scene.video_puppetry.cast.objects
    began = time.perf_counter()
    for frame in range(frames, frames + 30):
        for obj in puppets:
            for path in ("location", "rotation_euler", "scale"):
                obj.keyframe_insert(path, frame=frame)
    return 1000 * (time.perf_counter() - began) / 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as name:
        film(Path(name), minutes)
        bpy.ops.video_puppetry.add_from_files(directory=str(Path(name, "puppets")))
        settings = bpy.context.scene.video_puppetry
        settings.source = "SEQUENCE"
        settings.sequence = str(Path(name, "frames"))
        settings.sequence_rate = RATE
        record(minutes)
    take = Take.unpack(settings.takes[0].samples)
    journals.discard(settings.takes[0].id)
    print(f"{len(take.tracks)} puppets; {len(take.times)} of {round(minutes * 60 * RATE)} frames recorded")
    print(f"keyframe_insert: {key_one_by_one(bpy.context.scene.frame_end):.2f} ms a tick")


if __name__ == "__main__":
    puppetry.register()
    try:
        main()
    finally:
        puppetry.unregister()
