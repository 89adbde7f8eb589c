"""CPU seconds for a 1 s punch-in on the pads, with 300 bones, 200 poses and a minute of film.

python3 dev.py run benchmarks/punch_in.py

Every pose moves every bone, and the first take goes through them all.
"""

import contextlib
import time

import bpy
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.operators.recording.pads_and_link import PadsAndLink
from puppetry.video_puppetry.blender import baking
from puppetry.video_puppetry.blender.core.actions import curves_in, new_action, write_keys
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.core.performance_strip import baked_strip
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.pads import characters
from puppetry.video_puppetry.blender.rigs.armatures import add_bone, edit_bones, new_armature
from puppetry.video_puppetry.curves.keys import Keys
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

BONES = 300
POSES = 200
random = np.random.default_rng(0)


def add_character() -> bpy.types.Object:
    rig = new_armature(bpy.context, "Kim")
    with edit_bones(rig) as bones:
        for at in range(BONES):
            add_bone(bones, f"{at}", np.array([0, 0, at]), np.array([0, 0, at + 1]), f"{at // 2}")
    bpy.ops.video_puppetry.add_character()
    for at in range(POSES):
        for bone in rig.pose.bones:
            bone.rotation_quaternion = (1, *random.normal(0, 0.3, 3))
            bone.location = random.normal(0, 0.1, 3)
        characters.add_pose(rig, f"{at}", characters.current_pose(rig, is_face=False), is_face=False)
    return rig


def record(rig: bpy.types.Object, seconds: int, start: float) -> None:
    """Store a take that blends on from one pose to the next, three at a time, and bake."""
    key = rig.video_puppetry_character.id
    samples = []
    for at in np.arange(60 * seconds + 1) / 60:
        weights = np.maximum(1.5 - np.abs(np.arange(POSES) - at * POSES / 60), 0)
        posed = {f"body: {pose}": weights[pose] / weights.sum() for pose in np.flatnonzero(weights)}
        samples.append(TrackedFrame(at, {}, {key: {"body": 1, **posed}}))
    scene = bpy.context.scene
    takes.add_take(scene, new_id(), Take.of((0, 0), samples), {key: rig.name}, Plan(start=start))
    baking.bake(scene)


def punch_in(rig: bpy.types.Object, start: float) -> None:
    """Do all that Record does but wait for the performer."""
    with contextlib.ExitStack() as stack:
        PadsAndLink(bpy.context.scene, stack, has_pads=True).cue(bpy.context.scene, Plan(start=start))
    record(rig, 1, start)


def write_bare_keys(rig: bpy.types.Object, _start: float) -> None:
    """Make the curves of the baked action again from ready numbers, which is the least that a rebake does."""
    curves = curves_in(baked_strip(rig)[1].action)
    copy = new_action("Copy", rig)
    frames = np.arange(len(curves[0].keyframe_points))
    write_keys(copy, {(curve.data_path, curve.array_index): Keys(frames, np.sin(frames)) for curve in curves})
    bpy.data.actions.remove(copy)


def main() -> None:
    rig = add_character()
    record(rig, 60, 0)
    for title, work in (("punch-in", punch_in), ("only writing as many keys", write_bare_keys)):
        spent = []
        for start in (10, 20, 30, 40, 50):
            began = time.process_time()
            work(rig, start)
            spent.append(time.process_time() - began)
        print(f"{title}\tmedian {np.median(spent):.2f}\tworst {max(spent):.2f}")


if __name__ == "__main__":
    puppetry.register()
    main()
    leave_blender(0)
