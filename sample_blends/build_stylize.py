"""Remake stylize.blend: the same punches and kick, as made and as stylized.

python3 dev.py run sample_blends/build_stylize.py
"""

import math
from pathlib import Path

import bpy
import numpy as np
from human import Curve, bump, clip_of

import puppetry
from puppetry.cli.blender import leave_blender
from puppetry.video_puppetry.mocap.clip import Clip
from puppetry.video_puppetry.scene.armatures import add_armature


def total(rest: float, *bumps: tuple[float, float, float]) -> Curve:
    return lambda t: rest + sum(bump(*one)(t) for one in bumps)


def combination() -> Clip:
    """Jab, cross, duck and kick, at the even pace of a cautious performer."""
    jab, cross, duck, kick = (0.8, 0.5), (1.7, 0.5), (2.8, 0.6), (4.1, 0.7)
    crouch = total(0.25, (*duck, 0.7))
    return clip_of(
        5.2,
        height=lambda t: 5 + 86 * np.cos(crouch(t)),
        Spine=total(0.1, (*jab, 0.12), (*cross, 0.22), (*duck, 0.5), (*kick, -0.45)),
        LeftArm=total(-0.5, (*jab, -1.2)),
        LeftForeArm=total(-2.0, (*jab, 1.9)),
        RightArm=total(-0.3, (*cross, -1.5), (*kick, 0.9)),
        RightForeArm=total(-2.2, (*cross, 2.1), (*kick, 1.0)),
        LeftUpLeg=lambda t: -crouch(t),
        LeftLeg=lambda t: 2 * crouch(t),
        LeftFoot=lambda t: -crouch(t),
        RightUpLeg=lambda t: bump(*kick, -1.45)(t) - crouch(t),
        RightLeg=lambda t: 2 * crouch(t) + total(0, (3.85, 0.4, 1.0), (4.1, 0.3, -0.6), (4.4, 0.35, 0.8))(t),
        RightFoot=lambda t: bump(*kick, 0.7)(t) - crouch(t),
    )


def material(color: tuple[float, ...]) -> bpy.types.Material:
    made = bpy.data.materials.new("Paint")
    made.use_nodes, made.diffuse_color = True, (*color, 1)
    next(n for n in made.node_tree.nodes if n.type == "BSDF_PRINCIPLED").inputs[0].default_value = (*color, 1)
    return made


def flesh(rig: bpy.types.Object, color: tuple[float, ...]) -> None:
    """An egg on each bone."""
    paint = material(color)
    for bone in rig.data.bones:
        bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=10, location=(0, -bone.length / 2, 0))
        egg, width = (
            bpy.context.object,
            {"hips": 0.13, "spine": 0.15, "head": 0.11}.get(bone.name.lower(), 0.055),
        )
        egg.name, egg.scale = f"{rig.name} {bone.name}", (width, max(0.58 * bone.length, width), width)
        egg.parent, egg.parent_type, egg.parent_bone = rig, "BONE", bone.name
        egg.data.materials.append(paint)
        egg.data.shade_smooth()
    bpy.context.view_layer.objects.active = rig


def set_stage(scene: bpy.types.Scene) -> None:
    bpy.ops.object.camera_add(location=(0.3, -7.5, 1.1), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0.3, -0.4))
    bpy.context.object.data.energy = 2
    bpy.ops.mesh.primitive_plane_add(size=60)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color, scene.render.engine, scene.cycles.samples = (0.4, 0.5, 0.65), "CYCLES", 16
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 960, 540


def build() -> None:
    scene = bpy.context.scene
    set_stage(scene)
    for name, x, color in (("Before", -1.4, (0.04, 0.06, 0.14)), ("After", 1.0, (0.9, 0.3, 0.08))):
        bpy.ops.object.text_add(location=(x - 0.4, 0, 2.1), rotation=(math.pi / 2, 0, 0))
        bpy.context.object.data.body, bpy.context.object.data.size = name, 0.35
        bpy.context.object.data.materials.append(material(color))
        rig = add_armature(bpy.context, name, combination(), every_sample=False)
        rig.location.x, rig.rotation_euler.z = x, 1.2
        flesh(rig, color)
    bpy.ops.video_puppetry.stylize()
    settings = bpy.context.object.video_puppetry_mocap
    settings.slow_in, settings.slow_out, settings.cartoon, scene.frame_end = 0.9, 1, 1.5, 125


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    puppetry.register()
    build()
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(
        filepath=str(Path(__file__).resolve().with_name("stylize.blend")), compress=True
    )
    leave_blender(0)
