"""Remake texture.blend: a walk with two keys a step, beside the same keys textured from a jaunty walk."""

import math

import bpy
import numpy as np
from studio import BLUE, ORANGE, label, performer, remake, set_stage

from puppetry.video_puppetry.blender.core.actions import fcurves_of
from puppetry.video_puppetry.mocap.mannequin import keyed_motion, pose
from puppetry.video_puppetry.search.starter import WALK, gait

_JAUNTY = (
    pose("legL 28 kneeL 2 toeL -14 legR -14 kneeR 14 toeR 22 armL -28 armR 30 elbowR 55 nod -8 wrist -15"),
    pose(
        "legL 27 kneeL 26 legR -8 kneeR 45 toeR 35 armL -18 armR 26 elbowR 22 nod 20 bend 9 twist 16 wrist 22"
    ),
    pose("legL 12 kneeL 20 legR 12 kneeR 70 toeR 18 elbow 12 nod 4 lean 6 sway -4 out 10"),
    pose("legL -3 kneeL 2 legR 34 kneeR 58 armL 14 armR -12 elbowL 30 nod -16 bend -6 wrist -20"),
    pose("legL -11 kneeL 4 toeL 10 legR 36 kneeR 14 armL 26 armR -24 elbowL 62 nod -4 twist 4 out 6"),
)
_STEP = 14  # frames
_STEPS = 8  # in the whole walk


def build(scene: bpy.types.Scene) -> None:
    set_stage(scene, 9)
    jaunty = keyed_motion(gait(_JAUNTY, 0.56, 12), 24)
    source = performer("Performer", jaunty, 1 + 24 * jaunty.times, BLUE)
    frames = np.arange(0, _STEP * _STEPS + 1, _STEP // 2)
    keys = keyed_motion(gait(WALK, _STEP / 24, _STEPS), 24).sampled(frames / 24)
    for name, x, color in (("Keyed", -2.3, BLUE), ("Textured", 0.3, ORANGE)):
        label(name, x + 1, color)
        rig = performer(name, keys, 1 + frames, color)
        rig.location = (x, 2.8, 0)
        rig.rotation_euler.z = math.radians(25)
        for curve in fcurves_of(rig):
            for key in curve.keyframe_points:
                key.interpolation = "BEZIER"
            curve.update()
    source.select_set(True)
    bpy.context.view_layer.update()
    bpy.ops.video_puppetry.texture_from_selected()
    for obj in (source, *source.children):
        obj.hide_set(True)
        obj.hide_render = True
    scene.frame_end = 1 + int(frames[-1])


if __name__ == "__main__":
    remake("texture.blend", build)
