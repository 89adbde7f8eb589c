"""Characters for the mocap tests, and measures of their motion."""

import itertools

import bpy
import numpy as np

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.rigs import skeletons
from puppetry.video_puppetry.blender.rigs.sampling import sample
from puppetry.video_puppetry.mocap import feet


def mixamo():
    """Y up in centimetres under a turned and scaled object, as from FBX. An A-pose, with odd rolls."""
    bones = [
        ("Hips", "", 0, 100, 0),
        ("Spine", "Hips", 0, 110, 0),
        ("Spine1", "Spine", 0, 122, 0),
        ("Spine2", "Spine1", 0, 135, 0),
    ]
    bones += [("Neck", "Spine2", 0, 150, 0), ("Head", "Neck", 0, 160, 0)]
    arm = (
        ("Shoulder", 6, 145, 0),
        ("Arm", 19, 143, 0),
        ("ForeArm", 39, 123, -1),
        ("Hand", 58, 104, 0),
        ("HandIndex1", 64, 98, 0),
    )
    leg = ("UpLeg", 9, 94, 0), ("Leg", 10, 53, 1), ("Foot", 11, 9, -2), ("ToeBase", 11, 0, 11)
    for (side, sign), (base, limb) in itertools.product(
        (("Left", 1), ("Right", -1)), (("Spine2", arm), ("Hips", leg))
    ):
        for part, x, y, z in limb:
            bones.append((side + part, base if part == limb[0][0] else bones[-1][0], sign * x, y, z))
    bpy.ops.object.armature_add(enter_editmode=True, rotation=(np.pi / 2, 0, 0))
    obj = bpy.context.object
    edited = obj.data.edit_bones
    edited.remove(edited[0])
    for index, (name, parent, *head) in enumerate(bones):
        bone = edited.new(f"mixamorig:{name}")
        bone.head = head
        bone.tail = next((one[2:] for one in bones if one[1] == name), np.add(head, (0, 5, 3)))
        bone.parent = edited.get(f"mixamorig:{parent}")
        bone.roll = index
    bpy.ops.object.mode_set(mode="OBJECT")
    obj.scale = 0.01, 0.01, 0.01
    obj.pose.bones["mixamorig:LeftArm"].rotation_mode = "ZXY"
    obj.pose.bones["mixamorig:LeftUpLeg"].rotation_mode = "AXIS_ANGLE"
    bpy.context.view_layer.update()
    return obj


def generate_rigify(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.data.libraries.write(str(path), {bpy.data.objects["rig"]})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.preferences.addon_disable(module="rigify")
    return path


def rigify(rigify_file, kind="ik"):
    with bpy.data.libraries.load(str(rigify_file)) as (_, loaded):
        loaded.objects = ["rig"]
    (rig,) = loaded.objects
    bpy.context.scene.collection.objects.link(rig)
    for limb, side in itertools.product(("thigh", "upper_arm"), "LR"):
        switches = rig.pose.bones[f"{limb}_parent.{side}"]
        switches["IK_FK"] = float("fk" in kind)
        switches["pole_vector"] = "poles" in kind
    rig.update_tag()
    bpy.context.view_layer.update()
    return rig


def retarget(source, target, **options):
    bpy.context.view_layer.objects.active = source
    for name, value in {"target": target, "lock_feet": False, **options}.items():
        setattr(source.video_puppetry_mocap, name, value)
    bpy.ops.video_puppetry.retarget()


def limbs(obj, frames):
    """(frames, legs and arms, 3 joints, xyz) in the world."""
    return (
        finish(sample(bpy.context.scene, obj, skeletons.recognised_bones(obj)[3:], np.array(frames)))
        .in_world[..., :3, 3]
        .reshape(-1, 4, 3, 3)
    )


def degrees_apart(one, other):
    ways = [feet.unit(np.diff(joints, axis=2)) for joints in (one, other)]
    return np.degrees(np.arccos(np.clip((ways[0] * ways[1]).sum(-1), -1, 1))).mean()


def slides(source, target):
    """Metres that an ankle wanders in each contact, which is where the source's is low and slow."""
    for side in (0, 1):
        ankle = source[:, side, 2]
        leg = np.linalg.norm(np.diff(source[0, side], axis=0), axis=1).sum() / 0.85
        is_down = (np.linalg.norm(np.gradient(ankle, axis=0), axis=1) * 24 < 0.2 * leg) & (
            ankle[:, 2] < ankle[:, 2].min() + 0.05 * leg
        )
        for down, run in itertools.groupby(range(len(ankle)), is_down.__getitem__):
            if down and len(frames := list(run)) > 2:
                yield np.linalg.norm(np.ptp(target[frames, side, 2], axis=0))
