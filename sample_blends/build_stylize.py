"""Remake stylize.blend: the same punches and kick, as made and as stylized."""

import bpy
from studio import BLUE, ORANGE, label, performer, remake, set_stage

from puppetry.video_puppetry.mocap.mannequin import keyed_motion, other_side, pose

GUARD = pose("leg 14 knee 26 spread 6 arm 30 elbow 115 bend 8")
CROSS = pose("armR 98 outR 25 elbowR 0 twist 35 look -30 bend 14", GUARD)
# Jab, cross, duck and kick, at the even pace of a cautious performer.
COMBINATION = (
    (0, GUARD),
    (0.3, GUARD),
    (0.8, other_side(CROSS)),
    (1.25, GUARD),
    (1.7, CROSS),
    (2.2, GUARD),
    (2.8, pose("leg 75 knee 90 tip 25 bend 25 arm 50", GUARD)),
    (3.4, GUARD),
    (3.8, pose("legR 80 kneeR 105 toeR 30", GUARD)),
    (4.1, pose("legL 0 legR 90 kneeR 6 toeR 25 tip -12 bend 0 armR -10", GUARD)),
    (4.45, pose("legR 70 kneeR 95 toeR 30", GUARD)),
    (4.9, GUARD),
    (5.2, GUARD),
)


def build(scene: bpy.types.Scene) -> None:
    set_stage(scene)
    clip = keyed_motion(COMBINATION, 24)
    for name, x, color in (("Before", -1.4, BLUE), ("After", 1.0, ORANGE)):
        label(name, x, color)
        rig = performer(name, clip, 1 + 24 * clip.times, color)
        rig.location.x = x
        rig.rotation_euler.z = 1.2
    bpy.context.view_layer.update()
    bpy.ops.video_puppetry.stylize()
    settings = bpy.context.object.video_puppetry_mocap
    settings.slow_in = 0.9
    settings.slow_out = 1
    settings.cartoon = 1.5
    scene.frame_end = 125


if __name__ == "__main__":
    remake("stylize.blend", build)
