"""Seconds to bake 60 s of 8 puppets again after a change that alters every key.

    python3 dev.py run benchmarks/baking.py

The takes are made by numbers. The peer keys the same channels of the same puppets with keyframe_insert.
"""

import time
from collections.abc import Callable

import bpy
import numpy as np

import puppetry
from puppetry.video_puppetry.blender.baking import bake
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.film.effect_properties import values_of
from puppetry.video_puppetry.blender.puppets.cutouts import add_cutout
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import POSE, Take
from puppetry.vision.builder.build import build
from puppetry.vision.sample import artwork

SECONDS = 60
PUPPETS = 8


def add_film(scene: bpy.types.Scene, puppets: int = PUPPETS) -> list[bpy.types.Object]:
    drawing = build(artwork.snail())
    random = np.random.default_rng(0)
    objects = [add_cutout(scene, "snail", drawing) for _ in range(puppets)]
    times = np.arange(30 * SECONDS) / 30
    tracks = {}
    for layer, obj in enumerate(objects):
        track = tracks[obj.video_puppetry.id] = np.zeros(len(times), POSE)
        waves = np.sin(random.uniform(0.5, 3, (4, 1)) * times) + random.normal(0, 0.001, (4, len(times)))
        track["state"] = 1
        track["layer"] = layer
        track["gain"] = (0.5 + 0.05 * waves[0]) * np.exp(0.4j * waves[1])
        track["shift"] = 540 + 400 * waves[2] + 1j * (280 + 200 * waves[3])
    takes.add_take(scene, new_id(), Take((1280, 720), times, tracks), dict.fromkeys(tracks, "snail"), Plan())
    return objects


def add_effects(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> None:
    for kind, single, listed in (
        ("Shadows", "sun", True),
        ("Rain", "cloud", False),
        ("Snow", "", False),
        ("Horizon", "", True),
    ):
        bpy.ops.video_puppetry.add_effect(kind=kind)
        values = values_of(scene.video_puppetry.effects[-1])
        if single:
            setattr(values, single, objects[0])
        for obj in objects[1:] if listed else ():
            values.add_characters = obj


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def report(label: str, scene: bpy.types.Scene) -> None:
    spent = []
    for rate in (24, 25) * 3:
        scene.render.fps = rate
        spent.append(seconds_for(lambda: (bake(scene), bpy.context.view_layer.update())))
    print(f"{label}\t{np.median(spent[1:]):.3f}\t{max(spent[1:]):.3f}")


def key_one_by_one(objects: list[bpy.types.Object]) -> None:
    for obj in objects:
        obj.animation_data_clear()
        for frame in range(24 * SECONDS):
            for path, index in (("location", -1), ("rotation_euler", 1), ("scale", 0), ("scale", 2)):
                obj.keyframe_insert(path, index=index, frame=frame)


def main() -> None:
    scene = bpy.context.scene
    scene.video_puppetry.auto_bake = False
    objects = add_film(scene)
    print("case\tmedian\tworst")
    report("plain", scene)
    scene.video_puppetry.tolerance = 0.5
    for obj in objects:
        obj.video_puppetry.smoothing = 0.05
    report("smoothed and reduced", scene)
    add_effects(scene, objects)
    report("also shadows, rain, snow and horizon", scene)
    print(f"keyframe_insert\t{seconds_for(lambda: key_one_by_one(objects)):.3f}")


if __name__ == "__main__":
    puppetry.register()
    try:
        main()
    finally:
        puppetry.unregister()
