"""A wooden mannequin: a plain armature, and one mesh that it carries."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Vector

from ....common.arrays import Array
from ...mocap.mannequin import BONES
from .armatures import add_bone, editing, new_armature

BEECH = (0.72, 0.45, 0.2)
_SIDES = 20
_RINGS = 16
# By bone: how deep it is for its width, then shares of its length and the radius at each.
_TURNED = {
    "Hips": (0.72, (-1.0, -0.8, -0.2, 0.6, 1.1, 1.25), (0, 0.075, 0.14, 0.135, 0.1, 0)),
    "Chest": (0.66, (-0.2, -0.14, 0.25, 0.68, 0.9, 1), (0, 0.095, 0.135, 0.165, 0.13, 0)),
    "Neck": (1, (-0.3, -0.2, 1.2, 1.4), (0, 0.04, 0.036, 0)),
    "Head": (1.15, (-0.04, 0.06, 0.35, 0.66, 0.92, 1), (0, 0.042, 0.074, 0.084, 0.052, 0)),
    "UpperArm": (1, (0.1, 0.16, 0.4, 0.88, 0.93), (0, 0.042, 0.048, 0.033, 0)),
    "Forearm": (1, (0.07, 0.13, 0.32, 0.91, 0.96), (0, 0.033, 0.041, 0.024, 0)),
    "Hand": (2.1, (0.06, 0.14, 0.45, 0.88, 1), (0, 0.013, 0.021, 0.014, 0)),
    "Thigh": (1, (0.07, 0.13, 0.35, 0.88, 0.93), (0, 0.062, 0.074, 0.047, 0)),
    "Shin": (1, (0.06, 0.11, 0.3, 0.92, 0.96), (0, 0.044, 0.056, 0.03, 0)),
    "Foot": (0.7, (-0.3, -0.2, 0.1, 0.7, 1, 1.1), (0, 0.032, 0.044, 0.047, 0.03, 0)),
}
_ROOM = 1.5  # metres
_BALLS = {
    "Spine": 0.09,
    "UpperArm": 0.052,
    "Forearm": 0.036,
    "Hand": 0.025,
    "Thigh": 0.062,
    "Shin": 0.048,
    "Foot": 0.033,
}


def make_room(context: bpy.types.Context, figure: bpy.types.Object, way: int) -> None:
    """Move it along X until it is clear of rigs and props, though not of floors and sets."""
    others = [
        obj.matrix_world.translation
        for obj in context.visible_objects
        if figure not in (obj, obj.parent)
        and (obj.type == "ARMATURE" or (obj.type == "MESH" and max(obj.dimensions) < 2 * _ROOM))
    ]
    while any((figure.location - place).length < _ROOM for place in others):
        figure.location.x += way * _ROOM


def add_mannequin(
    context: bpy.types.Context, name: str, color: tuple[float, ...] = BEECH
) -> bpy.types.Object:
    """At the 3D cursor, selected and active."""
    obj = new_armature(context, name)
    obj.location = context.scene.cursor.location
    with editing(obj) as bones:
        for bone_name, (parent, head, tail) in BONES.items():
            add_bone(bones, bone_name, head, tail, parent)
    obj.data.display_type = "STICK"
    body = bpy.data.objects.new(f"{name} Body", bpy.data.meshes.new(f"{name} Body"))
    context.collection.objects.link(body)
    body.parent = obj
    body.modifiers.new("Armature", "ARMATURE").object = obj
    _carve(body, obj)
    for part, shade in (("Wood", 1), ("Joints", 0.5)):
        body.data.materials.append(_wood(f"{name} {part}", np.array(color) * shade))
    context.view_layer.update()
    return obj


def _pieces(bone: bpy.types.Bone) -> Iterator[tuple[Array, bool]]:
    """(rings, sides, 3) in the bone's space, and whether it is a ball joint."""
    from scipy.interpolate import PchipInterpolator

    def turned(along: Array, radii: Array, depth: float) -> Array:
        ring = np.outer(radii, np.exp(-2j * np.pi * np.arange(_SIDES) / _SIDES))
        return np.dstack([ring.real, np.tile(along[:, None], _SIDES), depth * ring.imag])

    kind = bone.name.partition(".")[0]
    arc = np.linspace(0, np.pi, _RINGS)
    if kind in _TURNED:
        depth, shares, radii = _TURNED[kind]
        along = shares[0] + (shares[-1] - shares[0]) * (1 - np.cos(arc)) / 2
        squares = PchipInterpolator(shares, np.square(radii))(along)  # which rounds the ends
        piece = turned(along * bone.length, np.sqrt(np.abs(squares)), depth)
        if kind == "Foot":  # it lies flat under the ankle
            piece[..., 2] += 0.27 * piece[..., 1] - 0.05
        yield piece, False
    if kind in _BALLS:
        yield (
            turned(0.04 * (kind == "Spine") - _BALLS[kind] * np.cos(arc), _BALLS[kind] * np.sin(arc), 1),
            True,
        )


def _carve(body: bpy.types.Object, rig: bpy.types.Object) -> None:
    pieces = [(bone, *piece) for bone in rig.data.bones for piece in _pieces(bone)]
    grid = np.arange(_RINGS * _SIDES).reshape(_RINGS, _SIDES)
    size = _RINGS * _SIDES
    beside = np.roll(grid, -1, axis=1)
    quads = np.dstack([grid[:-1], beside[:-1], beside[1:], grid[1:]]).reshape(-1, 4)
    vertices = [
        bone.matrix_local @ Vector(point) for bone, points, _ in pieces for point in points.reshape(-1, 3)
    ]
    body.data.from_pydata(
        vertices, [], np.concatenate([quads + at * size for at in range(len(pieces))]).tolist()
    )
    body.data.polygons.foreach_set("material_index", [int(is_ball) for *_, is_ball in pieces for _ in quads])
    body.data.shade_smooth()
    for at, (bone, _, _) in enumerate(pieces):
        group = body.vertex_groups.get(bone.name) or body.vertex_groups.new(name=bone.name)
        group.add(range(at * size, (at + 1) * size), 1, "REPLACE")


def _wood(name: str, color: Array) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*color, 1)
    material.roughness = 0.45
    if material.node_tree is None:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    link = material.node_tree.links.new
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    place, stretch, grain, ramp = (
        nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "Mapping", "TexNoise", "ValToRGB")
    )
    for index, node in enumerate((place, stretch, grain, ramp)):
        node.location = surface.location + Vector((220 * index - 980, 0))
    stretch.inputs[3].default_value = 14, 8, 1.2
    for stop, position, shade in zip(ramp.color_ramp.elements, (0.3, 0.65), (0.72, 1.08), strict=True):
        stop.position = position
        stop.color = (*color * shade, 1)
    for source, target in ((place, stretch), (stretch, grain), (grain, ramp), (ramp, surface)):
        link(source.outputs[0], target.inputs[0])
    surface.inputs[2].default_value = 0.45  # roughness
    return material
