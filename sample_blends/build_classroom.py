"""Remake classroom.blend: three pupils with bins, faces and a performance that was played on the pads."""

import itertools
import math

import bpy
import numpy as np
from mathutils import Matrix, Vector
from studio import BLUE, ORANGE, paint, remake, set_stage

from puppetry.common.arrays import Array
from puppetry.video_puppetry.blender.core.ids import new_id
from puppetry.video_puppetry.blender.film import takes
from puppetry.video_puppetry.blender.pads.characters import pad_map_of
from puppetry.video_puppetry.blender.rigs.armatures import bone_poses, select_only
from puppetry.video_puppetry.blender.rigs.mannequin import BEECH, add_mannequin
from puppetry.video_puppetry.mocap.mannequin import Pose, keyed_motion, other_side, pose
from puppetry.video_puppetry.pads.pad_map import Pad, place_of
from puppetry.video_puppetry.pads.response import Response
from puppetry.video_puppetry.pads.weight_control import PerformerInput, WeightController
from puppetry.video_puppetry.takes.plan import Plan
from puppetry.video_puppetry.takes.take import Take
from puppetry.vision.records import TrackedFrame

ops = bpy.ops.video_puppetry
SEATED = pose("leg 88 knee 88 spread 5 arm 28 out 8 elbow 68 roll -22 bend 6")
_POINT = pose("outR 75 armR 15 elbowR 5 twist -15 look -45 lean 6", SEATED)
_WHISPER = pose("lean -22 look -55 armL 60 elbowL 125 rollL -35", SEATED)
BINS = {
    "Keen": (
        ("Listen", "center", pose("bend 16 nod -14 arm 42 elbow 66 roll -45", SEATED)),
        ("Hand Up", "up", pose("outR 80 rollR 90 elbowR 95 nod -8 bend 0", SEATED)),
        ("Me, Me!", "up-up", pose("outR 160 rollR 90 elbowR 8 armR 5 lean 14 nod -16 bend -6", SEATED)),
        ("Write", "down", pose("bend 30 nod 28 arm 55 out 20 elbow 80 roll -55", SEATED)),
        ("Point Left", "left", _POINT),
        ("Point Right", "right", other_side(_POINT)),
    ),
    "Bored": (
        ("Sit Back", "center", pose("bend -14 nod 10 tilt 12 arm 14 elbow 98 roll -68", SEATED)),
        ("Shrug", "up", pose("bend -4 tilt -14 arm 8 out 24 elbow 105 roll 48 wrist -30", SEATED)),
        ("Doze", "down", pose("bend 52 nod 30 tilt 30 arm 100 out 25 elbow 100 roll -70", SEATED)),
        ("Whisper Left", "left", _WHISPER),
        ("Whisper Right", "right", other_side(_WHISPER)),
    ),
}
# Each pass is a take: a pad, then seconds with the hand's place and the keys that are held.
PASSES = (
    (
        Pad(0, 0),
        (0.4, "down", ""),
        (2.4, "center", "S"),
        (3.2, "up", "SD"),
        (4.4, "up-up", "AD"),
        (7, "right", "D"),
        (8.6, "center", "A"),
        (10.5, "", ""),
    ),
    (
        Pad(1, 1),
        (0.8, "center", ""),
        (2.4, "down", "G"),
        (7.6, "center", "S"),
        (8.6, "up", "FD"),
        (10.6, "", ""),
    ),
    (
        Pad(2, 1),
        (1.2, "center", "F"),
        (4.6, "left", "D"),
        (6.8, "center", "A"),
        (9, "up", "A"),
        (10.8, "", ""),
    ),
)


def face_points(
    smile: float = 0, brows: float = 0, mouth: float = 0, scowl: float = 0, blink: float = 0
) -> Array:
    """(5 features, 16, 3) on the head's surface: two eyes, two brows and a mouth."""
    ring = np.exp(2j * np.pi * np.arange(16) / 16)
    x = ring.real
    y = ring.imag
    shapes = []
    for side in (1, -1):
        shapes.append((side * 0.03 + 0.009 * x, 1.685 + 0.014 * (1 - 0.9 * blink) * y))
        shapes.append(
            (side * 0.031 + 0.016 * x, 1.713 + 0.003 * y + 0.012 * brows + scowl * (0.007 * side * x - 0.005))
        )
    bend = 0.016 * (smile - 0.6 * scowl) * (x**2 - 0.5)
    shapes.append(((0.022 + 0.008 * smile - 0.004 * mouth) * x, 1.622 + (0.003 + 0.014 * mouth) * y + bend))
    across, up = np.moveaxis(np.array(shapes), 1, 0)
    radius = np.interp(up, (1.59, 1.63, 1.7, 1.74), (0.062, 0.0755, 0.085, 0.075))
    return np.dstack([across, -1.15 * np.sqrt(radius**2 - across**2) - 0.002, up])


def add_face(rig: bpy.types.Object) -> None:
    face = bpy.data.objects.new(f"{rig.name} Face", bpy.data.meshes.new(f"{rig.name} Face"))
    bpy.context.collection.objects.link(face)
    face.data.from_pydata(face_points().reshape(-1, 3).tolist(), [], np.arange(80).reshape(5, 16).tolist())
    paint(face, (0.01, 0.008, 0.006))
    face.parent = rig
    face.modifiers.new("Armature", "ARMATURE").object = rig
    face.vertex_groups.new(name="Head").add(range(80), 1, "REPLACE")
    face.shape_key_add(name="Basis")
    for name, part in (
        ("Smile", "smile"),
        ("Surprise", "brows"),
        ("Talk", "mouth"),
        ("Frown", "scowl"),
        ("Blink", "blink"),
    ):
        key = face.shape_key_add(name=name)
        key.data.foreach_set("co", face_points(**{part: 1}).ravel())
        key.value = 0


def put_in(rig: bpy.types.Object, turns: Pose) -> None:
    clip = keyed_motion([(0, turns), (0.1, turns)])
    placed = rig.matrix_world.copy()
    rig.matrix_world = Matrix()
    for bone, rotations, moves in bone_poses(rig, [joint.name for joint in clip.joints], clip):
        bone.rotation_quaternion = np.roll(rotations[0], 1)
        bone.location = bone.location if moves is None else moves[0]
    rig.matrix_world = placed


def block(name: str, place: Vector, size: tuple[float, ...], color: tuple[float, ...]) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.name = name
    bpy.context.object.scale = size
    paint(bpy.context.object, color)


def add_pupil(name: str, x: float, color: tuple[float, ...]) -> None:
    block("Seat", Vector((x, 0.02, 0.215)), (0.42, 0.4, 0.43), (0.2, 0.12, 0.07))
    block("Desk", Vector((x, -0.5, 0.72)), (0.85, 0.5, 0.04), (0.55, 0.4, 0.25))
    for side in (-0.4, 0.4):
        block("Desk Side", Vector((x + side, -0.5, 0.35)), (0.03, 0.44, 0.7), (0.2, 0.12, 0.07))
    rig = add_mannequin(bpy.context, name, color)
    rig.location.x = x
    own = rig.video_puppetry_character
    bpy.context.view_layer.update()
    add_face(rig)
    put_in(rig, SEATED)
    ops.add_character()
    for row, (title, poses) in enumerate(BINS.items()):
        if row:
            ops.edit_pads(action="ADD_BIN")
        own.bin.name = title
        for label, words, turns in poses:
            put_in(rig, turns)
            ops.add_pose(name=label)
            own.bin.poses[-1].words = words
            own.bin.poses[-1].sticky = 0.2 * (label in ("Hand Up", "Listen", "Sit Back"))
    put_in(rig, SEATED)
    ops.add_shape_faces()


def record(scene: bpy.types.Scene, pad: Pad, *beats: tuple[float, str, str]) -> None:
    pad_map = pad_map_of(scene)
    weight_controller = WeightController(pad_map, Response())
    samples = []
    places = [(*pad_map.centre(pad), 0), *(pad_map.point(pad, place_of(words)) for _, words, _ in beats[:-1])]
    for time in np.arange(12 * 30) / 30:
        beat = sum(start <= time for start, _, _ in beats)
        point = None
        keys = ""
        if 0 < beat < len(beats):
            share = (1 - math.cos(math.pi * min((time - beats[beat - 1][0]) / 0.55, 1))) / 2
            point = tuple(
                np.add(places[max(beat - 1, 1)], share * np.subtract(places[beat], places[max(beat - 1, 1)]))
            )
            keys = beats[beat - 1][2]
            if math.sin(19 * time) + math.sin(7 * time) <= 0:
                keys = keys.replace("D", "")
        samples.append(
            TrackedFrame(time, {}, weight_controller.step(time, PerformerInput(point, None, set(keys)), {}))
        )
    column = pad_map.columns[pad.column]
    takes.add_take(scene, new_id(), Take.of((0, 0), samples), {column.id: column.name}, Plan())


def build(scene: bpy.types.Scene) -> None:
    set_stage(scene, 5.4)
    block("Wall", Vector((0, 1.6, 2)), (12, 0.1, 4), (0.5, 0.62, 0.5))
    for name, x, color in zip(
        ("Beech", "Cherry", "Indigo"), itertools.count(-1.1, 1.1), (BEECH, ORANGE, 1.8 * np.array(BLUE))
    ):
        add_pupil(name, x, tuple(color))
    for beats in PASSES:
        record(scene, *beats)
    ops.bake()
    select_only(bpy.context, bpy.data.objects["Beech"])
    scene.video_puppetry_pads.active_column = 0


if __name__ == "__main__":
    remake("classroom.blend", build)
