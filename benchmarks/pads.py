"""Milliseconds for a tick with five characters of 65 bones and 40 poses, beside Blender's blending.

python3 dev.py run benchmarks/pads.py
"""

import contextlib
import socket
import time
from collections.abc import Callable

import bpy
import numpy as np

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.operators.recording.pads_and_link import PadsAndLink
from puppetry.video_puppetry.blender.pads.characters import pad_map_of
from puppetry.video_puppetry.blender.rigs.armatures import add_bone, edit_bones, new_armature
from puppetry.video_puppetry.live.messages import Phase, Status
from puppetry.video_puppetry.pads.pad_map import Pad
from puppetry.video_puppetry.pads.response import Response
from puppetry.video_puppetry.pads.weight_control import PerformerInput, WeightController
from puppetry.video_puppetry.takes.plan import Plan

random = np.random.default_rng(0)


def add_character(name: str) -> bpy.types.Object:
    rig = new_armature(bpy.context, name)
    with edit_bones(rig) as bones:
        for at in range(65):
            add_bone(
                bones,
                "head" if at == 64 else f"{at}",
                np.array([0, 0, at]),
                np.array([0, 0, at + 1]),
                f"{at // 2}",
            )
    bpy.ops.video_puppetry.add_character()
    for at in range(40):
        for bone in rig.pose.bones:
            bone.rotation_quaternion = (1, *random.normal(0, 0.3, 3))
            bone.location = random.normal(0, 0.1, 3)
        bpy.ops.video_puppetry.add_pose(name=f"{at}")
        rig.video_puppetry_character.bin.poses[-1].place = random.uniform(-2, 2, 3)
    return rig


def report(title: str, tick: Callable[[float], None], before: Callable[[], None] = lambda: None) -> None:
    spent = []
    for index in range(600):
        before()
        began = time.perf_counter()
        tick(index / 60)
        spent.append(1000 * (time.perf_counter() - began))
    print(f"{title}\tmedian {np.median(spent):.2f}\t95th percentile {np.percentile(spent, 95):.2f}")


def main(stack: contextlib.ExitStack) -> None:
    scene = bpy.context.scene
    rigs = [add_character(name) for name in "abcde"]
    link = scene.video_puppetry_link
    door = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    link.listens = True
    link.port = 47401
    pads_and_link = PadsAndLink(scene, stack, has_pads=True)
    pad_map = pad_map_of(scene)
    pads_and_link.cue(scene, Plan())
    hands = [WeightController(pad_map, Response()) for _ in rigs]

    def tick(at: float) -> None:
        """All five are performed at once, which is more than one hand can do."""
        weights = {}
        for column, hand in enumerate(hands):
            vector = np.sin(np.array([0.9, 1.3, 2.1]) * at) * (1.5, 1.5, 1)
            weights |= hand.step(
                at,
                PerformerInput(pad_map.point(Pad(column, 0), vector), head=(0.2, 0.1, 0)),
                pads_and_link.playing(scene),
            )
        pads_and_link.step(scene, Status(Phase.REHEARSING), weights)

    def flood() -> None:
        for _ in range(1000):
            door.sendto(b"VP\1" + bytes(60), ("127.0.0.1", link.port))

    report("pose pads", tick)
    report("with 1,000 bad packets a tick", tick, flood)
    for bone in rigs[0].pose.bones:
        for path in ("location", "rotation_quaternion"):
            bone.keyframe_insert(path)
    pose = rigs[0].animation_data.action

    def blend(_at: float) -> None:
        for rig in rigs:
            rig.pose.apply_pose_from_action(pose)
            rig.pose.blend_pose_from_action(pose, blend_factor=0.5)

    report("Blender's own two-pose blend", blend)


if __name__ == "__main__":
    puppetry.register()
    with contextlib.ExitStack() as opened:
        main(opened)
    leave_blender(0)
