"""Small skinned characters, in the shapes that other programs give their rigs. Z is up, and they face -Y."""

import itertools

import bpy
import numpy as np

from puppetry.video_puppetry.blender.rigs.armatures import edit_bones, new_armature

TRUNK = {"hips": ("", 0, 0, 0.95), "spine": ("hips", 0, 0, 1.1), "chest": ("spine", 0, 0, 1.3)}
TRUNK |= {"neck": ("chest", 0, 0, 1.5), "head": ("neck", 0, 0, 1.6)}
LEFT = {
    "thigh": ("hips", 0.09, 0, 0.9),
    "shin": ("thigh", 0.09, -0.03, 0.5),
    "foot": ("shin", 0.09, 0, 0.1),
    "toe": ("foot", 0.09, -0.13, 0.03),
    "collar": ("chest", 0.04, 0, 1.44),
    "upperarm": ("collar", 0.2, 0, 1.44),
    "forearm": ("upperarm", 0.48, 0.01, 1.44),
    "hand": ("forearm", 0.74, 0, 1.44),
}
FINGERS = {
    f"{finger}{number}": (
        f"{finger}{number - 1}" if number > 1 else "hand",
        start + 0.03 * number,
        y - spread * number,
        1.44,
    )
    for finger, start, y, spread in (
        ("thumb", 0.73, -0.02, 0.02),
        ("index", 0.8, -0.025, 0),
        ("middle", 0.8, 0, 0),
        ("pinky", 0.79, 0.03, 0),
    )
    for number in (1, 2, 3)
}


def character(
    changes=None, named=lambda part, side: f"{part}.{side}" if side else part, bare=(), girth=0.12, foot=0.2
):
    """`changes` adds, replaces or with None removes parts. All but the `bare` ones have a box of skin."""
    parts = {part: place for part, place in (TRUNK | LEFT | (changes or {})).items() if place}
    is_sided = {part: place[1] != 0 for part, place in parts.items()}
    rig = new_armature(bpy.context, "Kim")
    boxes = {}
    with edit_bones(rig) as bones:
        entries = [
            (part, side, sign)
            for part in parts
            for side, sign in ((("L", 1), ("R", -1)) if is_sided[part] else (("", 1),))
        ]
        for part, side, sign in entries:
            bone = bones.new(named(part, side))
            bone.head = np.array(parts[part][1:]) * (sign, 1, 1)
            along = (0.1 * sign, 0, 0) if parts[part][1] > 0.15 and bone.head.z > 1 else (0, 0, 0.1)
            bone.tail = np.add(bone.head, along)
            if part not in bare:
                boxes[bone.name] = _box(part, np.array(bone.head), girth, foot)
        for part, side, _ in entries:
            if parent := parts[part][0]:
                bones[named(part, side)].parent = bones[named(parent, side * is_sided[parent])]
    _add_skin(rig, boxes)
    return rig


def _box(part, head, girth, foot):
    if part == "foot":
        return list(itertools.product(head[0] + np.array([-0.04, 0.04]), (-foot, 0.05), (0, 0.1)))
    if part in ("hips", "spine", "chest"):
        turns = np.exp(2j * np.pi * np.arange(12) / 12)
        return [
            (girth * turn.real, girth * turn.imag, head[2] + up)
            for turn in turns
            for up in (-0.05, 0.03, 0.1)
        ]
    return list(head + 0.02 * np.array(list(itertools.product((-1, 1), repeat=3))))


def _add_skin(rig, boxes):
    """Each box has edges of its own, and one to its parent's."""
    starts = dict(zip(boxes, np.cumsum([0, *map(len, boxes.values())]).tolist(), strict=False))
    edges = [
        (starts[name], starts[name] + index) for name, box in boxes.items() for index in range(1, len(box))
    ]
    parents = {name: rig.data.bones[name].parent for name in boxes}
    edges += [
        (starts[name], starts[parent.name])
        for name, parent in parents.items()
        if parent and parent.name in boxes
    ]
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata([point for box in boxes.values() for point in box], edges, [])
    obj = bpy.data.objects.new("Skin", mesh)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = rig
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    for name, box in boxes.items():
        obj.vertex_groups.new(name=name).add(list(range(starts[name], starts[name] + len(box))), 1, "REPLACE")
    bpy.context.view_layer.update()


def heads(rig, names, frames):
    """(frames, names, xyz) in the world."""
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append([rig.matrix_world @ rig.pose.bones[name].head for name in names])
    return np.array(places)


def skin_of(rig, bones, frames):
    """(frames, points, xyz) of the evaluated boxes of some bones."""
    (obj,) = rig.children
    chosen = [
        vertex.index
        for vertex in obj.data.vertices
        if obj.vertex_groups[vertex.groups[0].group].name in bones
    ]
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        vertices = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        places.append([obj.matrix_world @ vertices[index].co for index in chosen])
    return np.array(places)
