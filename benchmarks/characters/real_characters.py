"""Real skinned characters for the benchmarks, with their limbs named apart from the product's own map."""

from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector


class Limbs(NamedTuple):
    """The bones at the three joints of a leg and of an arm. `{}` stands for a side."""

    sides: tuple[str, str]  # the figure's left, and then its right
    leg: tuple[str, str, str]
    arm: tuple[str, str, str]  # with no hand, the last is empty


LIMBS = {
    "cesiumman": Limbs(("L", "R"), ("leg_joint_{}_1", "leg_joint_{}_2", "leg_joint_{}_3"), ("", "", "")),
    # Its names are as seen from the front.
    "godot_player": Limbs(("r", "l"), ("{}-thigh", "{}-leg", "{}-foot"), ("{}-arm", "{}-forearm", "")),
    "kaykit_knight": Limbs(
        ("l", "r"), ("upperleg.{}", "lowerleg.{}", "foot.{}"), ("upperarm.{}", "lowerarm.{}", "wrist.{}")
    ),
    "kenney": Limbs(("Left", "Right"), ("{}UpLeg", "{}Leg", "{}Foot"), ("{}Arm", "{}ForeArm", "{}Hand")),
    "m2m_male": Limbs(
        ("l", "r"), ("thigh_{}", "calf_{}", "foot_{}"), ("upperarm_{}", "lowerarm_{}", "hand_{}")
    ),
    "mannequiny": Limbs(
        ("l", "r"), ("thigh.{}", "calf.{}", "foot.{}"), ("upperarm.{}", "lowerarm.{}", "hand.{}")
    ),
    "robot": Limbs(("L", "R"), ("UpperLeg.{}", "LowerLeg.{}", "Foot.{}"), ("UpperArm.{}", "LowerArm.{}", "")),
    "rocketbox": Limbs(
        ("L", "R"),
        ("Bip01 {} Thigh", "Bip01 {} Calf", "Bip01 {} Foot"),
        ("Bip01 {} UpperArm", "Bip01 {} Forearm", "Bip01 {} Hand"),
    ),
}
_CESIUM_ARMS = (
    ["Skeleton_arm_joint_L__4_", "Skeleton_arm_joint_L__3_", "Skeleton_arm_joint_L__2_"],
    ["Skeleton_arm_joint_R", "Skeleton_arm_joint_R__2_", "Skeleton_arm_joint_R__3_"],
)


def load(path: Path) -> bpy.types.Object:
    """Import a character as a user would, with any animation that it has, and return its armature."""
    before = set(bpy.data.objects)
    importer = bpy.ops.import_scene.gltf if path.suffix == ".glb" else bpy.ops.import_scene.fbx
    importer(filepath=str(path))
    return next(obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE")


def limb_bones(name: str) -> list[list[str]]:
    """Return the bones of the left leg, the right leg, the left arm and the right arm, by a file's stem."""
    sides, leg, arm = LIMBS[name]
    limbs = [[bone.format(side) for bone in limb] for limb in (leg, arm) for side in sides]
    return [*limbs[:2], *_CESIUM_ARMS] if name == "cesiumman" else limbs


def limb_places(rig: bpy.types.Object, limbs: list[list[str]]) -> np.ndarray:
    """Return the (4, 3, 3) places of the limbs' joints in the world, on the present frame."""
    bones = rig.pose.bones

    def place(name: str, middle: str) -> Vector:
        if name:
            return bones[name].head
        # With no hand, the wrist is where the middle finger starts, or else along the forearm.
        palms = [child for child in bones[middle].children if child.name.startswith("Palm2")]
        return palms[0].head if palms else bones[middle].tail

    return np.array([[rig.matrix_world @ place(name, limb[1]) for name in limb] for limb in limbs])
