"""What a user does to bring a drawing to life."""

import bpy
import driver
from driver import (
    HERE,
    call,
    drag,
    drag_on_picture,
    idle,
    key,
    module,
    ops,
    pause,
    press,
    screenshot,
    seen,
    until,
)


def rig():
    return bpy.data.objects["kid Skeleton"]


def joint(bone, end="head"):
    return complex(*(rig().matrix_world @ getattr(rig().pose.bones[bone], end)).xz)


def on_picture(bone, offset=0j, end="head_local"):
    art = module("video_puppetry.blender.puppets.skins").placed_art(bpy.data.objects["kid"])
    place = complex(*getattr(rig().data.bones[bone], end).xz) + offset
    return module("vision.bending.preview").SkeletonPreview(art.pixels, 960).fractions(art.pixel(place))


def moved(before, bone, end="head"):
    change = joint(bone, end) - before
    return [change.real, change.imag]


def bring_to_life():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    call(ops.add_from_files, directory=str(HERE), files=[{"name": "kid.png"}])
    call(ops.set_up_stage)
    press(ops.add_skeleton)
    yield from until(driver.has_picture)
    elbow = joint("Forearm.L")
    yield from drag_on_picture([on_picture("Forearm.L"), on_picture("Forearm.L", 0.1 - 0.06j)])
    yield from drag_on_picture(
        [on_picture("Head", offset, "tail_local") for offset in (0.2 - 0.1j, 0.45, 0.55 - 0.35j)]
    )
    yield from screenshot("skeleton")
    key("ESC")
    yield from idle()
    seen["elbow"] = moved(elbow, "Forearm.L")
    seen["chain"] = "Chain 1.001" in rig().data.bones

    driver.show_only("cast", "skeleton", "limbs")
    press(ops.pose_puppet)
    yield from pause(0.5)
    hand = joint("Hand.L")
    yield from drag(hand, hand - 0.2 + 0.6j)
    yield from screenshot("posing")
    key("ESC")
    yield from idle()
    seen["hand"] = moved(hand, "Hand.L")

    with driver.in_viewport():
        bpy.ops.object.mode_set(mode="POSE")
        for bone in rig().pose.bones:
            (bone if hasattr(bone, "select") else bone.bone).select = bone.name == "Foot.L"
    foot = joint("Foot.L", "tail")
    yield from driver.grab(foot, foot + 0.3 + 0.3j)
    seen["foot"] = moved(foot, "Foot.L", "tail")
    bone = rig().pose.bones["Foot.L"]
    seen["is_plain_pose"] = bone.location.length + abs(bone.head.y) < 1e-4
    with driver.in_viewport():
        bpy.ops.object.mode_set(mode="OBJECT")

    call(ops.import_mocap, directory=str(HERE), files=[{"name": "walk.bvh"}])
    bpy.context.view_layer.objects.active.video_puppetry_mocap.target = bpy.data.objects["kid"]
    press(ops.retarget)
    yield from idle()
    bpy.context.scene.frame_set(34)
    seen["travel"] = joint("Hips").real
    yield from screenshot("walking")
    seen["undone"] = []
    while "kid Skeleton" in bpy.data.objects and len(seen["undone"]) < 9:
        key("Z", ctrl=True)
        yield from pause(0.7)
        seen["undone"].append(len(bpy.data.objects["kid"].data.polygons))
